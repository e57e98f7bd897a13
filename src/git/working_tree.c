#include "git/working_tree.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "git/client.h"

struct git_lister {
    const struct git_listing *listing;
    struct arena *arena;
    struct git_files *files;
    struct strings names, globs; /* `ignore`: what is spelled out, from the top; and the rest, absolute */
    /* The last folder that was asked about, with its final slash, and whether it is left out. */
    struct buf folder;
    bool skipping;
};

/* Names come sorted, so only the folders that the last name did not share are new. */
static bool is_in_skipped_folder(struct git_lister *lister, const char *name)
{
    struct buf *folder = &lister->folder;
    while (folder->len && strncmp(name, folder->data, folder->len) != 0) {
        const char *slash = memrchr(folder->data, '/', folder->len - 1);
        buf_truncate(folder, slash ? (size_t)(slash + 1 - folder->data) : 0);
        lister->skipping = false;
    }
    for (const char *slash; !lister->skipping && (slash = strchr(name + folder->len, '/'));) {
        const char *inside = arena_strndup(lister->arena, name, (size_t)(slash - name));
        buf_add(folder, name + folder->len, (size_t)(slash + 1 - name) - folder->len);
        lister->skipping = strings_contain(&lister->names, inside) ||
                           lister->listing->skip_folder(path_join(lister->arena, lister->listing->top, inside));
    }
    return lister->skipping;
}

static bool is_left_out(struct git_lister *lister, const char *name)
{
    return is_in_skipped_folder(lister, name) || strings_contain(&lister->names, name) ||
           (lister->globs.len &&
            glob_any_covers(&lister->globs, path_resolve(lister->arena, lister->listing->top, name)));
}

static const char *exclusion(const char *name, struct arena *arena)
{
    struct buf option = {0};
    buf_puts(&option, "--exclude=/");
    for (; *name; name++) {
        if (strchr("\\*?[ ", *name))
            buf_putc(&option, '\\');
        buf_putc(&option, *name);
    }
    return buf_finish(&option, arena);
}

static bool list_repository(struct git_lister *lister, const char *prefix, struct error *error);

static bool is_submodule(const char *top, const char *name, struct arena *arena)
{
    struct strings paths;
    struct error ignored;
    struct git_call call = {.folder = top, .split = GIT_FIELDS};
    const char *ending = arena_printf(arena, "\n%s", name);
    call.words = GIT_WORDS("config", "-z", "--file", ".gitmodules", GIT_SUBMODULE_PATHS);
    git_call(&call, arena, &paths, &ignored);
    VEC_EACH (path, &paths)
        if (text_ends(*path, ending))
            return true;
    return false;
}

/* `name` is from the top of the repository at `prefix`. */
static bool list_inner(struct git_lister *lister, const char *prefix, const char *name, struct error *error)
{
    struct arena *arena = lister->arena;
    const char *top = path_resolve(arena, lister->listing->top, prefix);
    const char *inner = path_resolve(arena, prefix, name), *folder = path_resolve(arena, top, name);
    if (file_exists(path_join(arena, folder, ".git")))
        return list_repository(lister, inner, error);
    if (!file_exists(folder) || !is_submodule(top, name, arena))
        return true;
    error_set(error, "the submodule %s is not in the working tree", inner);
    error_hint(error, "run 'git submodule update --init --recursive', or put it in the target's 'ignore'");
    return false;
}

/* An entry is "? NAME" for a file that is not tracked, and "? NAME/" for such a repository. A tracked one is
 * "H MODE OBJECT STAGE", a tab and its name; in a conflict there is one for each stage. */
static bool list_repository(struct git_lister *lister, const char *prefix, struct error *error)
{
    struct arena *arena = lister->arena;
    struct git_call call = {.folder = path_resolve(arena, lister->listing->top, prefix), .split = GIT_FIELDS};
    struct strings entries;
    call.words = GIT_WORDS("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard");
    VEC_EACH (name, &lister->names)
        if (!*prefix || path_below(prefix, *name))
            VEC_ADD(arena, &call.words, exclusion(*prefix ? path_below(prefix, *name) : *name, arena));
    if (!git_call(&call, arena, &entries, error))
        return false;
    const char *last = "";
    VEC_EACH (entry, &entries) {
        const char *tab = **entry == '?' ? NULL : strchr(*entry, '\t'), *own = tab ? tab + 1 : *entry + 2;
        const char *name = *prefix ? path_join(arena, prefix, own) : own;
        bool repeated = text_equal(own, last);
        last = own;
        if (repeated || is_left_out(lister, name))
            continue;
        if (tab ? !text_starts(*entry + 2, "160000") : !text_ends(own, "/"))
            VEC_ADD(arena, lister->files, {name, !tab || !text_starts(*entry + 2, "100")});
        else if (!list_inner(lister, prefix, own, error))
            return false;
    }
    return true;
}

bool git_list_files(const struct git_listing *listing, struct arena *arena, struct git_files *files,
                    struct error *error)
{
    struct git_lister lister = {.listing = listing, .arena = arena, .files = files};
    VEC_EACH (path, listing->ignore) {
        const char *name = path_below(listing->top, *path);
        if (name && path_stays_inside(name) && !glob_has_wildcard(name))
            VEC_ADD(arena, &lister.names, name);
        else if (glob_has_wildcard(*path) || strstr(*path, "/.."))
            VEC_ADD(arena, &lister.globs, *path);
    }
    bool ok = list_repository(&lister, "", error);
    buf_release(&lister.folder);
    return ok;
}

uint64_t git_files_digest(const struct git_files *files)
{
    uint64_t sum = 0;
    VEC_EACH (file, files)
        sum += hash_short(file->name, strlen(file->name));
    return sum;
}

static bool is_under_git(struct arena *arena, const char *folder)
{
    for (; !file_exists(path_join(arena, folder, ".git")); folder = path_dirname(arena, folder))
        if (!folder[0] || text_equal(folder, "/"))
            return false;
    return true;
}

/* Git gives lines about the branch, which begin with #, and then one for each changed file. */
const char *git_commit_of(const char *folder, struct arena *arena, bool *dirty)
{
    static const char label[] = "# branch.oid ";
    struct arena scratch = {0};
    struct git_call call = {.folder = folder, .split = GIT_LINES, .patience = 15};
    struct strings lines = {0};
    struct error ignored;
    const char *commit = NULL;
    call.words = GIT_WORDS("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uno");
    if (is_under_git(&scratch, folder))
        git_call(&call, &scratch, &lines, &ignored);
    /* Before the first commit, git says "(initial)". */
    VEC_EACH (line, &lines)
        if (text_starts(*line, label) && (*line)[strlen(label)] != '(')
            commit = arena_strdup(arena, *line + strlen(label));
    *dirty = commit && lines.items[lines.len - 1][0] != '#';
    arena_release(&scratch);
    return commit;
}
