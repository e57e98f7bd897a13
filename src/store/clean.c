#include "store/clean.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/archive.h"
#include "store/index.h"
#include "store/owner.h"
#include "store/project.h"
#include "store/publish.h"
#include "store/published.h"
#include "store/submitted.h"
#include "store/unused_sets.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { REMOVAL_TRIES = 50, REMOVAL_PAUSE_MS = 10 };

struct removal {
    struct store *store;
    struct cleaning *cleaning;
    struct arena arena;
    struct error *error;
    struct map held_cells; /* they have a job on a cluster, which may have no folder yet */
};

static enum clean_choice choose(const struct removal *removal, const char *job)
{
    if (submitted_holds(removal->store->submitted, job))
        return CLEAN_NOTHING;
    return removal->cleaning->choose ? removal->cleaning->choose(removal->cleaning->context, job) : CLEAN_JOB;
}

static bool folder_goes(const struct removal *removal, const char *job)
{
    enum clean_choice choice = choose(removal, job);
    return choice == CLEAN_JOB || choice == CLEAN_LAST_RESULT;
}

static bool earlier_results_go(const struct removal *removal, const char *job)
{
    enum clean_choice choice = choose(removal, job);
    return choice == CLEAN_JOB || choice == CLEAN_EARLIER_RESULTS;
}

static void announce(struct removal *removal, const char *name)
{
    if (removal->cleaning->removing)
        removal->cleaning->removing(removal->cleaning->context,
                                    paths_show(&removal->store->paths, &removal->arena, name));
}

