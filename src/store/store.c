#include "store/store.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/index.h"
#include "store/published.h"
#include "store/marker.h"
#include "store/submitted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

bool store_exists(const char *output)
{
    return marker_exists(output);
}

const char *store_path(const struct store *store, struct arena *arena, const char *name)
{
    return path_join(arena, store->places.output, name);
}

static bool refuse(struct error *error)
{
    error_hint(error, "choose another folder with --output, or with the recipe's `output`");
    return false;
}

static bool holds(const char *output, const char *path)
{
    char real_output[PATH_MAX], real_path[PATH_MAX];
    return path_below(output, path) ||
           (realpath(output, real_output) && realpath(path, real_path) && path_below(real_output, real_path));
}

/* Lists before it reads the marker, which a run that starts at the same moment writes before anything else. */
static bool check_ownership(struct arena *arena, const struct store_request *request, struct marker *marker,
                            struct error *error)
{
    const char *output = request->output, *shown = path_below(request->root, output);
    shown = shown && *shown ? shown : output;
    if (holds(output, request->root) || holds(output, request->recipe)) {
        error_set(error, "the output folder %s holds the %s", shown, holds(output, request->root) ? "root" : "recipe");
        return refuse(error);
    }
    struct folder_entries entries = {0};
    if (!marker_exists(output) && !folder_list(output, arena, &entries, error) && error->number != ENOENT) {
        error->kind = error->number == ENOTDIR ? ERROR_INPUT : ERROR_SYSTEM;
        return refuse(error);
    }
    if (!marker_read(arena, output, marker, error))
        return false;
    VEC_EACH (entry, &entries) {
        if (!marker->present && !text_equal(entry->name, STORE_FOLDER) && !text_equal(entry->name, "lost+found")) {
            error_set(error, "the output folder %s has files that xbench did not make, such as %s", shown, entry->name);
            return refuse(error);
        }
    }
    if (marker->recipe && file_exists(marker->recipe) && !marker_same_file(marker->recipe, request->recipe)) {
        error_set(error, "the output folder %s belongs to the recipe %s", shown, marker->recipe);
        return refuse(error);
    }
    return true;
}

static const char *describe_holder(const struct store *store, int fd)
{
    char note[HOST_NAME_MAX + 64] = {0};
    struct buf line = {0};
    buf_puts(&line, "the output folder ");
    const char *shown = places_show(&store->places, store->arena, "@/.");
    text_add_printable(&line, shown, strlen(shown));
    buf_puts(&line, " is in use by another xbench");
    if (pread(fd, note, sizeof note - 1, 0) > 0) {
        buf_puts(&line, " or its jobs (");
        text_add_printable(&line, note, strcspn(note, "\n"));
        buf_putc(&line, ')');
    }
    return buf_finish(&line, store->arena);
}

void store_announce(const struct store *store)
{
    char host[HOST_NAME_MAX + 1] = {0}, note[sizeof host + 32];
    gethostname(host, sizeof host - 1);
    int len = snprintf(note, sizeof note, "process %ld on %s\n", (long)getpid(), host);
    /* It is a courtesy: if the disk is full, the next write says so. */
    (void)!pwrite(store->lock, note, (size_t)len, 0);
}

static void unlock(void *object)
{
    const struct store *store = object;
    if (store->lock >= 0)
        close(store->lock);
}

static bool wait_for_lock(struct store *store, const struct store_request *request, struct error *error)
{
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK) {
        const char *holder = describe_holder(store, store->lock);
        if (request->mode == STORE_CHANGE)
            return FAIL(error, "%s; try again when that run has ended", holder);
        if (request->waiting)
            request->waiting(request->context, arena_printf(store->arena, "%s; waiting for it", holder));
    }
    return TEMP_FAILURE_RETRY(flock(store->lock, LOCK_EX)) == 0 ||
           FAIL_SYSTEM(error, "cannot lock the output folder %s", request->output);
}

/* Goes round again if `clean` removed the lock file during the wait. */
static bool take_lock(struct store *store, const struct store_request *request, struct error *error)
{
    const char *path = store_path(store, store->arena, STORE_FOLDER "/lock");
    for (struct stat held, named;; close(store->lock), store->lock = -1) {
        store->lock = open(path, O_RDWR | O_CLOEXEC);
        if (store->lock < 0 && !folder_make(path_dirname(store->arena, path), error))
            return false;
        if (store->lock < 0 && (store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
            return FAIL_SYSTEM(error, "cannot write %s", path);
        if (!wait_for_lock(store, request, error))
            return false;
        if (fstat(store->lock, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino)
            return true;
    }
}

static uint32_t count_absent_above(struct arena *arena, const char *path)
{
    uint32_t count = 0;
    while (!file_exists(path = path_dirname(arena, path)) && path[0] && path[1])
        count++;
    return count;
}

static bool claim(struct store *store, const struct store_request *request, struct error *error)
{
    uint32_t absent = count_absent_above(store->arena, request->output);
    struct marker marker;
    if (!take_lock(store, request, error) || !check_ownership(store->arena, request, &marker, error))
        return false;
    if (marker.root && text_equal(marker.root, request->root) && text_equal(marker.recipe, request->recipe))
        return true;
    marker = (struct marker){true, request->root, request->recipe, marker.present ? marker.made_above : absent};
    return marker_write(request->output, &marker, error);
}

struct store *store_open(struct arena *arena, const struct store_request *request, struct error *error)
{
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){
        .arena = arena,
        .places = {request->root, request->output, NULL},
        .writable = request->mode != STORE_READ,
        .lock = -1,
    };
    arena_defer(arena, unlock, store);
    struct marker marker;
    if (!check_ownership(arena, request, &marker, error) || (store->writable && !claim(store, request, error)))
        return NULL;
    store->files = files_new(arena, &store->places);
    store->index = index_load(arena, store_path(store, arena, STORE_FOLDER "/index"), store->files);
    store->ledger = ledger_load(arena, store_path(store, arena, STORE_FOLDER "/ledger"));
    store->submitted = submitted_load(arena, request->output, store->writable, error);
    return store->submitted ? store : NULL;
}

bool store_save(struct store *store, struct error *error)
{
    if (!store->writable)
        return true;
    store->writable = false;
    return index_flush(store->index, true, error);
}
