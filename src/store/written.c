#include "store/written.h"

#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <unistd.h>

#define WRITTEN_FOLDER "@/" STORE_FOLDER "/written/"

static const char *list_path(const struct paths *paths, struct arena *arena, const char *name)
{
    const char *list = arena_printf(arena, WRITTEN_FOLDER "%s", hash_format(hash_bytes(name, strlen(name))).text);
    return paths_absolute(paths, arena, list);
}

const char *written_void_name(struct arena *arena, uint64_t result)
{
    return arena_printf(arena, WRITTEN_FOLDER "void-%016llx", (unsigned long long)result);
}

/* Reads the entry that ends at *end, and moves *end to its start. */
static bool read_before(int fd, off_t *end, struct written *written)
{
    *end -= (off_t)sizeof *written;
    return *end >= 0 && pread(fd, written, sizeof *written, *end) == (ssize_t)sizeof *written;
}

bool written_last(const struct paths *paths, struct arena *arena, const char *name, struct written *last)
{
    struct stat status;
    struct error ignored;
    int fd = file_open(list_path(paths, arena, name), &status, &ignored);
    if (fd < 0)
        return false;
    bool found = read_before(fd, &status.st_size, last);
    close(fd);
    return found;
}

static bool make_void(const struct paths *paths, struct arena *arena, uint64_t result, struct error *error)
{
    return file_write(paths_absolute(paths, arena, written_void_name(arena, result)), "", 0, error);
}

/* Each worker appends before it reads, so of two that come at once, the later one sees the other. The list is read from
 * its end, so the start of an entry that a full disk cut short shifts only what lies before it. */
bool written_add(const struct paths *paths, struct arena *arena, const char *name, const struct written *written,
                 double started, struct error *error)
{
    const char *path = list_path(paths, arena, name);
    bool shared = false;
    if (!folder_make(path_dirname(arena, path), error))
        return false;
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return FAIL_SYSTEM(error, "cannot write %s", path);
    bool ok = file_write_all(fd, written, sizeof *written) || FAIL_SYSTEM(error, "cannot write %s", path);
    off_t end = lseek(fd, 0, SEEK_CUR) - (off_t)sizeof *written;
    for (struct written other; ok && read_before(fd, &end, &other) && other.read_at > started;) {
        shared = true;
        ok = make_void(paths, arena, other.result, error);
    }
    close(fd);
    return ok && (!shared || make_void(paths, arena, written->result, error));
}
