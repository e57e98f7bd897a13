/* Fits a unit that was made on the submitting host to the node that runs it, perhaps hours later. Each returns why the
 * job cannot start, or NULL. */
#pragma once

#include "job/node_files.h"

/* Puts the devices that the scheduler gave in place of their stand-ins. */
const char *node_fit_devices(struct node_unit *unit, struct arena *arena);
/* Checks that the inputs have the content that the key was taken from, and notes their marks as they are here. */
const char *node_fit_inputs(struct request *request, struct arena *arena);
