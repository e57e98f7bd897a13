#include "cli/in_use.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool output_is_in_use(const struct store *store)
{
    struct arena arena = {0};
    int fd = open(store_path(store, &arena, STORE_FOLDER "/lock"), O_RDONLY | O_CLOEXEC);
    arena_release(&arena);
    if (fd < 0)
        return false;
    bool in_use = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return in_use;
}
