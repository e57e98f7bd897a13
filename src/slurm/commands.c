#include "slurm/commands.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "slurm/node.h"

#include <limits.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define ROW_MARK "xbench|"

enum { USUAL_ARRAY_LIMIT = 1001 };

static struct strings words_of(struct arena *arena, const char *const *words)
{
    struct strings list = {0};
    for (; *words; words++)
        VEC_ADD(arena, &list, *words);
    return list;
}

#define WORDS(arena, ...) words_of(arena, (const char *const[]){__VA_ARGS__, NULL})

static const char *script_file(struct arena *arena, struct array array)
{
    return arena_printf(arena, "%s/%u.sh", array.dir, array.first);
}

const char *slurm_output_file(struct arena *arena, const char *dir, uint32_t first, uint32_t task)
{
    return arena_printf(arena, "%s/%u+%u.out", dir, first, task - first);
}

/* For any sh. sbatch refuses a script that has CR LF in it, so those two are kept apart. */
static void add_quoted(struct buf *script, const char *word)
{
    buf_puts(script, " '");
    for (; *word; word++) {
        buf_putc(script, *word);
        buf_puts(script, *word == '\'' ? "\\''" : *word == '\r' ? "''" : "");
    }
    buf_putc(script, '\'');
}

bool slurm_write_script(struct array array, struct arena *arena, struct error *error)
{
    static const char REPLACED[] = " (deleted)";
    char program[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return FAIL_SYSTEM(error, "cannot find xbench's own program");
    if (text_ends(program, REPLACED))
        program[strlen(program) - strlen(REPLACED)] = '\0';
    struct buf script = {0};
    buf_puts(&script, "#!/bin/sh\nexec");
    add_quoted(&script, program);
    buf_puts(&script, " " NODE_OPTION);
    add_quoted(&script, array.dir);
    buf_printf(&script, " $((%u + ${SLURM_ARRAY_TASK_ID:-0}))\n", array.first);
    bool ok = file_write(script_file(arena, array), script.data, script.len, error);
    buf_release(&script);
    return ok;
}

/* The last line that is ID or ID;CLUSTER, or that a wrapper which drops --parsable gives. */
static const char *find_id(const char *out, struct arena *arena)
{
    static const char WORDY[] = "Submitted batch job ";
    const char *id = NULL;
    for (const char *line = out; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        bool wordy = text_starts(line, WORDY);
        const char *start = wordy ? line + strlen(WORDY) : line;
        size_t digits = strspn(start, DIGITS);
        if (digits && (wordy || strchr(";\r\n", start[digits])))
            id = arena_strndup(arena, start, digits);
    }
    return id;
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

#define HAS_ANY(text, ...) has_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* Slurm has one sentence for every breach of a policy, also those that no waiting mends. The limit's own name, which
 * it prints before that, tells them apart. */
static enum send_result judge_refusal(const char *said)
{
    bool names_limit = HAS_ANY(said, "error: Assoc", "error: QOS");
    if (HAS_ANY(said, "MaxSubmit", "GrpSubmit", "temporarily unavailable", "temporarily unable", "queue full") ||
        (!names_limit && strstr(said, "job submit limit")))
        return SEND_LIMITED;
    if (strstr(said, "Invalid job array specification"))
        return SEND_TOO_LARGE;
    if (HAS_ANY(said, "connect failure", "standby mode"))
        return SEND_UNREACHED;
    return HAS_ANY(said, "timed out", "Unable to contact", "Zero Bytes", "Communication") ? SEND_UNSURE : SEND_REFUSED;
}

/* To Slurm the output file's path is a pattern. */
static const char *output_option(struct array array, struct arena *arena)
{
    struct buf option = {0};
    buf_puts(&option, "--output=");
    for (const char *at = array.dir; *at; at++)
        buf_add(&option, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    buf_printf(&option, "/%u+%s.out", array.first, array.count > 1 ? "%a" : "0");
    return buf_finish(&option, arena);
}

struct sending slurm_send(const struct client *client, struct array array, const struct strings *options,
                          struct arena *arena)
{
    if (strchr(array.dir, '\\'))
        return (struct sending){SEND_REFUSED, NULL,
                                "Slurm cannot write to an output folder with a backslash in its path"};
    struct strings argv = WORDS(arena, "sbatch", "--parsable", "--export=ALL", "--open-mode=append",
                                arena_printf(arena, "--chdir=%s", array.dir), output_option(array, arena));
    if (array.count > 1)
        VEC_ADD(arena, &argv, arena_printf(arena, "--array=0-%u", array.count - 1));
    VEC_EACH (option, options)
        VEC_ADD(arena, &argv, *option);
    VEC_ADD(arena, &argv, script_file(arena, array));
    struct client_answer answer = client_run(client, &argv, arena);
    struct sending sending = {SEND_UNSURE, answer.end == CLIENT_PASSED ? find_id(answer.out, arena) : NULL,
                              answer.said};
    if (sending.id)
        sending.result = SEND_DONE;
    else if (answer.end == CLIENT_FAILED || answer.end == CLIENT_UNSTARTED)
        sending.result = answer.end == CLIENT_FAILED ? judge_refusal(answer.said) : SEND_REFUSED;
    else if (answer.end == CLIENT_PASSED)
        sending.said = "sbatch printed no job id";
    return sending;
}

static unsigned long setting(const char *config, const char *name, unsigned long otherwise)
{
    const char *at = strstr(config, name);
    if (!at)
        return otherwise;
    at += strlen(name);
    at += strspn(at, " =");
    return strspn(at, DIGITS) ? strtoul(at, NULL, 10) : otherwise;
}

uint32_t slurm_array_limit(const struct client *client)
{
    struct arena arena = {0};
    struct strings argv = WORDS(&arena, "scontrol", "show", "config");
    const char *config = client_run(client, &argv, &arena).out;
    unsigned long size = setting(config, "\nMaxArraySize", USUAL_ARRAY_LIMIT);
    unsigned long tasks = setting(config, "max_array_tasks", size);
    arena_release(&arena);
    size = tasks < size ? tasks : size;
    return size ? (uint32_t)size : 1;
}

static const char *next_field(char **rest, struct arena *arena)
{
    const char *field = strsep(rest, "|");
    struct buf printable = {0};
    text_add_printable(&printable, field ? field : "", field ? strlen(field) : 0);
    return buf_finish(&printable, arena);
}

/* The script's path is last, and may have anything in it, so it is read from its end. */
static void parse_row(char *row, struct arena *arena, struct listing *listing)
{
    struct listed_task task = {.id = next_field(&row, arena)};
    const char *index = next_field(&row, arena);
    task.state = next_field(&row, arena);
    task.reason = next_field(&row, arena);
    char *end = row ? strstr(row, ".sh|" ROW_MARK) : NULL;
    if (!end || !*task.id || task.id[strspn(task.id, DIGITS)])
        return;
    *end = '\0';
    const char *first = path_basename(row);
    task.batch = path_basename(path_dirname(arena, row));
    task.first = (uint32_t)strtoul(first, NULL, 10);
    task.task = task.first + (uint32_t)strtoul(index, NULL, 10);
    VEC_ADD(arena, &listing->tasks, task);
}

struct client_answer slurm_list(const struct client *client, const struct strings *users, struct arena *arena,
                                struct listing *listing)
{
    struct strings argv = WORDS(arena, "squeue", "--noheader", "--all", "--array", "--states=all",
                                arena_printf(arena, "--user=%s", strings_join(arena, users, ",")),
                                arena_printf(arena, "--format=%s%%F|%%K|%%T|%%r|%%o|%s", ROW_MARK, ROW_MARK));
    struct client_answer answer = client_run(client, &argv, arena);
    char *text = arena_printf(arena, "\n%s", answer.out), *row = strstr(text, "\n" ROW_MARK);
    *listing = (struct listing){.empty = !row};
    for (char *next; row; row = next) {
        row += strlen("\n" ROW_MARK);
        if ((next = strstr(row, "\n" ROW_MARK)))
            *next = '\0';
        parse_row(row, arena, listing);
    }
    return answer;
}

bool slurm_state_is_final(const char *state)
{
    static const char *const states[] = {"COMPLETED", "CANCELLED", "FAILED",   "TIMEOUT",      "NODE_FAIL",
                                         "PREEMPTED", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (text_equal(state, states[i]))
            return true;
    return false;
}

bool slurm_denies(const struct client *client, const char *id, const char *batch)
{
    struct arena arena = {0};
    struct strings argv = WORDS(&arena, "scontrol", "show", "job", id);
    struct client_answer answer = client_run(client, &argv, &arena);
    bool denies = answer.end == CLIENT_PASSED ? strstr(answer.out, "JobId=") && !strstr(answer.out, batch)
                                              : strstr(answer.said, "Invalid job id") != NULL;
    arena_release(&arena);
    return denies;
}

struct client_answer slurm_cancel(const struct client *client, const struct strings *ids, bool running_too,
                                  struct arena *arena)
{
    struct strings argv = WORDS(arena, "scancel", "--quiet");
    if (!running_too)
        VEC_ADD(arena, &argv, "--state=PENDING");
    VEC_EACH (id, ids)
        VEC_ADD(arena, &argv, *id);
    return client_run(client, &argv, arena);
}
