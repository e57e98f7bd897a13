#include "recipe/targets.h"

#include "base/text.h"
#include "recipe/keys.h"
#include "recipe/serve.h"

/* The keys to which `defaults` adds appear twice: first for the defaults, then for the target's own. Those
 * inside `serve` are absent. */
static const char *const key_names[TARGET_KEY_COUNT] = {
    [KEY_CELL] = "cell",           [KEY_NEEDS] = "needs",
    [KEY_PARTIAL] = "partial",     [KEY_REPEAT] = "repeat",
    [KEY_WARMUP] = "warmup",       [KEY_PAIRED] = "paired",
    [KEY_EXCLUSIVE] = "exclusive", [KEY_STREAM] = "stream",
    [KEY_ALWAYS] = "always",       [KEY_LOCAL] = "local",
    [KEY_OBSERVE] = "observe",     [KEY_SAME_AS] = "same_as",
    [KEY_USES] = "uses",           [KEY_RUN] = "run",
    [KEY_SHELL] = "shell",         [KEY_CWD] = "cwd",
    [KEY_DEFAULT_ENV] = "env",     [KEY_ENV] = "env",
    [KEY_FILES] = "files",         [KEY_STDIN] = "stdin",
    [KEY_STDOUT] = "stdout",       [KEY_STDERR] = "stderr",
    [KEY_DEPFILE] = "depfile",     [KEY_TIMEOUT] = "timeout",
    [KEY_STALL] = "stall",         [KEY_GRACE] = "grace",
    [KEY_SLURM] = "slurm",         [KEY_DEFAULT_INPUTS] = "inputs",
    [KEY_INPUTS] = "inputs",       [KEY_DEFAULT_IGNORE] = "ignore",
    [KEY_IGNORE] = "ignore",       [KEY_OUTPUTS] = "outputs",
    [KEY_CHECKOUT] = "checkout",   [KEY_PUBLISH] = "publish",
};

static bool gives_way(const char *key, const struct node *own)
{
    if (text_equal(key, "run") || text_equal(key, "shell"))
        return node_entry(own, "run") || node_entry(own, "shell");
    return node_entry(own, key) || text_equal(key, "env") || text_equal(key, "stamps") || text_equal(key, "inputs") ||
           text_equal(key, "ignore");
}

static const struct node *with_defaults(struct arena *arena, const struct node *own, const struct node *defaults)
{
    if (!defaults)
        return own;
    VEC(struct node_entry) entries = {0};
    for (size_t i = 0; i < own->value.len; i++)
        VEC_ADD(arena, &entries, own->entries[i]);
    for (size_t i = 0; i < defaults->value.len; i++)
        if (!gives_way(defaults->entries[i].name, own))
            VEC_ADD(arena, &entries, defaults->entries[i]);
    struct node *node = arena_copy(arena, own, sizeof *own);
    node->entries = entries.items;
    node->value.len = (uint32_t)entries.len;
    return node;
}

static bool compile_axes(const struct recipe *recipe, struct target *target, struct error *error)
{
    const struct node *list = node_get(target->keys->node, "axes");
    for (size_t i = 0; !list && i < recipe->axes.len; i++)
        target->axes |= axis_bit(i);
    for (size_t i = 0; i < node_item_count(list); i++) {
        const struct node *item = node_item(list, i);
        if (item->value.kind != VALUE_TEXT) {
            error_at(error, item->at, "a target's 'axes' must list names of axes");
            error_hint(error, "axes get their values at the top level; 'where' narrows them for one target");
            return false;
        }
        uint32_t axis = recipe_find_axis(recipe, item->value.text);
        if (axis == NO_ID)
            return names_refuse_kind(recipe->keys->names, NAME_AXIS, item->value.text, item->at, error);
        if (target->axes & axis_bit(axis))
            return FAIL_AT(error, item->at, "the axis '%s' is listed twice", item->value.text);
        target->axes |= axis_bit(axis);
    }
    return true;
}

