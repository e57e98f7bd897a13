#include "base/file.h"

#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { COPY_CHUNK = 64 * 1024, DISK_BLOCK = 512 };

int file_open(const char *path, struct stat *status, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, status) != 0)
        error_system(error, "cannot read %s", path);
    else if (!S_ISREG(status->st_mode))
        error_set(error, "cannot read %s: it is %s", path, S_ISDIR(status->st_mode) ? "a folder" : "no regular file");
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool read_rest(int fd, size_t expected, size_t limit, struct buf *out)
{
    size_t start = out->len;
    for (buf_reserve(out, expected + 1); out->len - start <= limit; buf_reserve(out, 1)) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, out->data + out->len, out->cap - out->len - 1));
        if (got <= 0)
            return got == 0;
        buf_truncate(out, out->len + (size_t)got);
    }
    return true;
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    struct stat status;
    int fd = file_open(path, &status, error);
    if (fd < 0)
        return false;
    size_t start = out->len, size = (size_t)status.st_size;
    bool ok = size > limit || read_rest(fd, size, limit, out) || FAIL_SYSTEM(error, "cannot read %s", path);
    close(fd);
    if (ok && (size > limit || out->len - start > limit))
        return FAIL(error, "%s is larger than the limit of %g MiB", path, (double)limit / (1 << 20));
    return ok;
}

bool file_was_absent(const struct error *error)
{
    return error->kind == ERROR_SYSTEM && (error->number == ENOENT || error->number == ENOTDIR);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_real_path(struct arena *arena, const char *path, const char *otherwise)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_strdup(arena, real) : otherwise;
}

const char *file_link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof target);
    return len >= 0 ? arena_strndup(arena, target, (size_t)len) : NULL;
}

bool file_write_all(int fd, const void *data, size_t len)
{
    for (const char *at = data; len;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, len));
        if (written < 0)
            return false;
        at += written;
        len -= (size_t)written;
    }
    return true;
}

/* Closes the descriptor either way, and keeps the errno of the first failure. */
static bool close_written(int fd, bool ok)
{
    int number = errno;
    if (close(fd) != 0 && ok)
        return false;
    errno = number;
    return ok;
}

static bool write_new(const char *path, const void *data, size_t len, enum file_sync sync)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return fd >= 0 && close_written(fd, file_write_all(fd, data, len) && (sync == FILE_NO_SYNC || fsync(fd) == 0));
}

bool file_write(const char *path, const void *data, size_t len, struct error *error)
{
    return write_new(path, data, len, FILE_NO_SYNC) || FAIL_SYSTEM(error, "cannot write %s", path);
}

/* Renames a temporary file that was written, or removes one that was not. */
static bool put_in_place(bool written, struct buf *temporary, const char *path, struct error *error)
{
    bool ok = (written && rename(temporary->data, path) == 0) || FAIL_SYSTEM(error, "cannot write %s", path);
    if (!ok)
        unlink(temporary->data);
    buf_release(temporary);
    return ok;
}

bool file_replace(const char *path, const void *data, size_t len, enum file_sync sync, struct error *error)
{
    struct buf temporary = {0};
    buf_printf(&temporary, "%s" FILE_TEMPORARY_SUFFIX, path);
    return put_in_place(write_new(temporary.data, data, len, sync), &temporary, path, error);
}

bool file_exchange(const char *path, const void *data, size_t len, struct error *error)
{
    struct buf temporary = {0};
    buf_printf(&temporary, "%s" FILE_TEMPORARY_SUFFIX, path);
    bool written = write_new(temporary.data, data, len, FILE_NO_SYNC);
    if (!written || renameat2(AT_FDCWD, temporary.data, AT_FDCWD, path, RENAME_EXCHANGE) != 0)
        return put_in_place(written, &temporary, path, error);
    unlink(temporary.data);
    buf_release(&temporary);
    return true;
}

static bool copy_content(int from, int to)
{
    char chunk[COPY_CHUNK];
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk))) > 0)
        if (!file_write_all(to, chunk, (size_t)got))
            return false;
    return got == 0;
}

bool file_copy(const char *from, const char *to, struct error *error)
{
    struct stat status;
    int source = file_open(from, &status, error);
    if (source < 0)
        return false;
    struct buf temporary = {0};
    buf_printf(&temporary, "%s" FILE_TEMPORARY_SUFFIX, to);
    int copy = open(temporary.data, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, status.st_mode & 0777);
    bool ok = put_in_place(copy >= 0 && close_written(copy, copy_content(source, copy)), &temporary, to, error);
    close(source);
    return ok;
}

