#include "watch/git_looks.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "files/inputs.h"
#include "git/client.h"
#include "git/revisions.h"
#include "git/working_tree.h"

#include <dirent.h>

/* Those that a pattern names. A folder that merely has nothing but ignored files may get another. */
static void add_ignored_folders(const char *top, struct strings *folders, struct arena *arena)
{
    struct git_call call = {.folder = top, .split = GIT_FIELDS};
    struct strings entries = {0};
    call.words = GIT_WORDS("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--ignored=matching",
                           "--untracked-files=normal");
    git_call(&call, arena, &entries, &(struct error){0});
    VEC_EACH (entry, &entries)
        if (text_starts(*entry, "!! ") && text_ends(*entry, "/"))
            VEC_ADD(arena, folders, path_resolve(arena, top, *entry + strlen("!! ")));
}

/* Each folder in which a new file would count. */
static void notify_below(const char *folder, const struct strings *ignore, struct strings *ignored_by_git,
                         struct notifier *notifier, struct arena *arena)
{
    struct folder_entries entries = {0};
    notifier_add(notifier, folder, true);
    if (file_exists(path_join(arena, folder, ".git")))
        add_ignored_folders(folder, ignored_by_git, arena);
    folder_list(folder, arena, &entries, &(struct error){0});
    VEC_EACH (entry, &entries) {
        if (entry->type != DT_DIR)
            continue;
        const char *path = path_join(arena, folder, entry->name);
        if (!strings_contain(ignored_by_git, path) && !glob_any_covers(ignore, path) && !inputs_skip_folder(path))
            notify_below(path, ignore, ignored_by_git, notifier, arena);
    }
}

uint64_t look_at_refs(const char *folder, struct notifier *notifier, struct arena *arena)
{
    struct error ignored;
    const struct git_repository *repository = notifier ? git_find_repository(folder, &ignored) : NULL;
    if (repository) {
        notifier_add(notifier, path_join(arena, repository->git_dir, "HEAD"), false);
        notifier_add(notifier, path_join(arena, repository->common_dir, "packed-refs"), false);
        notifier_add(notifier, path_join(arena, repository->common_dir, "reftable/tables.list"), false);
        notify_below(path_join(arena, repository->common_dir, "refs"), &(struct strings){0}, &(struct strings){0},
                     notifier, arena);
    }
    struct strings refs;
    git_call(&(struct git_call){.folder = folder, .words = GIT_WORDS("show-ref", "--head")}, arena, &refs, &ignored);
    return refs.len ? hash_short(refs.items[0], strlen(refs.items[0])) : 0;
}

uint64_t look_at_working_tree(const char *top, const struct strings *ignore, struct notifier *notifier,
                              struct arena *arena)
{
    struct git_files files = {0};
    if (notifier)
        notify_below(top, ignore, &(struct strings){0}, notifier, arena);
    git_list_files(&(struct git_listing){top, ignore, inputs_skip_folder}, arena, &files, &(struct error){0});
    return git_files_digest(&files);
}
