#include "recipe/serve.h"

#include "base/text.h"
#include "recipe/keys.h"

/* Those of `defaults` are meant for other targets. */
static bool drop_job_keys(struct target *target, const struct node *own, struct error *error)
{
    static const char *const in_folder = "its folder changes while it is up; let a target that it needs make the files";
    static const char *const of_clients = "give it to the targets that use the service";
    static const struct {
        enum target_key key;
        const char *name;
        const char *const *hint;
    } keys[] = {
        {KEY_REPEAT, "repeat", &of_clients},       {KEY_WARMUP, "warmup", &of_clients},
        {KEY_PAIRED, "paired", &of_clients},       {KEY_ALWAYS, "always", &of_clients},
        {KEY_EXCLUSIVE, "exclusive", &of_clients}, {KEY_STALL, "stall", &of_clients},
        {KEY_OUTPUTS, "outputs", &in_folder},      {KEY_PUBLISH, "publish", &in_folder},
        {KEY_SAME_AS, "same_as", &in_folder},      {KEY_DEPFILE, "depfile", &in_folder},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        target->keys->of[keys[i].key] = NULL;
        if (node_get(own, keys[i].name)) {
            error_at(error, node_entry(own, keys[i].name)->at, "a service cannot have '%s'", keys[i].name);
            error_hint(error, "%s", *keys[i].hint);
            return false;
        }
    }
    return true;
}

static bool compile_ready(struct arena *arena, const struct node *ready, struct target_keys *keys, struct error *error)
{
    if (!ready)
        return true;
    if (!node_check_keys(ready, recipe_ready_keys, "'ready'", error) ||
        !node_get_text(ready, "match", &keys->ready_match, error) ||
        !formula_compile(arena, expr_compile_words, node_get(ready, "run"), "ready", &keys->of[KEY_READY], error)) {
        if (ready->value.kind != VALUE_MAP)
            error_hint(error, "write {match: PATTERN} or {run: COMMAND}");
        return false;
    }
    if (!keys->ready_match == !keys->of[KEY_READY])
        return FAIL_AT(error, ready->at, "'ready' has either 'match' or 'run'");
    if (!keys->ready_match || pattern_compile(arena, keys->ready_match, error))
        return true;
    error_locate(error, node_get(ready, "match")->at);
    return false;
}

bool serve_compile(struct arena *arena, struct target *target, const struct node *own, struct error *error)
{
    struct formula **of = target->keys->of;
    const struct node *serve = node_get(target->keys->node, "serve");
    bool is_switch = serve && serve->value.kind == VALUE_BOOL;
    target->serves = is_switch ? serve->value.boolean : serve != NULL;
    if (!target->serves)
        return true;
    if (!of[KEY_RUN] && !of[KEY_SHELL])
        return FAIL_AT(error, serve->at, "a service needs 'run' or 'shell'");
    if (text_equal(target->name, "run") || text_equal(target->name, "ready") || text_equal(target->name, "hook"))
        return FAIL_AT(error, target->at, "a service cannot be called '%s': xbench has its own use for %s.log",
                       target->name, target->name);
    if (!drop_job_keys(target, own, error))
        return false;
    return is_switch ||
           (node_check_keys(serve, recipe_serve_keys, "'serve'", error) &&
            compile_ready(arena, node_get(serve, "ready"), target->keys, error) &&
            formula_compile(arena, expr_compile_words, node_get(serve, "setup"), "setup", &of[KEY_SETUP], error) &&
            formula_compile(arena, expr_compile_words, node_get(serve, "reset"), "reset", &of[KEY_RESET], error) &&
            formula_compile(arena, expr_compile_words, node_get(serve, "stop"), "stop", &of[KEY_STOP], error) &&
            formula_compile(arena, expr_compile, node_get(serve, "clients"), "clients", &of[KEY_CLIENTS], error));
}

enum port_source target_port_source(const struct target *target)
{
    const struct name *name = names_find(target->keys->names, "port");
    if (rules_give(target->read, "port"))
        return PORT_EXTRACTED;
    if (name->kind == NAME_PORT)
        return target->keys->uses.port ? PORT_CHOSEN : PORT_NONE;
    return name->kind <= NAME_LET ? PORT_FIXED : PORT_NONE;
}

static bool check_service(const struct target *target, struct error *error)
{
    const struct target_keys *keys = target->keys;
    enum port_source source = target_port_source(target);
    const struct name *name = names_find(keys->names, "port");
    if (source == PORT_FIXED && name->reach.axes & ~target->axes)
        return FAIL_AT(error, target->at, "'port' depends on an axis that the service '%s' does not have",
                       target->name);
    if (keys->ready_match || keys->of[KEY_READY] || source == PORT_CHOSEN || source == PORT_FIXED)
        return true;
    error_at(error, node_entry(keys->node, "serve")->at, "nothing says when the service '%s' is ready", target->name);
    error_hint(error, "tell it to listen on $port, name its fixed port with let: {port: NUMBER}, or give 'ready'");
    return false;
}

bool serve_check_ports(const struct recipe *recipe, struct error *error)
{
    VEC_EACH (target, &recipe->targets) {
        if (target->serves && !check_service(target, error))
            return false;
        VEC_EACH (need, &target->needs) {
            const struct target *needed = &recipe->targets.items[need->target];
            if (!need->names_port || target_port_source(needed) != PORT_NONE)
                continue;
            error_at(error, need->at, "the service '%s' has no port", needed->name);
            error_hint(error, "tell it to listen on $port, or name its fixed port with let: {port: NUMBER}");
            return false;
        }
    }
    return true;
}

static bool is_port_named(const struct recipe *recipe, const struct target *service)
{
    VEC_EACH (target, &recipe->targets)
        VEC_EACH (need, &target->needs)
            if (need->names_port && &recipe->targets.items[need->target] == service)
                return true;
    return false;
}

static const char *port_warning(const struct recipe *recipe, struct arena *arena)
{
    VEC_EACH (service, &recipe->targets) {
        if (!service->serves || target_port_source(service) != PORT_CHOSEN || is_port_named(recipe, service))
            continue;
        VEC_EACH (target, &recipe->targets)
            if (!target->serves && target->keys->uses.port)
                return arena_printf(arena, "in '%s', $port is a free port of its own; the service's is ${%s.port}",
                                    target->name, service->name);
    }
    return NULL;
}

static bool is_client(const struct target *target, uint32_t service)
{
    VEC_EACH (need, &target->needs)
        if (need->target == service)
            return !target->serves;
    return false;
}

/* With `setup` or `reset`, the recipe has said what state its clients find. */
static const char *state_warning(const struct recipe *recipe, uint32_t id, struct arena *arena)
{
    const struct target *service = &recipe->targets.items[id];
    if (!service->serves || service->keys->of[KEY_SETUP] || service->keys->of[KEY_RESET])
        return NULL;
    VEC_EACH (target, &recipe->targets)
        VEC_EACH (need, &target->needs)
            if (is_client(target, id) && is_client(&recipe->targets.items[need->target], id))
                return arena_printf(arena,
                                    "'%s' may start again between '%s' and '%s', and then has lost what the first left "
                                    "in it: load data with serve: {setup: COMMAND}",
                                    service->name, recipe->targets.items[need->target].name, target->name);
    return NULL;
}

const char *serve_warning(const struct recipe *recipe, struct arena *arena)
{
    const char *warning = port_warning(recipe, arena);
    for (uint32_t id = 0; !warning && id < recipe->targets.len; id++)
        warning = state_warning(recipe, id, arena);
    return warning;
}
