/* What Slurm runs on a node: this program, with NODE_OPTION, a batch's folder and the number of a task. */
#pragma once

#define NODE_OPTION "--internal-task"

/* Runs those of the task's jobs that have not ended yet, one after another. Returns the exit status. */
int node_main(const char *dir, const char *number);
