#include "git/checkout.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/client.h"
#include "git/revisions.h"

#include <unistd.h>

/* A repository, or one of its submodules, on its way into a folder. */
struct git_copy {
    struct arena *arena;
    const char *index;
    const char *git_dir, *common_dir;
    const char *working_tree; /* or NULL */
    const char *tree, *destination;
    const char *shown; /* its path in the outermost tree */
};

/* The destination is named as the working tree throughout: a submodule's own may have gone. */
static bool call_git(const struct git_copy *copy, struct strings words, struct strings *fields, struct error *error)
{
    struct git_call call = {.folder = copy->destination, .index = copy->index, .split = GIT_FIELDS};
    call.words =
        GIT_WORDS("--git-dir", copy->git_dir, "--work-tree", copy->destination, "-c", "core.sparseCheckout=false");
    VEC_EACH (word, &words)
        VEC_ADD(copy->arena, &call.words, *word);
    return git_call(&call, copy->arena, fields, error);
}

/* The name that .gitmodules gives a path, or NULL. */
static const char *submodule_name(const struct strings *settings, const char *path, struct arena *arena)
{
    VEC_EACH (setting, settings) {
        const char *end = strchr(*setting, '\n'), *name = *setting + strlen("submodule.");
        if (end && end > name + strlen(".path") && text_equal(end + 1, path))
            return arena_strndup(arena, name, (size_t)(end - name) - strlen(".path"));
    }
    return NULL;
}

static bool copy_tree(const struct git_copy *copy, struct error *error);

/* Its objects are behind its folder in the working tree, or else in the repository under its name. */
static bool copy_submodule(const struct git_copy *parent, const char *name, const char *path, const char *commit,
                           struct error *error)
{
    struct arena *arena = parent->arena;
    struct git_copy copy = {.arena = arena,
                            .index = parent->index,
                            .working_tree = parent->working_tree ? path_join(arena, parent->working_tree, path) : NULL,
                            .tree = commit,
                            .destination = path_join(arena, parent->destination, path),
                            .shown = path_join(arena, parent->shown, path)};
    const char *places[] = {copy.working_tree ? path_join(arena, copy.working_tree, ".git") : NULL,
                            arena_printf(arena, "%s/modules/%s", parent->git_dir, name),
                            arena_printf(arena, "%s/modules/%s", parent->common_dir, name)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct strings found;
        copy.git_dir = places[i];
        if (!places[i] || !call_git(&copy, GIT_WORDS("cat-file", "-e", commit), NULL, error) ||
            !call_git(&copy, GIT_WORDS("rev-parse", "--absolute-git-dir"), &found, error) || !found.len)
            continue;
        copy.git_dir = copy.common_dir = arena_strndup(arena, found.items[0], strlen(found.items[0]) - 1);
        return copy_tree(&copy, error);
    }
    error_set(error, "the revision needs commit %.*s of the submodule %s, which is not here", GIT_SHORT_ID, commit,
              copy.shown);
    error_hint(error,
               "run 'git submodule update --init --recursive' at that revision, or 'git fetch' in the submodule");
    return false;
}

/* A link to a commit that .gitmodules does not know stays an empty folder, as in a clone. */
static bool copy_submodules(const struct git_copy *copy, struct error *error)
{
    static const char link[] = "160000 commit ";
    struct strings settings, entries;
    const char *file = arena_printf(copy->arena, "%s:.gitmodules", copy->tree);
    if (!file_exists(path_join(copy->arena, copy->destination, ".gitmodules")) ||
        !call_git(copy, GIT_WORDS("config", "-z", "--blob", file, GIT_SUBMODULE_PATHS), &settings, error))
        return true;
    if (!call_git(copy, GIT_WORDS("ls-tree", "-r", "-z", "--full-tree", copy->tree), &entries, error))
        return false;
    VEC_EACH (entry, &entries) {
        const char *tab = text_starts(*entry, link) ? strchr(*entry, '\t') : NULL;
        const char *name = tab ? submodule_name(&settings, tab + 1, copy->arena) : NULL;
        if (!name || !path_stays_inside(name))
            continue;
        const char *commit = arena_strndup(copy->arena, *entry + strlen(link), (size_t)(tab - *entry) - strlen(link));
        if (!copy_submodule(copy, name, tab + 1, commit, error))
            return false;
    }
    return true;
}

/* Unlike `git archive`, this keeps the files that are marked export-ignore, and fills in no export-subst. */
static bool copy_tree(const struct git_copy *copy, struct error *error)
{
    bool ok = call_git(copy, GIT_WORDS("read-tree", "--reset", "-u", copy->tree), NULL, error);
    unlink(copy->index);
    return ok && copy_submodules(copy, error);
}

bool git_check_out(const char *folder, const char *tree, const char *destination, const char *index,
                   struct error *error)
{
    const struct git_repository *repository = git_find_repository(folder, error);
    if (!repository || !folder_make(destination, error))
        return false;
    struct arena arena = {0};
    struct git_copy copy = {.arena = &arena,
                            .index = index,
                            .git_dir = repository->git_dir,
                            .common_dir = repository->common_dir,
                            .working_tree = repository->top,
                            .tree = tree,
                            .destination = destination,
                            .shown = ""};
    bool ok = copy_tree(&copy, error);
    arena_release(&arena);
    return ok;
}
