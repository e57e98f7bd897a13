/* A preloaded library that counts the calls by which xbench and its workers change files, and makes one go wrong.
 *
 *   FAULT_COUNTER  a file of 16 bytes: the count so far, and the coordinator's process id
 *   FAULT_AT       the number of the call, from 1; 0 only counts
 *   FAULT_KIND     crash: kills the caller and the coordinator    kill: kills the caller alone
 *                  nospace: that call fails with ENOSPC           full: so does each later one that needs room
 *
 * A write that goes wrong first writes half of its bytes. Jobs are left alone. */
#undef _FORTIFY_SOURCE
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct counter {
    atomic_long calls, coordinator;
};

static struct counter *counter;
static long fault_at;
static const char *kind = "";

__attribute__((constructor)) static void start(void)
{
    bool coordinator = strcmp(program_invocation_short_name, "xbench") == 0;
    const char *path = getenv("FAULT_COUNTER"), *at = getenv("FAULT_AT"), *how = getenv("FAULT_KIND");
    if (!path || !at || !how || (!coordinator && strcmp(program_invocation_short_name, "xb-worker") != 0))
        return;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    counter = mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (counter == MAP_FAILED)
        abort();
    close(fd);
    fault_at = strtol(at, NULL, 10);
    kind = how;
    if (coordinator)
        counter->coordinator = getpid();
}

static bool is_due(bool needs_room)
{
    long number = counter ? ++counter->calls : 0;
    return fault_at && (number == fault_at || (number > fault_at && needs_room && strcmp(kind, "full") == 0));
}

static int go_wrong(void)
{
    if (strcmp(kind, "crash") == 0)
        kill((pid_t)counter->coordinator, SIGKILL);
    if (strcmp(kind, "crash") == 0 || strcmp(kind, "kill") == 0)
        kill(getpid(), SIGKILL);
    errno = ENOSPC;
    return -1;
}

#define UNLESS_DUE(needs_room, ...) (is_due(needs_room) ? go_wrong() : (int)syscall(__VA_ARGS__))

static int open_at(int at, const char *path, int flags, va_list rest)
{
    unsigned mode = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    if (flags & (O_CREAT | O_TRUNC))
        return UNLESS_DUE(true, SYS_openat, at, path, flags, mode);
    return (int)syscall(SYS_openat, at, path, flags, mode);
}

static bool is_file(int fd)
{
    struct stat status;
    return counter && fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat(int at, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_at(at, path, flags, rest);
    va_end(rest);
    return fd;
}

ssize_t write(int fd, const void *data, size_t len)
{
    if (!is_file(fd) || !is_due(true))
        return syscall(SYS_write, fd, data, len);
    syscall(SYS_write, fd, data, len / 2);
    return go_wrong();
}

ssize_t pwrite(int fd, const void *data, size_t len, off_t offset)
{
    if (!is_file(fd) || !is_due(true))
        return syscall(SYS_pwrite64, fd, data, len, offset);
    syscall(SYS_pwrite64, fd, data, len / 2, offset);
    return go_wrong();
}

int ftruncate(int fd, off_t len)
{
    return UNLESS_DUE(false, SYS_ftruncate, fd, len);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
ssize_t pwrite64(int fd, const void *data, size_t len, off64_t offset) __attribute__((alias("pwrite")));
int ftruncate64(int fd, off64_t len) __attribute__((alias("ftruncate")));

int renameat2(int from_at, const char *from, int to_at, const char *to, unsigned flags)
{
    return UNLESS_DUE(true, SYS_renameat2, from_at, from, to_at, to, flags);
}

int rename(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int linkat(int from_at, const char *from, int to_at, const char *to, int flags)
{
    return UNLESS_DUE(true, SYS_linkat, from_at, from, to_at, to, flags);
}

int mkdir(const char *path, mode_t mode)
{
    return UNLESS_DUE(true, SYS_mkdirat, AT_FDCWD, path, mode);
}

int unlink(const char *path)
{
    return UNLESS_DUE(false, SYS_unlinkat, AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return UNLESS_DUE(false, SYS_unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

int fsync(int fd)
{
    return UNLESS_DUE(true, SYS_fsync, fd);
}

int fdatasync(int fd)
{
    return UNLESS_DUE(true, SYS_fdatasync, fd);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
