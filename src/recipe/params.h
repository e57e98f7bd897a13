/* Parameters: their keys, and their values from a default or from the command line. */
#pragma once

#include "recipe/compiled.h"

bool param_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error);

/* Gives a parameter its value, once the names that its default uses have theirs. One whose default varies from job to
 * job is left to the job's scope. */
bool param_settle(struct recipe *recipe, struct name *name, struct error *error);
/* Checks what a default evaluated to, and makes a path absolute. */
bool param_admit_default(const struct recipe *recipe, uint32_t param, struct arena *arena, struct value *value,
                         struct error *error);
/* Refuses required parameters that were not given, all at once. */
bool params_check_required(const struct recipe *recipe, struct error *error);
