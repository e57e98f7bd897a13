#include "worker/input_check.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "files/depfile.h"
#include "files/inputs.h"

enum { LARGEST_DEPFILE = 256 * 1024 * 1024 };

struct input_check {
    const struct spec *spec;
    const struct paths *paths;
    struct arena *arena;
    struct files *files;
    struct record *record;
    const char *warning;
};

static void spoil(struct input_check *check, uint32_t id)
{
    VEC_ADD(check->arena, &check->record->spoiled, files_name(check->files, id));
}

/* A new hard link changes the ctime and nothing else, and is the one such change that is forgiven. */
static bool was_written(struct input_check *check, uint32_t id, const struct watched *before)
{
    const struct file *now = files_look(check->files, id);
    if (!before->counts)
        return now->kind == FILE_REGULAR;
    if (now->stat.body != before->stat.body || (now->stat.changed != before->stat.changed && !now->linked))
        return true;
    struct error ignored;
    bool same = false;
    return !hash_is_zero(before->hash) && (!files_has_hash(check->files, id, before->hash, &same, &ignored) || !same);
}

/* The watched files are given the table's first ids, so that a higher id is a file that nobody expected. */
static size_t check_watched(struct input_check *check)
{
    struct ids ids = {0};
    VEC_EACH (file, &check->spec->watched) {
        VEC_ADD(check->arena, &ids, files_id(check->files, file->name));
        if (file->counts && file->settled)
            files_learn(check->files, ids.items[ids.len - 1], file->stat, file->hash);
    }
    files_look_all(check->files);
    for (size_t i = 0; i < ids.len; i++)
        if (was_written(check, ids.items[i], &check->spec->watched.items[i]))
            spoil(check, ids.items[i]);
    return check->files->states.len;
}

static void check_for_new_files(struct input_check *check, size_t watched)
{
    struct ids found = {0};
    VEC_EACH (pattern, &check->spec->patterns) {
        struct error error;
        bool matched;
        if (!inputs_expand(check->files, *pattern, &check->spec->ignore, &found, &matched, &error))
            spoil(check, files_id_of_path(check->files, check->arena, *pattern));
        VEC_EACH (id, &found)
            if (*id >= watched)
                spoil(check, *id);
    }
    VEC_RELEASE(&found);
}

/* Adds a file or folder to the record's depfile, and the files that it stands for to `all`. */
static void add_dependency(struct input_check *check, const char *path, struct ids *all)
{
    uint32_t id = files_id_of_path(check->files, check->arena, path);
    struct file_hash entry = {.name = files_name(check->files, id)};
    enum file_kind kind = files_look(check->files, id)->kind;
    struct error error;
    struct ids members = {0};
    bool matched, ok = kind == FILE_OTHER;
    if (kind == FILE_FOLDER) {
        entry.name = arena_printf(check->arena, "%s/", entry.name);
        ok = inputs_expand(check->files, path, &check->spec->ignore, &members, &matched, &error) &&
             inputs_sum(check->files, &members, &entry.hash, &error);
    } else if (kind != FILE_OTHER) {
        VEC_PUSH(&members, id);
        ok = files_hash(check->files, id, &entry.hash, &error);
    }
    VEC_EACH (member, &members)
        VEC_ADD(check->arena, all, *member);
    VEC_RELEASE(&members);
    if (!ok)
        spoil(check, id);
    else if (kind != FILE_OTHER)
        VEC_ADD(check->arena, &check->record->depfile, entry);
}

static bool read_depfile(struct input_check *check, struct strings *names, struct error *error)
{
    struct buf text = {0};
    bool ok = file_read(check->spec->depfile, LARGEST_DEPFILE, &text, error) &&
              depfile_parse(check->arena, text.data, text.len, names, error);
    buf_release(&text);
    /* A tool that asks for its current folder gets the path without links. */
    const struct paths *paths = check->paths;
    const char *real_output = paths_real_output(paths, check->arena);
    VEC_EACH (path, names) {
        *path = paths_respell(paths, check->arena, real_output, path_resolve(check->arena, check->spec->cwd, *path));
        *path = paths_resolve(paths, check->arena, "/", *path);
    }
    strings_sort_unique(names);
    return ok;
}

/* Nobody saw these files before the job, so their times must say whether they were written during it. They are asked
 * after the hashing, which a write could otherwise slip into. */
static void check_depfile(struct input_check *check, size_t watched, int64_t start)
{
    struct strings paths = {0};
    struct error error;
    check->record->depfile_missing = !read_depfile(check, &paths, &error);
    if (check->record->depfile_missing) {
        if (!file_was_absent(&error))
            check->warning =
                arena_printf(check->arena, "the depfile of %s cannot be read (%s), so it runs in every run",
                             check->spec->target, error_line(&error, check->arena));
        return;
    }
    struct ids all = {0};
    VEC_EACH (path, &paths)
        if (!glob_any_covers(&check->spec->ignore, *path))
            add_dependency(check, *path, &all);
    files_expire(check->files);
    VEC_EACH (id, &all) {
        const struct file *file = files_look(check->files, *id);
        bool only_linked = *id < watched && file->linked;
        if (file->kind == FILE_ABSENT || (file->stat.changed > start && !only_linked))
            spoil(check, *id);
    }
}

const char *input_check(const struct job_folder *folder, struct files *table, struct record *record)
{
    struct input_check *check = &(struct input_check){folder->spec, &folder->paths, folder->arena, table, record, NULL};
    size_t watched = check_watched(check);
    check_for_new_files(check, watched);
    if (check->spec->depfile)
        check_depfile(check, watched, folder->start);
    for (size_t i = 0; folder->tree && i < folder->tree->spoiled.len; i++)
        VEC_ADD(folder->arena, &record->spoiled,
                paths_name(&folder->paths, folder->arena, folder->tree->spoiled.items[i]));
    strings_sort_unique(&record->spoiled);
    return check->warning;
}
