/* Fits a unit that was made on the submitting host to the node that runs it. */
#pragma once

#include "slurm/node_files.h"

/* First of all: this node may remember folders that have since been set aside, under the names that they had. */
void node_fit_folders(const struct node_unit *unit, struct arena *arena);
/* Puts the devices that the scheduler gave in place of their stand-ins. Returns why it cannot, or NULL. */
const char *node_fit_devices(struct node_unit *unit, struct arena *arena);
/* Says which input lacks the content that the key was taken from, if one does. Notes their stats as they are here. */
const char *node_fit_inputs(struct request *request, struct arena *arena);
