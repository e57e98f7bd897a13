#include "files/file_stat.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

/* How long two writes can share a timestamp: a few ticks of this kernel's clock; two seconds where a file system keeps
 * no fractions; and where another host stamps the file, as long as two clocks may fairly be apart. */
static const double LOCAL_MARGIN = 0.025, COARSE_MARGIN = 2.1, REMOTE_MARGIN = 120;

struct file_stat file_stat_of(const struct stat *status)
{
    const uint64_t parts[] = {status->st_ino, (uint64_t)status->st_size, status->st_mode & S_IFMT,
                              (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    uint64_t changed = (uint64_t)status->st_ctim.tv_sec * 1000000000U + (uint64_t)status->st_ctim.tv_nsec;
    return (struct file_stat){hash_short(parts, sizeof parts) | 1, (int64_t)changed};
}

void file_stat_codec(struct codec *codec, struct file_stat *value)
{
    uint64_t changed = (uint64_t)value->changed;
    codec_fixed(codec, &value->body);
    codec_fixed(codec, &changed);
    value->changed = (int64_t)changed;
}

static bool is_local(const struct statfs *system)
{
    enum { ZFS_MAGIC = 0x2fc12fc1 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                     F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, RAMFS_MAGIC,       ZFS_MAGIC};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system->f_type == local[i])
            return true;
    return false;
}

bool file_stat_is_local(const char *path)
{
    struct statfs system;
    return statfs(path, &system) != 0 || is_local(&system);
}

/* Asks for the file system, by descriptor or else by path, only when the answer depends on it. */
static bool is_settled(int fd, const char *path, const struct stat *status)
{
    double age = clock_wall() - (double)status->st_ctim.tv_sec - (double)status->st_ctim.tv_nsec / 1e9;
    if (age > REMOTE_MARGIN || age < (status->st_ctim.tv_nsec ? LOCAL_MARGIN : COARSE_MARGIN))
        return age > REMOTE_MARGIN;
    struct statfs system;
    return (fd >= 0 ? fstatfs(fd, &system) : statfs(path, &system)) == 0 && is_local(&system);
}

bool file_stat_is_settled(const char *path, const struct stat *status)
{
    return is_settled(-1, path, status);
}

/* Opens first and then asks, since on a network file system only an open is sure to see another host's write. */
bool file_stat_hash(int at, const char *path, struct hashed *hashed)
{
    int fd = openat(at, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;
    bool ok = fstat(fd, &hashed->status) == 0;
    if (ok && !S_ISREG(hashed->status.st_mode)) {
        errno = S_ISDIR(hashed->status.st_mode) ? EISDIR : EINVAL;
        ok = false;
    }
    if (ok) {
        hashed->settled = is_settled(fd, path, &hashed->status);
        ok = hash_descriptor(fd, &hashed->hash);
    }
    int number = errno;
    close(fd);
    errno = number;
    return ok;
}
