#include "worker/service.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "log/tail.h"
#include "worker/contain.h"
#include "worker/port.h"
#include "worker/service_link.h"
#include "worker/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* It is locked while it is true. */
#define STATE_FILE "service.state"
/* What the last of `ready`, `setup`, `reset` and `stop` printed. */
#define HOOK_LOG "hook.log"

/* Readiness is asked for after a fiftieth of the time so far, within these bounds; by a command, a tenth as often. */
static const double ASK_SHARE = 0.02, ASK_LEAST = 0.005, ASK_MOST = 0.1, ASK_COMMAND_FACTOR = 10;
static const double LOG_POLL_SECONDS = 0.1, RESET_SECONDS = 900, STOP_SECONDS = 120;
/* How long a service that has closed its port has to exit, or to open it again. */
static const double DYING_SECONDS = 2;

struct guest {
    int socket;
    bool inside; /* its command runs */
};

struct service {
    struct supervisor *supervisor;
    const struct job_folder *folder;
    const struct service_spec *spec;
    struct arena *arena;
    struct observing *observing;
    struct launch launch;
    char *const *unobserved; /* its environment, for the commands that no result depends on */
    uint32_t port;
    int needs, state_file;

    pid_t pid, hook; /* 0 if it does not run */
    struct spawn *hook_spawn;
    int hook_returncode;
    bool started, listens, used;
    const char *spoiled;  /* a file that was written since the service read it */
    struct ending ending; /* it has a reason once the service is down */

    int listener, events;
    VEC(struct guest) guests;
};

struct service *service_new(struct supervisor *supervisor, const struct job_folder *folder, struct observing *observing,
                            uint32_t port, int needs)
{
    struct service *service = ARENA_NEW(folder->arena, struct service);
    *service = (struct service){supervisor,   folder, &folder->spec->serve, folder->arena, observing,
                                .port = port, needs,  .listener = -1,       .events = -1};
    service->hook_spawn = supervisor->spawn + 1;
    return service;
}

void service_set_port(struct service *service, uint32_t port)
{
    service->port = port;
}

static void show_state(const struct service *service, const char *state)
{
    (void)!pwrite(service->state_file, state, strlen(state) + 1, 0);
}

const char *service_state_in(const char *dir, struct arena *arena)
{
    char state[16] = {0};
    int fd = open(path_join(arena, dir, STATE_FILE), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    bool held = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK && read(fd, state, sizeof state - 1) > 0;
    close(fd);
    return held ? arena_strdup(arena, state) : NULL;
}

static void go_down(struct service *service, enum ended how, const char *reason)
{
    if (!service->ending.reason) {
        service->ending.how = how;
        service->ending.reason = reason;
    }
}

static bool is_down(const struct service *service)
{
    return service->ending.reason != NULL;
}

/* A command that exits with 0 and leaves processes has forked. Those are then the service, until one of them fails or
 * the last has gone. */
static void reap(struct service *service)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        int returncode = subprocess_returncode(status);
        if (pid == service->hook) {
            service->hook = 0;
            service->hook_returncode = returncode;
            continue;
        }
        if (pid == service->pid)
            service->pid = 0;
        if (!service->pid && returncode && !is_down(service)) {
            service->ending.returncode = returncode;
            go_down(service, ENDED_ITSELF, subprocess_describe_exit(service->arena, returncode));
        }
    }
    if (pid < 0 && errno == ECHILD)
        go_down(service, ENDED_ITSELF, "it exited with 0, and left no process running");
}

/* Sleeps until the deadline or any news, and takes that in. */
static void pause_until(struct service *service, double deadline)
{
    struct log_watch *watch = is_down(service) ? NULL : service->launch.watch;
    supervisor_pause(service->supervisor, watch ? fmin(deadline, clock_steady() + LOG_POLL_SECONDS) : deadline);
    reap(service);
    if (service->supervisor->cancelled)
        go_down(service, ENDED_CANCEL, "interrupted");
    if (link_is_readable(service->needs))
        go_down(service, ENDED_SERVICE, "a service that it needs went down");
    struct error error;
    for (bool more = true; watch && more && !is_down(service) && !supervisor_cancelled(service->supervisor);) {
        const char *reason;
        if (!log_watch_poll(watch, &service->ending.rule, &reason, &more, &error))
            go_down(service, ENDED_PATTERN, error_line(&error, service->arena));
        else if (service->ending.rule)
            go_down(service, ENDED_RULE, reason);
    }
}

