#include "run/queue.h"

#include "base/pack.h"

void demand_add(struct demand *demand, struct arena *arena, struct resource_use use)
{
    VEC_EACH (known, &demand->uses) {
        if (known->resource == use.resource) {
            known->amount = known->amount > use.amount ? known->amount : use.amount;
            return;
        }
    }
    VEC_ADD(arena, &demand->uses, use);
}

static struct queue *queue_for(struct queues *queues, const struct demand *demand)
{
    struct buf key = {0};
    pack_number(&key, demand->exclusive);
    pack_number(&key, demand->lane);
    VEC_EACH (use, &demand->uses) {
        pack_number(&key, use->resource);
        pack_number(&key, use->amount);
    }
    uint32_t number = map_intern(&queues->demands, queues->arena, key.data, key.len);
    buf_release(&key);
    if (number == queues->all.len) {
        struct queue queue = {.demand = {.exclusive = demand->exclusive, .lane = demand->lane}, .announced = NO_ID};
        VEC_EACH (use, &demand->uses)
            VEC_ADD(queues->arena, &queue.demand.uses, *use);
        VEC_PUSH(&queues->all, queue);
    }
    return &queues->all.items[number];
}

void queues_push(struct queues *queues, const struct demand *demand, uint32_t job)
{
    struct ids *heap = &queue_for(queues, demand)->heap;
    VEC_PUSH(heap, job);
    size_t at = heap->len - 1;
    for (; at && heap->items[(at - 1) / 2] > job; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = job;
    queues->jobs++;
}

struct queue *queues_next(struct queues *queues, uint32_t from)
{
    struct queue *next = NULL;
    VEC_EACH (queue, &queues->all)
        if (queue->heap.len && queue_first(queue) >= from && (!next || queue_first(queue) < queue_first(next)))
            next = queue;
    return next;
}

uint32_t queues_pop(struct queues *queues, struct queue *queue)
{
    struct ids *heap = &queue->heap;
    uint32_t first = heap->items[0], last = heap->items[--heap->len];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
        child += child + 1 < heap->len && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= last)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    queues->jobs--;
    return first;
}

void queues_release(struct queues *queues)
{
    VEC_EACH (queue, &queues->all)
        VEC_RELEASE(&queue->heap);
    VEC_RELEASE(&queues->all);
    map_release(&queues->demands);
}
