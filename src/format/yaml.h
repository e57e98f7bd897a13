/* Reads one YAML document into nodes. Aliases and << merges are resolved, a repeated key is an error that names both
 * lines, and plain scalars are typed by number_type_scalar. Limits: 16 MiB, nesting 64 deep, a million nodes after
 * aliases. An empty document is null. */
#pragma once

#include "format/node.h"

/* The source must outlive the nodes. Returns NULL on failure. */
const struct node *yaml_parse(struct arena *arena, const struct source *source, struct error *error);
/* Reads the file at `path` into a source in the arena, which messages call `shown`, and parses that. */
const struct node *yaml_load(struct arena *arena, const char *path, const char *shown, struct error *error);
