#include "job/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "job/contain.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const double LOG_POLL_SECONDS = 0.1, ENDING_POLL_SECONDS = 0.05;

enum { BUSY_TEXT_TRIES = 50, BUSY_TEXT_PAUSE_MS = 10 };

/* Shared with the child until it has become the command. */
struct birth {
    double at;
    int failure;
    bool in_chdir;
};

void supervisor_signals(sigset_t *set)
{
    const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SUPERVISOR_HURRY, SIGPIPE, SIGXFSZ};
    sigemptyset(set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(set, numbers[i]);
}

bool supervisor_start(struct supervisor *supervisor, int peer, struct error *error)
{
    sigset_t set;
    supervisor_signals(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    /* A signal that is ignored here would be ignored in the job too. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    contain_adopt_orphans();
    *supervisor = (struct supervisor){.signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), .peer = peer};
    supervisor->birth = mmap(NULL, sizeof(struct birth), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return (supervisor->signals >= 0 && supervisor->birth != MAP_FAILED) || FAIL_SYSTEM(error, "cannot start a worker");
}

void supervisor_pause(struct supervisor *supervisor, double deadline)
{
    struct pollfd events[] = {{supervisor->signals, POLLIN, 0}, {supervisor->peer, POLLRDHUP, 0}};
    if (poll(events, COUNT_OF(events), clock_poll_timeout(deadline)) <= 0)
        return;
    if (events[1].revents) {
        supervisor->cancelled = true;
        supervisor->peer = -1;
    }
    struct signalfd_siginfo arrived[8];
    ssize_t size = events[0].revents ? read(supervisor->signals, arrived, sizeof arrived) : 0;
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *arrived; i++) {
        int number = (int)arrived[i].ssi_signo;
        supervisor->hurried |= number == SUPERVISOR_HURRY;
        supervisor->cancelled |= number == SIGTERM || number == SIGINT || number == SIGHUP || supervisor->hurried;
    }
}

bool supervisor_cancelled(struct supervisor *supervisor)
{
    supervisor_pause(supervisor, 0);
    return supervisor->cancelled;
}

/* If the worker itself is killed, at least the command goes with it. */
static _Noreturn void become(const struct launch *launch, char *const *argv, struct birth *birth)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int fd = 0; fd < 3; fd++)
        dup2(launch->descriptors[fd], fd);
    sigprocmask(SIG_SETMASK, &none, NULL);
    birth->in_chdir = chdir(launch->cwd) != 0;
    for (int tries = 0; !birth->in_chdir && tries < BUSY_TEXT_TRIES; tries++) {
        birth->at = clock_steady();
        if (launch->program)
            execve(launch->program, argv, launch->environment);
        else
            execvpe(argv[0], argv, launch->environment);
        if (errno != ETXTBSY)
            break;
        poll(NULL, 0, BUSY_TEXT_PAUSE_MS);
    }
    birth->failure = errno;
    _exit(127);
}

struct child {
    struct supervisor *supervisor;
    const struct launch *launch;
    struct arena *arena;
    pid_t pid;
    bool exited, alone; /* alone: no descendant is left */
    double began, last_output;
    off_t output_size;
    struct ending ending;
};

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Orphans count toward the job's CPU time and memory: they are its own. */
static void reap(struct child *child)
{
    struct ending *ending = &child->ending;
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
        if (pid == child->pid) {
            ending->seconds = clock_steady() - child->supervisor->birth->at;
            ending->returncode = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
            child->exited = true;
        }
        ending->user_seconds += seconds_of(usage.ru_utime);
        ending->system_seconds += seconds_of(usage.ru_stime);
        ending->max_rss_kb = usage.ru_maxrss > ending->max_rss_kb ? usage.ru_maxrss : ending->max_rss_kb;
    }
    child->alone = pid < 0 && errno == ECHILD;
}

static bool has_stalled(struct child *child, double now)
{
    off_t size = 0;
    struct stat status;
    for (int fd = 1; fd < 3; fd++)
        size += fstat(child->launch->descriptors[fd], &status) == 0 ? status.st_size : 0;
    if (size != child->output_size) {
        child->output_size = size;
        child->last_output = now;
    }
    return now - child->last_output >= child->launch->stall;
}

static void end_for(struct child *child, enum ended how, const char *reason)
{
    child->ending.how = how;
    child->ending.reason = reason;
}

