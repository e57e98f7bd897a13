/* The kinds of key that the rules is made of. Each function leaves *out as it is for a key that is absent or null. */
#pragma once

#include "extract/rules.h"

/* The most rules, values or patterns under one key. */
enum { RULES_MOST_ENTRIES = 10000 };

/* Whether the node is an `if` or `for` form. */
bool rule_key_is_form(const struct node *node);
bool rule_key_is_identifier(const char *name);
/* Refuses a template or a form, in a node that may be NULL. */
bool rule_key_literal(const struct node *node, const char *key, struct error *error);
bool rule_key_count_fits(const struct node *node, const char *key, struct error *error);
/* Refuses a mapping that has `key` and one of the `others`, which end with NULL. */
bool rule_key_excludes(const struct node *map, const char *key, const char *const *others, struct error *error);

bool rule_key_bool(const struct node *map, const char *key, bool *out, struct error *error);
bool rule_key_text(const struct node *map, const char *key, const char **out, struct error *error);
bool rule_key_decimal(const struct node *map, const char **out, struct error *error);
/* Gives the place of the key's text among the choices. */
bool rule_key_choice(const struct node *map, const char *key, const char *const *choices, size_t count, int *out,
                     struct error *error);
/* One exit status or several, as a list. */
bool rule_key_statuses(struct arena *arena, const struct node *map, const char *key, struct value *out,
                       struct error *error);
/* `node` may be NULL. */
bool rule_key_pattern(struct arena *arena, const struct node *node, struct pattern **out, struct error *error);
/* These append the names that the template uses. */
bool rule_key_template(struct arena *arena, const struct node *node, const struct expr **out, struct name_uses *names,
                       struct error *error);
/* The keys `file` and `json`. */
bool rule_key_file(struct arena *arena, const struct node *map, const struct expr **file, const struct expr **json,
                   struct name_uses *names, struct error *error);

/* Each of these compiles one key, which may be NULL, into the rules. *source becomes its part of the rules' source. */
bool failure_rules_compile(struct arena *arena, const struct node *own, const struct node *shared, struct rules *rules,
                           struct value *source, struct error *error);
bool extractions_compile(struct arena *arena, const struct node *extract, struct rules *rules, struct error *error);
struct value extractions_source(struct arena *arena, const struct node *extract, const struct rules *rules,
                                bool with_units);
/* Appends the names that it uses. Returns NULL on failure. */
const struct row_source *row_source_compile(struct arena *arena, const struct node *node, struct name_uses *names,
                                            struct error *error);
