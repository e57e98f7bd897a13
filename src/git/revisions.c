#include "git/revisions.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/read_hook.h"
#include "base/text.h"
#include "git/client.h"

/* One of the two is set. */
struct git_answer {
    const void *found;
    const struct error *error;
};

static struct {
    struct arena arena;
    struct map questions;
    VEC(struct git_answer) answers;
} known;

void git_forget(void)
{
    map_release(&known.questions);
    arena_release(&known.arena);
    memset(&known, 0, sizeof known);
}

/* The place for the answer, which is empty for a new question. It is good until the next question. */
static struct git_answer *answer_to(const char *folder, const char *revision)
{
    struct buf key = {0};
    buf_add(&key, folder, strlen(folder) + (revision != NULL));
    buf_puts(&key, revision ? revision : "");
    uint32_t number = map_intern(&known.questions, &known.arena, key.data, key.len);
    buf_release(&key);
    if (number == known.answers.len)
        VEC_ADD(&known.arena, &known.answers, {0});
    return &known.answers.items[number];
}

static const void *give(struct git_answer *answer, struct error *error)
{
    if (answer->error)
        *error = *answer->error;
    else if (!answer->found)
        answer->error = arena_copy(&known.arena, error, sizeof *error);
    return answer->found;
}

static bool ask(const char *folder, struct strings words, struct strings *lines, struct error *error)
{
    return git_call(&(struct git_call){.folder = folder, .split = GIT_LINES, .words = words}, &known.arena, lines,
                    error);
}

static const struct git_repository *find_repository(const char *folder, struct error *error)
{
    enum { GIT_DIR, COMMON_DIR, SHALLOW, IN_WORKING_TREE, PREFIX, UP, LINE_COUNT };
    struct arena *arena = &known.arena;
    struct strings lines;
    if (!ask(folder,
             GIT_WORDS("rev-parse", "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository",
                       "--is-inside-work-tree", "--show-prefix", "--show-cdup"),
             &lines, error)) {
        error_prefix(error, "no revision can be found from %s", folder);
        return NULL;
    }
    folder = file_real_path(arena, folder, arena_strdup(arena, folder));
    bool has_top = lines.len > IN_WORKING_TREE && text_equal(lines.items[IN_WORKING_TREE], "true");
    if (has_top ? lines.len != LINE_COUNT : lines.len < PREFIX) {
        error_set(error, "git's answer about %s cannot be read; is there a line end in its path?", folder);
        return NULL;
    }
    struct git_repository repository = {.folder = folder,
                                        .prefix = "",
                                        .git_dir = lines.items[GIT_DIR],
                                        .common_dir = path_resolve(arena, folder, lines.items[COMMON_DIR]),
                                        .shallow = text_equal(lines.items[SHALLOW], "true")};
    if (has_top) {
        repository.top = folder;
        for (size_t i = strlen(lines.items[UP]) / strlen("../"); i; i--)
            repository.top = path_dirname(arena, repository.top);
        repository.prefix = path_below(repository.top, folder);
    }
    return arena_copy(arena, &repository, sizeof repository);
}

const struct git_repository *git_find_repository(const char *folder, struct error *error)
{
    struct git_answer *answer = answer_to(folder, NULL);
    if (!answer->found && !answer->error)
        answer->found = find_repository(folder, error);
    return give(answer, error);
}

struct git_revisions {
    VEC_FIELDS(struct git_revision);
};

/* `words` choose the commits, as for rev-list. */
static bool read_commits(const struct git_repository *repository, struct strings words, struct git_revisions *commits,
                         struct error *error)
{
    enum { HEADER, OBJECT, TREE, DATE, SUBJECT, FIELD_COUNT };
    struct git_call call = {.folder = repository->folder, .split = GIT_FIELDS};
    struct strings fields;
    call.words = GIT_WORDS("rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%T%x00%cI%x00%s%x00");
    VEC_EACH (word, &words)
        VEC_ADD(&known.arena, &call.words, *word);
    if (!git_call(&call, &known.arena, &fields, error))
        return false;
    for (const char **field = fields.items; fields.len >= FIELD_COUNT; field += FIELD_COUNT, fields.len -= FIELD_COUNT)
        VEC_ADD(&known.arena, commits,
                {arena_strndup(&known.arena, field[OBJECT], GIT_SHORT_ID), field[OBJECT], field[TREE], field[SUBJECT],
                 field[DATE]});
    return true;
}

/* NULL unless the name stands for one object. What starts with a dash would be an option, and is never a revision. */
static const char *find_object(const struct git_repository *repository, const char *name)
{
    struct strings lines;
    struct error ignored;
    bool found = name[0] != '-' &&
                 ask(repository->folder, GIT_WORDS("rev-parse", "--verify", "--quiet", name), &lines, &ignored) &&
                 lines.len == 1 && lines.items[0][0] != '^';
    return found ? lines.items[0] : NULL;
}

static void advise_fetching(const struct git_repository *repository, struct error *error)
{
    if (repository->shallow)
        error_hint(error, "the clone is shallow: run 'git fetch --unshallow', or give actions/checkout "
                          "'fetch-depth: 0'");
}

