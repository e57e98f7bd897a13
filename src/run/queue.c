#include "run/queue.h"

#include "base/pack.h"

uint32_t demand_amount(const struct demand *demand, uint32_t resource)
{
    VEC_EACH (use, &demand->uses)
        if (use->resource == resource)
            return use->amount;
    return 0;
}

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
    pack_number(&key, demand->takes_turns);
    pack_bytes(&key, (const char *)demand->services.items, demand->services.len * sizeof(uint32_t));
    VEC_EACH (use, &demand->uses) {
        pack_number(&key, use->resource);
        pack_number(&key, use->amount);
    }
    uint32_t number = map_intern(&queues->demands, queues->arena, key.data, key.len);
    buf_release(&key);
    if (number == queues->all.len) {
        struct queue queue = {
            .demand = {.takes_turns = demand->takes_turns, .exclusive = demand->exclusive, .lane = demand->lane},
            .announced = NO_ID};
        VEC_EACH (use, &demand->uses)
            VEC_ADD(queues->arena, &queue.demand.uses, *use);
        VEC_EACH (service, &demand->services)
            VEC_ADD(queues->arena, &queue.demand.services, *service);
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

static int compare_queues(const void *a, const void *b)
{
    return queue_first(*(struct queue *const *)a) < queue_first(*(struct queue *const *)b) ? -1 : 1;
}

void queues_sort(struct queues *queues)
{
    queues->in_order.len = 0;
    VEC_EACH (queue, &queues->all)
        if (queue->heap.len)
            VEC_ADD(queues->arena, &queues->in_order, queue);
    VEC_SORT(&queues->in_order, compare_queues);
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
