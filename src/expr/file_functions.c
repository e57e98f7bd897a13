#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/read_hook.h"
#include "base/text.h"
#include "expr/functions.h"
#include "format/json.h"
#include "format/read_table.h"
#include "format/yaml.h"

#include <errno.h>
#include <sha2.h>
#include <strings.h>
#include <unistd.h>

enum { STEPS_PER_FILE = 100 };

static bool apply_basename(const struct call_arguments *arguments, struct value *out)
{
    const char *path;
    if (!argument_string(arguments, 0, &path))
        return false;
    *out = value_text(path_basename(path));
    return true;
}

static bool apply_dirname(const struct call_arguments *arguments, struct value *out)
{
    const char *path;
    if (!argument_string(arguments, 0, &path))
        return false;
    *out = value_text(path_dirname(arguments->eval->arena, path));
    return true;
}

static bool apply_stem(const struct call_arguments *arguments, struct value *out)
{
    const char *path;
    if (!argument_string(arguments, 0, &path))
        return false;
    const char *name = path_basename(path);
    return budget_copy_text(arguments->eval, name, strlen(name) - strlen(path_extension(name)), out);
}

static const char *root_of(const struct eval *eval)
{
    return eval->scope->root ? eval->scope->root : ".";
}

static bool admit(struct eval *eval, const char *path)
{
    return budget_steps(eval, STEPS_PER_FILE) &&
           (!eval->scope->admit || eval->scope->admit(eval->scope, path, eval->error));
}

static const char *locate(const struct eval *eval, const char *path)
{
    return eval->scope->locate ? eval->scope->locate(eval->scope, path, eval->arena) : path;
}

static bool argument_path(const struct call_arguments *arguments, const char **path)
{
    struct eval *eval = arguments->eval;
    if (!argument_string(arguments, 0, path))
        return false;
    if (!**path)
        return FAIL(eval->error, "%s() needs a path that is not empty", arguments->call->function->name);
    *path = locate(eval, path_resolve(eval->arena, root_of(eval), *path));
    read_hook_tell(READ_OF_FILE, *path);
    return admit(eval, *path);
}

static bool apply_exists(const struct call_arguments *arguments, struct value *out)
{
    const char *path;
    *out = value_bool(false);
    if (arguments->values[0].kind == VALUE_TEXT && arguments->values[0].len == 0)
        return true;
    if (!argument_path(arguments, &path))
        return false;
    *out = value_bool(file_exists(path));
    return true;
}

static bool apply_glob(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    struct glob_options options = {.base = root_of(eval)};
    struct strings found = {0}, paths = {0};
    const char *pattern;
    if (!argument_string(arguments, 0, &pattern) || !budget_steps(eval, STEPS_PER_FILE))
        return false;
    const char *absolute = path_resolve(eval->arena, options.base, pattern), *moved = locate(eval, absolute);
    read_hook_tell(READ_OF_GLOB, moved);
    if (*pattern && !glob_expand(moved == absolute ? path_tidy(eval->arena, pattern) : moved, &options, eval->arena,
                                 &found, eval->error))
        return false;
    strings_sort_unique(&found);
    VEC_EACH (path, &found) {
        absolute = path_resolve(eval->arena, options.base, *path);
        moved = locate(eval, absolute);
        if (!admit(eval, moved))
            return false;
        if (moved == absolute || file_exists(moved))
            VEC_ADD(eval->arena, &paths, *path);
    }
    *out = value_from_strings(eval->arena, &paths);
    return true;
}

static bool digest(int fd, char *hex)
{
    SHA2_CTX context;
    uint8_t block[64 * 1024];
    SHA256Init(&context);
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        SHA256Update(&context, block, (size_t)got);
    SHA256End(&context, hex);
    return got == 0;
}

static bool apply_sha256(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    const char *path;
    struct stat status;
    char hex[SHA256_DIGEST_STRING_LENGTH];
    int fd = argument_path(arguments, &path) ? file_open(path, &status, eval->error) : -1;
    if (fd < 0)
        return false;
    bool ok = digest(fd, hex) || FAIL_SYSTEM(eval->error, "cannot read %s", path);
    close(fd);
    return ok && budget_copy_text(eval, hex, sizeof hex - 1, out);
}

/* After the path come pairs of an option's name and its value. */
static bool read_options(const struct call_arguments *arguments, struct table_options *options)
{
    static const char *const names[] = {"separator", "decimal", "header", "totals", "json"};
    const char **places[] = {&options->separator, &options->decimal, &options->header, &options->totals,
                             &options->json};
    struct error *error = arguments->eval->error;
    for (size_t at = 1; at < arguments->count; at += 2) {
        const char *name;
        if (!argument_string(arguments, at, &name))
            return false;
        size_t i = 0;
        while (i < COUNT_OF(names) && !text_equal(names[i], name))
            i++;
        if (i == COUNT_OF(names)) {
            error_set(error, "load() has no option '%s'", name);
            error_suggest(error, name, names, COUNT_OF(names));
            return false;
        }
        if (*places[i] || at + 1 == arguments->count)
            return FAIL(error, "load() needs one value for its option '%s'", name);
        struct value given = arguments->values[at + 1];
        if (places[i] == &options->header && given.kind == VALUE_BOOL && !given.boolean)
            options->no_header = true;
        else if (!argument_string(arguments, at + 1, places[i]))
            return false;
    }
    return true;
}

static bool load_table(struct arena *arena, const char *path, const struct table_options *options, struct value *out,
                       struct error *error)
{
    struct table table = {0};
    if (table_read(arena, path, options, &table, error)) {
        *out = table_to_mappings(arena, &table);
        return true;
    }
    if (strstr(error->hint, "set "))
        error_hint(error, "%s; an option follows the path, as in load(path, 'decimal', ',')", error->hint);
    return false;
}

static bool load(struct arena *arena, const char *path, struct value *out, struct error *error)
{
    const char *extension = path_extension(path);
    if (strcasecmp(extension, ".json") == 0)
        return json_load(arena, path, out, error);
    if (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0) {
        const struct node *node = yaml_load(arena, path, path, error);
        *out = node_to_value(arena, node);
        return node != NULL;
    }
    return load_table(arena, path, NULL, out, error);
}

static bool apply_load(const struct call_arguments *arguments, struct value *out)
{
    struct eval *eval = arguments->eval;
    const char *path;
    struct table_options options = {0};
    if (!read_options(arguments, &options) || !argument_path(arguments, &path))
        return false;
    if (arguments->count > 1 ? load_table(eval->arena, path, &options, out, eval->error)
                             : load(eval->arena, path, out, eval->error))
        return budget_bytes(eval, 0);
    /* The loaded file's source goes when the arena does, which the error may outlive. */
    if (eval->error->at.source) {
        struct position at = eval->error->at;
        eval->error->at = (struct position){0};
        error_prefix(eval->error, "%s:%u:%u", path, at.line, at.column);
    }
    return false;
}

const struct function file_functions[] = {
    {"basename", "path", 1, 1, .apply = apply_basename},
    {"dirname", "path", 1, 1, .apply = apply_dirname},
    {"stem", "path", 1, 1, .apply = apply_stem},
    {"exists", "path", 1, 1, .apply = apply_exists, .reads_files = true},
    {"glob", "pattern", 1, 1, .apply = apply_glob, .reads_files = true},
    {"sha256", "path", 1, 1, .apply = apply_sha256, .reads_files = true},
    {"load", "path[, option, value, ...]", 1, SIZE_MAX, .apply = apply_load, .reads_files = true},
    {0},
};
