#include "base/text.h"
#include "expr/functions.h"
#include "git/revisions.h"

static bool is_commit_id(const char *name)
{
    return strlen(name) >= GIT_SHORT_ID && !name[strspn(name, "0123456789abcdef")];
}

static bool argument_revision(const struct call_arguments *arguments, size_t index, const char **name)
{
    if (!argument_string(arguments, index, name))
        return false;
    if (!arguments->eval->scope->outlasts_run || is_commit_id(*name))
        return true;
    error_set(arguments->eval->error, "a result cannot keep what %s() says of '%s', which may move",
              arguments->call->function->name, *name);
    error_hint(arguments->eval->error, "give the expression a name under 'let', and use that name here");
    return false;
}

static const struct git_repository *repository_of(const struct eval *eval)
{
    return git_find_repository(eval->scope->root ? eval->scope->root : ".", eval->error);
}

static bool apply_commit(const struct call_arguments *arguments, struct value *out)
{
    static const struct git_revision working_tree = {.id = GIT_WORKING_TREE, .subject = "the working tree"};
    struct eval *eval = arguments->eval;
    const char *name;
    const struct git_repository *repository = argument_revision(arguments, 0, &name) ? repository_of(eval) : NULL;
    if (!repository)
        return false;
    const struct git_revision *revision =
        text_equal(name, GIT_WORKING_TREE) ? &working_tree : git_resolve(repository, name, eval->error);
    if (!revision)
        return false;
    const struct field fields[] = {{"id", value_text(revision->id)},
                                   {"subject", value_text(revision->subject)},
                                   {"date", value_text(revision->date)}};
    *out = value_copy(eval->arena, value_map(fields, COUNT_OF(fields)));
    return budget_bytes(eval, 0);
}

/* The working tree comes after HEAD. */
static bool apply_commits(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    const char *first, *last;
    struct strings paths = {0}, all = {0};
    if (!argument_revision(arguments, 0, &first) || !argument_revision(arguments, 1, &last))
        return false;
    for (size_t i = 2; i < arguments->count; i++) {
        const char *path;
        if (!argument_string(arguments, i, &path))
            return false;
        VEC_ADD(eval->arena, &paths, path);
    }
    bool to_working_tree = text_equal(last, GIT_WORKING_TREE);
    const struct git_repository *repository = repository_of(eval);
    if (!repository)
        return false;
    const struct strings *ids =
        git_list_commits(repository, first, to_working_tree ? "HEAD" : last, &paths, eval->error);
    if (!ids || !budget_steps(eval, ids->len))
        return false;
    VEC_EACH (id, ids)
        VEC_ADD(eval->arena, &all, arena_strdup(eval->arena, *id));
    if (to_working_tree)
        VEC_ADD(eval->arena, &all, GIT_WORKING_TREE);
    *out = value_from_strings(eval->arena, &all);
    return budget_bytes(eval, 0);
}

const struct function git_functions[] = {
    {"commit", "revision", 1, 1, .apply = apply_commit, .reads_files = true},
    {"commits", "first, last[, path, ...]", 2, SIZE_MAX, .apply = apply_commits, .reads_files = true},
    {0},
};
