#include "worker/process.h"

#include "base/clock.h"
#include "base/subprocess.h"
#include "worker/capture.h"
#include "worker/contain.h"
#include "worker/service_link.h"
#include "worker/spawn.h"
#include "worker/spawner.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const double LOG_POLL_SECONDS = 0.1, ENDING_POLL_SECONDS = 0.05;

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
    contain_adopt_orphans(true);
    *supervisor =
        (struct supervisor){.signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), .peer = peer, .lifeline = -1};
    supervisor->spawn = mmap(NULL, 2 * sizeof(struct spawn), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return (supervisor->signals >= 0 && supervisor->spawn != MAP_FAILED) || FAIL_SYSTEM(error, "cannot start a worker");
}

void supervisor_pause(struct supervisor *supervisor, double deadline)
{
    struct pollfd events[5] = {
        {supervisor->signals, POLLIN, 0}, {supervisor->peer, POLLRDHUP, 0}, {supervisor->lifeline, POLLIN, 0}};
    nfds_t captures = supervisor->captures ? 2 : 0;
    for (nfds_t i = 0; i < captures; i++)
        events[3 + i] = (struct pollfd){supervisor->captures[i].ends[0], POLLIN, 0};
    if (poll(events, 3 + captures, clock_poll_timeout(deadline)) <= 0)
        return;
    for (nfds_t i = 0; i < captures; i++)
        capture_read(&supervisor->captures[i]);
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

struct child {
    struct supervisor *supervisor;
    const struct launch *launch;
    struct arena *arena;
    pid_t pid;
    bool exited, alone; /* alone: no descendant is left */
    double began, last_output;
    double exit_seen; /* when it exited, if that was while its logs were read */
    off_t output_size;
    struct ending ending;
};

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* The kernel knows the sum exactly, and only estimates the two parts. */
static void discount_cpu(struct ending *ending, double seconds)
{
    double sum = ending->user_seconds + ending->system_seconds;
    double share = sum > seconds ? 1 - seconds / sum : 0;
    ending->user_seconds *= share;
    ending->system_seconds *= share;
}

/* Orphans count toward the job's CPU time and memory: they are its own. */
static void reap(struct child *child)
{
    struct ending *ending = &child->ending;
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        if (pid == child->pid) {
            ending->seconds = (child->exit_seen > 0 ? child->exit_seen : clock_steady()) - child->supervisor->spawn->at;
            ending->returncode = subprocess_returncode(status);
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

static struct child *volatile being_read;

static void note_exit(int number)
{
    (void)number;
    struct child *child = being_read;
    siginfo_t info = {0};
    int saved = errno;
    if (child && child->exit_seen == 0 && waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid)
        child->exit_seen = clock_steady();
    errno = saved;
}

/* Reading can be slow, and must not add to the time of a command that exits meanwhile. NULL ends the listening. */
static void listen_for_exit(struct child *child)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    if (child) {
        being_read = child;
        sigaction(SIGCHLD, &(struct sigaction){.sa_handler = note_exit, .sa_flags = SA_RESTART}, NULL);
    }
    sigprocmask(child ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL);
    being_read = child;
}

/* Returns whether there is more to do at once. */
static bool watch_logs(struct child *child)
{
    struct error error;
    const char *reason = NULL;
    bool more = false;
    listen_for_exit(child);
    bool ok = log_watch_poll(child->launch->watch, &child->ending.rule, &reason, &more, &error);
    listen_for_exit(NULL);
    if (!ok)
        end_for(child, ENDED_PATTERN, error_line(&error, child->arena));
    else if (child->ending.rule)
        end_for(child, ENDED_RULE, reason);
    return more || child->exit_seen > 0;
}

/* Ends the command if a limit says so, and returns when to look again. */
static double check_limits(struct child *child)
{
    const struct launch *launch = child->launch;
    double now = clock_steady(), next = launch->timeout > 0 ? child->began + launch->timeout : INFINITY;
    if (launch->despite_cancel ? child->supervisor->hurried : child->supervisor->cancelled)
        end_for(child, ENDED_CANCEL, "interrupted");
    else if (child->supervisor->lifeline >= 0 && link_is_readable(child->supervisor->lifeline))
        end_for(child, ENDED_SERVICE, "a service went down");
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
static void end_descendants(struct child *child, double grace)
{
    struct pids warned = {0}, spared = {&child->supervisor->spawner, 1, 0};
    double deadline = clock_steady() + grace;
    bool forced = false;
    child->supervisor->lifeline = -1;
    for (size_t unseen = 0; !child->alone; reap(child)) {
        forced = child->supervisor->hurried || clock_steady() >= deadline;
        /* What has had its TERM may start more processes to tidy up. Signal 0 only counts. */
        int number = warned.len ? 0 : SIGTERM;
        unseen =
            contain_signal(forced ? SIGKILL : number, &spared, forced || !number ? NULL : &warned) ? 0 : unseen + 1;
        /* Once is a process that has just exited. */
        if (unseen > 1)
            contain_signal_hidden(forced ? SIGKILL : SIGTERM, forced ? NULL : &warned);
        supervisor_pause(child->supervisor, clock_steady() + ENDING_POLL_SECONDS);
    }
    /* Python's resource tracker ignores TERM, and follows its parent a moment later. */
    child->ending.left_processes = child->ending.how == ENDED_ITSELF && (warned.len || forced);
    VEC_RELEASE(&warned);
}

void process_end_descendants(struct supervisor *supervisor, double grace)
{
    struct child child = {.supervisor = supervisor};
    reap(&child);
    end_descendants(&child, grace);
}

struct ending process_run(struct supervisor *supervisor, const struct launch *launch, struct arena *arena)
{
    struct child child = {.supervisor = supervisor, .launch = launch, .arena = arena, .ending.started = clock_wall()};
    child.began = child.last_output = clock_steady();
    child.pid = spawner_spawn(supervisor, launch, arena);
    for (child.alone = child.pid < 0; !child.exited && !child.alone; reap(&child)) {
        double next = check_limits(&child);
        if (child.ending.how != ENDED_ITSELF)
            break;
        supervisor_pause(supervisor, next);
    }
    end_descendants(&child, launch->grace);
    discount_cpu(&child.ending, supervisor->spawn->cpu_seconds);
    if (supervisor->spawn->failure)
        end_for(&child, ENDED_UNSTARTED, spawn_explain(supervisor->spawn, launch, arena));
    return child.ending;
}
