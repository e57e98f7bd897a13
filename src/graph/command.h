/* What the files behind expand.h share. */
#pragma once

#include "graph/lens.h"

struct strings command_for_script(const char *script, struct arena *arena);
/* Text as it is, and anything else as JSON. */
struct value command_file_content(struct value value, struct arena *arena);
/* The value without the spellings that its numbers would have anyway, so that 2 packs the same whether it was written
 * or came from a range. */
struct value command_plain_numbers(struct value value, struct arena *arena);
/* Sets *name to the tidy, relative form of a path that must be inside the job's folder. */
bool command_name_in_folder(const struct formula *formula, const char *folder, const char *text, struct arena *arena,
                            const char **name, struct error *error);

/* A job's `uses`, as it is written. */
struct resource_uses {
    struct ids resources, amounts;
};

bool command_resources(struct job_scope *scope, struct arena *arena, struct resource_uses *uses, struct error *error);