static const char *explain_hook(const struct service *service, const struct launch *launch, bool late)
{
    if (service->hook_spawn->failure)
        return spawn_explain(service->hook_spawn, launch, service->arena);
    struct strings said = log_tail(service->arena, job_folder_path(service->folder, HOOK_LOG), 1);
    const char *how = late ? "it did not end" : subprocess_describe_exit(service->arena, service->hook_returncode);
    return said.len ? arena_printf(service->arena, "%s: %s", how, said.items[0]) : how;
}

/* Runs a command beside the service, with its folder and environment. Returns why it failed, or NULL. What it leaves
 * running is the service's. Only `stop` goes on when the service is down. */
static const char *run_hook(struct service *service, const struct strings *argv, double deadline)
{
    struct supervisor *supervisor = service->supervisor;
    int log = open(job_folder_path(service->folder, HOOK_LOG), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool is_observed = argv == &service->spec->setup || argv == &service->spec->reset;
    struct launch launch = {.argv = argv,
                            .environment = is_observed ? service->launch.environment : service->unobserved,
                            .cwd = service->launch.cwd,
                            .descriptors = {open("/dev/null", O_RDONLY | O_CLOEXEC), log, log}};
    pid_t pid = spawn_start(service->hook_spawn, &launch, service->arena);
    job_folder_close_streams(launch.descriptors);
    service->hook = pid < 0 ? 0 : pid;
    service->hook_returncode = 1;
    bool late = false, is_stop = argv == &service->spec->stop;
    while (service->hook) {
        if (!late && (clock_steady() >= deadline || (is_down(service) && !is_stop))) {
            late = true;
            kill(-pid, SIGKILL);
            kill(pid, SIGKILL);
        }
        if (supervisor->hurried)
            contain_signal(SIGKILL, &(struct pids){&pid, 1, 0}, NULL);
        pause_until(service, late ? INFINITY : deadline);
    }
    return service->hook_returncode ? explain_hook(service, &launch, late) : NULL;
}

static struct log_watch *watch_for_ready(const struct service *service)
{
    struct error error;
    struct failure_rule *rule = ARENA_NEW(service->arena, struct failure_rule);
    *rule = (struct failure_rule){.match = pattern_compile(service->arena, service->spec->match, &error), .kill = true};
    return log_watch_start(service->arena, &(struct rules){.failures = {rule, 1, 0}}, &service->folder->logs);
}

static bool is_in_mid_line(const struct service *service)
{
    bool open = false;
    VEC_EACH (log, &service->folder->logs) {
        struct stat status;
        struct error ignored;
        char last = '\n';
        int fd = file_open(*log, &status, &ignored);
        if (fd < 0)
            continue;
        open |= status.st_size && pread(fd, &last, 1, status.st_size - 1) == 1 && last != '\n';
        close(fd);
    }
    return open;
}

/* NULL if it is ready; else what is missing. */
static const char *ask_ready(struct service *service, struct log_watch *watch, double deadline)
{
    const struct service_spec *spec = service->spec;
    if (spec->ready.len)
        return run_hook(service, &spec->ready, deadline);
    if (!watch)
        return port_accepts(service->port) ? NULL : "its port accepts no connection";
    const struct failure_rule *found = NULL;
    const char *line;
    struct error error;
    for (bool more = true; more && !found && clock_steady() < deadline;)
        if (!log_watch_poll(watch, &found, &line, &more, &error))
            return error_line(&error, service->arena);
    return found ? NULL : "no line of its output matches; a server may buffer it, as Python does without -u";
}

static void wait_until_ready(struct service *service, double began, double deadline)
{
    struct log_watch *watch = service->spec->match ? watch_for_ready(service) : NULL;
    const char *missing = NULL;
    while (!is_down(service)) {
        double now = clock_steady(), pause = fmin(fmax((now - began) * ASK_SHARE, ASK_LEAST), ASK_MOST);
        if (missing && now >= deadline) {
            go_down(service, ENDED_TIMEOUT,
                    arena_printf(service->arena, "not ready after %s (%s)",
                                 clock_format_duration(service->launch.timeout).text, missing));
            return;
        }
        pause_until(service, fmin(deadline, now + pause * (service->spec->ready.len ? ASK_COMMAND_FACTOR : 1)));
        if (!is_down(service) && (!missing || clock_steady() < deadline) &&
            !(missing = ask_ready(service, watch, deadline)))
            return;
        if (missing && service->spec->ready.len && service->hook_spawn->failure)
            go_down(service, ENDED_UNSTARTED, arena_printf(service->arena, "its `ready` failed (%s)", missing));
    }
}

static void set_up(struct service *service, double deadline)
{
    if (is_down(service) || !service->spec->setup.len)
        return;
    const char *failure = run_hook(service, &service->spec->setup, deadline);
    if (failure)
        go_down(service, ENDED_UNSTARTED, arena_printf(service->arena, "its `setup` failed (%s)", failure));
}

static bool open_door(struct service *service)
{
    service->listener = link_bind(service->spec->address);
    service->events = epoll_create1(EPOLL_CLOEXEC);
    return listen(service->listener, SOMAXCONN) == 0 && link_watch(service->events, service->listener) &&
           (service->needs < 0 || link_watch(service->events, service->needs));
}

/* A client must never measure someone else's server. */
static bool port_is_taken(struct service *service)
{
    if (!service->port || !(port_has_listener(service->port) || port_accepts(service->port)))
        return false;
    service->ending.how = ENDED_UNSTARTED;
    service->ending.reason = arena_printf(service->arena, "something else listens on its port, %u", service->port);
    return true;
}

struct ending service_start(struct service *service, const struct launch *launch)
{
    struct spawn *spawn = service->supervisor->spawn;
    service->launch = *launch;
    service->unobserved = job_folder_environment(service->folder);
    service->ending = (struct ending){.started = clock_wall()};
    if (port_is_taken(service)) {
        job_folder_close_streams(launch->descriptors);
        return service->ending;
    }
    service->state_file = open(job_folder_path(service->folder, STATE_FILE), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    flock(service->state_file, LOCK_EX);
    show_state(service, "starting");
    double began = clock_steady(), deadline = launch->timeout > 0 ? began + launch->timeout : INFINITY;
    service->started = true;
    service->pid = spawn_start(spawn, launch, service->arena);
    job_folder_close_streams(launch->descriptors);
    wait_until_ready(service, began, deadline);
    if (spawn->failure)
        service->ending = (struct ending){.how = ENDED_UNSTARTED, spawn_explain(spawn, launch, service->arena)};
    set_up(service, deadline);
    service->ending.seconds = clock_steady() - began;
    /* The rest of the line that says "ready" may hold a value. */
    for (double end = clock_steady() + ASK_MOST; !is_down(service) && is_in_mid_line(service) && clock_steady() < end;)
        pause_until(service, clock_steady() + ASK_LEAST);
    if (!is_down(service) && !open_door(service))
        go_down(service, ENDED_UNSTARTED, arena_printf(service->arena, "cannot open a socket: %s", strerror(errno)));
    struct ending ending = service->ending;
    if (!is_down(service)) {
        ending.how = ENDED_READY;
        return ending;
    }
    service_stop(service);
    return ending.how == ENDED_ITSELF && port_is_taken(service) ? service->ending : ending;
}

/* What a shutdown does to a service says nothing about its client. */
static bool has_died(const struct service *service)
{
    int number = -service->ending.returncode;
    bool shut_down = number == SIGTERM || number == SIGHUP || number == SIGINT;
    return service->ending.how != ENDED_CANCEL && service->ending.how != ENDED_SERVICE && !shut_down;
}

static bool tell_guest(struct service *service, const struct guest *guest)
{
    struct arena arena = {0};
    struct error error;
    struct link_message message = {LINK_UP, service->port, service->ending.returncode, .reason = NULL};
    bool saved =
        !guest->inside || observing_snapshot(service->observing, &arena, &message.reads, &service->spoiled, &error);
    if (!saved)
        go_down(service, ENDED_CANCEL, error_line(&error, service->arena));
    arena_release(&arena);
    if (is_down(service))
        message.kind = saved && has_died(service) ? LINK_DIED : LINK_STOPPED;
    message.reason = service->ending.reason;
    return link_send(guest->socket, message);
}

/* Between two clients. */
static void reset(struct service *service)
{
    VEC_EACH (guest, &service->guests)
        if (guest->inside)
            return;
    if (service->spoiled)
        go_down(service, ENDED_CANCEL, arena_printf(service->arena, "%s changed while it was up", service->spoiled));
    if (is_down(service) || !service->used || !service->spec->reset.len)
        return;
    const char *failure = run_hook(service, &service->spec->reset, clock_steady() + RESET_SECONDS);
    if (failure)
        go_down(service, ENDED_CANCEL, arena_printf(service->arena, "its `reset` failed (%s)", failure));
}

/* A client sees its connection close before the server's exit can be seen here. */
static void wait_if_dying(struct service *service)
{
    double deadline = clock_steady() + DYING_SECONDS;
    for (reap(service); !is_down(service); pause_until(service, clock_steady() + ASK_LEAST)) {
        /* In this order, since a server that has finished exiting has closed its port. */
        bool exiting = contain_has_exiting();
        bool deaf = service->listens && !port_has_listener(service->port), late = clock_steady() >= deadline;
        if (deaf && late)
            go_down(service, ENDED_ITSELF, "it no longer listens on its port");
        if (late || !(deaf || exiting))
            return;
    }
}

/* False if the guest has gone. */
static bool answer_guest(struct service *service, struct guest *guest)
{
    struct arena arena = {0};
    struct link_message message;
    bool ok = link_receive(guest->socket, &arena, &message);
    arena_release(&arena);
    if (!ok || is_down(service))
        return ok;
    service->supervisor->lifeline = -1;
    if (message.kind == LINK_ENTER)
        reset(service);
    if (message.kind != LINK_ASK)
        wait_if_dying(service);
    service->supervisor->lifeline = service->events;
    if (is_down(service))
        return true;
    ok = tell_guest(service, guest);
    guest->inside = message.kind == LINK_ENTER;
    service->used |= guest->inside;
    return ok;
}

static void answer_guests(struct service *service)
{
    int socket = link_is_readable(service->listener) ? link_accept(service->listener) : -1;
    if (socket >= 0 && link_watch(service->events, socket))
        VEC_ADD(service->arena, &service->guests, {socket, false});
    for (size_t i = 0; i < service->guests.len; i++) {
        struct guest *guest = &service->guests.items[i];
        if (link_is_readable(guest->socket) && !answer_guest(service, guest)) {
            close(guest->socket);
            *guest = service->guests.items[--service->guests.len];
        }
    }
}

struct reply service_serve(struct service *service)
{
    show_state(service, "up");
    service->listens = service->port && port_has_listener(service->port);
    service->supervisor->lifeline = service->events;
    for (pause_until(service, 0); !is_down(service); pause_until(service, is_down(service) ? 0 : INFINITY))
        answer_guests(service);
    service->supervisor->lifeline = -1;
    if (service->supervisor->cancelled)
        return (struct reply){.kind = REPLY_DONE};
    bool blameless = service->ending.how == ENDED_CANCEL || service->ending.how == ENDED_SERVICE;
    return (struct reply){.kind = blameless ? REPLY_UNSERVED : REPLY_DIED, .text = service->ending.reason};
}

/* Its clients, and the services that need it, end before it does. */
static void see_guests_out(struct service *service)
{
    if (service->listener >= 0)
        close(service->listener);
    service->listener = -1;
    epoll_ctl(service->events, EPOLL_CTL_DEL, service->needs, NULL);
    VEC_EACH (guest, &service->guests)
        tell_guest(service, guest);
    service->supervisor->lifeline = service->events;
    for (answer_guests(service); service->guests.len && !service->supervisor->hurried; answer_guests(service))
        pause_until(service, INFINITY);
    service->supervisor->lifeline = -1;
    if (service->events >= 0)
        close(service->events);
    service->events = -1;
}

const char *service_stop(struct service *service)
{
    if (!service->started)
        return NULL;
    service->started = false;
    go_down(service, ENDED_CANCEL, "it was stopped");
    show_state(service, "stopping");
    see_guests_out(service);
    const char *failure = NULL;
    if (service->spec->stop.len && !service->supervisor->spawn->failure)
        failure = run_hook(service, &service->spec->stop, clock_steady() + STOP_SECONDS + service->launch.grace);
    process_end_descendants(service->supervisor, service->launch.grace);
    unlink(job_folder_path(service->folder, STATE_FILE));
    close(service->state_file);
    if (!failure || service->ending.how == ENDED_ITSELF)
        return NULL;
    return arena_printf(service->arena, "`stop` of %s failed: %s", service->folder->spec->name, failure);
}
