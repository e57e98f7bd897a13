#include "report/job_tail.h"

#include "base/path.h"
#include "expand/expand.h"
#include "log/tail.h"
#include "store/store.h"

static void add_tail(struct arena *arena, const char *dir, const char *name, size_t count, struct strings *lines)
{
    struct strings tail = name ? log_tail(arena, path_resolve(arena, dir, name), count) : (struct strings){0};
    VEC_EACH (line, &tail)
        VEC_ADD(arena, lines, *line);
}

/* Redirected standard output is often data, so it is the last resort. */
const char *job_tail(const struct plan *plan, uint32_t job, size_t lines, struct arena *arena)
{
    if (!plan_outcomes(plan)[job].result)
        return "";
    const char *dir = plan_result_dir(plan, job, arena);
    struct strings tail = {0};
    struct command command;
    struct error ignored;
    if (!expand_command(job_scope_new(arena, plan_graph(plan), job), EXPAND_PREVIEW, arena, &command, &ignored))
        command = (struct command){0};
    add_tail(arena, dir, JOB_LOG, lines, &tail);
    add_tail(arena, dir, command.stderr_name, lines, &tail);
    if (!tail.len)
        add_tail(arena, dir, command.stdout_name, lines, &tail);
    return strings_join(arena, &tail, "\n");
}
