#include "watch/notifier.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    ENTRY_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO,
    WATCHED_EVENTS = ENTRY_EVENTS | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF,
};

struct notifier {
    struct arena *arena;
    int fd;
    int failure; /* the errno of a watch that the kernel had no room for, or 0 */
    struct map paths, folders;
    VEC(int) watches; /* for each folder; -1 if it is absent or closed to us */
    /* "WATCH/NAME", and "WATCH/" for any entry. Two paths to one folder have the same watch. */
    struct map wanted;
};

static void release(void *object)
{
    struct notifier *notifier = object;
    close(notifier->fd);
    map_release(&notifier->paths);
    map_release(&notifier->folders);
    map_release(&notifier->wanted);
}

struct notifier *notifier_new(struct arena *arena, struct error *error)
{
    int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (fd < 0) {
        error_system(error, "cannot watch for changes");
        if (error->number == EMFILE)
            error_hint(error, "end another program that watches files, or have root raise the sysctl "
                              "fs.inotify.max_user_instances");
        return NULL;
    }
    struct notifier *notifier = ARENA_NEW(arena, struct notifier);
    *notifier = (struct notifier){.arena = arena, .fd = fd};
    arena_defer(arena, release, notifier);
    return notifier;
}

static int watch_of(struct notifier *notifier, const char *folder)
{
    uint32_t number = map_intern(&notifier->folders, notifier->arena, folder, strlen(folder));
    if (number == notifier->watches.len) {
        int watch = inotify_add_watch(notifier->fd, folder, WATCHED_EVENTS | IN_ONLYDIR | IN_EXCL_UNLINK);
        if (watch < 0 && (errno == ENOSPC || errno == ENOMEM))
            notifier->failure = errno;
        VEC_ADD(notifier->arena, &notifier->watches, watch);
    }
    return notifier->watches.items[number];
}

struct wanted_key {
    char text[NAME_MAX + 16];
};

static struct wanted_key key_of(int watch, const char *name)
{
    struct wanted_key key;
    (void)snprintf(key.text, sizeof key.text, "%d/%.*s", watch, NAME_MAX, name);
    return key;
}

static void want(struct notifier *notifier, const char *folder, const char *name)
{
    struct wanted_key key = key_of(watch_of(notifier, folder), name);
    map_intern(&notifier->wanted, notifier->arena, key.text, strlen(key.text));
}

static bool is_wanted(const struct notifier *notifier, int watch, const char *name)
{
    struct wanted_key key = key_of(watch, name);
    return map_find(&notifier->wanted, key.text, strlen(key.text)) != NO_ID;
}

static void follow_link(struct notifier *notifier, const char *path, const char *folder, int links);

/* From the top down, so that a folder which appears meanwhile is either watched or told of. */
static void add_path(struct notifier *notifier, const char *path, int links)
{
    size_t known = notifier->paths.keys.len;
    if (text_equal(path, "/") || map_intern(&notifier->paths, notifier->arena, path, strlen(path)) < known)
        return;
    const char *folder = path_dirname(notifier->arena, path);
    add_path(notifier, folder, links);
    want(notifier, folder, path_basename(path));
    follow_link(notifier, path, folder, links);
}

static void follow_link(struct notifier *notifier, const char *path, const char *folder, int links)
{
    const char *target = links < MOST_LINKS ? file_link_target(notifier->arena, path) : NULL;
    if (target)
        add_path(notifier, path_resolve(notifier->arena, folder, target), links + 1);
}

void notifier_add(struct notifier *notifier, const char *path, bool entries)
{
    if (strnlen(path, PATH_MAX) == PATH_MAX)
        return;
    add_path(notifier, path, 0);
    if (entries)
        want(notifier, path, "");
}

bool notifier_check(const struct notifier *notifier, struct error *error)
{
    if (!notifier->failure)
        return true;
    error_set(error, "cannot watch %zu folders: %s", notifier->watches.len,
              notifier->failure == ENOSPC ? "the limit on inotify watches is reached" : strerror(notifier->failure));
    error_hint(error, "narrow the recipe's inputs, or have root raise the sysctl fs.inotify.max_user_watches");
    error->kind = ERROR_SYSTEM;
    return false;
}

/* An event with no name is about a watched folder itself, or says that events were lost. */
static bool matters(const struct notifier *notifier, const struct inotify_event *event)
{
    return !event->len || is_wanted(notifier, event->wd, event->name) ||
           (event->mask & ENTRY_EVENTS && is_wanted(notifier, event->wd, ""));
}

static bool read_events(struct notifier *notifier, bool *any, struct error *error)
{
    _Alignas(struct inotify_event) char events[16 * 1024];
    ssize_t len = read(notifier->fd, events, sizeof events);
    if (len < 0)
        return errno == EAGAIN || errno == EINTR || FAIL_SYSTEM(error, "cannot watch for changes");
    for (const char *at = events; at < events + len;) {
        const struct inotify_event *event = (const void *)at;
        *any = *any || matters(notifier, event);
        at += sizeof *event + event->len;
    }
    return true;
}

bool notifier_wait(struct notifier *notifier, double calm, double patience, struct error *error)
{
    for (double deadline = INFINITY, latest = INFINITY; clock_steady() < deadline;) {
        struct pollfd readable = {.fd = notifier->fd, .events = POLLIN};
        bool any = false;
        if (poll(&readable, 1, clock_poll_timeout(deadline)) < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, "cannot watch for changes");
        if (!read_events(notifier, &any, error))
            return false;
        if (any) {
            latest = fmin(latest, clock_steady() + patience);
            deadline = fmin(latest, clock_steady() + calm);
        }
    }
    return true;
}
