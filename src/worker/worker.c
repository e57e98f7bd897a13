#include "worker/worker.h"

#include "job/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET_FD = 3, LOCK_FD = 4, FIRST_FREE_FD = 5, SMALL_MESSAGE = 64 * 1024 };

/* Not "xbench...", so that killing every xbench by name leaves the workers to end the jobs. */
static const char WORKER_NAME[] = "xb-worker";

static bool serve_one(struct server *server, struct arena *arena)
{
    struct buf message = {0}, answer = {0};
    struct descriptors locks = {.len = 0};
    struct request request = {0};
    bool ok = channel_receive(SOCKET_FD, &message, &locks);
    if (ok) {
        /* Only what is in the arena is kept out of a job's peak memory. */
        size_t len = message.len;
        struct codec in = codec_unpacking(buf_finish(&message, arena), len, arena), out = codec_packing(&answer);
        request_codec(&in, &request);
        struct reply reply = {.kind = REPLY_BROKEN, .text = "a worker could not read its request"};
        if (!in.in.failed)
            reply = server_answer(server, &request, arena);
        reply_codec(&out, &reply);
    }
    descriptors_close(&locks);
    ok = ok && channel_send(SOCKET_FD, &answer, NULL);
    buf_release(&message);
    buf_release(&answer);
    return ok;
}

int worker_main(void)
{
    closefrom(FIRST_FREE_FD);
    if (fcntl(SOCKET_FD, F_SETFD, FD_CLOEXEC) != 0) {
        (void)fputs("xbench: " WORKER_OPTION " is for xbench's own use\n", stderr);
        return 2;
    }
    fcntl(LOCK_FD, F_SETFD, FD_CLOEXEC);
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    prctl(PR_SET_NAME, WORKER_NAME);
    struct server server;
    struct error error;
    struct arena arena = {0};
    if (!server_start(&server, SOCKET_FD, &error))
        return 3;
    while (serve_one(&server, &arena)) {
        arena_reset(&arena);
        /* What the worker holds when it forks counts toward the next job's peak memory. */
        malloc_trim(SMALL_MESSAGE * 4);
    }
    arena_release(&arena);
    server_release(&server);
    return 0;
}

/* The descriptors are first moved above their places, so that putting one there cannot close the other. */
static int spawn(pid_t *pid, int socket, int lock)
{
    int high_socket = fcntl(socket, F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    int high_lock = fcntl(lock >= 0 ? lock : socket, F_DUPFD_CLOEXEC, FIRST_FREE_FD);
    int failure = high_socket < 0 || high_lock < 0 ? errno : 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, high_socket, SOCKET_FD);
    posix_spawn_file_actions_adddup2(&actions, high_lock, LOCK_FD);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    sigset_t blocked;
    supervisor_signals(&blocked);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    char name[sizeof WORKER_NAME], option[] = WORKER_OPTION;
    char *const argv[] = {memcpy(name, WORKER_NAME, sizeof name), option, NULL};
    failure = failure ? failure : posix_spawn(pid, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(high_socket);
    close(high_lock);
    return failure;
}

bool worker_start(struct worker *worker, int lock, struct error *error)
{
    int ends[2];
    *worker = (struct worker){.socket = -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, "cannot start a worker");
    pid_t pid = 0;
    int failure = spawn(&pid, ends[1], lock);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        return FAIL_SYSTEM(error, "cannot start a worker");
    }
    *worker = (struct worker){pid, ends[0]};
    return true;
}

bool worker_send(const struct worker *worker, const struct request *request, const struct descriptors *locks)
{
    struct buf message = {0};
    struct codec codec = codec_packing(&message);
    struct request copy = *request;
    request_codec(&codec, &copy);
    bool ok = channel_send(worker->socket, &message, locks);
    buf_release(&message);
    return ok;
}

bool worker_receive(const struct worker *worker, struct arena *arena, struct reply *reply)
{
    struct buf message = {0};
    bool ok = channel_receive(worker->socket, &message, NULL);
    size_t len = message.len;
    struct codec codec = codec_unpacking(buf_finish(&message, arena), len, arena);
    *reply = (struct reply){0};
    reply_codec(&codec, reply);
    return ok && !codec.in.failed;
}

void worker_cancel(const struct worker *worker, bool hurry)
{
    if (worker->pid)
        kill(worker->pid, hurry ? SUPERVISOR_HURRY : SIGTERM);
}

int worker_stop(struct worker *worker, bool wait)
{
    int status = 0;
    if (!worker->pid)
        return status;
    close(worker->socket);
    if (wait)
        TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
    *worker = (struct worker){.socket = -1};
    return status;
}