static bool compile_formulas(struct arena *arena, struct target_keys *keys, const struct node *defaults,
                             struct error *error)
{
    for (size_t key = 0; key < TARGET_KEY_COUNT; key++) {
        if (!key_names[key])
            continue;
        bool is_default = key == KEY_DEFAULT_ENV || key == KEY_DEFAULT_INPUTS || key == KEY_DEFAULT_IGNORE;
        const struct node *node = node_get(is_default ? defaults : keys->node, key_names[key]);
        formula_compiler *compile = key == KEY_RUN ? expr_compile_words : expr_compile;
        if (key == KEY_SHELL)
            compile = expr_compile_script;
        if (!formula_compile(arena, compile, node, key_names[key], &keys->of[key], error))
            return false;
    }
    if (keys->of[KEY_RUN] && keys->of[KEY_SHELL])
        return FAIL_AT(error, node_entry(keys->node, "shell")->at, "a target has either 'run' or 'shell', not both");
    return formula_compile_where(arena, node_get(keys->node, "where"), &keys->where, error);
}

static bool compile_stamps(struct arena *arena, struct target_keys *keys, const struct node *stamps,
                           const struct node *overriding, struct error *error)
{
    if (stamps && !node_expect(stamps, VALUE_MAP, "'stamps'", error))
        return false;
    for (size_t i = 0; stamps && i < stamps->value.len; i++) {
        const struct node_entry *entry = &stamps->entries[i];
        struct stamp_key stamp = {.name = entry->name};
        if (entry->node->value.kind == VALUE_NULL || (overriding && node_entry(overriding, entry->name)))
            continue;
        if (!formula_compile(arena, expr_compile_words, entry->node, "stamps", &stamp.command, error))
            return false;
        VEC_ADD(arena, &keys->stamps, stamp);
    }
    return true;
}

static int compare_stamps(const void *a, const void *b)
{
    return strcmp(((const struct stamp_key *)a)->name, ((const struct stamp_key *)b)->name);
}

/* What is computed is checked when it is evaluated, with a position that is less exact. */
static bool check_written_keys(const struct node *node, const struct key_doc *keys, const char *what,
                               struct error *error)
{
    return !node || node->value.kind != VALUE_MAP || node_entry(node, "if") || node_entry(node, "for") ||
           node_check_keys(node, keys, what, error);
}

static bool check_publish(const struct node *list, struct error *error)
{
    for (size_t i = 0; i < node_item_count(list); i++)
        if (!check_written_keys(node_item(list, i), recipe_publish_keys, "an item of 'publish'", error))
            return false;
    return true;
}

/* A target that only reads has no use for these. Those of `defaults` are meant for other targets, and a recipe that
 * removes an included command with null need not remove the rest. */
static bool check_no_command_keys(const struct node *own, struct error *error)
{
    static const char *const keys[] = {"env",     "stdin",  "stdout", "stderr",      "timeout", "stall", "stream",
                                       "depfile", "warmup", "grace",  "returncodes", "expect",  "reject"};
    for (size_t i = 0; i < COUNT_OF(keys) && !node_entry(own, "run") && !node_entry(own, "shell"); i++) {
        const struct node_entry *entry = node_entry(own, keys[i]);
        if (entry && entry->node->value.kind != VALUE_NULL && entry->at.source == own->at.source) {
            error_at(error, entry->at, "'%s' is for a command, and this target has none", keys[i]);
            error_hint(error, "add 'run' or 'shell'");
            return false;
        }
    }
    return true;
}

static bool define_names(struct recipe *recipe, const struct target *target, struct error *error)
{
    struct name name = {.text = target->name,
                        .kind = NAME_TARGET,
                        .serves = target->serves,
                        .index = (uint32_t)recipe->targets.len,
                        .at = target->at};
    if (!names_define(recipe->keys->names, recipe->keys->arena, name, error))
        return false;
    VEC_EACH (value, &target->read->values) {
        name = (struct name){.text = value->name, .kind = NAME_VALUE, .index = name.index, .at = value->at};
        if (!names_define(recipe->keys->names, recipe->keys->arena, name, error))
            return false;
    }
    return true;
}

