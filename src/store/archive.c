#include "store/archive.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/published.h"
#include "store/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { HASH_DIGITS = 32, MOST_LINKS = 40 };

static const char TRASH[] = STORE_FOLDER "/trash";

static bool parse_name(struct arena *arena, const char *name, struct archived *earlier)
{
    char *rest;
    earlier->serial = strtoul(name, &rest, 10);
    if (rest == name || strlen(rest) != 4 + 2 * HASH_DIGITS || !strchr("pfx", rest[1]))
        return false;
    earlier->kind = (enum archive_kind)rest[1];
    return hash_parse(arena_strndup(arena, rest + 3, HASH_DIGITS), &earlier->command_key) &&
           hash_parse(rest + 4 + HASH_DIGITS, &earlier->run_key);
}

static const char *folder_for(struct arena *arena, const char *job, const struct archived *earlier)
{
    return arena_printf(arena, ARCHIVE_FOLDER "/%s/%lu-%c-%s-%s", job, earlier->serial, (char)earlier->kind,
                        hash_format(earlier->command_key).text, hash_format(earlier->run_key).text);
}

static int newest_first(const void *a, const void *b)
{
    unsigned long first = ((const struct archived *)a)->serial, second = ((const struct archived *)b)->serial;
    return (first < second) - (first > second);
}

