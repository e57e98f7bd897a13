/* The file that says an output folder is xbench's, and for which root and recipe. */
#pragma once

#include "base/error.h"

enum { OWNER_FORMAT = 1 };

struct owner {
    bool present;
    bool is_loose; /* it would also fit another root that links to the folder, and should be written again */
    const char *root, *recipe; /* absolute; NULL if the marker is garbled */
    uint32_t made_above;       /* how many of the folders above the output folder were made for it */
};

/* Fails for a newer format, or a marker that cannot be read. */
bool owner_read(struct arena *arena, const char *output, struct owner *owner, struct error *error);
bool owner_write(const char *output, const struct owner *owner, struct error *error);

bool owner_has_root(const struct owner *owner, const char *root);
/* Whether nothing is left where its root was. */
bool owner_has_moved(const struct owner *owner);
/* Whether this recipe may use the folder: it is the owner, or the owner no longer exists. */
bool owner_yields_to(const struct owner *owner, struct arena *arena, const char *root, const char *recipe);
