#include "recipe/include.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/read_hook.h"
#include "base/text.h"
#include "format/yaml.h"
#include "recipe/keys.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

enum { LANGUAGE_VERSION = 1, MOST_FILES = 1000 };

struct entries {
    VEC_FIELDS(struct node_entry);
};

struct includer {
    struct recipe *recipe;
    struct arena *arena;
    struct error *error;
    struct strings open, done; /* real paths */
    struct buf digests;
    const struct node *merged;
};

const char *include_absolute_path(struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_resolve(arena, folder, name), *rest = NULL;
    for (const char *at = path; (at = strstr(at, "/..")); at += 3)
        if (at[3] == '/' || !at[3])
            rest = at + 3;
    const char *real = rest ? file_real_path(arena, arena_strndup(arena, path, (size_t)(rest - path)), NULL) : NULL;
    return real ? path_resolve(arena, real, rest + (*rest == '/')) : path;
}

static const struct node *mapping_of(struct arena *arena, const struct entries *entries, struct position at)
{
    struct node *node = ARENA_NEW(arena, struct node);
    *node =
        (struct node){.value = {.kind = VALUE_MAP, .len = (uint32_t)entries->len}, .entries = entries->items, .at = at};
    return node;
}

enum level { LEVEL_TOP, LEVEL_TARGETS, LEVEL_ENTRIES, LEVEL_WHOLE };

static enum level level_below(enum level level, const char *key)
{
    static const char *const sections[] = {"params", "axes", "let", "resources", "failures", "defaults", "reports"};
    if (level != LEVEL_TOP)
        return level == LEVEL_TARGETS ? LEVEL_ENTRIES : LEVEL_WHOLE;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (text_equal(key, sections[i]))
            return LEVEL_ENTRIES;
    return text_equal(key, "targets") ? LEVEL_TARGETS : LEVEL_WHOLE;
}

/* A null removes what is under it. With nothing under it, it stays, and means what null means in that place. */
static const struct node *merge(struct arena *arena, const struct node *under, const struct node *over,
                                enum level level)
{
    if (!under || level == LEVEL_WHOLE || under->value.kind != VALUE_MAP || over->value.kind != VALUE_MAP)
        return over;
    struct map overriding = {0};
    for (size_t i = 0; i < over->value.len; i++)
        map_add(&overriding, over->entries[i].name, strlen(over->entries[i].name));
    bool *placed = ARENA_ARRAY(arena, bool, over->value.len);
    struct entries entries = {0};
    for (size_t i = 0; i < under->value.len; i++) {
        struct node_entry entry = under->entries[i];
        uint32_t found = map_find(&overriding, entry.name, strlen(entry.name));
        if (found < over->value.len) {
            const struct node_entry *winner = &over->entries[found];
            placed[found] = true;
            if (winner->node->value.kind == VALUE_NULL)
                continue;
            entry.at = winner->at;
            entry.node = merge(arena, entry.node, winner->node, level_below(level, entry.name));
        }
        VEC_ADD(arena, &entries, entry);
    }
    for (size_t i = 0; i < over->value.len; i++)
        if (!placed[i])
            VEC_ADD(arena, &entries, over->entries[i]);
    map_release(&overriding);
    return mapping_of(arena, &entries, over->at);
}

static bool look_up_early(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                          struct error *error)
{
    (void)arena;
    if (text_equal(use->name, "here"))
        return scope_finish_lookup(use, value_text(scope->root), out, error);
    *out = value_text(use->field ? getenv(use->field) : NULL);
    return true;
}

/* Evaluates `include` or `root`, which are needed before the recipe has any names. */
static bool evaluate_early(struct arena *arena, const struct node *node, const char *key, struct strings *paths,
                           struct error *error)
{
    struct formula *formula;
    if (!formula_compile(arena, expr_compile, node, key, &formula, error))
        return false;
    if (!formula)
        return true;
    VEC_EACH (use, &formula->uses)
        if (!text_equal(use->name, "here") && !(text_equal(use->name, "env") && use->field))
            return FAIL_AT(error, use->at, "'%s' may use only 'here' and env.NAME, not '%s'", key, use->name);
    struct scope scope = {.lookup = look_up_early, .root = node->at.source->folder};
    return formula_texts(formula, &scope, arena, paths, error);
}

static bool check_version(const struct node *document, struct error *error)
{
    const struct node *version = node_get(document, "xbench");
    if (!version || (version->value.kind == VALUE_INT && version->value.integer == LANGUAGE_VERSION))
        return true;
    if (version->value.kind != VALUE_INT || version->value.integer < LANGUAGE_VERSION)
        return FAIL_AT(error, version->at, "'xbench' is the version of the recipe language, and must be %d",
                       LANGUAGE_VERSION);
    error_at(error, version->at, "this recipe needs version %s of the language, and this xbench reads version %d",
             version->value.text, LANGUAGE_VERSION);
    error_hint(error, "install a newer xbench");
    return false;
}

