/* The keys that each mapping of a recipe may have. Those inside `failures`, `extract`, `rows` and `reports` are listed
 * by the code that reads them. */
#pragma once

#include "format/node.h"

/* Besides these, the top level may have any key that starts with x-. */
extern const struct key_doc recipe_top_keys[];
extern const struct key_doc recipe_param_keys[];
extern const struct key_doc recipe_axis_keys[];
/* Also those of `defaults`. */
extern const struct key_doc recipe_target_keys[];
extern const struct key_doc recipe_serve_keys[], recipe_ready_keys[], recipe_publish_keys[];
extern const struct key_doc recipe_checkout_keys[];
extern const struct key_doc recipe_resource_keys[];
extern const struct key_doc recipe_guard_keys[];
