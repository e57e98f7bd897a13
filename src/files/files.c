#include "files/files.h"

#include "base/parallel.h"
#include "files/stat_ahead.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LOOKS_IN_A_BATCH = 256, SMALL_READS_IN_A_BATCH = 32, LARGE_BYTES = 256 * 1024, FIRST_EPOCH = 1 };

static void release(void *object)
{
    struct files *files = object;
    stat_ahead_stop(files->stat_ahead);
    if (files->root_fd >= 0)
        close(files->root_fd);
    if (files->output_fd >= 0)
        close(files->output_fd);
    map_release(&files->names);
    VEC_RELEASE(&files->states);
}

struct files *files_new(struct arena *arena, const struct paths *paths)
{
    struct files *files = ARENA_NEW(arena, struct files);
    files->arena = arena;
    files->paths = (struct paths){arena_strdup(arena, paths->root), arena_strdup(arena, paths->output), NULL};
    files->root_fd = open(paths->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    files->output_fd = open(paths->output, O_PATH | O_DIRECTORY | O_CLOEXEC);
    files->epoch = files->output_epoch = FIRST_EPOCH;
    arena_defer(arena, release, files);
    return files;
}

static bool is_in_output(const char *name)
{
    return name[0] == '@' && name[1] == '/';
}

uint32_t files_intern(struct files *files, const char *name, size_t len)
{
    uint32_t id = map_intern(&files->names, files->arena, name, len);
    if (id == files->states.len)
        VEC_PUSH(&files->states, {.kind = FILE_ABSENT, .in_output = is_in_output(name)});
    return id;
}

uint32_t files_id(struct files *files, const char *name)
{
    size_t len = strlen(name);
    uint32_t id = map_find_near(&files->names, name, len, &files->last_found[is_in_output(name)]);
    return id != NO_ID ? id : files_intern(files, name, len);
}

uint32_t files_id_of_path(struct files *files, struct arena *scratch, const char *path)
{
    return files_id(files, paths_name(&files->paths, scratch, path));
}

uint32_t files_epoch(const struct files *files, const char *name)
{
    return is_in_output(name) ? files->output_epoch : files->epoch;
}

/* Starting from an open folder saves the kernel the walk to it. */
static int locate(const struct files *files, const char *name, const char **path)
{
    *path = is_in_output(name) ? name + 2 : name;
    return is_in_output(name) ? files->output_fd : files->root_fd;
}

static struct file_look look_of(const struct stat *status)
{
    enum file_kind kind = S_ISDIR(status->st_mode) ? FILE_FOLDER : FILE_OTHER;
    if (S_ISREG(status->st_mode))
        kind = status->st_size ? FILE_REGULAR : FILE_EMPTY;
    return (struct file_look){file_stat_of(status), (uint8_t)kind, status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH),
                              status->st_nlink > 1, status->st_size > LARGE_BYTES};
}

static void note_change(struct files *files, struct file *file)
{
    file->changed = true;
    atomic_store(&files->observed_changed, true);
}

static struct file_look look(const void *files, const char *name)
{
    const char *path;
    int at = locate(files, name, &path);
    struct stat status;
    if (fstatat(at, path, &status, 0) == 0)
        return look_of(&status);
    /* A failing disk or server must not look like a deletion: the file then counts as one that cannot be hashed. */
    return (struct file_look){.kind = errno == EIO || errno == ESTALE || errno == ENOMEM ? FILE_REGULAR : FILE_ABSENT};
}

static void take_look(struct files *files, struct file *file, struct file_look seen)
{
    if (!file_stat_equal(seen.stat, file->stat)) {
        file->hashed = file->settled = file->unsaved = false;
        file->hash = (struct hash){{0}};
        if (file->observed)
            note_change(files, file);
    }
    file->stat = seen.stat;
    file->kind = seen.kind;
    file->executable = seen.executable;
    file->linked = seen.linked;
    file->large = seen.large;
}

const struct file *files_look(struct files *files, uint32_t id)
{
    struct file *file = &files->states.items[id];
    uint32_t epoch = file->in_output ? files->output_epoch : files->epoch;
    if (file->epoch == epoch || file->pinned)
        return file;
    struct file_look seen;
    if (epoch != FIRST_EPOCH || file->touched || !stat_ahead_take(files->stat_ahead, id, &seen))
        seen = look(files, files_name(files, id));
    take_look(files, file, seen);
    file->hashed = file->hashed && file->settled;
    file->epoch = epoch;
    return file;
}

void files_look_ahead(struct files *files)
{
    if (!files->stat_ahead && files->epoch == FIRST_EPOCH)
        files->stat_ahead = stat_ahead_start(&files->names, look, files);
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
    int at = locate(files, files_name(files, id), &path);
    struct hashed hashed;
    if (!file_stat_hash(at, path, &hashed))
        return false;
    take_look(files, file, look_of(&hashed.status));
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
    const char *shown = files_show(files, id, &scratch);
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
    struct ids large = {0}, small = {0};
    VEC_EACH (id, ids) {
        const struct file *file = &files->states.items[*id];
        struct ids *unread = file->large ? &large : &small;
        if (!file->hashed && file_is_regular(file))
            VEC_PUSH(unread, *id);
    }
    parallel_for(large.len, 1, hash_listed, &(struct many){files, large.items});
    parallel_for(small.len, SMALL_READS_IN_A_BATCH, hash_listed, &(struct many){files, small.items});
    VEC_RELEASE(&large);
    VEC_RELEASE(&small);
}

void files_learn(struct files *files, uint32_t id, struct file_stat known, struct hash hash)
{
    struct file *file = &files->states.items[id];
    if (file->pinned || (file->settled && file_stat_equal(file->stat, known)))
        return;
    if (file->observed && !file_stat_equal(file->stat, known))
        note_change(files, file);
    file->stat = known;
    file->hash = hash;
    file->hashed = file->settled = file->unsaved = true;
    files_expire_one(files, id);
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
    stat_ahead_stop(files->stat_ahead);
    files->stat_ahead = NULL;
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
    files->states.items[id].touched = true;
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
