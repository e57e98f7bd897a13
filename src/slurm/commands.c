#include "slurm/commands.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "run/signals.h"
#include "slurm/node.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define ROW_MARK "xbench|"

/* sbatch itself tries for two minutes when the controller's queue is full. */
static const double PATIENCE_SECONDS = 300, POLL_SECONDS = 0.005;

enum { USUAL_ARRAY_LIMIT = 1001, MOST_SAID = 600 };

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool slurm_lists_gpus(const char *variable)
{
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
                                        "GPU_DEVICE_ORDINAL", NULL};
    return starts_with_any(variable, names);
}

static bool is_hidden(const struct client *client, const char *variable)
{
    /* The defaults of squeue and scancel are filters, which would hide jobs. */
    static const char *const always[] = {"SQUEUE_",      "SCANCEL_",      "SLURM_ARRAY_",  "SBATCH_ARRAY_",
                                         "SBATCH_WAIT=", "SBATCH_ERROR=", "SBATCH_INPUT=", NULL};
    static const char *const of_an_allocation[] = {"SLURM_", "SLURMD_", "SRUN_", "TMPDIR=", "PMI_", "PMIX_", NULL};
    static const char *const of_the_site[] = {
        "SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_CLUSTERS=", "SLURM_JWT=", NULL};
    VEC_EACH (name, &client->hidden)
        if (text_starts(variable, *name) && variable[strlen(*name)] == '=')
            return true;
    if (starts_with_any(variable, always))
        return true;
    return getenv("SLURM_JOB_ID") && !starts_with_any(variable, of_the_site) &&
           (starts_with_any(variable, of_an_allocation) || slurm_lists_gpus(variable));
}

static char *const *environment(const struct client *client, struct arena *arena)
{
    VEC(char *) variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_hidden(client, *variable))
            VEC_ADD(arena, &variables, *variable);
    VEC_ADD(arena, &variables, NULL);
    return variables.items;
}

/* It has a session of its own, so that Ctrl-C reaches only xbench. */
static pid_t start(const struct client *client, const struct strings *argv, const int streams[2], struct arena *arena)
{
    const char **words = ARENA_ARRAY(arena, const char *, argv->len + 1);
    memcpy((void *)words, (const void *)argv->items, argv->len * sizeof *words);
    return subprocess_start(&(struct subprocess){
        .argv = words,
        .environment = environment(client, arena),
        .descriptors = {-1, streams[0], streams[1], client->lock},
        .descriptor_count = 4,
        .own_session = true,
    });
}

/* Returns the exit status, or minus the signal. */
static int await(const struct client *client, pid_t pid)
{
    int signals = signals_count(), status = 0;
    double deadline = clock_steady() + PATIENCE_SECONDS;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        if (signals_count() != signals || clock_steady() > deadline)
            kill(-pid, SIGKILL);
        if (client->pass_time)
            client->pass_time(client->context, pid, POLL_SECONDS);
        else
            poll(NULL, 0, clock_poll_timeout(clock_steady() + POLL_SECONDS));
    }
    return subprocess_returncode(status);
}

static const char *content(int fd, struct arena *arena)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = arena_array(arena, size > 0 ? (size_t)size + 1 : 1, 1);
    return size > 0 && pread(fd, text, (size_t)size, 0) == size ? text : "";
}

/* The end is kept, since a site's notices come before the error. */
static const char *one_line(const char *text, struct arena *arena)
{
    struct buf line = {0};
    size_t total = strlen(text);
    text += total > MOST_SAID ? total - MOST_SAID : 0;
    for (size_t len; *(text += strspn(text, " \t\r\n")); text += len) {
        buf_puts(&line, line.len ? "; " : "");
        text_add_printable(&line, text, len = strcspn(text, "\r\n"));
    }
    return buf_finish(&line, arena);
}

