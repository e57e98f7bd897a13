#include "store/lookahead.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { BATCH = 128, WORTH_A_THREAD = 512 };

enum { SLOT_OPEN, SLOT_SEEN, SLOT_PASSED_OVER };

struct slot {
    const char *name;
    struct sighting sighting;
};

struct lookahead {
    struct slot *slots;
    atomic_uchar *states;
    size_t count;
    struct sighting (*look)(const void *, const char *);
    const void *context;
    atomic_bool stopping;
    pthread_t thread;
};

static void look_at(void *context, size_t from_end)
{
    struct lookahead *lookahead = context;
    size_t number = lookahead->count - 1 - from_end;
    if (atomic_load_explicit(&lookahead->stopping, memory_order_relaxed) ||
        atomic_load_explicit(&lookahead->states[number], memory_order_relaxed) != SLOT_OPEN)
        return;
    lookahead->slots[number].sighting = lookahead->look(lookahead->context, lookahead->slots[number].name);
    atomic_store_explicit(&lookahead->states[number], SLOT_SEEN, memory_order_release);
}

static void *look_at_all(void *context)
{
    const struct lookahead *lookahead = context;
    parallel_for_on(parallel_cpu_count() - 1, lookahead->count, BATCH, look_at, context);
    return NULL;
}

static void release(struct lookahead *lookahead)
{
    free(lookahead->slots);
    free((void *)lookahead->states);
    free(lookahead);
}

struct lookahead *lookahead_start(const struct map *names,
                                  struct sighting (*look)(const void *context, const char *name), const void *context)
{
    size_t count = names->keys.len;
    if (count < WORTH_A_THREAD || parallel_cpu_count() < 2)
        return NULL;
    struct lookahead *lookahead = xmalloc(sizeof *lookahead);
    *lookahead =
        (struct lookahead){xcalloc(count, sizeof(struct slot)), xcalloc(count, 1), count, look, context, false, 0};
    for (size_t i = 0; i < count; i++)
        lookahead->slots[i].name = names->keys.items[i].data;
    if (pthread_create(&lookahead->thread, NULL, look_at_all, lookahead) == 0)
        return lookahead;
    release(lookahead);
    return NULL;
}

bool lookahead_take(struct lookahead *lookahead, size_t number, struct sighting *sighting)
{
    if (!lookahead || number >= lookahead->count)
        return false;
    if (atomic_load_explicit(&lookahead->states[number], memory_order_acquire) == SLOT_SEEN) {
        *sighting = lookahead->slots[number].sighting;
        return true;
    }
    atomic_store_explicit(&lookahead->states[number], SLOT_PASSED_OVER, memory_order_relaxed);
    return false;
}

void lookahead_stop(struct lookahead *lookahead)
{
    if (!lookahead)
        return;
    atomic_store(&lookahead->stopping, true);
    pthread_join(lookahead->thread, NULL);
    release(lookahead);
}