/* `name` is relative to the output folder. */
static bool remove_name(struct removal *removal, const char *name, bool is_job)
{
    const char *path = store_path(removal->store, &removal->arena, name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    announce(removal, path_join(&removal->arena, "@", name));
    uint64_t *bytes = &removal->cleaning->bytes;
    if (removal->cleaning->dry_run) {
        *bytes += tree_size(path);
        return true;
    }
    return is_job ? archive_discard(removal->store, path, bytes, removal->error)
                  : tree_remove(path, bytes, removal->error);
}

static void remove_if_empty(struct removal *removal, const char *name)
{
    if (!removal->cleaning->dry_run)
        rmdir(store_path(removal->store, &removal->arena, name));
}

static bool list(struct removal *removal, const char *name, struct folder_entries *entries)
{
    return folder_list(store_path(removal->store, &removal->arena, name), &removal->arena, entries, removal->error) ||
           file_was_absent(removal->error);
}

static bool withdraw(struct removal *removal, const char *owner)
{
    struct holding holding = published_holding(removal->store->published, owner);
    VEC_EACH (file, &holding.files) {
        if (!publish_may_remove(removal->store, &removal->arena, owner, *file))
            continue;
        announce(removal, *file);
        if (removal->cleaning->dry_run && text_starts(owner, PUBLISHED_REPORT))
            removal->cleaning->bytes += tree_size(paths_absolute(&removal->store->paths, &removal->arena, *file));
    }
    return removal->cleaning->dry_run ||
           publish_withdraw(removal->store, owner, &removal->cleaning->bytes, removal->error);
}

static bool is_job(struct removal *removal, const char *name)
{
    return archive_is_job_folder(removal->store, store_path(removal->store, &removal->arena, name));
}

/* An output folder inside this one looks like a cell, and its jobs like the cell's. */
static bool is_other_output(struct removal *removal, const char *name)
{
    return store_exists(store_path(removal->store, &removal->arena, name));
}

static bool clean_job(struct removal *removal, const char *job, bool *gone)
{
    *gone = folder_goes(removal, job);
    if (!*gone)
        return true;
    struct record record;
    const char *dir = store_path(removal->store, &removal->arena, job);
    if (removal->cleaning->add_up_work && record_load(&removal->arena, dir, &record, removal->error) == RECORD_WHOLE)
        removal->cleaning->work_seconds += record.result.seconds;
    removal->cleaning->jobs++;
    return remove_name(removal, job, true);
}

static bool has_result(struct removal *removal, const char *cell)
{
    return archive_is_cell_folder(store_path(removal->store, &removal->arena, cell));
}

/* The result.json goes last: without it the cell's other jobs would run again, and no earlier result would be restored.
 */
static bool clean_cell(struct removal *removal, const char *cell)
{
    struct folder_entries entries;
    if (!list(removal, cell, &entries))
        return false;
    size_t jobs = 0, left = map_find(&removal->held_cells, cell, strlen(cell)) != NO_ID;
    VEC_EACH (entry, &entries) {
        const char *name = path_join(&removal->arena, cell, entry->name);
        bool gone = true;
        if (entry->type != DT_DIR)
            continue;
        if (!is_job(removal, name)) {
            if (!removal->cleaning->choose && has_result(removal, cell))
                remove_if_empty(removal, name);
            continue;
        }
        if (!clean_job(removal, name, &gone))
            return false;
        jobs++;
        struct archive_list earlier = {0};
        if (gone && !earlier_results_go(removal, name) &&
            !archive_list(removal->store, name, &removal->arena, &earlier, removal->error))
            return false;
        left += !gone || earlier.len;
    }
    if (left ||
        !(jobs || (choose(removal, path_join(&removal->arena, cell, "")) == CLEAN_JOB && has_result(removal, cell))))
        return true;
    const char *result = path_join(&removal->arena, cell, CELL_RESULT);
    bool ok = remove_name(removal, result, false) &&
              remove_name(removal, arena_printf(&removal->arena, "%s" FILE_TEMPORARY_SUFFIX, result), false);
    remove_if_empty(removal, cell);
    bool gone;
    return ok && (!is_job(removal, cell) || clean_job(removal, cell, &gone));
}

static bool clean_folders(struct removal *removal)
{
    struct folder_entries entries;
    if (!list(removal, ".", &entries))
        return false;
    VEC_EACH (entry, &entries) {
        struct arena_mark mark = arena_mark(&removal->arena);
        bool gone;
        if (entry->type != DT_DIR || entry->name[0] == '.')
            continue;
        if (is_job(removal, entry->name) ? !clean_job(removal, entry->name, &gone)
                                         : !is_other_output(removal, entry->name) && !clean_cell(removal, entry->name))
            return false;
        arena_rewind(&removal->arena, mark);
    }
    return true;
}

/* `name` may be a job's, a cell's, or over time both. */
static bool clean_archive(struct removal *removal, const char *name)
{
    const char *home = path_join(&removal->arena, ARCHIVE_FOLDER, name);
    struct archive_list results;
    struct folder_entries entries;
    if (!archive_list(removal->store, name, &removal->arena, &results, removal->error) ||
        !list(removal, home, &entries))
        return false;
    bool go = results.len && earlier_results_go(removal, name);
    if (results.len == entries.len && go)
        return remove_name(removal, home, true);
    VEC_EACH (entry, &entries) {
        struct arena_mark mark = arena_mark(&removal->arena);
        const char *folder = path_join(&removal->arena, home, entry->name);
        bool is_result = false, ok = true;
        VEC_EACH (result, &results)
            is_result |= text_equal(result->folder, folder);
        if (is_result && go)
            ok = remove_name(removal, folder, true);
        else if (!is_result && entry->type == DT_DIR)
            ok = clean_archive(removal, path_join(&removal->arena, name, entry->name));
        if (!ok)
            return false;
        arena_rewind(&removal->arena, mark);
    }
    remove_if_empty(removal, home);
    return true;
}

static bool clean_published(struct removal *removal)
{
    for (size_t i = 0; i < published_owner_count(removal->store->published); i++) {
        const char *owner = published_owner_at(removal->store->published, i);
        struct arena_mark mark = arena_mark(&removal->arena);
        bool goes = text_starts(owner, PUBLISHED_REPORT) ? !removal->cleaning->choose : folder_goes(removal, owner);
        if (goes && !withdraw(removal, owner))
            return false;
        arena_rewind(&removal->arena, mark);
    }
    return true;
}

static bool empty_trash(struct removal *removal)
{
    if (removal->cleaning->dry_run || archive_empty_trash(removal->store, &removal->cleaning->bytes, removal->error))
        return true;
    error_hint(removal->error, "the results are gone; clean again when no program has that file open, or as its owner");
    return false;
}

/* A network file system keeps a removed file under a hidden name until it is closed, and a moment longer. */
static bool remove_store_folder(struct removal *removal)
{
    const char *folder = store_path(removal->store, &removal->arena, STORE_FOLDER);
    announce(removal, "@/" STORE_FOLDER);
    removal->cleaning->bytes += tree_size(folder);
    if (!tree_remove(store_path(removal->store, &removal->arena, OWNER_FILE), NULL, removal->error) ||
        !tree_remove(path_join(&removal->arena, folder, "lock"), NULL, removal->error))
        return false;
    store_unlock(removal->store);
    for (int tries = 0; rmdir(folder) != 0 && errno == ENOTEMPTY && tries < REMOVAL_TRIES; tries++)
        poll(NULL, 0, REMOVAL_PAUSE_MS);
    return true;
}

/* If files of the user's are left, the marker stays too, so that the next run takes the folder. */
static bool clean_own_files(struct removal *removal)
{
    const char *path = removal->store->paths.output;
    struct owner owner;
    struct folder_entries own, left;
    if (!removal->cleaning->dry_run)
        index_close(removal->store->index);
    if (!owner_read(&removal->arena, path, &owner, removal->error) || !list(removal, STORE_FOLDER, &own))
        return false;
    VEC_EACH (entry, &own) {
        const char *name = path_join(&removal->arena, STORE_FOLDER, entry->name);
        bool counted = removal->cleaning->dry_run && text_equal(name, ARCHIVE_FOLDER);
        if (!counted && !text_equal(entry->name, "marker") && !text_equal(entry->name, "lock") &&
            !file_is_remnant(entry->name) && !remove_name(removal, name, false))
            return false;
    }
    if (removal->cleaning->dry_run || !list(removal, ".", &left) || left.len > 1)
        return true;
    if (!remove_store_folder(removal))
        return false;
    for (uint32_t above = 0; rmdir(path) == 0 && above < owner.made_above; above++)
        path = path_dirname(&removal->arena, path);
    return true;
}

/* A job that Slurm still has may be about to name a set. */
static bool clean_sets(struct removal *removal)
{
    struct cleaning *cleaning = removal->cleaning;
    if (!cleaning->prunes_sets || cleaning->dry_run || removal->held_cells.keys.len)
        return true;
    struct strings sets = unused_sets(removal->store, &removal->arena);
    VEC_EACH (set, &sets)
        if (!tree_remove(store_path(removal->store, &removal->arena, *set), &cleaning->bytes, removal->error))
            return false;
    return true;
}

static void find_held_cells(struct removal *removal)
{
    const struct submitted *submitted = removal->store->submitted;
    VEC_EACH (job, &submitted->names.keys)
        if (submitted_holds(submitted, job->data))
            map_add(&removal->held_cells, job->data, strcspn(job->data, "/"));
}

bool clean_store(struct store *store, struct cleaning *cleaning, struct error *error)
{
    struct removal removal = {.store = store, .cleaning = cleaning, .error = error};
    if (!store_exists(store->paths.output))
        return true;
    find_held_cells(&removal);
    bool whole = !cleaning->choose && !removal.held_cells.keys.len;
    bool ok = clean_published(&removal) &&
              (whole ? remove_name(&removal, ARCHIVE_FOLDER, true) : clean_archive(&removal, "")) &&
              clean_folders(&removal) && empty_trash(&removal) &&
              (whole ? clean_own_files(&removal) : clean_sets(&removal));
    map_release(&removal.held_cells);
    arena_release(&removal.arena);
    return ok;
}

bool clean_open(struct arena *arena, const char *root, const char *output, bool dry_run, struct store **store,
                struct error *error)
{
    struct owner owner;
    *store = NULL;
    if (!owner_read(arena, output, &owner, error))
        return false;
    bool is_listed = project_recall(arena, root, PROJECT_OUTPUTS, output).kind != VALUE_NULL;
    if (!owner_has_root(&owner, root) && !(is_listed && owner_has_moved(&owner)))
        return true;
    const char *recipe = path_below(owner.root, owner.recipe);
    owner.recipe = recipe ? path_join(arena, root, recipe) : owner.recipe;
    struct store_request request = {root, output, owner.recipe, dry_run ? STORE_READ : STORE_CHANGE, NULL, NULL};
    *store = store_open(arena, &request, error);
    return *store != NULL;
}
