#include "observer/access_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { USUAL_PATH = 512, LARGEST_ENTRY = sizeof(struct access_entry) + ACCESS_LOG_LONGEST_PATH + 8 };

static size_t view_size(int view)
{
    return (size_t)ACCESS_LOG_SIZE >> 3 * (ACCESS_LOG_VIEWS - 1 - view);
}

/* Two threads may both map a view, which costs only address space. */
static char *map_view(struct observer *observer, int view)
{
    char *base = atomic_load(&observer->views[view]);
    long fd = base ? -1 : SYSCALL(SYS_openat, AT_FDCWD, observer->file, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return base;
    long address = SYSCALL(SYS_mmap, NULL, view_size(view), PROT_READ | PROT_WRITE, MAP_SHARED, fd, ACCESS_LOG_OFFSET);
    SYSCALL(SYS_close, fd);
    base = address == -1 ? NULL : (char *)address; /* NOLINT(performance-no-int-to-ptr) */
    if (base)
        atomic_store(&observer->views[view], base);
    return base;
}

bool observer_attach(struct observer *observer)
{
    int saved = errno;
    bool attached = map_view(observer, 0) != NULL;
    errno = saved;
    return attached;
}

static struct access_log *log_of(struct observer *observer)
{
    return (struct access_log *)atomic_load_explicit(&observer->views[0], memory_order_relaxed);
}

static struct access_entry *entry_at(struct observer *observer, size_t offset)
{
    for (int view = 0; view < ACCESS_LOG_VIEWS; view++) {
        if (offset + LARGEST_ENTRY <= view_size(view)) {
            char *base = map_view(observer, view);
            return base ? (struct access_entry *)(base + offset) : NULL;
        }
    }
    return NULL;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec);
}

struct path_state path_state_of(const struct stat *status)
{
    return (struct path_state){
        .inode = status->st_ino,
        .size = (uint64_t)status->st_size,
        .modified = nanoseconds(status->st_mtim),
        .changed = nanoseconds(status->st_ctim),
        .type = status->st_mode & S_IFMT,
        .executable = (status->st_mode & S_IXUSR) != 0,
    };
}

struct path_state path_state_take(int at, const char *path)
{
    struct stat status = {0};
    if (SYSCALL(SYS_newfstatat, at, path, &status, AT_EMPTY_PATH) != 0)
        status.st_mode = errno == ENOENT || errno == ENOTDIR ? 0 : S_IFMT;
    return path_state_of(&status);
}

