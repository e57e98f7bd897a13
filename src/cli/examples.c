#include "cli/examples.h"

#include "base/path.h"
#include "base/text.h"
#include "format/yaml.h"

extern const struct embedded shipped_files[];

static const char EXTENSION[] = ".yaml";

static const struct embedded *find_recipe(struct arena *arena, const char *name)
{
    const char *path = arena_printf(arena, "%s%s", name, EXTENSION);
    for (const struct embedded *file = shipped_files; file->name; file++)
        if (text_equal(file->name, path))
            return file;
    return NULL;
}

/* NULL for a file that is no YAML. */
static const struct node *parse(struct arena *arena, const struct embedded *file)
{
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){.path = file->name, .folder = "/", .text = file->data, .len = file->len};
    struct error ignored;
    return text_ends(file->name, EXTENSION) ? yaml_parse(arena, source, &ignored) : NULL;
}

static const char *without_extension(struct arena *arena, const char *path)
{
    return arena_strndup(arena, path, strlen(path) - strlen(EXTENSION));
}

/* A file with no description is a part of others. */
struct strings examples_list(struct arena *arena)
{
    struct strings names = {0};
    for (const struct embedded *file = shipped_files; file->name; file++)
        if (node_get(parse(arena, file), "description"))
            VEC_ADD(arena, &names, without_extension(arena, file->name));
    return names;
}

const char *examples_describe(struct arena *arena, const char *name)
{
    const struct embedded *recipe = find_recipe(arena, name);
    const struct node *description = recipe ? node_get(parse(arena, recipe), "description") : NULL;
    return description ? value_string(arena, node_to_value(arena, description)) : "";
}

static void add_below(struct arena *arena, const char *folder, const char *name, struct example_files *files)
{
    for (; text_starts(name, "../"); name += strlen("../"))
        folder = path_dirname(arena, folder);
    const char *path = path_resolve(arena, folder, name);
    for (const struct embedded *file = shipped_files; file->name; file++) {
        bool wanted = path_below(path, file->name) != NULL;
        VEC_EACH (known, files)
            wanted = wanted && *known != file;
        if (wanted)
            VEC_ADD(arena, files, file);
    }
}

/* Where the rest of a path is a template, as in $here/kernels/$family.c, the whole folder is taken. */
static void add_mentioned(struct arena *arena, const struct embedded *recipe, const char *prefix,
                          struct example_files *files)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/";
    for (const char *at = recipe->data; (at = strstr(at, prefix));) {
        at += strlen(prefix);
        size_t len = strspn(at, plain);
        const char *name = arena_strndup(arena, at, len);
        name = at[len] == '$' || at[len] == '*' ? path_dirname(arena, name) : name;
        if (*name)
            add_below(arena, path_dirname(arena, recipe->name), name, files);
    }
}

static void add_needed(struct arena *arena, const struct embedded *file, struct example_files *files)
{
    const struct node *document = parse(arena, file), *includes = node_get(document, "include");
    if (!document)
        return;
    add_below(arena, "", without_extension(arena, file->name), files);
    for (size_t i = 0; i < node_item_count(includes); i++)
        if (node_item(includes, i)->value.kind == VALUE_TEXT)
            add_below(arena, path_dirname(arena, file->name), node_item(includes, i)->value.text, files);
    add_mentioned(arena, file, "$here/", files);
    add_mentioned(arena, file, "${here}/", files);
}

struct example_files examples_files(struct arena *arena, const char *name)
{
    struct example_files files = {0};
    const struct embedded *recipe = find_recipe(arena, name);
    if (recipe)
        VEC_ADD(arena, &files, recipe);
    for (size_t i = 0; i < files.len; i++)
        add_needed(arena, files.items[i], &files);
    return files;
}
