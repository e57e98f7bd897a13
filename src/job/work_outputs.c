#include "job/work.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

#include <dirent.h>
#include <errno.h>

enum { LARGE_FILE = 1024 * 1024, MOST_NAMED = 20 };

static const char *inside(const struct work *work, const char *name)
{
    return path_join(work->arena, work->places.dir, name);
}

/* A link to a folder is not followed: it may lead to a whole data set. */
static bool walk(const struct work *work, const char *folder, struct strings *paths, struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(folder, work->arena, &entries, error))
        return file_was_absent(error) || error->number == EACCES;
    VEC_EACH (entry, &entries) {
        const char *path = path_join(work->arena, folder, entry->name);
        if (entry->type != DT_DIR)
            VEC_ADD(work->arena, paths, path);
        else if (!walk(work, path, paths, error))
            return false;
    }
    return true;
}

/* What is no regular file, or is not for this user to read, is passed over. */
static bool add_hashed(struct work *work, const char *path, struct error *error)
{
    uint32_t id = work_file_id(work, path);
    const char *name = path_below(work->places.dir, path);
    struct file_hash entry = {.name = name ? name : files_name(work->files, id)};
    if (!file_is_regular(files_look(work->files, id)))
        return true;
    if (!files_hash(work->files, id, &entry.hash, error))
        return error->number == EACCES || error->number == ENOENT;
    struct stat status;
    const struct file *file = &work->files->states.items[id];
    entry.mark = file->mark;
    entry.large = file->kind == FILE_REGULAR && stat(path, &status) == 0 && status.st_size >= LARGE_FILE;
    VEC_ADD(work->arena, name ? &work->record.files : &work->record.outside, entry);
    return true;
}

bool work_add_file(struct work *work, const char *name, struct error *error)
{
    files_expire_one(work->files, work_file_id(work, inside(work, name)));
    bool ok = add_hashed(work, inside(work, name), error);
    file_hashes_sort(&work->record.files);
    return ok;
}

static bool expand_output(const struct work *work, const char *pattern, struct strings *paths, struct error *error)
{
    const char *rest = path_below(work->places.dir, pattern);
    struct glob_options options = {.base = rest ? work->places.dir : "/", .files_below = true};
    size_t first = paths->len;
    if (!glob_expand(!rest ? pattern : *rest ? rest : ".", &options, work->arena, paths, error))
        return error->number == EACCES;
    for (size_t i = first; i < paths->len; i++)
        paths->items[i] = inside(work, paths->items[i]);
    return true;
}

bool work_list_files(struct work *work, struct error *error)
{
    struct strings paths = {0};
    if (!walk(work, work->places.dir, &paths, error))
        return false;
    VEC_EACH (pattern, &work->spec->outputs)
        if (!expand_output(work, *pattern, &paths, error))
            return false;
    strings_sort_unique(&paths);
    struct ids ids = {0};
    size_t kept = 0;
    VEC_EACH (path, &paths) {
        const char *name = path_below(work->places.dir, *path);
        if (name && (text_equal(name, JOB_COMMAND) || text_equal(name, JOB_RECORD)))
            continue;
        VEC_ADD(work->arena, &ids, work_file_id(work, *path));
        paths.items[kept++] = *path;
    }
    files_hash_many(work->files, &ids);
    for (size_t i = 0; i < kept; i++)
        if (!add_hashed(work, paths.items[i], error))
            return false;
    file_hashes_sort(&work->record.outside);
    return true;
}

static bool fail_stale(struct work *work, const char *path, struct error *error)
{
    const char *shown = places_show(&work->places, work->arena, places_name(&work->places, work->arena, path));
    error_set(error, "reading it again needs %s as it was when the job ran", shown);
    error->kind = ERROR_STALE;
    return false;
}

bool work_verify(struct work *work, const char *path, const struct file_hash *known, struct error *error)
{
    uint32_t id = work_file_id(work, path);
    if (known && known->mark.body && !work->files->states.items[id].epoch)
        files_learn(work->files, id, known->mark, known->hash);
    bool same = known && hash_is_zero(known->hash) && !file_is_regular(files_look(work->files, id));
    if (known && !same && !files_has_hash(work->files, id, known->hash, &same, error))
        return false;
    return same || fail_stale(work, path, error);
}

static bool choose_inside(struct work *work, const char *pattern)
{
    bool any = false;
    VEC_EACH (file, &work->record.files) {
        bool named = text_equal(file->name, pattern);
        if (named || (!work_is_own_file(file->name) && glob_covers(*pattern ? pattern : ".", file->name))) {
            VEC_ADD(work->arena, &work->record.outputs, file->name);
            any = true;
        }
    }
    return any;
}

static bool choose_outside(struct work *work, const char *pattern, struct file_hashes *chosen)
{
    bool any = false;
    VEC_EACH (file, &work->record.outside) {
        if (!glob_covers(pattern, places_path(&work->places, work->arena, file->name)))
            continue;
        if (!file_hashes_find(chosen, file->name))
            VEC_ADD(work->arena, chosen, *file);
        any = true;
    }
    file_hashes_sort(chosen);
    return any;
}

