/* The C library's calls that take a path. Its own inner calls pass no wrapper, so each way in has one. */

#include "observer/library.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */
#define LIST(...) __VA_ARGS__
#define WRAP(type, name, parameters, arguments, noting) \
    WRAPPER(type, name, LIST parameters)                \
    {                                                   \
        noting;                                         \
        return NEXT(name) arguments;                    \
    }
#define WRAP_WITH_64(type, name, parameters, arguments, noting) \
    WRAP(type, name, parameters, arguments, noting) WRAP(type, name##64, parameters, arguments, noting)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef const char *path_t;

/* The last path that was looked at, and how often in a row. Threads may garble them, which only blurs a guess. */
static const struct access_entry *_Atomic last_looked;
static _Atomic unsigned looks_in_a_row;

static void note_at(int at, path_t path, uint32_t kinds)
{
    if (path && *path)
        observer_note(&process.observer, at, path, kinds);
}

static void note(path_t path, uint32_t kinds)
{
    note_at(AT_FDCWD, path, kinds);
}

static void note_descriptor(int fd, uint32_t kinds)
{
    observer_note(&process.observer, fd, "", kinds);
}

static void look_at(int at, path_t path)
{
    if (!path || !*path)
        return;
    const struct access_entry *entry =
        observer_note(&process.observer, at, path, process.builds ? ACCESS_LOOK | ACCESS_BUILD_LOOK : ACCESS_LOOK);
    if (process.imports)
        looks_in_a_row = atomic_exchange(&last_looked, entry) == entry ? looks_in_a_row + 1 : 1;
}

static void look(path_t path)
{
    look_at(AT_FDCWD, path);
}

/* Opening */

static uint32_t open_kinds(int flags)
{
    if (flags & O_DIRECTORY)
        return ACCESS_FOLLOW;
    if (flags & O_PATH)
        return ACCESS_LOOK | ACCESS_FOLLOW;
    if (flags & O_TRUNC)
        return ACCESS_REPLACE;
    if (flags & O_APPEND)
        return ACCESS_WRITE | ACCESS_APPEND;
    return (flags & O_ACCMODE) != O_RDONLY || flags & O_CREAT ? ACCESS_WRITE : ACCESS_READ;
}

static uint32_t stream_kinds(const char *mode)
{
    if (mode[0] == 'w')
        return ACCESS_REPLACE;
    if (mode[0] == 'a')
        return ACCESS_WRITE | ACCESS_APPEND;
    return mode[0] && (mode[1] == '+' || (mode[1] && mode[2] == '+')) ? ACCESS_WRITE : ACCESS_READ;
}

#define TAKE_MODE(flags)                                                                                  \
    va_list rest;                                                                                         \
    va_start(rest, flags);                                                                                \
    unsigned mode = O_CREAT & (flags) || (O_TMPFILE & (flags)) == O_TMPFILE ? va_arg(rest, unsigned) : 0; \
    va_end(rest)

// clang-format off
WRAP_WITH_64(int, open, (path_t path, int flags, ...), (path, flags, mode),
             TAKE_MODE(flags); note(path, open_kinds(flags)))
WRAP_WITH_64(int, __open, (path_t path, int flags, ...), (path, flags, mode),
             TAKE_MODE(flags); note(path, open_kinds(flags)))
WRAP_WITH_64(int, openat, (int at, path_t path, int flags, ...), (at, path, flags, mode),
             TAKE_MODE(flags); note_at(at, path, open_kinds(flags)))
WRAP(int, __open_2, (path_t path, int flags), (path, flags), note(path, open_kinds(flags)))
WRAP(int, __open64_2, (path_t path, int flags), (path, flags), note(path, open_kinds(flags)))
WRAP(int, __openat_2, (int at, path_t path, int flags), (at, path, flags), note_at(at, path, open_kinds(flags)))
WRAP(int, __openat64_2, (int at, path_t path, int flags), (at, path, flags), note_at(at, path, open_kinds(flags)))
WRAP_WITH_64(int, creat, (path_t path, unsigned mode), (path, mode), note(path, ACCESS_REPLACE))
WRAP_WITH_64(void *, fopen, (path_t path, const char *mode), (path, mode), note(path, stream_kinds(mode)))
WRAP_WITH_64(void *, freopen, (path_t path, const char *mode, void *stream), (path, mode, stream),
             note(path, stream_kinds(mode)))
WRAP(int, posix_spawn_file_actions_addopen, (void *actions, int fd, path_t path, int flags, unsigned mode),
     (actions, fd, path, flags, mode), note(path, open_kinds(flags)))

/* Looking */

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is a list. */
/* Before glibc 2.33 these were no symbols, yet a program that asks dlsym for one now finds it. */
#define WRAP_STAT(name, parameters, arguments, at, flags)             \
    WRAPPER(int, name, LIST parameters)                               \
    {                                                                 \
        look_at(at, path);                                            \
        if ((void *)NEXT(name) == (void *)symbols_missing)            \
            return (int)SYSCALL(SYS_newfstatat, at, path, out, flags); \
        return NEXT(name) arguments;                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
WRAP_STAT(stat, (path_t path, void *out), (path, out), AT_FDCWD, 0)
WRAP_STAT(stat64, (path_t path, void *out), (path, out), AT_FDCWD, 0)
WRAP_STAT(lstat, (path_t path, void *out), (path, out), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
WRAP_STAT(lstat64, (path_t path, void *out), (path, out), AT_FDCWD, AT_SYMLINK_NOFOLLOW)
WRAP_STAT(fstatat, (int at, path_t path, void *out, int flags), (at, path, out, flags), at, flags)
WRAP_STAT(fstatat64, (int at, path_t path, void *out, int flags), (at, path, out, flags), at, flags)
WRAP_WITH_64(int, __xstat, (int version, path_t path, void *out), (version, path, out), look(path))
WRAP_WITH_64(int, __lxstat, (int version, path_t path, void *out), (version, path, out), look(path))
WRAP_WITH_64(int, __fxstatat, (int version, int at, path_t path, void *out, int flags),
             (version, at, path, out, flags), look_at(at, path))
WRAP(int, statx, (int at, path_t path, int flags, unsigned mask, void *out), (at, path, flags, mask, out),
     look_at(at, path))
WRAP(int, access, (path_t path, int mode), (path, mode), look(path))
WRAP(int, eaccess, (path_t path, int mode), (path, mode), look(path))
WRAP(int, euidaccess, (path_t path, int mode), (path, mode), look(path))
WRAP(int, faccessat, (int at, path_t path, int mode, int flags), (at, path, mode, flags), look_at(at, path))

/* Following links */

WRAP(char *, realpath, (path_t path, char *out), (path, out), note(path, ACCESS_LOOK | ACCESS_FOLLOW))
WRAP(char *, __realpath_chk, (path_t path, char *out, size_t size), (path, out, size),
     note(path, ACCESS_LOOK | ACCESS_FOLLOW))
WRAP(char *, canonicalize_file_name, (path_t path), (path), note(path, ACCESS_LOOK | ACCESS_FOLLOW))
WRAP(long, readlink, (path_t path, char *out, size_t len), (path, out, len), note(path, ACCESS_FOLLOW))
WRAP(long, __readlink_chk, (path_t path, char *out, size_t len, size_t size), (path, out, len, size),
     note(path, ACCESS_FOLLOW))
WRAP(long, readlinkat, (int at, path_t path, char *out, size_t len), (at, path, out, len),
     note_at(at, path, ACCESS_FOLLOW))
WRAP(int, chdir, (path_t path), (path), note(path, ACCESS_FOLLOW))
WRAP(int, posix_spawn_file_actions_addchdir_np, (void *actions, path_t path), (actions, path),
     note(path, ACCESS_FOLLOW))
// clang-format on

/* Listing */

/* Python's import has no call of its own. It is the first to list a folder in any process, through os.listdir, and it
 * looks at a folder twice before it first lists it, and once before it does so again. */
static void note_listing(path_t path, void *caller)
{
    static void *_Atomic listdir;
    uint32_t kinds = ACCESS_LIST;
    if (process.imports && path && *path) {
        bool looked = observer_note(&process.observer, AT_FDCWD, path, 0) == atomic_exchange(&last_looked, NULL);
        if (!listdir && looked && looks_in_a_row > 1)
            listdir = caller;
        if (looked && caller == listdir)
            kinds = looks_in_a_row > 1 ? ACCESS_IMPORT : ACCESS_IMPORT_AGAIN;
    }
    note(path, kinds);
}

/* Notes the folder that a pattern's first wildcard is matched in, or the path if it has none. */
static void note_pattern(const char *pattern)
{
    char folder[PATH_MAX] = ".";
    size_t len = 0, at = 0;
    for (; pattern[at] && pattern[at] != '*' && pattern[at] != '?' && pattern[at] != '['; at++)
        if (pattern[at] == '/')
            len = at + 1;
    if (!pattern[at]) {
        look(pattern);
    } else if (len < sizeof folder) {
        memcpy(folder, pattern, len);
        note(folder, ACCESS_LIST);
    }
}

/* Where the last part is a wildcard too, each folder with a match was listed. */
static int note_matches(int failure, const char *pattern, int flags, const glob_t *found)
{
    char deeper[PATH_MAX];
    const char *last = observer_basename(pattern);
    for (size_t i = 0; !failure && i < found->gl_pathc; i++) {
        const char *match = found->gl_pathv[i + (flags & GLOB_DOOFFS ? found->gl_offs : 0)];
        size_t len = (size_t)(observer_basename(match) - match);
        if (len + strlen(last) < sizeof deeper) {
            memcpy((char *)memcpy(deeper, match, len) + len, last, strlen(last) + 1);
            note_pattern(deeper);
        }
    }
    return failure;
}

#define WRAP_GLOB(name)                                                                          \
    WRAPPER(int, name, const char *pattern, int flags, void *on_error, glob_t *found)            \
    {                                                                                            \
        note_pattern(pattern);                                                                   \
        return note_matches(NEXT(name)(pattern, flags, on_error, found), pattern, flags, found); \
    }

// clang-format off
WRAP_GLOB(glob)
WRAP_GLOB(glob64)
WRAP(void *, opendir, (path_t path), (path), note_listing(path, __builtin_return_address(0)))
WRAP(void *, fdopendir, (int fd), (fd), note_descriptor(fd, ACCESS_LIST))
WRAP(long, getdents64, (int fd, void *out, size_t size), (fd, out, size), note_descriptor(fd, ACCESS_LIST))
WRAP_WITH_64(int, scandir, (path_t path, void *out, void *filter, void *order), (path, out, filter, order),
             note(path, ACCESS_LIST))
WRAP_WITH_64(int, scandirat, (int at, path_t path, void *out, void *filter, void *order),
             (at, path, out, filter, order), note_at(at, path, ACCESS_LIST))

/* Changing */

enum { MOVED_AWAY = ACCESS_MOVE | ACCESS_USE_OLD };

WRAP(int, rename, (path_t from, path_t to), (from, to), note(from, MOVED_AWAY); note(to, ACCESS_MOVE))
WRAP(int, renameat, (int from_at, path_t from, int at, path_t to), (from_at, from, at, to),
     note_at(from_at, from, MOVED_AWAY); note_at(at, to, ACCESS_MOVE))
WRAP(int, renameat2, (int from_at, path_t from, int at, path_t to, unsigned flags), (from_at, from, at, to, flags),
     note_at(from_at, from, MOVED_AWAY); note_at(at, to, ACCESS_MOVE))
WRAP(int, link, (path_t from, path_t to), (from, to), note(from, ACCESS_READ); note(to, ACCESS_MOVE))
WRAP(int, linkat, (int from_at, path_t from, int at, path_t to, int flags), (from_at, from, at, to, flags),
     note_at(from_at, from, ACCESS_READ); note_at(at, to, ACCESS_MOVE))
WRAP(int, symlink, (path_t text, path_t path), (text, path), note(path, ACCESS_MOVE))
WRAP(int, symlinkat, (path_t text, int at, path_t path), (text, at, path), note_at(at, path, ACCESS_MOVE))
WRAP(int, unlink, (path_t path), (path), note(path, ACCESS_MOVE))
WRAP(int, unlinkat, (int at, path_t path, int flags), (at, path, flags), note_at(at, path, ACCESS_MOVE))
WRAP(int, remove, (path_t path), (path), note(path, process.links ? ACCESS_MOVE | ACCESS_RELINK : ACCESS_MOVE))
WRAP(int, rmdir, (path_t path), (path), note(path, ACCESS_MOVE))
WRAP(int, mkdir, (path_t path, unsigned mode), (path, mode), note(path, ACCESS_MOVE))
WRAP(int, mkdirat, (int at, path_t path, unsigned mode), (at, path, mode), note_at(at, path, ACCESS_MOVE))
WRAP(int, mkfifo, (path_t path, unsigned mode), (path, mode), note(path, ACCESS_MOVE))
WRAP(int, mkfifoat, (int at, path_t path, unsigned mode), (at, path, mode), note_at(at, path, ACCESS_MOVE))
WRAP_WITH_64(int, truncate, (path_t path, int64_t size), (path, size), note(path, ACCESS_WRITE))
WRAP(int, utime, (path_t path, void *times), (path, times), note(path, ACCESS_TOUCH))
WRAP(int, utimes, (path_t path, void *times), (path, times), note(path, ACCESS_TOUCH))
WRAP(int, utimensat, (int at, path_t path, void *times, int flags), (at, path, times, flags),
     note_at(at, path, ACCESS_TOUCH))
WRAP(int, futimens, (int fd, void *times), (fd, times), note_descriptor(fd, ACCESS_TOUCH))

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` is a list. */
/* These fill in the name, so they are noted afterwards. */
#define WRAP_TEMPORARY(type, name, parameters, arguments, failure) \
    WRAPPER(type, name, LIST parameters)                           \
    {                                                              \
        type made = NEXT(name) arguments;                          \
        if (made != (failure))                                     \
            note(path, ACCESS_REPLACE);                            \
        return made;                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
WRAP_TEMPORARY(int, mkstemp, (char *path), (path), -1)
WRAP_TEMPORARY(int, mkstemp64, (char *path), (path), -1)
WRAP_TEMPORARY(int, mkostemp, (char *path, int flags), (path, flags), -1)
WRAP_TEMPORARY(int, mkostemp64, (char *path, int flags), (path, flags), -1)
WRAP_TEMPORARY(int, mkstemps, (char *path, int suffix), (path, suffix), -1)
WRAP_TEMPORARY(int, mkstemps64, (char *path, int suffix), (path, suffix), -1)
WRAP_TEMPORARY(int, mkostemps, (char *path, int suffix, int flags), (path, suffix, flags), -1)
WRAP_TEMPORARY(int, mkostemps64, (char *path, int suffix, int flags), (path, suffix, flags), -1)
WRAP_TEMPORARY(char *, mkdtemp, (char *path), (path), NULL)
// clang-format on

/* NOLINTBEGIN(performance-no-int-to-ptr): a system call's arguments are all integers. */
static __attribute__((noinline)) void note_system_call(long number, long a, long b, long c, long d)
{
    switch (number) {
#ifdef SYS_open
    case SYS_open:
        note((path_t)a, open_kinds((int)b));
        break;
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
        look((path_t)a);
        break;
#endif
    case SYS_openat:
        note_at((int)a, (path_t)b, open_kinds((int)c));
        break;
    case SYS_openat2:
        note_at((int)a, (path_t)b, c ? open_kinds((int)*(const uint64_t *)c) : 0);
        break;
    case SYS_statx:
    case SYS_newfstatat:
    case SYS_faccessat:
    case SYS_faccessat2:
        look_at((int)a, (path_t)b);
        break;
    case SYS_getdents64:
        note_descriptor((int)a, ACCESS_LIST);
        break;
    case SYS_renameat2:
        note_at((int)a, (path_t)b, MOVED_AWAY);
        note_at((int)c, (path_t)d, ACCESS_MOVE);
        break;
    default:
        break;
    }
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Like the C library's, it passes on six arguments however many it was given. */
WRAP(long, syscall, (long number, long a, long b, long c, long d, long e, long f), (number, a, b, c, d, e, f),
     note_system_call(number, a, b, c, d))
