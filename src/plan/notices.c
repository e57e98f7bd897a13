#include "plan/notices.h"

#include "base/text.h"
#include "plan/idle_builds.h"
#include "plan/working_tree.h"

static bool is_first(const struct plan *plan, uint32_t target, const void *what, size_t len)
{
    return observed_add_key(plan, &plan->observed->noticed, target, what, len);
}

static void notice(const struct judging *judging, const char *text)
{
    struct plan *plan = judging->plan;
    VEC_ADD(plan->arena, &plan->observed->notices, arena_strdup(plan->arena, text));
}

void notice_scratch(struct plan *plan, uint32_t job, uint32_t file)
{
    if (is_first(plan, plan->graph->jobs.items[job].target, "", 0))
        VEC_ADD(
            plan->arena, &plan->observed->notices,
            arena_printf(
                plan->arena,
                "%s does not count as an input of %s, since other jobs change it. If %s; if not, add it to `ignore`",
                files_show(plan->store->files, file, plan->arena), graph_target(plan->graph, job)->name,
                writers_have_rival(plan->observed->writers, job, file)
                    ? "each cell needs its own, write it in $dir, or it may get another's"
                    : "it should, add the target that makes it to `needs`"));
}

void notice_shared_link(struct plan *plan, const struct write *write)
{
    const struct files *files = plan->store->files;
    struct stat status;
    if (!is_first(plan, NO_ID, &write->file, sizeof write->file))
        return;
    const char *path = paths_absolute(&files->paths, plan->arena, files_name(files, write->file));
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        VEC_ADD(plan->arena, &plan->observed->notices,
                arena_printf(plan->arena,
                             "several jobs set the link %s, so a job that follows it may get another cell's build. "
                             "Name what it leads to, or make it in $dir",
                             files_show(files, write->file, plan->arena)));
}

void notice_other_build(struct plan *plan, uint32_t reader, const struct write *write, const char *how)
{
    if (is_first(plan, plan->graph->jobs.items[reader].target, how, strlen(how)))
        VEC_ADD(plan->arena, &plan->observed->notices,
                arena_printf(plan->arena,
                             "several jobs write %s, and %s %s, so it may get another cell's. Write it in $dir",
                             files_show(plan->store->files, write->file, plan->arena),
                             graph_target(plan->graph, reader)->name, how));
}

void notice_first_folder(const struct judging *judging, uint32_t file)
{
    struct plan *plan = judging->plan;
    uint32_t job = judging->reader->scope->job;
    if (is_first(plan, plan->graph->jobs.items[job].target, "/", 1))
        notice(judging, arena_printf(judging->arena,
                                     "%s is new in a folder that %s listed, and reruns nothing. If it should, add it "
                                     "to `inputs`; if not, to `ignore`",
                                     files_show(plan->store->files, file, judging->arena),
                                     graph_target(plan->graph, job)->name));
}

void notice_own_word(const struct judging *judging)
{
    struct plan *plan = judging->plan;
    uint32_t job = judging->resolved->scope->job;
    VEC_EACH (file, &judging->entry->files)
        if (file->role == ROLE_OWN && !judging->resolved->named.own.len &&
            is_first(plan, plan->graph->jobs.items[job].target, "own", strlen("own")))
            notice(judging,
                   arena_printf(judging->arena,
                                "%s makes %s, so that is not its input. Only files in $dir are kept with a result",
                                graph_target(plan->graph, job)->name,
                                files_show(plan->store->files, file->id, judging->arena)));
}

void notice_working_tree(const struct judging *judging)
{
    struct plan *plan = judging->plan;
    uint32_t job = judging->resolved->scope->job;
    uint32_t file = working_tree_find_read(plan, judging->resolved, judging->entry, judging->arena);
    if (file != NO_ID && is_first(plan, plan->graph->jobs.items[job].target, JOB_TREE, strlen(JOB_TREE)))
        notice(judging,
               arena_printf(judging->arena,
                            "%s read %s from your working tree, not from its checkout, where it differs. Check "
                            "`cwd`, PYTHONPATH or an editable install; if it is meant, add it to `inputs`",
                            judging->resolved->scope->name, files_show(plan->store->files, file, judging->arena)));
}

