#include "store/clean.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/kept.h"
#include "store/published.h"
#include "store/marker.h"
#include "store/publish.h"
#include "store/submitted.h"

#include <dirent.h>
#include <unistd.h>

struct sweep {
    struct store *store;
    struct cleaning *cleaning;
    struct arena arena;
    struct error *error;
    struct map held_cells; /* they have a job on a cluster, which may have no folder yet */
};

static enum clean_choice choose(const struct sweep *sweep, const char *job)
{
    if (submitted_holds(sweep->store->submitted, job))
        return CLEAN_NOTHING;
    return sweep->cleaning->choose ? sweep->cleaning->choose(sweep->cleaning->context, job) : CLEAN_JOB;
}

static bool folder_goes(const struct sweep *sweep, const char *job)
{
    enum clean_choice choice = choose(sweep, job);
    return choice == CLEAN_JOB || choice == CLEAN_LAST_RESULT;
}

static bool earlier_results_go(const struct sweep *sweep, const char *job)
{
    enum clean_choice choice = choose(sweep, job);
    return choice == CLEAN_JOB || choice == CLEAN_EARLIER_RESULTS;
}

static void announce(struct sweep *sweep, const char *name)
{
    if (sweep->cleaning->removing)
        sweep->cleaning->removing(sweep->cleaning->context, places_show(&sweep->store->places, &sweep->arena, name));
}

