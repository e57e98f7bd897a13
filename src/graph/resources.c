#include "graph/resources.h"

#include "base/path.h"
#include "base/text.h"
#include "graph/private.h"

enum { MOST_COUNT = 1000 * 1000, MOST_DEVICES = 4096 };

static void split_devices(const char *list, struct arena *arena, struct strings *devices)
{
    while (list && *list) {
        size_t len = strcspn(list += strspn(list, ", "), ", ");
        const char *device = arena_strndup(arena, list, len);
        /* To CUDA and ROCm, -1 ends the list. */
        if (text_equal(device, "-1"))
            return;
        if (len && !strings_contain(devices, device))
            VEC_ADD(arena, devices, device);
        list += len;
    }
}

static bool check_devices(const struct formula *formula, const struct strings *devices, struct error *error)
{
    if (!devices->len || devices->len > MOST_DEVICES)
        return FAIL_AT(error, formula->node->at, "'devices' must list from 1 to %d devices", MOST_DEVICES);
    for (size_t i = 0; i < devices->len; i++) {
        const char *device = devices->items[i];
        if (!*device || strchr(device, ','))
            return FAIL_AT(error, formula->node->at, "'%s' cannot be a device: write a list, as in [0, 1]", device);
        if (strings_contain(&(struct strings){.items = devices->items, .len = i}, device))
            return FAIL_AT(error, formula->node->at, "the device '%s' is listed twice", device);
    }
    return true;
}

bool variable_check_name(const struct formula *formula, const char *name, struct error *error)
{
    if (!*name || strchr(name, '='))
        return FAIL_AT(error, formula->node->at, "'%s' cannot be the name of a variable", name);
    if (text_equal(name, "XBENCH_DIR") || text_equal(name, "XBENCH_CELL") || text_equal(name, "XBENCH_TARGET"))
        return FAIL_AT(error, formula->node->at, "xbench sets %s itself", name);
    return true;
}

bool resource_pool(const struct recipe *recipe, uint32_t resource, struct arena *arena, struct pool *pool,
                   struct error *error)
{
    const struct resource_keys *keys = recipe->resources.items[resource].keys;
    struct scope *scope = recipe_scope(recipe);
    *pool = (struct pool){.count = 1, .has_devices = keys->devices != NULL};
    const struct formula *devices = keys->devices;
    if (!devices)
        return formula_count(keys->count, scope, arena, 1, MOST_COUNT, &pool->count, error);
    if (!formula_texts(devices, scope, arena, &pool->devices, error) ||
        !formula_text(keys->env, scope, arena, &pool->env, error) ||
        (pool->env && !variable_check_name(keys->env, pool->env, error)))
        return false;
    pool->from_environment = pool->devices.len == 1 && text_equal(pool->devices.items[0], "auto");
    if (pool->from_environment) {
        if (!pool->env)
            return FAIL_AT(error, devices->node->at, "'devices: auto' needs 'env', the variable that lists them");
        pool->devices.len = 0;
        split_devices(getenv(pool->env), arena, &pool->devices);
    }
    pool->count = (uint32_t)pool->devices.len;
    return pool->from_environment || check_devices(devices, &pool->devices, error);
}

const char *device_stand_in(const char *resource, struct arena *arena)
{
    size_t len = strlen(resource);
    char *text = arena_alloc(arena, len + 2);
    text[0] = '$';
    memcpy(text + 1, resource, len + 1);
    return text;
}

static bool look_up_device(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                           struct error *error)
{
    struct device_scope *own = (struct device_scope *)scope;
    const struct name *name = names_find(own->resolver.names, use->name);
    if (!name || name->kind != NAME_RESOURCE)
        return resolver_lookup(&own->resolver, name, use, out, error);
    *out = value_text(own->device ? own->device : device_stand_in(name->text, arena));
    return true;
}

void device_scope_init(struct device_scope *scope, const struct recipe *recipe, const char *device, struct arena *arena)
{
    scope->scope = (struct scope){.lookup = look_up_device, .root = recipe->root};
    scope->device = device;
    scope->resolver =
        (struct resolver){.recipe = recipe, .names = recipe->keys->names, .scope = &scope->scope, .arena = arena};
}

bool resource_rules(const struct recipe *recipe, uint32_t resource, const char *device, struct arena *arena,
                    struct resource_rules *rules, struct error *error)
{
    const struct resource_keys *keys = recipe->resources.items[resource].keys;
    struct device_scope own;
    struct scope *scope = &own.scope;
    device_scope_init(&own, recipe, device, arena);
    *rules = (struct resource_rules){.busy = keys->busy};
    if (!formula_text(keys->lock, scope, arena, &rules->lock, error) ||
        !formula_texts(keys->guard, scope, arena, &rules->guard, error) ||
        !formula_texts(keys->prepare, scope, arena, &rules->prepare, error) ||
        !formula_texts(keys->recover, scope, arena, &rules->recover, error) ||
        !formula_text(keys->message, scope, arena, &rules->message, error) ||
        !formula_seconds(keys->wait, scope, arena, &rules->wait, error) ||
        !formula_bool(keys->after, scope, arena, &rules->after, error))
        return false;
    if (rules->lock && !*rules->lock)
        return formula_refuse(keys->lock, "a path", value_text(""), error);
    if (rules->lock)
        rules->lock = path_resolve(arena, recipe->root, rules->lock);
    return true;
}
