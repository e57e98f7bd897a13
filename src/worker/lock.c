#include "worker/lock.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* A colleague's lock file may be ours to read only, and in /tmp may refuse O_CREAT; NFS locks only what is open for
 * writing. */
static int open_lock(const char *path, struct error *error)
{
    const int flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    int fd = open(path, O_RDWR | flags);
    if (fd < 0 && errno != ENOENT)
        fd = open(path, O_RDONLY | flags);
    if (fd < 0 && errno == ENOENT) {
        struct arena arena = {0};
        bool has_folder = folder_make(path_dirname(&arena, path), error);
        arena_release(&arena);
        if (!has_folder)
            return -1;
        fd = open(path, O_RDWR | O_CREAT | flags, 0666);
    }
    if (fd < 0)
        error_system(error, "cannot open the lock %s", path);
    return fd;
}

enum lock_result lock_try(const char *path, bool shared, struct descriptors *held, struct error *error)
{
    error_set(error, "a job can hold at most %d locks", CHANNEL_MOST_DESCRIPTORS);
    int opened = held->len < CHANNEL_MOST_DESCRIPTORS ? open_lock(path, error) : -1;
    if (opened < 0)
        return LOCK_FAILED;
    if (flock(opened, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
        held->items[held->len++] = opened;
        return LOCK_TAKEN;
    }
    bool busy = errno == EWOULDBLOCK;
    if (busy)
        error_set(error, "the lock %s", path);
    else
        error_system(error, "cannot take the lock %s", path);
    if (!busy && (error->number == ENOLCK || error->number == ENOSYS || error->number == EOPNOTSUPP))
        error_hint(error, "its file system has no locks: give `lock` a path on a local one, such as in /tmp");
    close(opened);
    return busy ? LOCK_BUSY : LOCK_FAILED;
}
