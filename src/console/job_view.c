#include "console/job_view.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "console/tally.h"
#include "format/json.h"
#include "log/tail.h"
#include "store/store.h"

enum { TAIL_LINES = 25 };

const char *job_view_path(const struct plan *plan, uint32_t job, const char *name, struct arena *arena)
{
    const char *dir = store_path(plan_store(plan), arena, graph_job_name(plan_graph(plan), job, arena));
    return path_resolve(arena, dir, name);
}

struct job_logs job_view_logs(const struct plan *plan, uint32_t job, struct arena *arena)
{
    struct job_logs logs = {.log = job_view_path(plan, job, JOB_LOG, arena)};
    struct job_scope *scope = job_scope_new(arena, plan_graph(plan), job);
    struct command command;
    struct error ignored;
    if (!expand_command(scope, EXPAND_PREVIEW, arena, &command, &ignored))
        return logs;
    if (command.stdout_name && *command.stdout_name != '/')
        logs.out = job_view_path(plan, job, command.stdout_name, arena);
    if (command.stderr_name && *command.stderr_name != '/')
        logs.err = job_view_path(plan, job, command.stderr_name, arena);
    return logs;
}

static void add_word(struct buf *out, const char *before, const char *word)
{
    buf_puts(out, before);
    text_add_shell_word(out, word);
}

static void add_environment(struct buf *out, struct value env, struct arena *arena)
{
    if (env.kind != VALUE_MAP || !env.len)
        return;
    buf_puts(out, "env");
    for (size_t i = 0; i < env.len; i++)
        if (env.fields[i].value.kind == VALUE_NULL)
            add_word(out, " -u ", env.fields[i].name);
    for (size_t i = 0; i < env.len; i++)
        if (env.fields[i].value.kind != VALUE_NULL)
            add_word(out, " ", arena_printf(arena, "%s=%s", env.fields[i].name, env.fields[i].value.text));
    buf_putc(out, ' ');
}

static void add_redirections(struct buf *out, const struct command *command, const char *dir, struct arena *arena)
{
    if (command->stdin_path)
        add_word(out, " <", command->stdin_path);
    if (command->stdout_name)
        add_word(out, " >", path_join(arena, dir, command->stdout_name));
    if (command->stderr_name && command->stdout_name && text_equal(command->stderr_name, command->stdout_name))
        buf_puts(out, " 2>&1");
    else if (command->stderr_name)
        add_word(out, " 2>", path_join(arena, dir, command->stderr_name));
}

void job_view_add_command(struct buf *out, const struct command *command, const char *dir, struct arena *arena)
{
    bool elsewhere = !text_equal(console_path(arena, command->cwd), ".");
    if (elsewhere) {
        add_word(out, "(cd ", command->cwd);
        buf_puts(out, " && ");
    }
    add_environment(out, command->env, arena);
    for (size_t i = 0; i < command->argv.len; i++)
        add_word(out, i ? " " : "", command->argv.items[i]);
    add_redirections(out, command, dir, arena);
    if (elsewhere)
        buf_putc(out, ')');
}

void job_view_add_started_command(struct buf *out, const struct plan *plan, uint32_t job, struct arena *arena)
{
    struct value words;
    struct error ignored;
    if (!json_load(arena, job_view_path(plan, job, JOB_COMMAND, arena), &words, &ignored) || words.kind != VALUE_LIST ||
        !words.len)
        return;
    for (size_t i = 0; i < words.len; i++)
        add_word(out, i ? " " : "  $ ", value_string(arena, words.items[i]));
    buf_putc(out, '\n');
}

void job_view_add_status(struct buf *out, const struct channel *channel, const struct plan *plan, uint32_t job,
                         struct arena *arena)
{
    const struct outcome *outcome = &plan_outcomes(plan)[job];
    channel_add(channel, out, outcome->passed ? COLOR_NONE : COLOR_BOLD, graph_job_name(plan_graph(plan), job, arena));
    buf_puts(out, ": ");
    channel_add(channel, out, outcome_color(outcome), outcome->status);
    if (outcome_has_run(outcome))
        buf_printf(out, " in %s", clock_format_duration(outcome->result->seconds).text);
    if (outcome->result && outcome->expected)
        buf_puts(out, ", as expected");
    if (outcome->reason) {
        buf_puts(out, ": ");
        channel_add(channel, out, COLOR_NONE, outcome->reason);
    }
}

/* Returns whether the file had anything to show. */
static bool add_end_of(struct buf *out, const struct channel *channel, const char *path, struct arena *arena)
{
    struct strings lines = path ? log_tail(arena, path, TAIL_LINES) : (struct strings){0};
    VEC_EACH (line, &lines) {
        channel_add(channel, out, COLOR_FAINT, "  | ");
        buf_printf(out, "%s\n", *line);
    }
    if (lines.len) {
        channel_add(channel, out, COLOR_NONE, arena_printf(arena, "  log: %s", console_path(arena, path)));
        buf_putc(out, '\n');
    }
    return lines.len > 0;
}

void job_view_add_tail(struct buf *out, const struct channel *channel, const struct plan *plan, uint32_t job,
                       struct arena *arena)
{
    struct job_logs logs = job_view_logs(plan, job, arena);
    bool shown = add_end_of(out, channel, logs.log, arena);
    shown |= add_end_of(out, channel, logs.err, arena);
    /* Redirected standard output is often data, so it is the last resort. */
    if (shown || add_end_of(out, channel, logs.out, arena) || !file_exists(logs.log))
        return;
    channel_add(channel, out, COLOR_NONE, arena_printf(arena, "  log: %s (empty)", console_path(arena, logs.log)));
    buf_putc(out, '\n');
}
