#include "store/files.h"

#include "base/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LOOKS_IN_A_BATCH = 256 };

static void release(void *object)
{
    struct files *files = object;
    if (files->root_fd >= 0)
        close(files->root_fd);
    if (files->output_fd >= 0)
        close(files->output_fd);
    map_release(&files->names);
    VEC_RELEASE(&files->states);
}

struct files *files_new(struct arena *arena, const struct places *places)
{
    struct files *files = ARENA_NEW(arena, struct files);
    files->arena = arena;
    files->places = (struct places){arena_strdup(arena, places->root), arena_strdup(arena, places->output), NULL};
    files->root_fd = open(places->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    files->output_fd = open(places->output, O_PATH | O_DIRECTORY | O_CLOEXEC);
    files->epoch = files->output_epoch = 1;
    arena_defer(arena, release, files);
    return files;
}

static uint32_t add(struct files *files, struct arena *arena, const char *name, size_t len)
{
    uint32_t id = map_intern(&files->names, arena, name, len);
    if (id == files->states.len)
        VEC_PUSH(&files->states, {.kind = FILE_ABSENT});
    return id;
}

uint32_t files_id(struct files *files, const char *name)
{
    return add(files, files->arena, name, strlen(name));
}

uint32_t files_id_lasting(struct files *files, const char *name, size_t len)
{
    return add(files, NULL, name, len);
}

static bool is_in_output(const char *name)
{
    return name[0] == '@' && name[1] == '/';
}

uint32_t files_epoch(const struct files *files, const char *name)
{
    return is_in_output(name) ? files->output_epoch : files->epoch;
}

/* Starting from an open folder saves the kernel the walk to it. */
static int locate(const struct files *files, uint32_t id, const char **path)
{
    const char *name = files_name(files, id);
    *path = is_in_output(name) ? name + 2 : name;
    return is_in_output(name) ? files->output_fd : files->root_fd;
}

static enum file_kind kind_of(const struct stat *status)
{
    if (S_ISREG(status->st_mode))
        return status->st_size ? FILE_REGULAR : FILE_EMPTY;
    return S_ISDIR(status->st_mode) ? FILE_FOLDER : FILE_OTHER;
}

static void note_new_mark(struct files *files, struct file *file)
{
    file->changed = true;
    atomic_store(&files->observed_changed, true);
}

/* `status` is NULL for a file that is absent. */
static void take_status(struct files *files, struct file *file, const struct stat *status)
{
    struct mark mark = status ? mark_of(status) : (struct mark){0};
    if (!mark_equal(mark, file->mark)) {
        file->hashed = file->settled = file->unsaved = false;
        if (file->observed)
            note_new_mark(files, file);
    }
    file->mark = mark;
    file->kind = (uint8_t)(status ? kind_of(status) : FILE_ABSENT);
    file->executable = status && status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    file->linked = status && status->st_nlink > 1;
}

const struct file *files_look(struct files *files, uint32_t id)
{
    struct file *file = &files->states.items[id];
    uint32_t epoch = files_epoch(files, files_name(files, id));
    if (file->epoch == epoch || file->pinned)
        return file;
    const char *path;
    int at = locate(files, id, &path);
    struct stat status;
    bool found = fstatat(at, path, &status, 0) == 0;
    /* A failing disk or server must not look like a deletion: the file then counts as one that cannot be hashed. */
    bool unknown = !found && (errno == EIO || errno == ESTALE || errno == ENOMEM);
    take_status(files, file, found ? &status : NULL);
    file->kind = unknown ? FILE_REGULAR : file->kind;
    file->hashed = file->hashed && file->settled;
    file->epoch = epoch;
    return file;
}

const struct file *files_observe(struct files *files, uint32_t id)
{
    const struct file *file = files_look(files, id);
    files->states.items[id].observed = true;
    return file;
}

/* On failure errno says why. */
static bool ensure_hashed(struct files *files, uint32_t id)
{
    if (files_look(files, id)->hashed)
        return true;
    struct file *file = &files->states.items[id];
    const char *path;
    int at = locate(files, id, &path);
    struct hashed hashed;
    if (!mark_hash_file(at, path, &hashed))
        return false;
    take_status(files, file, &hashed.status);
    if (file->observed && !hash_is_zero(file->hash) && !hash_equal(file->hash, hashed.hash))
        atomic_store(&files->observed_changed, true);
    file->hash = hashed.hash;
    file->hashed = true;
    file->settled = file->unsaved = hashed.settled;
    return true;
}

bool files_hash(struct files *files, uint32_t id, struct hash *hash, struct error *error)
{
    if (ensure_hashed(files, id)) {
        *hash = files->states.items[id].hash;
        return true;
    }
    int number = errno == EBADF ? ENOENT : errno;
    struct arena scratch = {0};
    const char *shown = places_show(&files->places, &scratch, files_name(files, id));
    errno = number;
    error_system(error, "cannot read %s", shown);
    arena_release(&scratch);
    return false;
}

bool files_has_hash(struct files *files, uint32_t id, struct hash hash, bool *has, struct error *error)
{
    struct hash now;
    *has = false;
    if (!file_is_regular(files_look(files, id)))
        return true;
    if (!files_hash(files, id, &now, error))
        return error->number == ENOENT || error->number == EACCES;
    *has = hash_equal(now, hash);
    return true;
}

static void look_at(void *context, size_t id)
{
    files_look(context, (uint32_t)id);
}

void files_look_all(struct files *files)
{
    parallel_for(files->states.len, LOOKS_IN_A_BATCH, look_at, files);
}

struct many {
    struct files *files;
    const uint32_t *ids;
};

static void look_at_listed(void *context, size_t index)
{
    const struct many *many = context;
    files_look(many->files, many->ids[index]);
}

/* A failure shows again when the caller asks for this hash. */
static void hash_listed(void *context, size_t index)
{
    const struct many *many = context;
    ensure_hashed(many->files, many->ids[index]);
}

void files_hash_many(struct files *files, const struct ids *ids)
{
    parallel_for(ids->len, LOOKS_IN_A_BATCH, look_at_listed, &(struct many){files, ids->items});
    struct ids unread = {0};
    VEC_EACH (id, ids)
        if (!files->states.items[*id].hashed && file_is_regular(&files->states.items[*id]))
            VEC_PUSH(&unread, *id);
    parallel_for(unread.len, 1, hash_listed, &(struct many){files, unread.items});
    VEC_RELEASE(&unread);
}

void files_learn(struct files *files, uint32_t id, struct mark mark, struct hash hash)
{
    struct file *file = &files->states.items[id];
    if (file->pinned || (file->settled && mark_equal(file->mark, mark)))
        return;
    if (file->observed && !mark_equal(file->mark, mark))
        note_new_mark(files, file);
    file->mark = mark;
    file->hash = hash;
    file->hashed = file->settled = file->unsaved = true;
    file->epoch = 0;
}

void files_pin(struct files *files, uint32_t id, struct hash hash)
{
    files->states.items[id] = (struct file){
        .hash = hash,
        .kind = hash_equal(hash, hash_bytes("", 0)) ? FILE_EMPTY : FILE_REGULAR,
        .executable = true,
        .hashed = true,
        .pinned = true,
    };
}

void files_expire(struct files *files)
{
    files->epoch++;
    files->output_epoch++;
}

void files_expire_output(struct files *files)
{
    files->output_epoch++;
}

void files_expire_one(struct files *files, uint32_t id)
{
    files->states.items[id].epoch = 0;
}

static void look_again(void *context, size_t id)
{
    struct files *files = context;
    const struct file *file = &files->states.items[id];
    if (file->observed && file_is_regular(files_look(files, (uint32_t)id)) && !hash_is_zero(file->hash))
        ensure_hashed(files, (uint32_t)id);
}

bool files_observed_changed(struct files *files)
{
    files_expire(files);
    parallel_for(files->states.len, LOOKS_IN_A_BATCH, look_again, files);
    return atomic_load(&files->observed_changed);
}
