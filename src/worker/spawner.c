#include "worker/spawner.h"

#include "worker/channel.h"
#include "worker/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A larger request would stay in the spawner's peak memory, and so in that of every later job. */
enum { LARGEST_REQUEST = 32 * 1024, STACK_SIZE = 32 * 1024, SOCKET_FD = 3 };

struct spawning {
    struct spawn *spawn;
    struct exec exec;
};

static void words_codec(struct codec *codec, struct strings *words, char *const **list)
{
    codec_strings(codec, words);
    if (codec->arena) {
        VEC_ADD(codec->arena, words, NULL);
        *list = (char *const *)words->items;
    }
}

static void exec_codec(struct codec *codec, struct exec *exec, struct strings argv, struct strings environment)
{
    codec_text(codec, &exec->program);
    codec_text(codec, &exec->cwd);
    words_codec(codec, &argv, &exec->argv);
    words_codec(codec, &environment, &exec->environment);
}

static int become(void *context)
{
    const struct spawning *spawning = context;
    spawn_become(&spawning->exec, spawning->spawn);
}

/* AddressSanitizer would move `stack` off the real one, and then warn of the child that runs there. */
__attribute__((no_sanitize_address)) static _Noreturn void serve(int socket, struct spawn *spawn)
{
    struct spawning spawning = {.spawn = spawn};
    _Alignas(16) char stack[STACK_SIZE];
    struct arena arena = {0};
    prctl(PR_SET_NAME, "xb-spawner");
    dup3(socket, SOCKET_FD, O_CLOEXEC);
    closefrom(SOCKET_FD + 1);
    for (struct descriptors streams;; arena_reset(&arena)) {
        struct codec in = channel_receive(SOCKET_FD, &arena, &streams);
        if (in.in.failed || streams.len != 3)
            _exit(0);
        exec_codec(&in, &spawning.exec, (struct strings){0}, (struct strings){0});
        memcpy(spawning.exec.descriptors, streams.items, sizeof spawning.exec.descriptors);
        clone(become, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_PARENT | CLONE_PARENT_SETTID, &spawning,
              &spawn->pid);
        descriptors_close(&streams);
        send(SOCKET_FD, "", 1, MSG_NOSIGNAL);
    }
}

void spawner_start(struct supervisor *supervisor)
{
    int ends[2];
    if (supervisor->spawner || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    /* A fork, but for the signal at its exit. */
    pid_t pid = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (pid == 0)
        serve(ends[1], supervisor->spawn);
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    supervisor->spawner = pid < 0 ? 0 : pid;
    supervisor->spawner_socket = ends[0];
}

void spawner_stop(struct supervisor *supervisor)
{
    if (!supervisor->spawner)
        return;
    close(supervisor->spawner_socket);
    kill(supervisor->spawner, SIGKILL);
    waitpid(supervisor->spawner, NULL, __WALL);
    supervisor->spawner = 0;
}

/* The answer comes only when the child has become the command, so one that must wait for a FIFO is not asked for. */
static void ask(struct supervisor *supervisor, const struct launch *launch)
{
    struct buf message = {0};
    struct codec out = codec_packing(&message);
    struct strings environment = {(const char **)launch->environment, 0, 0};
    while (launch->environment[environment.len])
        environment.len++;
    exec_codec(&out, &(struct exec){.program = launch->program, .cwd = launch->cwd}, *launch->argv, environment);
    struct descriptors streams = {{launch->descriptors[0], launch->descriptors[1], launch->descriptors[2]}, 3};
    if (message.len <= LARGEST_REQUEST && !(fcntl(launch->descriptors[0], F_GETFL) & O_PATH) &&
        !(channel_send(supervisor->spawner_socket, &message, &streams) &&
          TEMP_FAILURE_RETRY(read(supervisor->spawner_socket, &(char){0}, 1)) == 1))
        spawner_stop(supervisor);
    buf_release(&message);
}

pid_t spawner_spawn(struct supervisor *supervisor, const struct launch *launch, const struct arena *arena)
{
    struct spawn *spawn = supervisor->spawn;
    *spawn = (struct spawn){.parent = getpid()};
    if (supervisor->spawner && launch->program)
        ask(supervisor, launch);
    if (!spawn->pid)
        return spawn_start(spawn, launch, arena);
    /* Until its exec, the child is as hidden as the spawner. */
    if (waitid(P_PID, (id_t)spawn->pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        return spawn->pid;
    kill(spawn->pid, SIGKILL);
    waitpid(spawn->pid, NULL, __WALL);
    spawn->failure = spawn->failure ? spawn->failure : EINTR;
    return -1;
}
