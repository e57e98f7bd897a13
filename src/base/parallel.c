#include "base/parallel.h"

#include "base/file.h"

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

/* The least quota of this process's cgroup and those above it, in whole CPUs. */
static size_t cpu_quota(void)
{
    struct arena arena = {0};
    struct buf groups = {0};
    struct error ignored;
    size_t least = SIZE_MAX;
    file_read("/proc/self/cgroup", SIZE_MAX, &groups, &ignored);
    const char *own = strstr(buf_text(&groups), "0::/");
    char *group = own ? arena_strndup(&arena, own + 3, strcspn(own + 3, "\n")) : NULL;
    for (char *end = group ? group + strlen(group) : NULL; end; end = strrchr(group, '/')) {
        struct buf limit = {0};
        char *rest;
        *end = '\0';
        file_read(arena_printf(&arena, "/sys/fs/cgroup%s/cpu.max", group), SIZE_MAX, &limit, &ignored);
        size_t quota = strtoul(buf_text(&limit), &rest, 10), period = strtoul(rest, NULL, 10);
        if (quota && period && (quota + period - 1) / period < least)
            least = (quota + period - 1) / period;
        buf_release(&limit);
    }
    buf_release(&groups);
    arena_release(&arena);
    return least;
}

size_t parallel_cpu_count(void)
{
    static atomic_size_t count;
    cpu_set_t cpus;
    if (!count) {
        size_t allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1,
               quota = cpu_quota();
        count = quota < allowed ? quota : allowed;
    }
    return count;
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
