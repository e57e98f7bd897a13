#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int spawn(const struct subprocess *subprocess, const posix_spawn_file_actions_t *actions, pid_t *pid)
{
    sigset_t all;
    sigfillset(&all);
    int flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | (subprocess->own_session ? POSIX_SPAWN_SETSID : 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, (short)flags);
    posix_spawnattr_setsigdefault(&attributes, &all);
    if (subprocess->blocked)
        posix_spawnattr_setsigmask(&attributes, subprocess->blocked);
    int failure =
        posix_spawnp(pid, subprocess->program ? subprocess->program : subprocess->argv[0], actions, &attributes,
                     (char *const *)subprocess->argv, subprocess->environment ? subprocess->environment : environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* The descriptors are first copied above their places, so that putting one there cannot close another. */
pid_t subprocess_start(const struct subprocess *subprocess)
{
    int copies[SUBPROCESS_MOST_DESCRIPTORS], count = subprocess->descriptor_count, failure = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < count; fd++) {
        copies[fd] = fcntl(subprocess->descriptors[fd], F_DUPFD_CLOEXEC, count);
        if (copies[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, copies[fd], fd);
        else if (errno == EBADF)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else
            failure = errno;
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, count);
    pid_t pid = -1;
    if (!failure)
        failure = spawn(subprocess, &actions, &pid);
    posix_spawn_file_actions_destroy(&actions);
    for (int fd = 0; fd < count; fd++)
        if (copies[fd] >= 0)
            close(copies[fd]);
    errno = failure;
    return failure ? -1 : pid;
}

int subprocess_returncode(int status)
{
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

const char *subprocess_describe_exit(struct arena *arena, int returncode)
{
    if (returncode >= 0)
        return arena_printf(arena, "exit status %d", returncode);
    const char *name = sigabbrev_np(-returncode);
    if (name)
        return arena_printf(arena, "killed by SIG%s", name);
    return arena_printf(arena, "killed by signal %d", -returncode);
}