/* The top level without its x- keys. Returns NULL on failure. */
static const struct node *check_top(struct arena *arena, const struct node *document, struct error *error)
{
    if (document->value.kind == VALUE_NULL) {
        error_at(error, document->at, "the recipe is empty");
        error_hint(error, "'xbench init' writes one to start from");
        return NULL;
    }
    if (!node_expect(document, VALUE_MAP, "a recipe", error) || !check_version(document, error))
        return NULL;
    struct entries entries = {0};
    for (size_t i = 0; i < document->value.len; i++)
        if (!text_starts(document->entries[i].name, "x-"))
            VEC_ADD(arena, &entries, document->entries[i]);
    const struct node *top = mapping_of(arena, &entries, document->at);
    return node_check_keys(top, recipe_top_keys, "a recipe", error) ? top : NULL;
}

/* The folder is free of links, as the root is, so that `here` is seen to be below the root. */
static const char *locate(struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_resolve(arena, folder, name);
    const char *real_folder = file_real_path(arena, path_dirname(arena, path), NULL);
    return real_folder ? path_join(arena, real_folder, path_basename(path)) : path;
}

static bool read_file(struct includer *includer, const char *path, const char *shown, struct position at);

static bool read_includes(struct includer *includer, const struct node *top)
{
    struct arena *arena = includer->arena;
    const struct node *includes = node_get(top, "include");
    for (size_t i = 0; i < node_item_count(includes); i++) {
        const struct node *item = node_item(includes, i);
        const struct source *source = item->at.source;
        struct strings names = {0};
        if (!evaluate_early(arena, item, "include", &names, includer->error))
            return false;
        VEC_EACH (name, &names) {
            const char *shown = path_resolve(arena, path_dirname(arena, source->path), *name);
            if (!read_file(includer, locate(arena, source->folder, *name), shown, item->at))
                return false;
        }
    }
    return true;
}

/* A file that is included twice counts once, where it first comes. */
static bool read_file(struct includer *includer, const char *path, const char *shown, struct position at)
{
    struct arena *arena = includer->arena;
    read_hook_tell(READ_OF_FILE, path);
    const char *real = file_real_path(arena, path, NULL);
    if (!real) {
        error_system(includer->error, "cannot read %s", shown);
        includer->error->kind = ERROR_INPUT;
        includer->error->at = at;
        return false;
    }
    if (strings_contain(&includer->open, real))
        return FAIL_AT(includer->error, at, "%s includes itself", shown);
    if (strings_contain(&includer->done, real))
        return true;
    if (includer->open.len == VALUE_MOST_DEPTH || includer->recipe->files.len == MOST_FILES)
        return FAIL_AT(includer->error, at, "a recipe may include %d files, %d deep", MOST_FILES, VALUE_MOST_DEPTH);
    VEC_ADD(arena, &includer->recipe->files, path);
    const struct node *document = yaml_load(arena, path, shown, includer->error);
    const struct node *top = document ? check_top(arena, document, includer->error) : NULL;
    VEC_ADD(arena, &includer->open, real);
    if (!top || !read_includes(includer, top)) {
        error_locate(includer->error, at);
        return false;
    }
    includer->open.len--;
    VEC_ADD(arena, &includer->done, real);
    struct hash digest = hash_bytes(top->at.source->text, top->at.source->len);
    buf_add(&includer->digests, &digest, sizeof digest);
    includer->merged = merge(arena, includer->merged, top, LEVEL_TOP);
    return true;
}

static bool find_root(struct recipe *recipe, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    const struct node *node = node_get(recipe->keys->top, "root");
    struct strings paths = {0};
    recipe->root = recipe->keys->current_folder;
    if (!evaluate_early(arena, node, "root", &paths, error))
        return false;
    if (!paths.len)
        return true;
    if (paths.len > 1)
        return FAIL_AT(error, node->at, "'root' must be one folder, not a list");
    struct stat status;
    recipe->root = file_real_path(arena, path_join(arena, node->at.source->folder, paths.items[0]), NULL);
    if (!recipe->root || stat(recipe->root, &status) != 0)
        return FAIL_AT(error, node->at, "the root cannot be %s: %s", paths.items[0], strerror(errno));
    return S_ISDIR(status.st_mode) || FAIL_AT(error, node->at, "the root, %s, is not a folder", paths.items[0]);
}

bool include_read_all(struct recipe *recipe, const char *path, struct error *error)
{
    struct recipe_keys *keys = recipe->keys;
    keys->current_folder = file_real_path(keys->arena, ".", NULL);
    if (!keys->current_folder)
        return FAIL_SYSTEM(error, "cannot find the current directory");
    recipe->shown_path = arena_strdup(keys->arena, path);
    recipe->path = locate(keys->arena, keys->current_folder, recipe->shown_path);
    struct includer includer = {.recipe = recipe, .arena = keys->arena, .error = error};
    bool ok = read_file(&includer, recipe->path, recipe->shown_path, (struct position){0});
    keys->top = includer.merged;
    keys->text_digest = hash_bytes(buf_text(&includer.digests), includer.digests.len);
    buf_release(&includer.digests);
    return ok && find_root(recipe, error);
}
