#include "worker/worker.h"

#include "base/subprocess.h"
#include "worker/contain.h"
#include "worker/serve.h"
#include "worker/spawner.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET_FD = 3, LOCK_FD = 4, SMALL_MESSAGE = 64 * 1024 };

/* Not "xbench...", so that killing every xbench by name leaves the workers to end the jobs. */
static const char WORKER_NAME[] = "xb-worker";

static bool answer(struct reply reply)
{
    struct buf message = {0};
    struct codec codec = codec_packing(&message);
    reply_codec(&codec, &reply);
    return channel_send(SOCKET_FD, &message, NULL);
}

static void keep_service(struct server *server)
{
    struct reply reply = server_keep_service(server);
    if (reply.kind != REPLY_DONE)
        answer(reply);
    answer(server_end_service(server));
}

static bool serve_one(struct server *server, struct arena *arena)
{
    struct descriptors locks = {.len = 0};
    struct request request = {0};
    spawner_start(&server->supervisor);
    struct codec in = channel_receive(SOCKET_FD, arena, &locks);
    if (in.in.failed)
        return false;
    request_codec(&in, &request);
    if (request.kind == REQUEST_DETACH || request.kind == REQUEST_SERVE)
        spawner_stop(&server->supervisor);
    if (request.kind == REQUEST_DETACH) {
        if (fork() != 0)
            _exit(0);
        contain_adopt_orphans(true);
        return true;
    }
    struct reply reply = {.kind = REPLY_BROKEN, .text = "a worker could not read its request"};
    if (!in.in.failed)
        reply = server_answer(server, &request, arena);
    if (!server->service)
        descriptors_close(&locks);
    bool ok = answer(reply);
    if (server->service)
        keep_service(server);
    return ok && request.kind != REQUEST_SERVE;
}

int worker_main(void)
{
    if (fcntl(SOCKET_FD, F_SETFD, FD_CLOEXEC) != 0) {
        (void)fputs("xbench: " WORKER_OPTION " is for xbench's own use\n", stderr);
        return 2;
    }
    fcntl(LOCK_FD, F_SETFD, FD_CLOEXEC);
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
    spawner_stop(&server.supervisor);
    arena_release(&arena);
    server_release(&server);
    return 0;
}

bool worker_start(struct worker *worker, int lock, struct error *error)
{
    int ends[2];
    *worker = (struct worker){.socket = -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, "cannot start a worker");
    sigset_t blocked;
    supervisor_signals(&blocked);
    pid_t pid = subprocess_start(&(struct subprocess){
        .argv = (const char *const[]){WORKER_NAME, WORKER_OPTION, NULL},
        .program = "/proc/self/exe",
        .descriptors = {-1, -1, STDERR_FILENO, [SOCKET_FD] = ends[1], [LOCK_FD] = lock},
        .descriptor_count = LOCK_FD + 1,
        .own_session = true,
        .blocked = &blocked,
    });
    int failure = errno;
    close(ends[1]);
    if (pid < 0) {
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
    return channel_send(worker->socket, &message, locks);
}

bool worker_receive(const struct worker *worker, struct arena *arena, struct reply *reply)
{
    struct codec codec = channel_receive(worker->socket, arena, NULL);
    *reply = (struct reply){0};
    reply_codec(&codec, reply);
    return !codec.in.failed;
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
