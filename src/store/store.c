#include "store/store.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/facts.h"
#include "files/inputs.h"
#include "store/index.h"
#include "store/notes.h"
#include "store/owner.h"
#include "store/published.h"
#include "store/submitted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

bool store_exists(const char *output)
{
    return paths_is_output(output);
}

const char *store_path(const struct store *store, struct arena *arena, const char *name)
{
    return path_join(arena, store->paths.output, name);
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
static bool check_ownership(struct arena *arena, const struct store_request *request, struct owner *owner,
                            struct error *error)
{
    const char *output = request->output, *shown = path_below(request->root, output);
    shown = shown && *shown ? shown : output;
    if (holds(output, request->root) || holds(output, request->recipe)) {
        error_set(error, "the output folder %s holds the %s", shown, holds(output, request->root) ? "root" : "recipe");
        return refuse(error);
    }
    struct folder_entries entries = {0};
    if (!paths_is_output(output) && !folder_list(output, arena, &entries, error) && error->number != ENOENT) {
        error->kind = error->number == ENOTDIR ? ERROR_INPUT : ERROR_SYSTEM;
        return refuse(error);
    }
    if (!owner_read(arena, output, owner, error))
        return false;
    VEC_EACH (entry, &entries) {
        if (!owner->present && !text_equal(entry->name, STORE_FOLDER) && !text_equal(entry->name, "lost+found")) {
            error_set(error, "the output folder %s has files that xbench did not make, such as %s", shown, entry->name);
            return refuse(error);
        }
    }
    if (!owner_yields_to(owner, arena, request->root, request->recipe)) {
        error_set(error, "the output folder %s belongs to the recipe %s", shown, owner->recipe);
        return refuse(error);
    }
    return true;
}

static const char *describe_holder(const struct store *store, int fd)
{
    char note[HOST_NAME_MAX + 64] = {0};
    struct buf line = {0};
    buf_puts(&line, "the output folder ");
    const char *shown = paths_show(&store->paths, store->arena, "@/.");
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

void store_unlock(struct store *store)
{
    if (store->lock >= 0)
        close(store->lock);
    store->lock = -1;
}

static void unlock(void *store)
{
    store_unlock(store);
}

static bool wait_for_lock(struct store *store, const struct store_request *request, struct error *error)
{
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP) {
        error_system(error, "the file system of the output folder %s has no locks", request->output);
        error_hint(error, "mount Lustre with `flock`, start NFS's lock daemon, or choose another folder with --output");
        return false;
    }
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
    for (struct stat held, named;; store_unlock(store)) {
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
    struct owner owner;
    if (!take_lock(store, request, error) || !check_ownership(store->arena, request, &owner, error))
        return false;
    if (owner.root && !owner.is_loose && text_equal(owner.root, request->root) &&
        text_equal(owner.recipe, request->recipe))
        return true;
    owner = (struct owner){
        .root = request->root, .recipe = request->recipe, .made_above = owner.present ? owner.made_above : absent};
    return owner_write(request->output, &owner, error);
}

struct store *store_open(struct arena *arena, const struct store_request *request, struct error *error)
{
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){
        .arena = arena,
        .paths = {request->root, request->output, NULL},
        .writable = request->mode != STORE_READ,
        .lock = -1,
    };
    arena_defer(arena, unlock, store);
    struct owner owner;
    if (!check_ownership(arena, request, &owner, error) || (store->writable && !claim(store, request, error)))
        return NULL;
    store->files = files_new(arena, &store->paths);
    store->index = index_load(arena, store_path(store, arena, STORE_FOLDER "/index"), store->files);
    store->published = published_load(arena, store_path(store, arena, STORE_FOLDER "/ledger"));
    store->notes = notes_new(arena, store_path(store, arena, FACT_SETS_FOLDER "/notes"));
    store->submitted = submitted_load(arena, request->output, store->writable, error);
    return store->submitted ? store : NULL;
}

bool store_save(struct store *store, struct error *error)
{
    if (!store->writable)
        return true;
    store->writable = false;
    return notes_flush(store->notes, error) && index_flush(store->index, true, error);
}

static const char *listing_path(const struct store *store, struct hash sum, struct arena *arena)
{
    return store_path(store, arena, path_join(arena, STORE_FOLDER "/listings", hash_format(sum).text));
}

bool store_save_listing(const struct store *store, const struct ids *ids, struct hash sum, struct error *error)
{
    struct arena arena = {0};
    struct buf bytes = {0};
    const char *path = listing_path(store, sum, &arena);
    bool ok = file_exists(path);
    if (!ok) {
        pack_value(&bytes, inputs_listing(store->files, ids, &arena));
        ok = folder_make(path_dirname(&arena, path), error) &&
             file_replace(path, bytes.data, bytes.len, FILE_NO_SYNC, error);
    }
    buf_release(&bytes);
    arena_release(&arena);
    return ok;
}

struct value store_load_listing(const struct store *store, struct hash sum, struct arena *arena)
{
    struct buf bytes = {0};
    struct error ignored;
    file_read(listing_path(store, sum, arena), SIZE_MAX, &bytes, &ignored);
    size_t len = bytes.len;
    struct unpacker in = unpack_start(buf_finish(&bytes, arena), len);
    return unpack_value(&in, arena);
}
