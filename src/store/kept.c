#include "store/kept.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/published.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { HASH_DIGITS = 32 };

static const char TRASH[] = STORE_FOLDER "/trash";

static bool parse_name(struct arena *arena, const char *name, struct kept *kept)
{
    char *rest;
    kept->serial = strtoul(name, &rest, 10);
    if (rest == name || strlen(rest) != 4 + 2 * HASH_DIGITS || !strchr("pfx", rest[1]))
        return false;
    kept->kind = (enum kept_kind)rest[1];
    return hash_parse(arena_strndup(arena, rest + 3, HASH_DIGITS), &kept->command_key) &&
           hash_parse(rest + 4 + HASH_DIGITS, &kept->run_key);
}

static const char *folder_for(struct arena *arena, const char *job, const struct kept *kept)
{
    return arena_printf(arena, KEPT_FOLDER "/%s/%lu-%c-%s-%s", job, kept->serial, (char)kept->kind,
                        hash_format(kept->command_key).text, hash_format(kept->run_key).text);
}

static int newest_first(const void *a, const void *b)
{
    unsigned long first = ((const struct kept *)a)->serial, second = ((const struct kept *)b)->serial;
    return (first < second) - (first > second);
}

bool kept_list(const struct store *store, const char *job, struct arena *arena, struct kept_list *list,
               struct error *error)
{
    *list = (struct kept_list){0};
    const char *home = path_join(arena, KEPT_FOLDER, job);
    struct folder_entries entries;
    if (!folder_list(store_path(store, arena, home), arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        struct kept kept = {.folder = path_join(arena, home, entry->name)};
        if (parse_name(arena, entry->name, &kept))
            VEC_ADD(arena, list, kept);
    }
    VEC_SORT(list, newest_first);
    return true;
}

/* A cell's folder can have a command.json too, that a job published. */
bool kept_is_job_folder(const struct store *store, const char *dir)
{
    struct arena arena = {0};
    const char *command = path_join(&arena, dir, JOB_COMMAND);
    struct stat status;
    bool is = lstat(dir, &status) == 0 && S_ISDIR(status.st_mode) &&
              (file_exists(path_join(&arena, dir, JOB_RECORD)) ||
               (file_exists(command) && !ledger_owner(store->ledger, places_name(&store->places, &arena, command))));
    arena_release(&arena);
    return is;
}

static bool move(const char *from, const char *to, struct error *error)
{
    return rename(from, to) == 0 || FAIL_SYSTEM(error, "cannot move %s to %s", from, to);
}

bool kept_discard(struct store *store, const char *path, uint64_t *freed, struct error *error)
{
    struct arena arena = {0};
    const char *trash = store_path(store, &arena, TRASH);
    bool ok = tree_remove(trash, freed, error) && move(path, trash, error) && tree_remove(trash, freed, error);
    arena_release(&arena);
    return ok;
}

static bool keep(struct store *store, struct arena *arena, const char *job, const char *from, struct kept kept,
                 struct error *error)
{
    struct kept_list list;
    if (!kept_list(store, job, arena, &list, error))
        return false;
    kept.serial = list.len ? list.items[0].serial + 1 : 1;
    const char *to = store_path(store, arena, folder_for(arena, job, &kept));
    return folder_make(path_dirname(arena, to), error) && move(from, to, error);
}

static struct kept describe(const struct record *record, bool retire)
{
    bool good = text_equal(record->result.status, "pass") && !record->spoiled.len;
    struct kept kept = {.command_key = record->command_key, .run_key = record->run_key};
    kept.kind = retire ? KEPT_RETIRED : good ? KEPT_PASS : KEPT_OTHER;
    return kept;
}

static bool set_aside(struct store *store, struct arena *arena, const char *job, bool retire, struct error *error)
{
    const char *dir = store_path(store, arena, job);
    struct stat status;
    if (lstat(dir, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || FAIL_SYSTEM(error, "cannot look at %s", dir);
    if (!kept_is_job_folder(store, dir))
        return rmdir(dir) == 0 || FAIL(error, "%s is in the way, and xbench did not make it: move it elsewhere",
                                       places_show(&store->places, arena, path_join(arena, "@", job)));
    struct record record;
    enum record_state state = record_load(arena, dir, &record, error);
    if (state == RECORD_REFUSED || state == RECORD_ABSENT)
        return state == RECORD_ABSENT && kept_discard(store, dir, NULL, error);
    if (state == RECORD_GARBLED)
        return keep(store, arena, job, dir, (struct kept){.kind = KEPT_RETIRED}, error);
    return keep(store, arena, job, dir, describe(&record, retire), error);
}

bool kept_set_aside(struct store *store, const char *job, bool retire, struct error *error)
{
    struct arena arena = {0};
    bool ok = set_aside(store, &arena, job, retire, error);
    arena_release(&arena);
    return ok;
}

static bool link_tree(struct arena *arena, const char *from, const char *to)
{
    struct folder_entries entries;
    struct error ignored;
    if (!folder_make(to, &ignored) || !folder_list(from, arena, &entries, &ignored))
        return false;
    VEC_EACH (entry, &entries) {
        const char *old = path_join(arena, from, entry->name), *new = path_join(arena, to, entry->name);
        if (entry->type == DT_DIR ? !link_tree(arena, old, new) : linkat(AT_FDCWD, old, AT_FDCWD, new, 0) != 0)
            return false;
    }
    return true;
}

bool kept_add_twin(struct store *store, const char *job, const struct record *record, struct error *error)
{
    struct arena arena = {0};
    const char *twin = store_path(store, &arena, TRASH);
    bool ok = tree_remove(twin, NULL, error) && (link_tree(&arena, store_path(store, &arena, job), twin)
                                                     ? keep(store, &arena, job, twin, describe(record, false), error)
                                                     : tree_remove(twin, NULL, error));
    arena_release(&arena);
    return ok;
}

bool kept_retire(struct store *store, const char *job, const struct kept *kept, struct error *error)
{
    struct arena arena = {0};
    struct kept retired = *kept;
    retired.kind = KEPT_RETIRED;
    bool ok = move(store_path(store, &arena, kept->folder),
                   store_path(store, &arena, folder_for(&arena, job, &retired)), error);
    arena_release(&arena);
    return ok;
}

bool kept_restore(struct store *store, const char *job, const char *folder, struct error *error)
{
    struct arena arena = {0};
    const char *dir = store_path(store, &arena, job);
    bool ok = set_aside(store, &arena, job, false, error) && folder_make(path_dirname(&arena, dir), error) &&
              move(store_path(store, &arena, folder), dir, error);
    arena_release(&arena);
    return ok;
}

static bool is_surplus(const struct kept_list *list, const struct kept *kept, uint32_t keep)
{
    size_t newer = 0;
    for (const struct kept *other = list->items; other < kept; other++)
        newer += hash_equal(other->command_key, kept->command_key) &&
                 (other->kind == KEPT_PASS) == (kept->kind == KEPT_PASS);
    return newer >= (kept->kind == KEPT_PASS ? keep : 1);
}

bool kept_prune(struct store *store, const char *job, uint32_t keep, struct error *error)
{
    struct arena arena = {0};
    struct kept_list list;
    bool ok = kept_list(store, job, &arena, &list, error);
    VEC_EACH (kept, &list)
        if (ok && is_surplus(&list, kept, keep))
            ok = kept_discard(store, store_path(store, &arena, kept->folder), NULL, error);
    arena_release(&arena);
    return ok;
}