void notice_edited(const struct judging *judging, uint32_t file)
{
    struct plan *plan = judging->plan;
    uint32_t job = judging->resolved->scope->job;
    if (is_first(plan, plan->graph->jobs.items[job].target, FACT_EDITED, strlen(FACT_EDITED)))
        notice(judging, arena_printf(judging->arena,
                                     "%s changes %s, so your own edits of that file rerun nothing. Change a copy in "
                                     "$dir instead, or add it to `ignore`",
                                     graph_target(plan->graph, job)->name,
                                     files_show(plan->store->files, file, judging->arena)));
}

void notice_variables(const struct judging *judging, const struct fact_set *set)
{
    VEC_EACH (before, &set->moved_variables) {
        const char *name = arena_strndup(judging->arena, *before, strcspn(*before, "=")), *now = getenv(name);
        if (value_find(judging->reader->command.env, name) || !is_first(judging->plan, NO_ID, name, strlen(name)))
            continue;
        notice(judging, arena_printf(judging->arena,
                                     "some results were measured with%s %s, and it is %s now. To make it count, add "
                                     "`env: {%s: '${env.%s}'}`",
                                     strchr(*before, '=') ? "" : "out", *before, now ? now : "unset", name, name));
    }
}

void notice_idle_builds(const struct judging *judging, const struct facts *facts)
{
    struct plan *plan = judging->plan;
    const struct job_scope *scope = judging->resolved->scope;
    uint32_t target = plan->graph->jobs.items[scope->job].target;
    for (size_t k = facts->len; k && facts->items[k - 1].kind == FACT_BUILT; k--) {
        const struct fact *built = &facts->items[k - 1];
        const char *what = NULL;
        if (strstr(built->subject, FACT_SAMPLE) &&
            resolve_ignores(plan, judging->resolved, built->name, judging->arena))
            continue;
        if (idle_builds_meet(plan->store->notes, scope->target->name, built, judging->is_new))
            what = "other flags or variables";
        else if (idle_builds_missed_edit(plan->store->notes, judging->entry->run_key, built))
            what = "an edited source or Makefile";
        if (what && is_first(plan, target, what, strlen(what)))
            notice(judging,
                   arena_printf(judging->arena,
                                "%s did not rebuild %s for %s, so results may be those of another build. Force "
                                "the build (`make -B`), or build in $dir",
                                scope->target->name, paths_show(&plan->store->paths, judging->arena, built->name),
                                what));
    }
}

void notice_report(const struct judging *judging, uint32_t file)
{
    struct plan *plan = judging->plan;
    uint32_t job = judging->reader->scope->job;
    if (is_first(plan, plan->graph->jobs.items[job].target, "report", strlen("report")))
        notice(judging, arena_printf(judging->arena,
                                     "%s uses %s, which a report writes after the jobs, so it gets an earlier run's. "
                                     "Pass it values, as in ${TARGET.VALUE}, move it to another recipe, or add the "
                                     "file to `ignore`",
                                     graph_target(plan->graph, job)->name,
                                     files_show(plan->store->files, file, judging->arena)));
}

/* One job speaks for its target, since the list may be long. */
void notice_reports(const struct judging *judging)
{
    struct plan *plan = judging->plan;
    uint32_t target = plan->graph->jobs.items[judging->resolved->scope->job].target;
    if (!is_first(plan, target, "listed", strlen("listed")))
        return;
    struct ids files = resolve_list_files(plan, judging->resolved, judging->entry, judging->arena);
    VEC_EACH (file, &files)
        if (observed_is_report(plan, *file))
            notice_report(judging, *file);
}

struct strings plan_take_notices(struct plan *plan)
{
    struct strings notices = plan->observed->notices;
    plan->observed->notices = (struct strings){0};
    return notices;
}