static uint32_t hash_text(const char *text, size_t len)
{
    uint64_t hash = len, word = 0;
    for (; len >= sizeof word; text += sizeof word, len -= sizeof word) {
        __builtin_memcpy(&word, text, sizeof word);
        hash = (hash ^ word ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    }
    while (len--)
        hash = (hash ^ (unsigned char)*text++) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(hash >> 32);
}

/* The steps are counted, since a job with a stray pointer may have tied the chain in a loop. */
static struct access_entry *find(struct observer *observer, uint32_t offset, uint32_t hash, const char *name,
                                 size_t len)
{
    for (int steps = 0; offset && steps < ACCESS_LOG_MOST_PATHS; steps++) {
        struct access_entry *entry = entry_at(observer, offset);
        if (!entry || (entry->hash == hash && entry->len == len && memcmp(entry->path, name, len) == 0))
            return entry;
        offset = entry->next;
    }
    return NULL;
}

/* A new entry's state is taken by `at` and `path`, unless that is NULL. */
static struct access_entry *find_or_add(struct observer *observer, const char *name, size_t len, int at,
                                        const char *path)
{
    struct access_log *log = log_of(observer);
    uint32_t hash = hash_text(name, len);
    _Atomic uint32_t *bucket = &log->buckets[hash % ACCESS_LOG_BUCKETS];
    uint32_t head = atomic_load(bucket), size = (uint32_t)(sizeof(struct access_entry) + len + 8) & ~7U;
    struct access_entry *found = find(observer, head, hash, name, len);
    if (found || atomic_load(&log->count) >= ACCESS_LOG_MOST_PATHS)
        return found;
    atomic_fetch_add(&log->count, 1);
    uint32_t offset = (uint32_t)sizeof *log + atomic_fetch_add(&log->used, size);
    struct access_entry *entry = entry_at(observer, offset);
    if (!entry)
        return NULL;
    *entry = (struct access_entry){.next = head, .hash = hash, .len = (uint32_t)len};
    memcpy(entry->path, name, len);
    entry->path[len] = '\0';
    if (path)
        entry->first = path_state_take(at, path);
    while (!found && !atomic_compare_exchange_strong(bucket, &entry->next, offset))
        found = find(observer, entry->next, hash, name, len);
    return found ? found : entry;
}

static uint32_t with_order(uint32_t kinds, uint32_t before)
{
    if (!(kinds & (ACCESS_READ | ACCESS_RUN | ACCESS_LOAD)) && (kinds & (ACCESS_WRITE | ACCESS_APPEND)) != ACCESS_WRITE)
        return kinds;
    return kinds | (before & (ACCESS_REPLACE | ACCESS_MOVE) ? ACCESS_USE_NEW : ACCESS_USE_OLD);
}

static struct access_entry *add(struct observer *observer, const char *name, size_t len, int at, const char *path,
                                uint32_t kinds)
{
    struct access_entry *entry = len < ACCESS_LOG_LONGEST_PATH ? find_or_add(observer, name, len, at, path) : NULL;
    if (!entry) {
        atomic_store(&log_of(observer)->incomplete, 1);
        return NULL;
    }
    uint32_t before = atomic_load_explicit(&entry->kinds, memory_order_relaxed);
    kinds = with_order(kinds, before);
    if ((before & kinds) != kinds)
        atomic_fetch_or(&entry->kinds, kinds);
    return entry;
}

/* The kernel is asked each time: after vfork, a remembered folder would be shared by two processes. Returns the length,
 * which is `size` if there is no room, and 0 if `at` has no path. */
static size_t folder_path(int at, char *text, size_t size)
{
    long len;
    if (at == AT_FDCWD) {
        len = SYSCALL(SYS_getcwd, text, size) - 1;
    } else {
        static const char folder[] = "/proc/self/fd/";
        char link[sizeof folder + 12], *start = link + sizeof link - 1;
        *start = '\0';
        unsigned number = (unsigned)at;
        do
            *--start = (char)('0' + number % 10);
        while (number /= 10);
        start = memcpy(start - (sizeof folder - 1), folder, sizeof folder - 1);
        len = SYSCALL(SYS_readlinkat, AT_FDCWD, start, text, size);
    }
    if (len < 0)
        return errno == ERANGE || errno == ENAMETOOLONG ? size : 0;
    return text[0] == '/' ? (size_t)len : 0;
}

/* The length of the absolute path, by the same rules. */
static size_t absolute_path(int at, const char *path, char *text, size_t size)
{
    if (observer_starts(path, "./") && path[2])
        path += 2;
    size_t folder = folder_path(at, text, size), len = strlen(path);
    if (!folder || !len)
        return folder;
    if (folder + 1 + len >= size)
        return size;
    text[folder] = '/';
    memcpy(text + folder + 1, path, len); /* NOLINT(bugprone-not-null-terminated-result) */
    return folder + 1 + len;
}

/* A function of its own, so that a signal handler's small stack is seldom asked for this much. */
static __attribute__((noinline)) struct access_entry *add_long(struct observer *observer, int at, const char *path,
                                                               uint32_t kinds)
{
    char text[ACCESS_LOG_LONGEST_PATH];
    size_t len = absolute_path(at, path, text, sizeof text);
    return len ? add(observer, text, len, at, path, kinds) : NULL;
}

static struct access_entry *add_relative(struct observer *observer, int at, const char *path, uint32_t kinds)
{
    char text[USUAL_PATH];
    size_t len = absolute_path(at, path, text, sizeof text);
    if (len == sizeof text)
        return add_long(observer, at, path, kinds);
    return len ? add(observer, text, len, at, path, kinds) : NULL;
}

const struct access_entry *observer_note(struct observer *observer, int at, const char *path, uint32_t kinds)
{
    if (!log_of(observer) || !path || observer_starts(path, "/proc/") || observer_starts(path, "/sys/"))
        return NULL;
    int saved = errno;
    if (observer->below_make && kinds & (ACCESS_READ | ACCESS_RUN | ACCESS_LOAD | ACCESS_WRITE | ACCESS_REPLACE))
        kinds |= ACCESS_BELOW_MAKE;
    const struct access_entry *entry =
        path[0] == '/' ? add(observer, path, strlen(path), at, path, kinds) : add_relative(observer, at, path, kinds);
    errno = saved;
    return entry;
}

void observer_count(struct observer *observer, const char *program, int32_t starts, uint32_t kinds)
{
    int saved = errno;
    const char *name = observer_basename(program);
    struct access_entry *entry = log_of(observer) ? add(observer, name, strlen(name), AT_FDCWD, NULL, kinds) : NULL;
    if (entry)
        atomic_fetch_add(&entry->unanswered, starts);
    errno = saved;
}

void observer_note_variable(struct observer *observer, const char *variable, uint32_t kinds)
{
    int saved = errno;
    size_t len = strlen(variable);
    if (variable[0] != '/' && len < ACCESS_LOG_LONGEST_PATH)
        add(observer, variable, len, AT_FDCWD, NULL, kinds);
    errno = saved;
}
