/* The file that says an output folder is xbench's, and for which root and recipe. */
#pragma once

#include "base/error.h"

enum { MARKER_FORMAT = 1 };

struct marker {
    bool present;
    const char *root, *recipe; /* absolute; NULL if the marker is garbled */
    uint32_t made_above;       /* how many of the folders above the output folder were made for it */
};

/* Fails for a newer format, or a marker that cannot be read. */
bool marker_read(struct arena *arena, const char *output, struct marker *marker, struct error *error);
bool marker_write(const char *output, const struct marker *marker, struct error *error);
bool marker_exists(const char *output);

/* Whether both paths lead to one file or folder. */
bool marker_same_file(const char *a, const char *b);
