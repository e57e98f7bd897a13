#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 32, STACK_SIZE = 512 * 1024 };

struct loop {
    size_t count, batch;
    void (*work)(void *, size_t);
    void *context;
    atomic_size_t next;
};

size_t parallel_cpu_count(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

static void *take_batches(void *argument)
{
    struct loop *loop = argument;
    for (size_t first; (first = atomic_fetch_add(&loop->next, loop->batch)) < loop->count;)
        for (size_t i = first; i < first + loop->batch && i < loop->count; i++)
            loop->work(loop->context, i);
    return NULL;
}

void parallel_for(size_t count, size_t batch, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {count, batch, work, context, 0};
    size_t cpus = count > batch ? parallel_cpu_count() : 1, started = 0;
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (started + 1 < cpus && started < MOST_THREADS && (started + 1) * batch < count &&
           pthread_create(&threads[started], &attributes, take_batches, &loop) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_batches(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}
