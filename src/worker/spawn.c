#include "worker/spawn.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { BUSY_TEXT_TRIES = 50, BUSY_TEXT_PAUSE_MS = 10, WORTH_WITHHOLDING = 256 * 1024 };

static char **copy_words(struct arena *arena, const char *const *words, size_t count)
{
    char **copy = ARENA_ARRAY(arena, char *, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = arena_strdup(arena, words[i]);
    return copy;
}

static struct exec copy_exec(struct arena *arena, const struct launch *launch)
{
    size_t variables = 0;
    while (launch->environment[variables])
        variables++;
    return (struct exec){
        .program = launch->program ? arena_strdup(arena, launch->program) : NULL,
        .cwd = arena_strdup(arena, launch->cwd),
        .argv = copy_words(arena, launch->argv->items, launch->argv->len),
        .environment = copy_words(arena, (const char *const *)launch->environment, variables),
        .descriptors = {launch->descriptors[0], launch->descriptors[1], launch->descriptors[2]},
    };
}

static double own_cpu_seconds(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* If the worker itself is killed, at least the command goes with it. AddressSanitizer would leave its marks on the
 * stack that the next child gets. */
__attribute__((no_sanitize_address)) void spawn_become(const struct exec *exec, struct spawn *spawn)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != spawn->parent)
        _exit(127);
    for (int fd = 0; fd < 3; fd++)
        dup2(exec->descriptors[fd], fd);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* A FIFO is opened only here, where the job's limits and signals end the wait for its writer. */
    if (fcntl(STDIN_FILENO, F_GETFL) & O_PATH) {
        spawn->failure = dup2(open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 ? errno : 0;
        if (spawn->failure)
            _exit(127);
    }
    spawn->in_chdir = chdir(exec->cwd) != 0;
    for (int tries = 0; !spawn->in_chdir && tries < BUSY_TEXT_TRIES; tries++) {
        spawn->at = clock_steady();
        spawn->cpu_seconds = own_cpu_seconds();
        if (exec->program)
            execve(exec->program, exec->argv, exec->environment);
        else
            execvpe(exec->argv[0], exec->argv, exec->environment);
        if (errno != ETXTBSY)
            break;
        poll(NULL, 0, BUSY_TEXT_PAUSE_MS);
    }
    spawn->failure = errno;
    _exit(127);
}

/* The kernel counts what a process held before its exec toward its peak memory. After a vfork that is the worker's own
 * peak. After a fork it is only the pages that were copied, and those of a large job are kept back. */
pid_t spawn_start(struct spawn *spawn, const struct launch *launch, const struct arena *arena)
{
    struct arena own = {0};
    struct exec exec = copy_exec(&own, launch);
    bool large = arena->held > WORTH_WITHHOLDING;
    if (large) {
        malloc_trim(0);
        arena_withhold(arena, true);
    }
    *spawn = (struct spawn){.at = clock_steady(), .parent = getpid()};
    pid_t pid = _Fork();
    if (pid == 0)
        spawn_become(&exec, spawn);
    if (pid < 0)
        spawn->failure = errno;
    if (large)
        arena_withhold(arena, false);
    arena_release(&own);
    return pid;
}

const char *spawn_explain(const struct spawn *spawn, const struct launch *launch, struct arena *arena)
{
    struct error error;
    errno = spawn->failure;
    if (spawn->in_chdir)
        error_system(&error, "cannot enter the folder %s", launch->cwd);
    else
        error_system(&error, "cannot start %s", launch->argv->items[0]);
    if (spawn->failure == ENOEXEC)
        error_hint(&error, "a script needs a first line such as #!/bin/sh");
    else if (spawn->failure == ENOENT && !spawn->in_chdir && launch->program && file_exists(launch->program))
        error_hint(&error, "the interpreter on its #! line is missing, or that line ends in CR");
    return error_line(&error, arena);
}