/* Returns whether the logs have more to read at once. */
static bool watch_logs(struct child *child)
{
    struct error error;
    const char *reason = NULL;
    bool more = false;
    if (!log_watch_poll(child->launch->watch, &child->ending.rule, &reason, &more, &error))
        end_for(child, ENDED_PATTERN, error_line(&error, child->arena));
    else if (child->ending.rule)
        end_for(child, ENDED_RULE, reason);
    return more;
}

/* Ends the command if a limit says so, and returns when to look again. */
static double check_limits(struct child *child)
{
    const struct launch *launch = child->launch;
    double now = clock_steady(), next = launch->timeout > 0 ? child->began + launch->timeout : INFINITY;
    if (launch->despite_cancel ? child->supervisor->hurried : child->supervisor->cancelled)
        end_for(child, ENDED_CANCEL, "interrupted");
    else if (now >= next)
        end_for(child, ENDED_TIMEOUT,
                arena_printf(child->arena, "timed out after %s", clock_format_duration(launch->timeout).text));
    else if (launch->stall > 0 && has_stalled(child, now))
        end_for(child, ENDED_STALL,
                arena_printf(child->arena, "stalled: no output for %s", clock_format_duration(launch->stall).text));
    else if (launch->watch && watch_logs(child))
        return now;
    if (launch->stall > 0)
        next = fmin(next, now + fmin(fmax(launch->stall / 10, 0.005), 1));
    return launch->watch ? fmin(next, now + LOG_POLL_SECONDS) : next;
}

/* Returns only when the last descendant is gone, however long that takes: until then the job's locks must be held. */
static void end_descendants(struct child *child)
{
    struct pids warned = {0};
    double deadline = clock_steady() + CONTAIN_GRACE_SECONDS;
    for (; !child->alone; reap(child)) {
        if (child->supervisor->hurried || clock_steady() >= deadline)
            contain_signal(SIGKILL, NULL, NULL);
        else if (!warned.len)
            contain_signal(SIGTERM, NULL, &warned);
        supervisor_pause(child->supervisor, clock_steady() + ENDING_POLL_SECONDS);
    }
    VEC_RELEASE(&warned);
}

static const char *explain_failure(struct arena *arena, const struct launch *launch, const struct birth *birth)
{
    struct error error;
    errno = birth->failure;
    if (birth->in_chdir)
        error_system(&error, "cannot enter the folder %s", launch->cwd);
    else
        error_system(&error, "cannot start %s", launch->argv->items[0]);
    if (birth->failure == ENOEXEC)
        error_hint(&error, "a script needs a first line such as #!/bin/sh");
    else if (birth->failure == ENOENT && !birth->in_chdir && launch->program && file_exists(launch->program))
        error_hint(&error, "the interpreter on its #! line is missing, or that line ends in CR");
    return error_line(&error, arena);
}

static char *const *terminated(struct arena *arena, const struct strings *words)
{
    char **argv = ARENA_ARRAY(arena, char *, words->len + 1);
    return memcpy((void *)argv, (const void *)words->items, words->len * sizeof *argv);
}

/* It forks, because after a vfork the kernel would count the worker's peak memory as the job's. */
struct ending process_run(struct supervisor *supervisor, const struct launch *launch, struct arena *arena)
{
    char *const *argv = terminated(arena, launch->argv);
    struct child child = {.supervisor = supervisor, .launch = launch, .arena = arena, .ending.started = clock_wall()};
    child.began = child.last_output = clock_steady();
    *supervisor->birth = (struct birth){.at = child.began};
    child.pid = fork();
    if (child.pid == 0)
        become(launch, argv, supervisor->birth);
    if (child.pid < 0)
        supervisor->birth->failure = errno;
    for (child.alone = child.pid < 0; !child.exited && !child.alone; reap(&child)) {
        double next = check_limits(&child);
        if (child.ending.how != ENDED_ITSELF)
            break;
        supervisor_pause(supervisor, next);
    }
    end_descendants(&child);
    if (supervisor->birth->failure)
        end_for(&child, ENDED_UNSTARTED, explain_failure(arena, launch, supervisor->birth));
    return child.ending;
}

const char *process_describe_exit(struct arena *arena, int returncode)
{
    if (returncode >= 0)
        return arena_printf(arena, "exit status %d", returncode);
    const char *name = sigabbrev_np(-returncode);
    return name ? arena_printf(arena, "killed by SIG%s", name)
                : arena_printf(arena, "killed by signal %d", -returncode);
}
