/* A target's `serve`. */
#pragma once

#include "recipe/compiled.h"

/* After the target's other formulas. `own` is its mapping without the defaults. */
bool serve_compile(struct arena *arena, struct target *target, const struct node *own, struct error *error);
/* Once all targets are linked: refuses a service, or a client, that relies on a port which nothing is told of. */
bool serve_check_ports(const struct recipe *recipe, struct error *error);
/* A warning if a job uses $port while no job asks for a service's, which it probably means; or if a client may count on
 * what another left in their service. Else NULL. */
const char *serve_warning(const struct recipe *recipe, struct arena *arena);

/* What `port` is to a service. */
enum port_source {
    PORT_NONE,
    PORT_CHOSEN,    /* the built-in name, which its command uses */
    PORT_FIXED,     /* a parameter, axis or `let` of the recipe's */
    PORT_EXTRACTED, /* one of its values */
};

enum port_source target_port_source(const struct target *target);