static const struct git_revision *resolve(const struct git_repository *repository, const char *name,
                                          struct error *error)
{
    const char *object = find_object(repository, name);
    struct git_revisions commits = {0};
    if (object && !read_commits(repository, GIT_WORDS("-1", object, "--"), &commits, error))
        return NULL;
    const char *tree =
        object && !commits.len ? find_object(repository, arena_printf(&known.arena, "%s^{tree}", object)) : NULL;
    if (tree)
        VEC_ADD(&known.arena, &commits, {arena_strndup(&known.arena, tree, GIT_SHORT_ID), tree, tree, NULL, NULL});
    if (commits.len)
        return commits.items;
    const char *remote = arena_printf(&known.arena, "origin/%s", name);
    error_set(error, "git knows no revision '%s' in %s", name, repository->top ? repository->top : repository->folder);
    if (find_object(repository, remote))
        error_hint(error, "did you mean '%s'?", remote);
    else if (strstr(name, ".."))
        error_hint(error, "for a range, give the axis ${commits('FIRST', 'LAST')}");
    else if (repository->shallow)
        advise_fetching(repository, error);
    else
        error_hint(error, "check its spelling, or fetch it");
    return NULL;
}

const struct git_revision *git_resolve(const struct git_repository *repository, const char *name, struct error *error)
{
    struct git_answer *answer = answer_to(repository->folder, name);
    if (!answer->found && !answer->error) {
        read_hook_tell(READ_OF_REFS, repository->folder);
        answer->found = resolve(repository, name, error);
    }
    return give(answer, error);
}

static const char *note_commit(const struct git_repository *repository, const struct git_revision *commit)
{
    *answer_to(repository->folder, commit->id) = (struct git_answer){.found = commit};
    return commit->id;
}

/* Each commit is noted under its id, so that a history of thousands costs one call of git. */
static bool list_after(const struct git_repository *repository, const struct git_revision *first,
                       const struct git_revision *last, const struct strings *paths, struct strings *ids,
                       struct error *error)
{
    struct git_revisions commits = {0};
    const char *range = arena_printf(&known.arena, "%s..%s", first->object, last->object);
    struct strings words = GIT_WORDS("--first-parent", "--reverse", range, "--");
    VEC_EACH (path, paths)
        VEC_ADD(&known.arena, &words, *path);
    if (!read_commits(repository, words, &commits, error))
        return false;
    VEC_ADD(&known.arena, ids, note_commit(repository, first));
    VEC_EACH (commit, &commits)
        VEC_ADD(&known.arena, ids, note_commit(repository, commit));
    return true;
}

/* A misspelled path would pass for one that no commit has touched. */
static bool check_paths(const struct git_repository *repository, const struct git_revision *last,
                        const struct strings *paths, struct error *error)
{
    VEC_EACH (path, paths) {
        struct strings commits;
        if (file_exists(path_resolve(&known.arena, repository->folder, *path)))
            continue;
        if (!ask(repository->folder, GIT_WORDS("rev-list", "-1", last->object, "--", *path), &commits, error))
            return false;
        if (!commits.len)
            return FAIL(error, "the path '%s' is neither in the working tree nor in any commit up to %s", *path,
                        last->id);
    }
    return true;
}

static const struct strings *list_commits(const struct git_repository *repository, const char *first, const char *last,
                                          const struct strings *paths, struct error *error)
{
    const struct git_revision *from = git_resolve(repository, first, error);
    const struct git_revision *to = from ? git_resolve(repository, last, error) : NULL;
    if (!to || !check_paths(repository, to, paths, error))
        return NULL;
    if (!ask(repository->folder, GIT_WORDS("merge-base", "--is-ancestor", from->object, to->object), NULL, error)) {
        error_set(error, "the revision '%s' is no ancestor of '%s'", first, last);
        error_hint(error, "the older one goes first; for a branch, start at what 'git merge-base' gives");
        advise_fetching(repository, error);
        return NULL;
    }
    struct strings *ids = ARENA_NEW(&known.arena, struct strings);
    return list_after(repository, from, to, paths, ids, error) ? ids : NULL;
}

bool git_list_ancestry(const struct git_repository *repository, const struct strings *commits, struct strings *ids,
                       struct error *error)
{
    struct strings words = GIT_WORDS("rev-list", "--first-parent", "--topo-order", "--reverse");
    VEC_EACH (commit, commits)
        VEC_ADD(&known.arena, &words, *commit);
    if (!ask(repository->folder, words, ids, error))
        return false;
    VEC_EACH (id, ids)
        *id = arena_strndup(&known.arena, *id, GIT_SHORT_ID);
    return true;
}

const struct strings *git_list_commits(const struct git_repository *repository, const char *first, const char *last,
                                       const struct strings *paths, struct error *error)
{
    struct arena scratch = {0};
    /* No revision has a line end in it, so this is no other question. */
    const char *question = arena_printf(&scratch, "\n%s\n%s\n%s", first, last, strings_join(&scratch, paths, "\n"));
    struct git_answer answer = *answer_to(repository->folder, question);
    if (!answer.found && !answer.error)
        answer.found = list_commits(repository, first, last, paths, error);
    const struct strings *ids = give(&answer, error);
    *answer_to(repository->folder, question) = answer;
    arena_release(&scratch);
    return ids;
}