/* For a pattern that covers no file of the record's: an empty folder will do, and a file without a hash is too new. */
static bool check_unlisted(struct work *work, const char *pattern, struct strings *missing, struct error *error)
{
    const char *rest = path_below(work->places.dir, pattern);
    struct strings now = {0};
    if (work->again && !rest && (!expand_output(work, pattern, &now, error) || now.len))
        return now.len && fail_stale(work, now.items[0], error);
    if (files_look(work->files, work_file_id(work, pattern))->kind != FILE_FOLDER)
        VEC_ADD(work->arena, missing,
                rest ? rest
                     : places_show(&work->places, work->arena, places_name(&work->places, work->arena, pattern)));
    return true;
}

static const char *list_names(struct arena *arena, const char *before, struct strings names)
{
    size_t more = names.len > MOST_NAMED ? names.len - MOST_NAMED : 0;
    names.len -= more;
    const char *joined = strings_join(arena, &names, ", ");
    struct buf line = {0};
    buf_puts(&line, before);
    text_add_printable(&line, joined, strlen(joined));
    if (more)
        buf_printf(&line, " and %zu more", more);
    return buf_finish(&line, arena);
}

bool work_choose_outputs(struct work *work, const char **missing, struct error *error)
{
    struct strings absent = {0};
    struct file_hashes outside = {0};
    work->record.outputs = (struct strings){0};
    VEC_EACH (pattern, &work->spec->outputs) {
        const char *rest = path_below(work->places.dir, *pattern);
        bool found = rest ? choose_inside(work, rest) : choose_outside(work, *pattern, &outside);
        if (!found && !check_unlisted(work, *pattern, &absent, error))
            return false;
    }
    if (!work->spec->has_outputs)
        choose_inside(work, "");
    strings_sort_unique(&work->record.outputs);
    work->record.outside = outside;
    *missing = absent.len ? list_names(work->arena, "it did not make ", absent) : NULL;
    return true;
}

static const char *compare_with(const struct work *work, const struct field *other)
{
    struct strings faults = {0};
    struct map theirs = {0};
    for (size_t i = 0; i < other->value.len; i++)
        map_add(&theirs, other->value.fields[i].name, strlen(other->value.fields[i].name));
    bool *shared = ARENA_ARRAY(work->arena, bool, other->value.len);
    VEC_EACH (name, &work->record.outputs) {
        uint32_t at = map_find(&theirs, *name, strlen(*name));
        struct hash_text ours = hash_format(file_hashes_find(&work->record.files, *name)->hash);
        if (at != NO_ID)
            shared[at] = true;
        if (at == NO_ID || !value_equal(other->value.fields[at].value, value_text(ours.text)))
            VEC_ADD(work->arena, &faults,
                    arena_printf(work->arena, "%s %s", *name, at == NO_ID ? "is extra" : "differs"));
    }
    for (size_t i = 0; i < other->value.len; i++)
        if (!shared[i])
            VEC_ADD(work->arena, &faults, arena_printf(work->arena, "%s is missing", other->value.fields[i].name));
    map_release(&theirs);
    if (!faults.len && !other->value.len)
        VEC_ADD(work->arena, &faults, "neither made a file to compare");
    return faults.len ? list_names(work->arena, arena_printf(work->arena, "not the same as %s: ", other->name), faults)
                      : NULL;
}

const char *work_compare_outputs(const struct work *work)
{
    const char *mismatch = NULL;
    for (size_t i = 0; i < work->spec->same_as.len && !mismatch; i++)
        mismatch = compare_with(work, &work->spec->same_as.fields[i]);
    return mismatch;
}

bool work_choose_made(struct work *work, struct error *error)
{
    struct record *record = &work->record;
    record->made = (struct strings){0};
    VEC_EACH (name, &record->outputs)
        VEC_ADD(work->arena, &record->made, *name);
    for (size_t i = 1; i < work->logs.len; i++)
        if (file_hashes_find(&record->files, path_below(work->places.dir, work->logs.items[i])))
            VEC_ADD(work->arena, &record->made, path_below(work->places.dir, work->logs.items[i]));
    for (size_t i = 0; i < record->copies.len; i++)
        if (file_hashes_find(&record->files, record->copies.fields[i].name))
            VEC_ADD(work->arena, &record->made, record->copies.fields[i].name);
    strings_sort_unique(&record->made);
    for (size_t i = 0; work->again && i < record->made.len; i++)
        if (!work_verify(work, inside(work, record->made.items[i]),
                         file_hashes_find(&record->files, record->made.items[i]), error))
            return false;
    for (size_t i = 0; work->again && i < record->outside.len; i++)
        if (!work_verify(work, places_path(&work->places, work->arena, record->outside.items[i].name),
                         &record->outside.items[i], error))
            return false;
    return true;
}
