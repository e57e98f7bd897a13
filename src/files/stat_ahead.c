#include "files/stat_ahead.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { BATCH = 64, WORTH_A_THREAD = 512 };

enum { SLOT_OPEN, SLOT_SEEN, SLOT_PASSED_OVER };

struct stat_ahead {
    const char **names;
    struct file_look *looks;
    atomic_uchar *states;
    size_t count, cpus;
    struct file_look (*look)(const void *, const char *);
    const void *context;
    pthread_t thread;
    atomic_size_t next; /* the first file that no thread has taken on */
};

/* False if none is left. */
static bool look_at_next_batch(struct stat_ahead *stat_ahead)
{
    size_t first = atomic_fetch_add_explicit(&stat_ahead->next, BATCH, memory_order_relaxed);
    for (size_t i = first; i < first + BATCH && i < stat_ahead->count; i++) {
        if (atomic_load_explicit(&stat_ahead->states[i], memory_order_relaxed) != SLOT_OPEN)
            continue;
        stat_ahead->looks[i] = stat_ahead->look(stat_ahead->context, stat_ahead->names[i]);
        atomic_store_explicit(&stat_ahead->states[i], SLOT_SEEN, memory_order_release);
    }
    return first < stat_ahead->count;
}

static void look_at_batches(void *stat_ahead, size_t thread)
{
    (void)thread;
    while (look_at_next_batch(stat_ahead))
        continue;
}

static void *look_on_other_cores(void *context)
{
    const struct stat_ahead *stat_ahead = context;
    size_t most = stat_ahead->count / WORTH_A_THREAD;
    parallel_for(stat_ahead->cpus - 1 < most ? stat_ahead->cpus - 1 : most, 1, look_at_batches, context);
    return NULL;
}

static void release(struct stat_ahead *stat_ahead)
{
    free((void *)stat_ahead->names);
    free(stat_ahead->looks);
    free((void *)stat_ahead->states);
    free(stat_ahead);
}

struct stat_ahead *stat_ahead_start(const struct map *names,
                                    struct file_look (*look)(const void *context, const char *name),
                                    const void *context)
{
    size_t count = names->keys.len, cpus = count < WORTH_A_THREAD ? 1 : parallel_cpu_count();
    if (cpus < 2)
        return NULL;
    struct stat_ahead *stat_ahead = xmalloc(sizeof *stat_ahead);
    *stat_ahead = (struct stat_ahead){
        .names = xcalloc(count, sizeof(const char *)),
        .looks = xcalloc(count, sizeof(struct file_look)),
        .states = xcalloc(count, 1),
        .count = count,
        .cpus = cpus,
        .look = look,
        .context = context,
    };
    for (size_t i = 0; i < count; i++)
        stat_ahead->names[i] = names->keys.items[i].data;
    if (pthread_create(&stat_ahead->thread, NULL, look_on_other_cores, stat_ahead) == 0)
        return stat_ahead;
    release(stat_ahead);
    return NULL;
}

static bool is_seen(struct stat_ahead *stat_ahead, size_t number)
{
    return atomic_load_explicit(&stat_ahead->states[number], memory_order_acquire) == SLOT_SEEN;
}

/* A caller who has caught up with the threads takes on a batch, so that they get ahead again. */
bool stat_ahead_take(struct stat_ahead *stat_ahead, size_t number, struct file_look *seen)
{
    if (!stat_ahead || number >= stat_ahead->count)
        return false;
    if (!is_seen(stat_ahead, number) && number < atomic_load_explicit(&stat_ahead->next, memory_order_relaxed) + BATCH)
        look_at_next_batch(stat_ahead);
    if (is_seen(stat_ahead, number)) {
        *seen = stat_ahead->looks[number];
        return true;
    }
    atomic_store_explicit(&stat_ahead->states[number], SLOT_PASSED_OVER, memory_order_relaxed);
    return false;
}

void stat_ahead_stop(struct stat_ahead *stat_ahead)
{
    if (!stat_ahead)
        return;
    atomic_store(&stat_ahead->next, stat_ahead->count);
    pthread_join(stat_ahead->thread, NULL);
    release(stat_ahead);
}