bool target_compile(struct recipe *recipe, const struct node_entry *entry, const struct node *defaults,
                    const struct node *failures, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    if (entry->node->value.kind == VALUE_NULL)
        return FAIL_AT(error, entry->at, "the target '%s' has no keys, and no included recipe has it", entry->name);
    if (!node_check_keys(entry->node, recipe_target_keys, "a target", error)) {
        if (entry->node->value.kind != VALUE_MAP)
            error_hint(error, "a command goes under 'run', as in %s: {run: COMMAND}", entry->name);
        return false;
    }
    struct target_keys *keys = ARENA_NEW(arena, struct target_keys);
    struct target target = {.name = entry->name,
                            .at = entry->at,
                            .repeat = 1,
                            .clients = 1,
                            .paired = NO_ID,
                            .same_as = NO_ID,
                            .keys = keys};
    keys->node = with_defaults(arena, entry->node, defaults);
    const struct node *stamps = node_get(keys->node, "stamps");
    if (!node_get_text(keys->node, "description", &target.description, error) ||
        !compile_axes(recipe, &target, error) || !compile_formulas(arena, keys, defaults, error) ||
        !compile_stamps(arena, keys, stamps, NULL, error) ||
        !compile_stamps(arena, keys, node_get(defaults, "stamps"), stamps, error) ||
        !serve_compile(arena, &target, entry->node, error) ||
        !check_written_keys(node_get(keys->node, "checkout"), recipe_checkout_keys, "'checkout'", error) ||
        !check_publish(node_get(keys->node, "publish"), error))
        return false;
    VEC_SORT(&keys->stamps, compare_stamps);
    target.has_own_cell = keys->of[KEY_CELL] != NULL;
    target.has_command = keys->of[KEY_RUN] || keys->of[KEY_SHELL];
    if (!target.has_command && !check_no_command_keys(entry->node, error))
        return false;
    target.read = rules_compile(arena, keys->node, failures, error);
    if (!target.read || !define_names(recipe, &target, error))
        return false;
    recipe->has_services |= target.serves;
    VEC_ADD(arena, &recipe->targets, target);
    return true;
}

static bool compile_key(struct arena *arena, formula_compiler *compile, const struct node *map, const char *key,
                        struct formula **out, struct error *error)
{
    return formula_compile(arena, compile, node_get(map, key), key, out, error);
}

static bool compile_guard(struct arena *arena, const struct node *guard, struct resource_keys *keys,
                          struct error *error)
{
    if (!guard)
        return true;
    keys->busy = "\\S";
    if (!node_check_keys(guard, recipe_guard_keys, "a guard", error) ||
        !compile_key(arena, expr_compile_words, guard, "run", &keys->guard, error) ||
        !compile_key(arena, expr_compile, guard, "wait", &keys->wait, error) ||
        !compile_key(arena, expr_compile, guard, "after", &keys->after, error) ||
        !compile_key(arena, expr_compile, guard, "message", &keys->message, error) ||
        !node_get_text(guard, "busy", &keys->busy, error))
        return false;
    if (!keys->guard)
        return FAIL_AT(error, guard->at, "a guard needs 'run'");
    if (pattern_compile(arena, keys->busy, error))
        return true;
    error_locate(error, node_get(guard, "busy")->at);
    return false;
}

static bool compile_resource_keys(struct arena *arena, const struct node *node, struct resource_keys *keys,
                                  struct error *error)
{
    if (!node_check_keys(node, recipe_resource_keys, "a resource", error) ||
        !compile_key(arena, expr_compile, node, "count", &keys->count, error) ||
        !compile_key(arena, expr_compile_series, node, "devices", &keys->devices, error) ||
        !compile_key(arena, expr_compile, node, "env", &keys->env, error) ||
        !compile_key(arena, expr_compile, node, "lock", &keys->lock, error) ||
        !compile_key(arena, expr_compile_words, node, "prepare", &keys->prepare, error) ||
        !compile_key(arena, expr_compile_words, node, "recover", &keys->recover, error))
        return false;
    if (keys->count && keys->devices)
        return FAIL_AT(error, node_entry(node, "count")->at, "a resource has either 'count' or 'devices', not both");
    if (keys->env && !keys->devices)
        return FAIL_AT(error, node_entry(node, "env")->at, "'env' tells a job its devices, so it needs 'devices'");
    return compile_guard(arena, node_get(node, "guard"), keys, error);
}

bool resource_compile(struct recipe *recipe, const struct node_entry *entry, struct error *error)
{
    struct arena *arena = recipe->keys->arena;
    struct resource_keys *keys = ARENA_NEW(arena, struct resource_keys);
    struct name name = {
        .text = entry->name, .kind = NAME_RESOURCE, .index = (uint32_t)recipe->resources.len, .at = entry->at};
    VEC_ADD(arena, &recipe->resources, (struct resource){entry->name, entry->at, keys});
    if (!names_define(recipe->keys->names, arena, name, error))
        return false;
    if (entry->node->value.kind == VALUE_MAP)
        return compile_resource_keys(arena, entry->node, keys, error);
    return formula_compile(arena, expr_compile, entry->node, "count", &keys->count, error);
}