/* `name` is relative to the output folder. */
static bool remove_name(struct sweep *sweep, const char *name, bool is_job)
{
    const char *path = store_path(sweep->store, &sweep->arena, name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    announce(sweep, path_join(&sweep->arena, "@", name));
    uint64_t *bytes = &sweep->cleaning->bytes;
    if (sweep->cleaning->dry_run) {
        *bytes += tree_size(path);
        return true;
    }
    return is_job ? kept_discard(sweep->store, path, bytes, sweep->error) : tree_remove(path, bytes, sweep->error);
}

static void remove_if_empty(struct sweep *sweep, const char *name)
{
    if (!sweep->cleaning->dry_run)
        rmdir(store_path(sweep->store, &sweep->arena, name));
}

static bool list(struct sweep *sweep, const char *name, struct folder_entries *entries)
{
    return folder_list(store_path(sweep->store, &sweep->arena, name), &sweep->arena, entries, sweep->error) ||
           file_was_absent(sweep->error);
}

static bool withdraw(struct sweep *sweep, const char *owner)
{
    struct holding holding = ledger_holding(sweep->store->ledger, owner);
    VEC_EACH (file, &holding.files) {
        if (!publish_may_remove(sweep->store, &sweep->arena, owner, *file))
            continue;
        announce(sweep, *file);
        if (sweep->cleaning->dry_run && text_starts(owner, LEDGER_REPORT))
            sweep->cleaning->bytes += tree_size(places_path(&sweep->store->places, &sweep->arena, *file));
    }
    return sweep->cleaning->dry_run || publish_withdraw(sweep->store, owner, &sweep->cleaning->bytes, sweep->error);
}

static bool is_job(struct sweep *sweep, const char *name)
{
    return kept_is_job_folder(sweep->store, store_path(sweep->store, &sweep->arena, name));
}

/* An output folder inside this one looks like a cell, and its jobs like the cell's. */
static bool is_other_output(struct sweep *sweep, const char *name)
{
    return store_exists(store_path(sweep->store, &sweep->arena, name));
}

static bool clean_job(struct sweep *sweep, const char *job, bool *gone)
{
    *gone = folder_goes(sweep, job);
    if (!*gone)
        return true;
    struct record record;
    const char *dir = store_path(sweep->store, &sweep->arena, job);
    if (sweep->cleaning->add_up_work && record_load(&sweep->arena, dir, &record, sweep->error) == RECORD_WHOLE)
        sweep->cleaning->work_seconds += record.result.seconds;
    sweep->cleaning->jobs++;
    return remove_name(sweep, job, true);
}

/* A result.json is xbench's if it starts with its own cell's name. One in a folder of the user's is left alone. */
static bool has_result(struct sweep *sweep, const char *cell)
{
    struct buf text = {0};
    struct error ignored;
    const char *path = store_path(sweep->store, &sweep->arena, path_join(&sweep->arena, cell, CELL_RESULT));
    bool has = file_read(path, SIZE_MAX, &text, &ignored) &&
               strstr(buf_text(&text), arena_printf(&sweep->arena, "\"cell\": \"%s\"", cell));
    buf_release(&text);
    return has;
}

/* The result.json goes last: without it the cell's other jobs would run again. */
static bool clean_cell(struct sweep *sweep, const char *cell)
{
    struct folder_entries entries;
    if (!list(sweep, cell, &entries))
        return false;
    size_t jobs = 0, left = map_find(&sweep->held_cells, cell, strlen(cell)) != NO_ID;
    VEC_EACH (entry, &entries) {
        const char *name = path_join(&sweep->arena, cell, entry->name);
        bool gone = true;
        if (entry->type != DT_DIR)
            continue;
        if (!is_job(sweep, name)) {
            if (!sweep->cleaning->choose && has_result(sweep, cell))
                remove_if_empty(sweep, name);
            continue;
        }
        if (!clean_job(sweep, name, &gone))
            return false;
        jobs++;
        left += !gone;
    }
    if (left || !(jobs || (choose(sweep, path_join(&sweep->arena, cell, "")) == CLEAN_JOB && has_result(sweep, cell))))
        return true;
    const char *result = path_join(&sweep->arena, cell, CELL_RESULT);
    bool ok = remove_name(sweep, result, false) &&
              remove_name(sweep, arena_printf(&sweep->arena, "%s" FILE_TEMPORARY_SUFFIX, result), false);
    remove_if_empty(sweep, cell);
    return ok;
}

static bool clean_folders(struct sweep *sweep)
{
    struct folder_entries entries;
    if (!list(sweep, ".", &entries))
        return false;
    VEC_EACH (entry, &entries) {
        struct arena_mark mark = arena_mark(&sweep->arena);
        bool gone;
        if (entry->type != DT_DIR || entry->name[0] == '.')
            continue;
        if (is_job(sweep, entry->name) ? !clean_job(sweep, entry->name, &gone)
                                       : !is_other_output(sweep, entry->name) && !clean_cell(sweep, entry->name))
            return false;
        arena_rewind(&sweep->arena, mark);
    }
    return true;
}

/* `name` is a job's, if its folder in .xbench/kept has results, and otherwise a cell's. */
static bool clean_kept(struct sweep *sweep, const char *name)
{
    const char *home = path_join(&sweep->arena, KEPT_FOLDER, name);
    struct kept_list results;
    struct folder_entries entries;
    if (!kept_list(sweep->store, name, &sweep->arena, &results, sweep->error) || !list(sweep, home, &entries))
        return false;
    if (results.len)
        return !earlier_results_go(sweep, name) || remove_name(sweep, home, true);
    VEC_EACH (entry, &entries) {
        struct arena_mark mark = arena_mark(&sweep->arena);
        if (entry->type == DT_DIR && !clean_kept(sweep, path_join(&sweep->arena, name, entry->name)))
            return false;
        arena_rewind(&sweep->arena, mark);
    }
    remove_if_empty(sweep, home);
    return true;
}

static bool clean_holdings(struct sweep *sweep)
{
    for (size_t i = 0; i < ledger_owner_count(sweep->store->ledger); i++) {
        const char *owner = ledger_owner_at(sweep->store->ledger, i);
        struct arena_mark mark = arena_mark(&sweep->arena);
        bool goes = text_starts(owner, LEDGER_REPORT) ? !sweep->cleaning->choose : folder_goes(sweep, owner);
        if (goes && !withdraw(sweep, owner))
            return false;
        arena_rewind(&sweep->arena, mark);
    }
    return true;
}

/* If files of the user's are left, the marker stays too, so that the next run takes the folder. */
static bool clean_own_files(struct sweep *sweep)
{
    const char *path = sweep->store->places.output;
    struct marker marker;
    struct folder_entries own, left;
    if (!marker_read(&sweep->arena, path, &marker, sweep->error) || !list(sweep, STORE_FOLDER, &own))
        return false;
    VEC_EACH (entry, &own) {
        const char *name = path_join(&sweep->arena, STORE_FOLDER, entry->name);
        bool counted = sweep->cleaning->dry_run && text_equal(name, KEPT_FOLDER);
        if (!counted && !text_equal(entry->name, "marker") && !text_equal(entry->name, "lock") &&
            !remove_name(sweep, name, false))
            return false;
    }
    if (sweep->cleaning->dry_run || !list(sweep, ".", &left) || left.len > 1)
        return true;
    if (!remove_name(sweep, STORE_FOLDER, false))
        return false;
    for (uint32_t above = 0; rmdir(path) == 0 && above < marker.made_above; above++)
        path = path_dirname(&sweep->arena, path);
    return true;
}

static void find_held_cells(struct sweep *sweep)
{
    const struct submitted *submitted = sweep->store->submitted;
    VEC_EACH (job, &submitted->names.keys)
        if (submitted_holds(submitted, job->data))
            map_add(&sweep->held_cells, job->data, strcspn(job->data, "/"));
}

bool clean_store(struct store *store, struct cleaning *cleaning, struct error *error)
{
    struct sweep sweep = {.store = store, .cleaning = cleaning, .error = error};
    if (!store_exists(store->places.output))
        return true;
    find_held_cells(&sweep);
    bool whole = !cleaning->choose && !sweep.held_cells.keys.len;
    bool ok = clean_holdings(&sweep) && (whole ? remove_name(&sweep, KEPT_FOLDER, true) : clean_kept(&sweep, "")) &&
              clean_folders(&sweep) && (!whole || clean_own_files(&sweep));
    map_release(&sweep.held_cells);
    arena_release(&sweep.arena);
    return ok;
}

bool clean_open(struct arena *arena, const char *root, const char *output, bool dry_run, struct store **store,
                struct error *error)
{
    struct marker marker;
    *store = NULL;
    if (!marker_read(arena, output, &marker, error))
        return false;
    if (!marker.root || !marker_same_file(marker.root, root))
        return true;
    struct store_request request = {root, output, marker.recipe, dry_run ? STORE_READ : STORE_CHANGE, NULL, NULL};
    *store = store_open(arena, &request, error);
    return *store != NULL;
}