static struct client_answer client_run(const struct client *client, const struct strings *argv, struct arena *arena)
{
    const int streams[] = {memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)};
    pid_t pid = streams[0] < 0 || streams[1] < 0 ? -1 : start(client, argv, streams, arena);
    struct client_answer answer = {CLIENT_UNSTARTED, "", ""};
    if (pid < 0) {
        answer.said = arena_printf(arena, "cannot start %s: %s", argv->items[0], strerror(errno));
    } else {
        int returncode = await(client, pid);
        answer.end = returncode ? CLIENT_FAILED : CLIENT_PASSED;
        if (returncode < 0)
            answer.end = CLIENT_CUT;
        answer.out = content(streams[0], arena);
        answer.said = one_line(content(streams[1], arena), arena);
        if (returncode && !*answer.said)
            answer.said = arena_printf(arena, "%s: %s", argv->items[0], subprocess_describe_exit(arena, returncode));
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return answer;
}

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
        if (*word == '\'' || *word == '\r')
            buf_puts(script, *word == '\r' ? "''" : "\\''");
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
    if (HAS_ANY(said, "GrpSubmit", "MaxSubmitJobsPerAccount"))
        return SEND_GROUP_LIMITED;
    if (strstr(said, "MaxSubmit") || (!names_limit && strstr(said, "job submit limit")))
        return SEND_USER_LIMITED;
    if (strstr(said, "Invalid job array specification"))
        return SEND_TOO_LARGE;
    if (HAS_ANY(said, "temporarily unavailable", "temporarily unable", "queue full"))
        return SEND_CLUSTER_FULL;
    if (HAS_ANY(said, "connect failure", "standby mode"))
        return SEND_UNREACHED;
    bool in_transit = HAS_ANY(said, "timed out", "Unable to contact", "Zero Bytes", "Communication", "Rate limit",
                              "Socket ", "socket error", "Connection ", "Transport endpoint", "Broken pipe",
                              "Message receive", "Message send", "Insane message");
    return in_transit ? SEND_UNSURE : SEND_REFUSED;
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

/* What follows the name and its equals sign, or "". */
static const char *find_setting(const char *config, const char *name)
{
    const char *at = strstr(config, name);
    return at ? at + strlen(name) + strspn(at + strlen(name), " =") : "";
}

static unsigned long setting(const char *config, const char *name, unsigned long otherwise)
{
    const char *at = find_setting(config, name);
    return strspn(at, DIGITS) ? strtoul(at, NULL, 10) : otherwise;
}

struct cluster slurm_describe(const struct client *client, struct arena *arena)
{
    struct strings argv = WORDS(arena, "scontrol", "show", "config");
    const char *config = client_run(client, &argv, arena).out;
    unsigned long size = setting(config, "\nMaxArraySize", USUAL_ARRAY_LIMIT);
    unsigned long tasks = setting(config, "max_array_tasks", size);
    size = tasks < size ? tasks : size;
    const char *name = find_setting(config, "\nClusterName");
    return (struct cluster){arena_strndup(arena, name, strcspn(name, " \n")), size ? (uint32_t)size : 1};
}

bool slurm_queue_is_empty(const struct client *client, bool of_anyone)
{
    struct arena arena = {0};
    struct strings argv =
        WORDS(&arena, "squeue", "--noheader", "--all", arena_printf(&arena, "--format=%s%%i", ROW_MARK));
    if (!of_anyone)
        VEC_ADD(&arena, &argv, arena_printf(&arena, "--user=%u", getuid()));
    struct client_answer answer = client_run(client, &argv, &arena);
    bool empty = answer.end == CLIENT_PASSED && !strstr(answer.out, ROW_MARK);
    arena_release(&arena);
    return empty;
}

static const char *next_field(char **rest, struct arena *arena)
{
    const char *field = strsep(rest, "|");
    struct buf printable = {0};
    text_add_printable(&printable, field ? field : "", field ? strlen(field) : 0);
    return buf_finish(&printable, arena);
}

/* The script's path is last, and may have anything in it, so it is read from its end. */
static void parse_row(char *row, struct arena *arena, struct queue_listing *listing)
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
                                struct queue_listing *listing)
{
    struct strings argv = WORDS(arena, "squeue", "--noheader", "--all", "--array", "--states=all",
                                arena_printf(arena, "--user=%s", strings_join(arena, users, ",")),
                                arena_printf(arena, "--format=%s%%F|%%K|%%T|%%r|%%o|%s", ROW_MARK, ROW_MARK));
    struct client_answer answer = client_run(client, &argv, arena);
    char *text = arena_printf(arena, "\n%s", answer.out), *row = strstr(text, "\n" ROW_MARK);
    *listing = (struct queue_listing){.empty = !row};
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