bool archive_list(const struct store *store, const char *job, struct arena *arena, struct archive_list *list,
                  struct error *error)
{
    *list = (struct archive_list){0};
    const char *home = path_join(arena, ARCHIVE_FOLDER, job);
    struct folder_entries entries;
    if (!folder_list(store_path(store, arena, home), arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        struct archived earlier = {.folder = path_join(arena, home, entry->name)};
        if (parse_name(arena, entry->name, &earlier))
            VEC_ADD(arena, list, earlier);
    }
    VEC_SORT(list, newest_first);
    return true;
}

/* A result.json is xbench's if it has its own cell's name. */
bool archive_is_cell_folder(const char *dir)
{
    struct arena arena = {0};
    struct buf text = {0};
    struct error ignored;
    bool is = file_read(path_join(&arena, dir, CELL_RESULT), SIZE_MAX, &text, &ignored) &&
              strstr(buf_text(&text), arena_printf(&arena, "\"cell\": \"%s\"", path_basename(dir)));
    buf_release(&text);
    arena_release(&arena);
    return is;
}

/* A cell's folder can have a command.json too, that a job published; and the first release made a cell out of a job's
 * folder of the same name, record and all. */
bool archive_is_job_folder(const struct store *store, const char *dir)
{
    struct arena arena = {0};
    const char *command = path_join(&arena, dir, JOB_COMMAND);
    struct stat status;
    bool is =
        (file_exists(path_join(&arena, dir, JOB_RECORD)) ||
         (file_exists(command) && !published_owner(store->published, paths_name(&store->paths, &arena, command)))) &&
        lstat(dir, &status) == 0 && S_ISDIR(status.st_mode) &&
        !(text_equal(path_dirname(&arena, dir), store->paths.output) && archive_is_cell_folder(dir));
    arena_release(&arena);
    return is;
}

/* A folder must be writable to be given another parent. */
static bool move(const char *from, const char *to, struct error *error)
{
    struct stat status;
    if (lstat(from, &status) == 0 && S_ISDIR(status.st_mode) && !(status.st_mode & S_IWUSR))
        chmod(from, status.st_mode | S_IWUSR);
    return rename(from, to) == 0 || FAIL_SYSTEM(error, "cannot move %s to %s", from, to);
}

bool archive_empty_trash(const struct store *store, uint64_t *freed, struct error *error)
{
    struct arena arena = {0};
    struct folder_entries entries;
    const char *trash = store_path(store, &arena, TRASH);
    bool ok = folder_list(trash, &arena, &entries, error) || file_was_absent(error);
    VEC_EACH (entry, &entries)
        ok = tree_remove(path_join(&arena, trash, entry->name), freed, error) && ok;
    rmdir(trash);
    arena_release(&arena);
    return ok;
}

/* A new path in the trash, or NULL. */
static const char *make_trash(const struct store *store, struct arena *arena, struct error *error)
{
    const char *trash = store_path(store, arena, TRASH);
    return folder_make(trash, error) ? arena_printf(arena, "%s/%016" PRIx64, trash, record_new_id()) : NULL;
}

bool archive_discard(struct store *store, const char *path, uint64_t *freed, struct error *error)
{
    struct arena arena = {0};
    struct error ignored;
    const char *trash = make_trash(store, &arena, error);
    bool ok = trash && move(path, trash, error);
    archive_empty_trash(store, freed, &ignored);
    arena_release(&arena);
    return ok;
}

static bool keep(struct store *store, struct arena *arena, const char *job, const char *from, struct archived earlier,
                 struct error *error)
{
    struct archive_list list;
    if (!archive_list(store, job, arena, &list, error))
        return false;
    earlier.serial = list.len ? list.items[0].serial + 1 : 1;
    const char *to = store_path(store, arena, folder_for(arena, job, &earlier));
    return folder_make(path_dirname(arena, to), error) && move(from, to, error);
}

static struct archived describe(const struct record *record, bool retire)
{
    bool good = status_is(record->result.status, STATUS_PASS) && !record->spoiled.len;
    struct archived earlier = {.command_key = record->command_key, .run_key = record->run_key};
    earlier.kind = good ? ARCHIVE_PASS : ARCHIVE_OTHER;
    if (retire)
        earlier.kind = ARCHIVE_RETIRED;
    return earlier;
}

static bool set_aside(struct store *store, struct arena *arena, const char *job, bool retire, struct error *error)
{
    const char *dir = store_path(store, arena, job);
    struct stat status;
    if (lstat(dir, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR || FAIL_SYSTEM(error, "cannot look at %s", dir);
    if (!archive_is_job_folder(store, dir))
        return rmdir(dir) == 0 ||
               FAIL(error, "%s is in the way, and %s", paths_show(&store->paths, arena, path_join(arena, "@", job)),
                    archive_is_cell_folder(dir) ? "is a cell of an earlier run: move it elsewhere, or use `clean --old`"
                                                : "xbench did not make it: move it elsewhere");
    struct record record;
    enum record_state state = record_load(arena, dir, &record, error);
    if (state == RECORD_REFUSED || state == RECORD_ABSENT)
        return state == RECORD_ABSENT && archive_discard(store, dir, NULL, error);
    if (state == RECORD_GARBLED)
        return keep(store, arena, job, dir, (struct archived){.kind = ARCHIVE_RETIRED}, error);
    return keep(store, arena, job, dir, describe(&record, retire), error);
}

bool archive_set_aside(struct store *store, const char *job, bool retire, struct error *error)
{
    struct arena arena = {0};
    bool ok = set_aside(store, &arena, job, retire, error);
    arena_release(&arena);
    return ok;
}

/* The kernel may refuse a hard link to what is another user's, and some file systems have none. */
static bool link_or_copy(struct arena *arena, const char *from, const char *to)
{
    struct error ignored;
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, 0) == 0)
        return true;
    const char *target = file_link_target(arena, from);
    return target ? symlink(target, to) == 0 : file_copy(from, to, &ignored);
}

static bool link_tree(struct arena *arena, const char *from, const char *to)
{
    struct folder_entries entries;
    struct error ignored;
    if (!folder_make(to, &ignored) || !folder_list(from, arena, &entries, &ignored))
        return false;
    VEC_EACH (entry, &entries) {
        const char *old = path_join(arena, from, entry->name), *new = path_join(arena, to, entry->name);
        if (entry->type == DT_DIR ? !link_tree(arena, old, new) : !link_or_copy(arena, old, new))
            return false;
    }
    return true;
}

bool archive_add_twin(struct store *store, const char *job, const struct record *record, struct error *error)
{
    struct arena arena = {0};
    struct error ignored;
    const char *twin = make_trash(store, &arena, error);
    bool ok = twin && (!link_tree(&arena, store_path(store, &arena, job), twin) ||
                       keep(store, &arena, job, twin, describe(record, false), error));
    archive_empty_trash(store, NULL, &ignored);
    arena_release(&arena);
    return ok;
}

bool archive_retire(struct store *store, const char *job, const struct archived *earlier, struct error *error)
{
    struct arena arena = {0};
    struct archived retired = *earlier;
    retired.kind = ARCHIVE_RETIRED;
    bool ok = move(store_path(store, &arena, earlier->folder),
                   store_path(store, &arena, folder_for(&arena, job, &retired)), error);
    arena_release(&arena);
    return ok;
}

bool archive_restore(struct store *store, const char *job, const char *folder, struct error *error)
{
    struct arena arena = {0};
    const char *dir = store_path(store, &arena, job);
    bool ok = set_aside(store, &arena, job, false, error) && folder_make(path_dirname(&arena, dir), error) &&
              move(store_path(store, &arena, folder), dir, error);
    arena_release(&arena);
    return ok;
}

/* Follows an absolute path as the kernel would if the folder `real` were at `home`. */
static const char *follow(struct arena *arena, const char *home, const char *real, const char *path)
{
    const char *at = "/";
    for (int links = 0; *path && links < MOST_LINKS;) {
        size_t len = strcspn(path, "/");
        const char *name = arena_strndup(arena, path, len), *next = path_resolve(arena, at, name);
        const char *inside = path_below(home, next);
        char target[PATH_MAX];
        ssize_t size = readlink(inside ? path_resolve(arena, real, inside) : next, target, sizeof target);
        path += len + (path[len] != '\0');
        if (text_equal(name, "..")) {
            at = path_dirname(arena, at);
        } else if (size <= 0) {
            at = next;
        } else {
            path = arena_printf(arena, "%.*s/%s", (int)size, target, path);
            at = target[0] == '/' ? "/" : at;
            links++;
        }
    }
    return at;
}

const char *archive_locate(const struct store *store, struct arena *arena, const char *job, const char *folder,
                           const char *name)
{
    const char *output = paths_real_output(&store->paths, arena), *real = path_join(arena, output, folder);
    const char *home = path_join(arena, output, job), *path = follow(arena, home, real, path_join(arena, home, name));
    const char *inside = path_below(home, path);
    return paths_respell(&store->paths, arena, output, inside ? path_resolve(arena, real, inside) : path);
}

static bool is_surplus(const struct archive_list *list, const struct archived *earlier, uint32_t keep)
{
    size_t newer = 0;
    for (const struct archived *other = list->items; other < earlier; other++)
        newer += hash_equal(other->command_key, earlier->command_key) &&
                 (other->kind == ARCHIVE_PASS) == (earlier->kind == ARCHIVE_PASS);
    return newer >= (earlier->kind == ARCHIVE_PASS ? keep : 1);
}

bool archive_prune(struct store *store, const char *job, uint32_t keep, struct error *error)
{
    struct arena arena = {0};
    struct archive_list list;
    bool ok = archive_list(store, job, &arena, &list, error);
    VEC_EACH (earlier, &list)
        if (ok && is_surplus(&list, earlier, keep))
            ok = archive_discard(store, store_path(store, &arena, earlier->folder), NULL, error);
    arena_release(&arena);
    return ok;
}
