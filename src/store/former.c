#include "store/former.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/archive.h"
#include "store/index.h"
#include "store/publish.h"
#include "store/submitted.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define SHAPES STORE_FOLDER "/shapes"
#define FORMER STORE_FOLDER "/former"
#define SERVED STORE_FOLDER "/former-served"

enum { FORMAT = 1 };

static void format_codec(struct codec *codec)
{
    uint32_t format = FORMAT;
    codec_u32(codec, &format);
    codec->in.failed |= format != FORMAT;
}

static void shapes_codec(struct codec *codec, struct shapes *shapes)
{
    format_codec(codec);
    codec_bool(codec, &shapes->ever_changed);
    CODEC_LENGTH(codec, shapes);
    VEC_EACH (shape, shapes) {
        codec_text(codec, &shape->target);
        codec_hash(codec, &shape->shape);
    }
}

static void jobs_codec(struct codec *codec, struct former_jobs *jobs)
{
    format_codec(codec);
    CODEC_LENGTH(codec, jobs);
    VEC_EACH (job, jobs) {
        codec_text(codec, &job->name);
        codec_hash(codec, &job->shape);
        codec_hash(codec, &job->key);
        codec_fixed(codec, &job->id);
        codec->in.failed |= !path_stays_inside(job->name);
    }
}

static struct codec load(const struct store *store, const char *name, struct arena *arena)
{
    struct buf bytes = {0};
    struct error ignored;
    file_read(store_path(store, arena, name), SIZE_MAX, &bytes, &ignored);
    size_t len = bytes.len;
    return codec_unpacking(buf_finish(&bytes, arena), len, arena);
}

bool former_load_shapes(const struct store *store, struct arena *arena, struct shapes *shapes)
{
    struct codec codec = load(store, SHAPES, arena);
    *shapes = (struct shapes){0};
    shapes_codec(&codec, shapes);
    if (codec.in.failed)
        *shapes = (struct shapes){0};
    return !codec.in.failed;
}

struct former_jobs former_load_jobs(const struct store *store, struct arena *arena)
{
    struct codec codec = load(store, FORMER, arena);
    struct former_jobs jobs = {0};
    jobs_codec(&codec, &jobs);
    return codec.in.failed ? (struct former_jobs){0} : jobs;
}

static bool save(const char *path, struct buf *bytes, struct error *error)
{
    bool ok = file_replace(path, bytes->data, bytes->len, FILE_NO_SYNC, error);
    buf_release(bytes);
    return ok;
}

bool former_save(const struct store *store, const struct shapes *shapes, const struct former_jobs *jobs,
                 struct error *error)
{
    struct arena arena = {0};
    struct buf bytes = {0};
    struct codec codec = codec_packing(&bytes);
    bool ok = true;
    if (shapes->ever_changed) {
        jobs_codec(&codec, &(struct former_jobs){jobs->items, jobs->len, jobs->len});
        ok = save(store_path(store, &arena, FORMER), &bytes, error) &&
             tree_remove(store_path(store, &arena, SERVED), NULL, error);
    }
    if (ok) {
        struct shapes copy = *shapes;
        shapes_codec(&codec, &copy);
        ok = save(store_path(store, &arena, SHAPES), &bytes, error);
    }
    arena_release(&arena);
    return ok;
}

struct strings former_load_served(const struct store *store, struct arena *arena)
{
    struct unpacker in = load(store, SERVED, arena).in;
    struct strings names = {0};
    for (const char *end; (end = memchr(in.at, '\n', (size_t)(in.end - in.at))); in.at = end + 1)
        VEC_ADD(arena, &names, arena_strndup(arena, in.at, (size_t)(end - in.at)));
    return names;
}

bool former_note_served(const struct store *store, const char *job, struct error *error)
{
    struct arena arena = {0};
    const char *path = store_path(store, &arena, SERVED), *line = arena_printf(&arena, "%s\n", job);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && file_write_all(fd, line, strlen(line))) || FAIL_SYSTEM(error, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    arena_release(&arena);
    return ok;
}

static bool add_folders(const struct store *store, const char *parent, struct arena *arena, struct strings *names,
                        struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(store_path(store, arena, parent), arena, &entries, error))
        return file_was_absent(error) || *parent;
    VEC_EACH (entry, &entries)
        if (entry->type == DT_DIR && entry->name[0] != '.')
            VEC_ADD(arena, names, path_join(arena, parent, entry->name));
    return true;
}

bool former_list_folders(const struct store *store, struct arena *arena, struct strings *names, struct error *error)
{
    struct strings cells = {0};
    if (!add_folders(store, "", arena, &cells, error))
        return false;
    VEC_EACH (cell, &cells) {
        const char *path = store_path(store, arena, *cell);
        if (archive_is_job_folder(store, path))
            VEC_ADD(arena, names, *cell);
        else if (!store_exists(path))
            add_folders(store, *cell, arena, names, error);
    }
    return true;
}

/* Where the new name has earlier results of its own, those of the old one stay behind. */
static void move_archive(const struct store *store, const char *from, const char *to, struct arena *arena)
{
    const char *old = store_path(store, arena, path_join(arena, ARCHIVE_FOLDER, from));
    const char *new = store_path(store, arena, path_join(arena, ARCHIVE_FOLDER, to));
    struct error ignored;
    if (file_exists(old) && folder_make(path_dirname(arena, new), &ignored))
        (void)!rename(old, new);
}

bool former_hand_over(struct store *store, const char *from, const char *to, const struct record *record,
                      struct error *error)
{
    struct arena arena = {0};
    bool ok = index_forget(store->index, to, error);
    if (ok && !text_equal(from, to)) {
        move_archive(store, from, to, &arena);
        ok = publish_withdraw(store, from, NULL, error) && archive_restore(store, to, from, error) &&
             former_note_served(store, to, error);
    }
    ok = ok && record_write(store_path(store, &arena, to), record, record_is_worth_syncing(record), error);
    arena_release(&arena);
    return ok;
}

/* It stops at the first other entry, since it is asked after each of a cell's jobs. */
static bool has_only_result(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry = NULL;
    while (
        folder && (entry = readdir(folder)) &&
        (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") || text_equal(entry->d_name, CELL_RESULT)))
        continue;
    bool only = folder && !entry;
    if (folder)
        closedir(folder);
    return only;
}

/* A job on a cluster may belong to the cell, and have no folder yet. */
void former_remove_cell(const struct store *store, const char *cell)
{
    struct arena arena = {0};
    const char *path = store_path(store, &arena, cell);
    if (!store->submitted->names.keys.len && has_only_result(path) && unlink(path_join(&arena, path, CELL_RESULT)) == 0)
        rmdir(path);
    arena_release(&arena);
}
