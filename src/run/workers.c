#include "run/workers.h"

#include "base/clock.h"
#include "base/subprocess.h"
#include "run/signals.h"

#include <poll.h>
#include <sys/wait.h>

enum { ORPHAN_POLL_MS = 20 };

void workers_init(struct workers *workers, const struct run *run)
{
    *workers = (struct workers){.run = run};
    /* A shell's `> >(tee log)` makes tee a child of xbench's. */
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        contain_signal(0, NULL, &workers->spared);
    contain_adopt_orphans(true);
}

void workers_release(struct workers *workers)
{
    VEC_RELEASE(&workers->spared);
}

bool workers_start(struct workers *workers, struct worker *worker, struct error *error)
{
    if (!worker_start(worker, workers->run->store->lock, error))
        return false;
    VEC_PUSH(&workers->spared, worker->pid);
    return true;
}

int workers_stop(struct workers *workers, struct worker *worker, bool wait)
{
    VEC_EACH (pid, &workers->spared)
        if (wait && *pid == worker->pid)
            *pid = workers->spared.items[--workers->spared.len];
    return worker_stop(worker, wait);
}

/* The dead worker's processes are this one's children now, and their locks are still held here. */
static void end_orphans(struct workers *workers)
{
    struct pids warned = {0};
    VEC_PUSH(&workers->spared, workers->run->client);
    VEC_PUSH(&workers->spared, plan_stamps(workers->run->plan)->worker.pid);
    double deadline = clock_steady() + CONTAIN_GRACE_SECONDS;
    while (clock_steady() < deadline && signals_count() < 2 ? contain_signal(SIGTERM, &workers->spared, &warned)
                                                            : contain_signal(SIGKILL, &workers->spared, NULL))
        poll(NULL, 0, ORPHAN_POLL_MS);
    VEC_EACH (pid, &warned)
        waitpid(*pid, NULL, WNOHANG);
    VEC_RELEASE(&warned);
    workers->spared.len -= 2;
}

struct reply workers_receive(struct workers *workers, struct worker *worker, struct arena *arena)
{
    struct reply reply;
    if (worker_receive(worker, arena, &reply))
        return reply;
    int returncode = subprocess_returncode(workers_stop(workers, worker, true));
    end_orphans(workers);
    return (struct reply){.kind = REPLY_UNFINISHED,
                          .text =
                              arena_printf(arena, "its worker died (%s)", subprocess_describe_exit(arena, returncode))};
}
