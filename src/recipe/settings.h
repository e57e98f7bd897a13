/* Parameters and axes: their keys, their bounds, and their values from a default or from the command line. */
#pragma once

#include "recipe/compiled.h"

/* Compiles the keys that both have, of which the short form has none, and adds the recipe's setting. */
struct setting_keys *setting_compile(struct recipe *recipe, const struct node_entry *entry, bool is_axis,
                                     struct error *error);
/* How a default is shown by --help. */
const char *setting_show(struct arena *arena, const struct node *node);

/* The words from the command line as a list: split at commas, with ranges filled in, and typed unless `as_text`. */
bool setting_given_list(const struct setting_keys *keys, bool as_text, struct arena *arena, struct value *list,
                        struct error *error);

/* Evaluates min, max and choices, once the parameters have values. */
bool setting_evaluate_bounds(const struct recipe *recipe, struct setting_keys *keys, struct error *error);
/* Refuses a value, or an item of a list, that is out of bounds. */
bool setting_check_bounds(const struct setting_keys *keys, struct value value, struct error *error);
/* Where a wrong value is reported: at its formula, or nowhere if it came from the command line. */
struct position setting_position(const struct setting_keys *keys);

bool param_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);

/* Gives a parameter its value, once the names that its default uses have theirs. One whose default varies from job to
 * job is left to the job's scope. */
bool param_settle(struct recipe *recipe, struct name *name, struct error *error);
/* Checks what a default evaluated to, and makes a path absolute. */
bool param_admit_default(const struct recipe *recipe, uint32_t param, struct arena *arena, struct value *value,
                         struct error *error);
/* Refuses required parameters that were not given, all at once. */
bool params_check_required(const struct recipe *recipe, struct error *error);

bool axis_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);
/* Sets the `values` and `picked` of an axis that was given or has cases. */
bool axis_settle(const struct recipe *recipe, struct setting_keys *keys, struct error *error);
/* Once every formula has its names checked: refuses a field that nothing uses and that looks like a slip for one which
 * its case lacks, since that one would silently be null or have its default. */
bool axis_check_fields(const struct recipe *recipe, const struct axis *axis, struct error *error);
/* The earlier axes that an axis's values are computed from. */
axis_set axis_parents(const struct axis *axis);