bool file_append_file(const char *from, const char *to, struct error *error)
{
    struct stat status;
    int source = file_open(from, &status, error);
    if (source < 0)
        return false;
    int fd = open(to, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && close_written(fd, copy_content(source, fd))) || FAIL_SYSTEM(error, "cannot write %s", to);
    close(source);
    return ok;
}

bool file_sync(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* EINVAL: this file system has nothing to flush. */
    return (fd >= 0 && close_written(fd, fsync(fd) == 0 || errno == EINVAL)) ||
           FAIL_SYSTEM(error, "cannot flush %s to the disk", path);
}

/* NFS asks the server about whatever is opened. */
void folder_refresh(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}

bool file_is_remnant(const char *name)
{
    size_t start = text_starts(name, ".nfs") ? strlen(".nfs") : 0;
    if (text_starts(name, ".fuse_hidden"))
        start = strlen(".fuse_hidden");
    return start && name[start] && !name[start + strspn(name + start, "0123456789abcdef")];
}

bool folder_make(const char *path, struct error *error)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT || !strchr(path, '/'))
        return FAIL_SYSTEM(error, "cannot make the folder %s", path);
    struct arena arena = {0};
    bool ok = folder_make(path_dirname(&arena, path), error) &&
              (mkdir(path, 0777) == 0 || errno == EEXIST || FAIL_SYSTEM(error, "cannot make the folder %s", path));
    arena_release(&arena);
    return ok;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct folder_entry *)a)->name, ((const struct folder_entry *)b)->name);
}

static unsigned char entry_type(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type;
    return fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0
               ? (unsigned char)IFTODT(status.st_mode)
               : DT_REG;
}

bool folder_list(const char *path, struct arena *arena, struct folder_entries *entries, struct error *error)
{
    *entries = (struct folder_entries){0};
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL_SYSTEM(error, "cannot list %s", path);
    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            VEC_ADD(arena, entries, {arena_strdup(arena, entry->d_name), entry_type(folder, entry)});
    bool ok = errno == 0 || FAIL_SYSTEM(error, "cannot list %s", path);
    closedir(folder);
    VEC_SORT(entries, compare_entries);
    return ok;
}

static bool visit_tree(const char *top, const char *path, bool removing, struct arena *arena, uint64_t *size,
                       struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || FAIL_SYSTEM(error, "cannot remove %s", path);
    if (S_ISDIR(status.st_mode)) {
        /* Some tools leave read-only folders behind. */
        if (removing && (status.st_mode & S_IRWXU) != S_IRWXU)
            chmod(path, status.st_mode | S_IRWXU);
        /* What lies deeper might have no path that the kernel takes, so the folder moves up. */
        if (removing && strlen(path) > strlen(top) + PATH_MAX / 2) {
            const char *nearer = arena_printf(arena, "%s/deep-%ju", top, (uintmax_t)status.st_ino);
            path = rename(path, nearer) == 0 ? nearer : path;
        }
        struct arena_mark mark = arena_mark(arena);
        struct folder_entries entries;
        if (!folder_list(path, arena, &entries, error))
            return false;
        VEC_EACH (entry, &entries)
            if (!visit_tree(top, path_join(arena, path, entry->name), removing, arena, size, error))
                return false;
        arena_rewind(arena, mark);
    }
    if (S_ISDIR(status.st_mode) || status.st_nlink <= 1 || !removing)
        *size += (uint64_t)status.st_blocks * DISK_BLOCK;
    return !removing || (S_ISDIR(status.st_mode) ? rmdir(path) : unlink(path)) == 0 ||
           FAIL_SYSTEM(error, "cannot remove %s", path);
}

bool tree_remove(const char *path, uint64_t *freed, struct error *error)
{
    struct arena arena = {0};
    uint64_t unused = 0;
    bool ok = visit_tree(path, path, true, &arena, freed ? freed : &unused, error);
    arena_release(&arena);
    return ok;
}

uint64_t tree_size(const char *path)
{
    struct arena arena = {0};
    struct error ignored;
    uint64_t size = 0;
    visit_tree(path, path, false, &arena, &size, &ignored);
    arena_release(&arena);
    return size;
}

void file_list_own_output(struct arena *arena, struct strings *paths)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        char path[PATH_MAX];
        ssize_t len = readlink(arena_printf(arena, "/proc/self/fd/%d", fd), path, sizeof path);
        if (len > 0 && path[0] == '/')
            VEC_ADD(arena, paths, arena_strndup(arena, path, (size_t)len));
    }
}
