#include "store/publish.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "files/files.h"
#include "store/archive.h"
#include "store/published.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Whether a folder on the way from `top` down to the path is a symbolic link. */
static bool leads_through_link(struct arena *arena, const char *top, const char *path)
{
    struct stat status;
    while (path_below(top, path = path_dirname(arena, path)) && !text_equal(top, path))
        if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
            return true;
    return false;
}

static bool is_as_written(const struct store *store, const char *owner, const char *path)
{
    struct hashed now;
    struct hash written = published_holding(store->published, owner).digest;
    return !text_starts(owner, PUBLISHED_REPORT) || hash_is_zero(written) ||
           (file_stat_hash(AT_FDCWD, path, &now) && hash_equal(now.hash, written));
}

/* A report outside the root stays: a copy of the project has the same one in its list. */
bool publish_may_remove(const struct store *store, struct arena *arena, const char *owner, const char *file)
{
    const char *holder = published_owner(store->published, file), *path = paths_absolute(&store->paths, arena, file);
    const char *top = text_starts(file, "@/") ? store->paths.output : store->paths.root;
    struct stat status;
    return holder && text_equal(holder, owner) && path_stays_inside(file) && lstat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && !leads_through_link(arena, top, path) && is_as_written(store, owner, path);
}

static void remove_empty_folders_above(const struct store *store, struct arena *arena, const char *path)
{
    const char *output = store->paths.output;
    do
        path = path_dirname(arena, path);
    while (path_below(output, path) && !text_equal(output, path) && rmdir(path) == 0);
}

bool publish_withdraw(struct store *store, const char *owner, uint64_t *freed, struct error *error)
{
    struct holding holding = published_holding(store->published, owner);
    if (!holding.files.len && hash_is_zero(holding.digest))
        return true;
    struct arena arena = {0};
    bool ok = true;
    VEC_EACH (file, &holding.files) {
        const char *path = paths_absolute(&store->paths, &arena, *file);
        ok = ok && tree_remove(arena_printf(&arena, "%s" FILE_TEMPORARY_SUFFIX, path), freed, error);
        if (!ok || !publish_may_remove(store, &arena, owner, *file))
            continue;
        ok = tree_remove(path, freed, error);
        files_expire_one(store->files, files_id(store->files, *file));
        remove_empty_folders_above(store, &arena, path);
    }
    arena_release(&arena);
    return ok && published_enter(store->published, owner, &(struct holding){0}, error);
}

/* With what a stat shows of each copy, so that one that was deleted, edited or replaced is made again. */
static struct hash digest_of(struct store *store, uint64_t result, const struct publish_rules *wanted,
                             const struct strings *names)
{
    struct buf parts = {0};
    pack_fixed(&parts, result);
    VEC_EACH (file, wanted) {
        pack_text(&parts, file->from);
        pack_text(&parts, file->to);
        pack_number(&parts, file->into);
    }
    VEC_EACH (name, names)
        pack_fixed(&parts, files_look(store->files, files_id(store->files, *name))->stat.body);
    struct hash digest = hash_bytes(parts.data, parts.len);
    buf_release(&parts);
    return digest;
}

struct links {
    struct store *store;
    struct arena *arena;
    const char *dir;
    struct strings sources, names, *warnings;
    struct map places; /* in `names` */
};

/* Why a name in the output folder is not to be had, or NULL. */
static const char *obstacle(const struct links *links, const char *to)
{
    const char *path = store_path(links->store, links->arena, to), *name = path_join(links->arena, "@", to);
    const char *holder = published_owner(links->store->published, name), *base = path_basename(to);
    struct stat status;
    if (text_equal(base, JOB_RECORD) || text_equal(base, CELL_RESULT) || path_below(STORE_FOLDER, to))
        return "that name is xbench's own";
    if (holder && text_starts(holder, PUBLISHED_REPORT))
        return "a report has that name";
    if (lstat(path, &status) == 0 ? !holder || S_ISDIR(status.st_mode) : errno == ENOTDIR)
        return "something that xbench did not publish is in the way";
    for (const char *above = to; *(above = path_dirname(links->arena, above));)
        if (archive_is_job_folder(links->store, store_path(links->store, links->arena, above)))
            return "that is inside a job's folder";
    return NULL;
}

static void add_link(struct links *links, const char *from, const char *to)
{
    const char *source = path_join(links->arena, links->dir, from), *name = path_join(links->arena, "@", to);
    uint32_t taken = map_find(&links->places, name, strlen(name));
    if (taken < links->sources.len && text_equal(links->sources.items[taken], source))
        return;
    const char *why = taken == NO_ID ? obstacle(links, to) : "the job publishes another file under that name";
    if (why) {
        VEC_ADD(links->arena, links->warnings, arena_printf(links->arena, "%s is not published: %s", to, why));
        return;
    }
    VEC_ADD(links->arena, &links->sources, source);
    VEC_ADD(links->arena, &links->names, name);
    map_add(&links->places, name, strlen(name));
}

static bool find_links(struct links *links, const struct publish_rule *file, struct error *error)
{
    struct strings found = {0};
    const char *from = path_tidy(links->arena, file->from);
    if (!glob_expand(from, &(struct glob_options){.base = links->dir, .files_below = true}, links->arena, &found,
                     error))
        return false;
    strings_sort_unique(&found);
    VEC_EACH (path, &found) {
        const char *rest = file->into ? *path : path_below(from, *path);
        if (!text_equal(*path, JOB_RECORD))
            add_link(links, *path, path_resolve(links->arena, file->to, rest ? rest : ""));
    }
    return true;
}

static bool make_link(struct links *links, size_t index, struct error *error)
{
    struct files *files = links->store->files;
    const char *from = links->sources.items[index];
    const char *to = paths_absolute(&links->store->paths, links->arena, links->names.items[index]);
    uint32_t source = files_id(files, paths_name(&links->store->paths, links->arena, from));
    files_expire_one(files, source);
    files_expire_one(files, files_id(files, links->names.items[index]));
    struct file before = *files_look(files, source);
    if (!folder_make(path_dirname(links->arena, to), error) || !tree_remove(to, NULL, error))
        return false;
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) != 0)
        return file_copy(from, to, error);
    /* The link has changed the file's ctime, and nothing else: that must not cost a reading of the whole file. */
    struct stat status;
    if (before.settled && stat(from, &status) == 0 && file_stat_of(&status).body == before.stat.body)
        files_learn(files, source, file_stat_of(&status), before.hash);
    files_expire_one(files, source);
    return true;
}

bool publish_files(struct store *store, const char *job, uint64_t result, const struct publish_rules *wanted,
                   struct arena *arena, struct strings *warnings, bool *changed, struct error *error)
{
    struct holding held = published_holding(store->published, job);
    *changed = !hash_equal(held.digest, digest_of(store, result, wanted, &held.files));
    if (!*changed)
        return true;
    struct links links = {.store = store, .arena = arena, .dir = store_path(store, arena, job), .warnings = warnings};
    bool ok = publish_withdraw(store, job, NULL, error);
    VEC_EACH (file, wanted)
        ok = ok && find_links(&links, file, error);
    map_release(&links.places);
    if (!ok || !published_enter(store->published, job, &(struct holding){.files = links.names}, error))
        return false;
    for (size_t i = 0; i < links.names.len; i++)
        if (!make_link(&links, i, error))
            return false;
    return warnings->len ||
           published_enter(store->published, job,
                           &(struct holding){digest_of(store, result, wanted, &links.names), links.names}, error);
}
