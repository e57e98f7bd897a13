#include "job/work.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "files/depfile.h"
#include "files/inputs.h"

enum { LARGEST_DEPFILE = 256 * 1024 * 1024 };

static void spoil(struct work *work, uint32_t id)
{
    VEC_ADD(work->arena, &work->record.spoiled, files_name(work->files, id));
}

/* A new hard link changes the ctime and nothing else, and is the one such change that is forgiven. */
static bool was_written(struct work *work, uint32_t id, const struct watched *before)
{
    const struct file *now = files_look(work->files, id);
    if (!before->counts)
        return now->kind == FILE_REGULAR;
    if (now->mark.body != before->mark.body || (now->mark.changed != before->mark.changed && !now->linked))
        return true;
    struct error ignored;
    bool same = false;
    return !hash_is_zero(before->hash) && (!files_has_hash(work->files, id, before->hash, &same, &ignored) || !same);
}

/* The watched files are given the table's first ids, so that a higher id is a file that nobody expected. */
static size_t check_watched(struct work *work)
{
    struct ids ids = {0};
    VEC_EACH (file, &work->spec->watched) {
        VEC_ADD(work->arena, &ids, files_id_lasting(work->files, file->name, strlen(file->name)));
        if (file->counts && file->settled)
            files_learn(work->files, ids.items[ids.len - 1], file->mark, file->hash);
    }
    files_look_all(work->files);
    for (size_t i = 0; i < ids.len; i++)
        if (was_written(work, ids.items[i], &work->spec->watched.items[i]))
            spoil(work, ids.items[i]);
    return work->files->states.len;
}

static void check_for_new_files(struct work *work, size_t watched)
{
    struct ids found = {0};
    VEC_EACH (pattern, &work->spec->patterns) {
        struct error error;
        bool matched;
        if (!inputs_expand(work->files, *pattern, &work->spec->ignore, &found, &matched, &error))
            spoil(work, work_file_id(work, *pattern));
        VEC_EACH (id, &found)
            if (*id >= watched)
                spoil(work, *id);
    }
    VEC_RELEASE(&found);
}

/* Adds a file or folder to the record's depfile, and the files that it stands for to `all`. */
static void add_dependency(struct work *work, const char *path, struct ids *all)
{
    uint32_t id = work_file_id(work, path);
    struct file_hash entry = {.name = files_name(work->files, id)};
    enum file_kind kind = files_look(work->files, id)->kind;
    struct error error;
    struct ids members = {0};
    bool matched, ok = kind == FILE_OTHER;
    if (kind == FILE_FOLDER) {
        entry.name = arena_printf(work->arena, "%s/", entry.name);
        ok = inputs_expand(work->files, path, &work->spec->ignore, &members, &matched, &error) &&
             inputs_sum(work->files, &members, &entry.hash, &error);
    } else if (kind != FILE_OTHER) {
        VEC_PUSH(&members, id);
        ok = files_hash(work->files, id, &entry.hash, &error);
    }
    VEC_EACH (member, &members)
        VEC_ADD(work->arena, all, *member);
    VEC_RELEASE(&members);
    if (!ok)
        spoil(work, id);
    else if (kind != FILE_OTHER)
        VEC_ADD(work->arena, &work->record.depfile, entry);
}

static bool read_depfile(struct work *work, struct strings *paths, struct error *error)
{
    struct buf text = {0};
    bool ok = file_read(work->spec->depfile, LARGEST_DEPFILE, &text, error) &&
              depfile_parse(work->arena, text.data, text.len, paths, error);
    buf_release(&text);
    /* A tool that asks for its current folder gets the path without links. */
    const struct places *places = &work->places;
    const char *real_output = places_real_output(places, work->arena);
    VEC_EACH (path, paths) {
        *path = places_respell(places, work->arena, real_output, path_resolve(work->arena, work->spec->cwd, *path));
        *path = places_resolve(places, work->arena, "/", *path);
    }
    strings_sort_unique(paths);
    return ok;
}

/* Nobody saw these files before the job, so their times must say whether they were written during it. They are asked
 * after the hashing, which a write could otherwise slip into. */
static void check_depfile(struct work *work, size_t watched, int64_t start)
{
    struct strings paths = {0};
    struct error error;
    work->record.depfile_missing = !read_depfile(work, &paths, &error);
    if (work->record.depfile_missing) {
        if (!file_was_absent(&error))
            work->warning = arena_printf(work->arena, "the depfile of %s cannot be read (%s), so it runs in every run",
                                         work->spec->target, error_line(&error, work->arena));
        return;
    }
    struct ids all = {0};
    VEC_EACH (path, &paths)
        if (!glob_any_covers(&work->spec->ignore, *path))
            add_dependency(work, *path, &all);
    files_expire(work->files);
    VEC_EACH (id, &all) {
        const struct file *file = files_look(work->files, *id);
        bool only_linked = *id < watched && file->linked;
        if (file->kind == FILE_ABSENT || (file->mark.changed > start && !only_linked))
            spoil(work, *id);
    }
}

void work_check_inputs(struct work *work, int64_t start)
{
    work->start = start;
    size_t watched = check_watched(work);
    check_for_new_files(work, watched);
    if (work->spec->depfile)
        check_depfile(work, watched, start);
    strings_sort_unique(&work->record.spoiled);
}
