#include "run/slurm_client.h"

#include "base/clock.h"
#include "base/text.h"
#include "worker/process.h"
#include "run/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* sbatch itself tries for two minutes when the controller's queue is full. */
static const double PATIENCE_SECONDS = 300, TICK_SECONDS = 0.2;

enum { LOCK_FD = 3, POLL_MS = 5, MOST_SAID = 600 };

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_hidden(const struct client *client, const char *variable)
{
    static const char *const of_the_site[] = {
        "SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_CLUSTERS=", "SLURM_JWT=", NULL};
    /* The defaults of squeue and scancel are filters, which would hide jobs. */
    static const char *const of_slurm[] = {
        "SLURM_",        "SLURMD_",      "SRUN_",         "SQUEUE_",       "SCANCEL_",
        "SBATCH_ARRAY_", "SBATCH_WAIT=", "SBATCH_ERROR=", "SBATCH_INPUT=", NULL};
    static const char *const of_an_allocation[] = {"CUDA_VISIBLE_DEVICES=",
                                                   "ROCR_VISIBLE_DEVICES=",
                                                   "ZE_AFFINITY_MASK=",
                                                   "GPU_DEVICE_ORDINAL=",
                                                   "TMPDIR=",
                                                   "PMI_",
                                                   "PMIX_",
                                                   NULL};
    VEC_EACH (name, &client->hidden)
        if (text_starts(variable, *name) && variable[strlen(*name)] == '=')
            return true;
    return (starts_with_any(variable, of_slurm) && !starts_with_any(variable, of_the_site)) ||
           (starts_with_any(variable, of_an_allocation) && getenv("SLURM_JOB_ID"));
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

/* It has a session of its own, so that Ctrl-C reaches only xbench. Returns an errno. */
static int spawn(const struct client *client, const struct strings *argv, const int streams[2], struct arena *arena,
                 pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, streams[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[1], STDERR_FILENO);
    if (client->lock >= 0)
        posix_spawn_file_actions_adddup2(&actions, client->lock, LOCK_FD);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    char **words = ARENA_ARRAY(arena, char *, argv->len + 1);
    memcpy((void *)words, (const void *)argv->items, argv->len * sizeof *words);
    int failure = posix_spawnp(pid, words[0], &actions, &attributes, words, environment(client, arena));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Returns the exit status, or minus the signal. */
static int await(const struct client *client, pid_t pid)
{
    int signals = signals_count(), status = 0;
    double start = clock_steady(), ticked = start;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        double now = clock_steady();
        if (signals_count() != signals || now - start > PATIENCE_SECONDS)
            kill(-pid, SIGKILL);
        if (client->tick && now - ticked > TICK_SECONDS) {
            client->tick(client->context);
            ticked = now;
        }
        poll(NULL, 0, POLL_MS);
    }
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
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

struct client_answer client_run(const struct client *client, const struct strings *argv, struct arena *arena)
{
    const int streams[] = {memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)};
    pid_t pid = 0;
    int failure = streams[0] < 0 || streams[1] < 0 ? errno : spawn(client, argv, streams, arena, &pid);
    struct client_answer answer = {CLIENT_UNSTARTED, "", ""};
    if (failure || pid <= 0) {
        answer.said = arena_printf(arena, "cannot start %s: %s", argv->items[0], strerror(failure));
    } else {
        int returncode = await(client, pid);
        answer.end = returncode < 0 ? CLIENT_CUT : returncode ? CLIENT_FAILED : CLIENT_PASSED;
        answer.out = content(streams[0], arena);
        answer.said = one_line(content(streams[1], arena), arena);
        if (returncode && !*answer.said)
            answer.said = arena_printf(arena, "%s: %s", argv->items[0], process_describe_exit(arena, returncode));
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return answer;
}
