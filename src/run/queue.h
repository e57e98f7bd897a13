/* The jobs that are ready, in a queue for each distinct demand, so that a thousand jobs that wait for one device cost
 * no more to pass over than one. */
#pragma once

#include "base/map.h"
#include "expand/expand.h"

struct demand {
    VEC(struct resource_use) uses;
    struct ids services; /* that must be up when it starts, as expand_services lists them */
    bool takes_turns;    /* a pair whose members' services cannot all be up together: those are its first member's */
    bool exclusive;
    uint32_t lane; /* 0 for a job that runs here; else it tells apart those that cannot share an sbatch */
};

struct queue {
    struct demand demand;
    struct ids heap;
    uint32_t announced; /* the job that is known to wait for something outside, or NO_ID */
};

struct queues {
    struct arena *arena;
    struct map demands;
    VEC(struct queue) all;
    VEC(struct queue *) in_order;
    size_t jobs;
};

void queues_push(struct queues *queues, const struct demand *demand, uint32_t job);
/* Fills `in_order` with the queues that have a job, by their first. Good until the next push. */
void queues_sort(struct queues *queues);
uint32_t queues_pop(struct queues *queues, struct queue *queue);
void queues_release(struct queues *queues);

static inline uint32_t queue_first(const struct queue *queue)
{
    return queue->heap.items[0];
}

uint32_t demand_amount(const struct demand *demand, uint32_t resource);
/* Raises the demand to cover this use too. */
void demand_add(struct demand *demand, struct arena *arena, struct resource_use use);
