/* Fits a unit that was made on the submitting host to the node that runs it, perhaps hours later. A text that is
 * returned says why the job cannot start. */
#pragma once

#include "slurm/node_files.h"

/* First of all: this node may remember folders that have since been set aside, under the names that they had. */
void node_refresh_folders(const struct node_unit *unit, struct arena *arena);

/* Puts the devices that the scheduler gave in place of their stand-ins. */
const char *node_fit_devices(struct node_unit *unit, struct arena *arena);
/* Checks that the inputs have the content that the key was taken from, and notes their marks as they are here. */
const char *node_fit_inputs(struct request *request, struct arena *arena);
