/* The C library's calls that start a program. Memory comes from the stack: a vfork's child has no other. */

#include "observer/handover.h"
#include "observer/library.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef char *const *words_t;

/* Declares `handover`, and replaces `environment` with the one to use. */
#define HAND_OVER(program, argv, environment)                                \
    struct handover handover;                                                \
    handover_plan(&handover, &process.observer, program, argv, environment); \
    (environment) = handover_environment(&handover, environment, alloca(handover.room))

static int undo_unless_zero(const struct handover *handover, int result)
{
    if (result)
        handover_undo(handover);
    return result;
}

static bool is_program(const char *path)
{
    return path_state_take(AT_FDCWD, path).type == S_IFREG && SYSCALL(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

static const char *search_path(void)
{
    const char *path = environment_value(__environ, "PATH=");
    return path ? path : "/bin:/usr/bin";
}

static size_t search_room(const char *name)
{
    size_t room = strlen(search_path()) + strlen(name) + 2;
    return room < PATH_MAX ? room : PATH_MAX;
}

/* The file that the C library's search will end at, or NULL. */
static const char *search(const char *name, char *found, size_t room)
{
    if (observer_basename(name) != name)
        return name;
    int saved = errno;
    bool any = false;
    size_t len = strlen(name);
    for (const char *at = search_path(), *end; !any && at; at = *end ? end + 1 : NULL) {
        for (end = at; *end && *end != ':';)
            end++;
        size_t folder = (size_t)(end - at);
        if (folder + len + 2 > room)
            continue;
        memcpy(found, at, folder);
        if (folder)
            found[folder++] = '/';
        memcpy(found + folder, name, len + 1);
        observer_note(&process.observer, AT_FDCWD, found, ACCESS_LOOK);
        any = is_program(found);
    }
    errno = saved;
    return any ? found : NULL;
}

static int execute(const char *path, words_t argv, words_t environment);
static int execute_found(const char *name, words_t argv, words_t environment);

WRAPPER(int, execve, const char *path, words_t argv, words_t environment)
{
    return execute(path, argv, environment);
}

WRAPPER(int, execvpe, const char *name, words_t argv, words_t environment)
{
    return execute_found(name, argv, environment);
}

static int execute(const char *path, words_t argv, words_t environment)
{
    HAND_OVER(path, argv, environment);
    return undo_unless_zero(&handover, NEXT(execve)(path, argv, environment));
}

static int execute_found(const char *name, words_t argv, words_t environment)
{
    size_t room = search_room(name);
    const char *found = search(name, alloca(room), room);
    HAND_OVER(found, argv, environment);
    return undo_unless_zero(&handover, NEXT(execvpe)(name, argv, environment));
}

WRAPPER(int, execv, const char *path, words_t argv)
{
    return execute(path, argv, __environ);
}

WRAPPER(int, execvp, const char *name, words_t argv)
{
    return execute_found(name, argv, __environ);
}

static int execute_list(int (*call)(const char *, words_t, words_t), const char *path, char *first, va_list rest,
                        bool with_environment)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counting, char *))
        count++;
    va_end(counting);
    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return call(path, argv, with_environment ? va_arg(rest, words_t) : __environ);
}

#define WRAP_LIST(name, call, with_environment)                               \
    WRAPPER(int, name, const char *path, char *first, ...)                    \
    {                                                                         \
        va_list rest;                                                         \
        va_start(rest, first);                                                \
        int result = execute_list(call, path, first, rest, with_environment); \
        va_end(rest);                                                         \
        return result;                                                        \
    }
WRAP_LIST(execl, execute, false)
WRAP_LIST(execle, execute, true)
WRAP_LIST(execlp, execute_found, false)

/* The path that the kernel gives a program that is started through a descriptor. */
static const char *descriptor_path(int fd, const char *path, char *text)
{
    if (fd == AT_FDCWD || path[0] == '/')
        return path;
    observer_note(&process.observer, fd, path, ACCESS_RUN);
    char *end = (char *)memcpy(text, "/dev/fd/", sizeof "/dev/fd/") + 8;
    int unit = 1;
    while (fd / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *end++ = (char)('0' + fd / unit % 10);
    if (*path)
        *end++ = '/';
    memcpy(end, path, strlen(path) + 1);
    return text;
}

enum { DESCRIPTOR_PATH_ROOM = sizeof "/dev/fd/2147483647/" };

WRAPPER(int, fexecve, int fd, words_t argv, words_t environment)
{
    char text[DESCRIPTOR_PATH_ROOM];
    HAND_OVER(descriptor_path(fd, "", text), argv, environment);
    return undo_unless_zero(&handover, NEXT(fexecve)(fd, argv, environment));
}

WRAPPER(int, execveat, int at, const char *path, words_t argv, words_t environment, int flags)
{
    char *text = alloca(DESCRIPTOR_PATH_ROOM + strlen(path));
    HAND_OVER(descriptor_path(at, path, text), argv, environment);
    return undo_unless_zero(&handover, NEXT(execveat)(at, path, argv, environment, flags));
}

WRAPPER(int, posix_spawn, int *pid, const char *path, void *actions, void *options, words_t argv, words_t environment)
{
    HAND_OVER(path, argv, environment);
    return undo_unless_zero(&handover, NEXT(posix_spawn)(pid, path, actions, options, argv, environment));
}

WRAPPER(int, posix_spawnp, int *pid, const char *name, void *actions, void *options, words_t argv, words_t environment)
{
    size_t room = search_room(name);
    const char *found = search(name, alloca(room), room);
    HAND_OVER(found, argv, environment);
    return undo_unless_zero(&handover, NEXT(posix_spawnp)(pid, name, actions, options, argv, environment));
}

/* These two start a shell with the process's own environment. If that has lost the library, the shell escapes. */
WRAPPER(int, system, const char *command)
{
    observer_count(&process.observer, "sh", 1, 0);
    return NEXT(system)(command);
}

WRAPPER(void *, popen, const char *command, const char *mode)
{
    observer_count(&process.observer, "sh", 1, 0);
    void *stream = NEXT(popen)(command, mode);
    if (!stream)
        observer_count(&process.observer, "sh", -1, 0);
    return stream;
}
