#include "run/put_back.h"

#include "run/ready.h"

/* Whether a file is in place counts only when its reader is about to start: until then others may overwrite it. */
struct put_backs {
    struct ids due;   /* units that were given back on that account */
    struct map tried; /* a reader and a writer that has run for it; or a reader and NO_ID, once it has run twice */
};

static void release(void *object)
{
    struct put_backs *put_backs = object;
    VEC_RELEASE(&put_backs->due);
    map_release(&put_backs->tried);
}

struct put_backs *put_backs_new(struct run *run)
{
    struct put_backs *put_backs = ARENA_NEW(&run->arena, struct put_backs);
    arena_defer(&run->arena, release, put_backs);
    return put_backs;
}

static bool is_first_try(struct run *run, uint32_t reader, uint32_t writer)
{
    const uint32_t pair[] = {reader, writer};
    size_t known = run->put_backs->tried.keys.len;
    return map_intern(&run->put_backs->tried, &run->arena, (const char *)pair, sizeof pair) == known;
}

bool put_back_allows_retry(struct run *run, uint32_t job)
{
    return is_first_try(run, job, NO_ID);
}

static bool find_owed(struct run *run, const struct decision *decision, struct owed *owed)
{
    VEC_EACH (member, decision)
        if (plan_find_owed(run->plan, member, owed))
            return true;
    return false;
}

bool put_back_is_due(struct run *run, const struct decision *decision)
{
    struct owed owed;
    if (!find_owed(run, decision, &owed))
        return false;
    VEC_PUSH(&run->put_backs->due, decision->items[0].job);
    return true;
}

static bool take_due(struct ids *due, uint32_t job)
{
    VEC_EACH (unit, due) {
        if (*unit == job) {
            *unit = due->items[--due->len];
            return true;
        }
    }
    return false;
}

const char *put_back_explain_clash(struct run *run, uint32_t file, struct arena *arena)
{
    run_notice(run,
               "several jobs write %s, and one did so while another still needed it, so the jobs that read it have no "
               "result. Write it in $dir, or run with -j1",
               files_show(run->store->files, file, arena));
    return arena_printf(arena, "another job overwrote %s", files_show(run->store->files, file, arena));
}

static const char *explain_not_written(struct run *run, const struct owed *owed, struct arena *arena)
{
    const char *shown = files_show(run->store->files, owed->file, arena),
               *target = graph_target(run->graph, owed->writer)->name;
    run_notice(run,
               "%s is not as %s made it, and %s ran again without writing it. Delete the file, or make the command "
               "always write it (`make -B`)",
               shown, target, target);
    return arena_printf(arena, "%s is not as %s made it", shown, target);
}

static const char *explain_pair(struct run *run, const struct owed *owed, struct arena *arena)
{
    const char *shown = files_show(run->store->files, owed->file, arena);
    run_notice(run,
               "paired jobs run back to back, and each needs its own build of %s. Make %s write it in $dir, or under "
               "a name with the paired axis in it",
               shown, graph_target(run->graph, owed->writer)->name);
    return arena_printf(arena, "what it is paired with needs another %s", shown);
}

static const char *explain_owed(struct run *run, const struct decision *decision, const struct owed *owed,
                                struct arena *arena)
{
    VEC_EACH (member, decision) {
        uint32_t writer = plan_writer_for(run->plan, member->job, owed->file);
        if (writer != NO_ID && writer != owed->writer)
            return explain_pair(run, owed, arena);
    }
    return owed->left && ready_has_run(run, owed->writer) ? explain_not_written(run, owed, arena)
                                                          : put_back_explain_clash(run, owed->file, arena);
}

bool put_back_hold(struct run *run, const struct decision *decision, struct arena *arena)
{
    uint32_t job = decision->items[0].job;
    struct owed owed;
    if (!take_due(&run->put_backs->due, job) || !find_owed(run, decision, &owed))
        return false;
    if (!plan_outcomes(run->plan)[owed.writer].settled) {
        ready_wait_for(run, job, owed.writer);
    } else if ((owed.clashed && ready_has_run(run, owed.writer)) || !is_first_try(run, job, owed.writer)) {
        ready_give_up(run, job, JOB_WAITING, explain_owed(run, decision, &owed, arena));
    } else {
        ready_put_back(run, owed.writer);
        ready_wait_for(run, job, owed.writer);
    }
    return true;
}
