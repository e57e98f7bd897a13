/* The executor for Slurm. A run has it if the recipe asks for it, or if an earlier run has left jobs in the queue.
 *
 * A unit becomes part of a batch on the disk (batch.h), is given to sbatch, followed (tracker.h), and settled
 * (awaited.h). On the node, node.h runs it. */
#pragma once

#include "run/executor.h"

extern const struct executor_type slurm_executor;
