#include "worker/job_tree.h"

#include "base/file.h"
#include "base/path.h"
#include "git/checkout.h"
#include "store/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* The coarsest file systems count in two seconds. */
enum { LONGEST_TICK_MS = 2100 };

/* Sets *same unless the file has changed or gone since it was hashed. */
static bool copy_file(const struct tree_file *file, const char *from, const char *to, struct arena *arena, bool *same,
                      struct error *error)
{
    struct hashed copy;
    *same = false;
    if (file->kind == TREE_LINK) {
        const char *link = file_link_target(arena, from);
        if (!link)
            return true;
        *same = hash_equal(hash_bytes(link, strlen(link)), file->hash);
        return symlink(link, to) == 0 || FAIL_SYSTEM(error, "cannot write %s", to);
    }
    if (!file_copy(from, to, error))
        return access(from, R_OK) != 0;
    if (!file_stat_hash(AT_FDCWD, to, &copy))
        return FAIL_SYSTEM(error, "cannot read %s", to);
    bool executable = copy.status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    *same = hash_equal(copy.hash, file->hash) && executable == (file->kind == TREE_EXECUTABLE);
    return true;
}

static bool copy_working_tree(const struct spec_checkout *checkout, const char *destination, struct arena *arena,
                              struct job_tree *tree, struct error *error)
{
    const char *made = "";
    VEC_EACH (file, &checkout->files) {
        const char *from = path_join(arena, checkout->repository, file->name);
        const char *to = path_join(arena, destination, file->name), *folder = path_dirname(arena, to);
        bool same;
        if ((strcmp(folder, made) != 0 && !folder_make(folder, error)) ||
            !copy_file(file, from, to, arena, &same, error))
            return false;
        made = folder;
        if (!same)
            VEC_ADD(arena, &tree->spoiled, from);
    }
    return true;
}

static bool note_files(const char *folder, struct arena *arena, struct job_tree *tree, struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(folder, arena, &entries, error))
        return false;
    VEC_EACH (entry, &entries) {
        const char *path = path_join(arena, folder, entry->name);
        struct stat status;
        if (entry->type == DT_DIR && !note_files(path, arena, tree, error))
            return false;
        if (entry->type != DT_DIR && lstat(path, &status) == 0) {
            map_add(&tree->paths, path, strlen(path));
            VEC_ADD(arena, &tree->stats, file_stat_of(&status));
        }
    }
    return true;
}

/* `clock` is a file on the same file system, whose own times do not matter. */
static void await_next_tick(const struct job_tree *tree, const char *clock)
{
    int64_t newest = 0;
    VEC_EACH (file, &tree->stats)
        newest = file->changed > newest ? file->changed : newest;
    struct stat status;
    for (int waited = 0; waited < LONGEST_TICK_MS; waited++) {
        if (utimensat(AT_FDCWD, clock, NULL, 0) != 0 || stat(clock, &status) != 0 ||
            file_stat_of(&status).changed > newest)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static bool check_cwd(const struct spec *spec, const char *destination, struct error *error)
{
    const char *inside = spec->argv.len ? path_below(destination, spec->cwd) : NULL;
    if (!inside || file_exists(spec->cwd))
        return true;
    error_set(error, "the revision has no folder %s, where the command would run", inside);
    error_hint(error, "to run at the top of the tree, give the target cwd: $dir/tree");
    return false;
}

const struct job_tree *job_tree_fill(const struct spec *spec, const char *dir, struct arena *arena, struct error *error)
{
    const struct spec_checkout *checkout = &spec->checkout;
    struct job_tree *tree = ARENA_NEW(arena, struct job_tree);
    const char *destination = path_join(arena, dir, JOB_TREE);
    map_release_with(arena, &tree->paths);
    if (!tree_remove(destination, NULL, error) || !folder_make(destination, error))
        return NULL;
    bool filled = checkout->object ? git_check_out(checkout->repository, checkout->object, destination,
                                                   path_join(arena, dir, "index" FILE_TEMPORARY_SUFFIX), error)
                                   : copy_working_tree(checkout, destination, arena, tree, error);
    if (!filled || !check_cwd(spec, destination, error) || !note_files(destination, arena, tree, error))
        return NULL;
    await_next_tick(tree, path_join(arena, dir, JOB_COMMAND));
    return tree;
}

bool job_tree_holds(const struct job_tree *tree, const char *path)
{
    uint32_t number = tree ? map_find(&tree->paths, path, strlen(path)) : NO_ID;
    struct stat status;
    return number != NO_ID && lstat(path, &status) == 0 &&
           file_stat_equal(file_stat_of(&status), tree->stats.items[number]);
}
