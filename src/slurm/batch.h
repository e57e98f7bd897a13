/* From ready units to batches on the disk. Units that ask the same of Slurm wait in one lane, and can share an array.
 */
#pragma once

#include "slurm/awaited.h"

struct lanes {
    struct run *run;
    struct tracker *tracker;
    struct awaited *awaited;
    struct map keys;
    VEC(struct lane) all; /* a demand's `lane` counts these from 1 */
    struct queues queues;
};

bool lanes_add(struct lanes *lanes, const struct decision *decision, const struct demand *demand, struct arena *arena,
               struct error *error);
/* Whether the queue has less than a pack, and should wait for jobs that may soon be ready. */
bool lanes_is_filling(const struct lanes *lanes, const struct queue *queue, bool others_run);
/* Makes a batch of those of the queue's units that have their resources, and awaits them. False if it made none. */
bool lanes_make_batch(struct lanes *lanes, struct queue *queue);
