/* A JSON Schema (draft 7) of recipes, for editors. Its keys and descriptions are those of the loader's own tables. It
 * takes every recipe that the loader does; what depends on names and values is left to `xbench check`. */
#include "base/text.h"
#include "cli/subcommand.h"
#include "expr/compile.h"
#include "format/yaml.h"
#include "recipe/choosing.h"
#include "recipe/keys.h"
#include "report/report.h"

/* Shapes are written in YAML's flow style, which needs no quotes. */
#define REF(name) "{$ref: '#/definitions/" name "'}"
#define OR_COMPUTED(shape) "{anyOf: [" shape ", " REF("computed") "]}"
#define EACH(shape) "{type: [object, 'null'], additionalProperties: " shape "}"
#define ONE_OR_MANY(shape) "{if: {type: array}, then: {items: " shape "}, else: " shape "}"
#define CHOICE(names) OR_COMPUTED("{enum: [" names "]}")
#define BOOLEAN OR_COMPUTED("{type: boolean}")
#define AT_LEAST(least) OR_COMPUTED("{type: integer, minimum: " #least "}")
#define MAPPING(name) OR_COMPUTED("{type: object, allOf: [" REF(name) "]}")

enum { MOST_SHAPES = 20 };

struct definition {
    const char *name;
    const struct key_doc *keys;
    const char *besides; /* further keywords. Without a `type`, what is no mapping passes, as a short form */
    struct {
        const char *key, *shape;
    } shapes[MOST_SHAPES]; /* a key that is not here takes anything */
};

#define ONLY_MAPPING "{type: [object, 'null']}"

static const struct definition top = {
    "recipe",
    recipe_top_keys,
    "{$schema: 'http://json-schema.org/draft-07/schema#', title: xbench recipe, type: object,"
    " patternProperties: {^x-: {description: skipped by xbench; a place for anchors}}}",
    {{"xbench", "{enum: [1, null]}"},
     {"jobs", "{anyOf: [{const: auto}, " AT_LEAST(1) "]}"},
     {"executor", CHOICE("local, slurm")},
     {"params", EACH(REF("parameter"))},
     {"axes", EACH(REF("axis"))},
     {"let", ONLY_MAPPING},
     {"search", MAPPING("search")},
     {"targets", EACH(REF("target"))},
     {"defaults", REF("target")},
     {"failures", EACH(REF("failure"))},
     {"resources", EACH(REF("resource"))},
     {"reports", EACH(REF("report"))},
     {"keep", AT_LEAST(0)},
     {"failure_exit", AT_LEAST(0)}},
};

static const struct definition definitions[] = {
    {"parameter", recipe_param_keys,
     .shapes = {{"required", BOOLEAN},
                {"keyed", BOOLEAN},
                {"type", CHOICE("path, text, integer, number, boolean, list")}}},
    {"axis", .keys = recipe_axis_keys},
    {"target",
     recipe_target_keys,
     ONLY_MAPPING,
     {{"let", ONLY_MAPPING},
      {"partial", BOOLEAN},
      {"best", MAPPING("winners")},
      {"repeat", "{anyOf: [" AT_LEAST(1) ", " MAPPING("repeat") "]}"},
      {"warmup", AT_LEAST(0)},
      {"exclusive", BOOLEAN},
      {"stream", BOOLEAN},
      {"local", BOOLEAN},
      {"serve", "{type: [boolean, object, 'null'], allOf: [" REF("serve") "]}"},
      {"observe", BOOLEAN},
      {"always", BOOLEAN},
      {"checkout", OR_COMPUTED(REF("checkout"))},
      {"publish", ONE_OR_MANY(OR_COMPUTED(REF("publish")))},
      {"failures", EACH(REF("failure"))},
      {"extract", EACH(REF("extract"))},
      {"rows", MAPPING("rows")},
      {"check", ONE_OR_MANY(REF("check"))}}},
    {"serve", recipe_serve_keys, .shapes = {{"ready", REF("ready")}, {"clients", AT_LEAST(1)}}},
    {"ready", recipe_ready_keys, .besides = ONLY_MAPPING},
    {"checkout", .keys = recipe_checkout_keys},
    {"search", recipe_search_keys, .shapes = {{"budget", AT_LEAST(1)}, {"batch", AT_LEAST(1)}, {"seed", AT_LEAST(0)}}},
    {"winners", recipe_best_keys, .shapes = {{"top", AT_LEAST(1)}}},
    {"repeat", recipe_repeat_keys, .shapes = {{"min", AT_LEAST(1)}, {"max", AT_LEAST(6)}}},
    {"publish", .keys = recipe_publish_keys},
    {"failure", failure_rule_keys,
     .shapes = {{"expected", BOOLEAN},
                {"kill", BOOLEAN},
                {"transient", BOOLEAN},
                {"retry", AT_LEAST(0)},
                {"stop", "{anyOf: [{type: boolean}, " AT_LEAST(0) "]}"}}},
    {"extract", extract_keys,
     .shapes = {{"pick", CHOICE("first, last, min, max, sum, mean, median, all")},
                {"type", CHOICE("number, text, file")},
                {"optional", BOOLEAN},
                {"on_failure", BOOLEAN},
                {"better", CHOICE("lower, higher")}}},
    {"rows", rows_keys, .shapes = {{"read", EACH(OR_COMPUTED(REF("rows")))}, {"units", ONLY_MAPPING}}},
    {"check", .keys = check_keys},
    {"resource", recipe_resource_keys, .shapes = {{"count", AT_LEAST(1)}, {"guard", MAPPING("guard")}}},
    {"guard", recipe_guard_keys, .shapes = {{"after", BOOLEAN}}},
    {"report",
     report_keys,
     ONLY_MAPPING,
     {{"best", MAPPING("best")},
      {"pareto", MAPPING("pareto")},
      {"pivot", MAPPING("pivot")},
      {"compare", MAPPING("compare")},
      {"plot", MAPPING("plot")},
      {"limit", AT_LEAST(0)},
      {"check", ONE_OR_MANY(REF("check"))},
      {"show", BOOLEAN},
      {"raw", BOOLEAN},
      {"sparse", BOOLEAN}}},
    {"best", report_best_keys, .shapes = {{"top", AT_LEAST(1)}}},
    {"pareto", .keys = report_pareto_keys},
    {"pivot", .keys = report_pivot_keys},
    {"compare", report_compare_keys, .shapes = {{"better", CHOICE("lower, higher")}}},
    {"plot", .keys = report_plot_keys},
    {"if", compile_if_keys, .besides = "{type: object, required: [if, then]}"},
    {"for", compile_for_keys, .besides = "{type: object, required: [for, yield]}"},
};

/* What may stand in place of a value of any type. */
static const char COMPUTED[] =
    "{anyOf: [{type: string, pattern: '[$]'}, {type: 'null'}, " REF("if") ", " REF("for") "]}";

static bool add_shape(struct arena *arena, const char *shape, struct fields *fields, struct error *error)
{
    if (!shape)
        return true;
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){.path = "the schema", .folder = "/", .text = shape, .len = strlen(shape)};
    const struct node *node = yaml_parse(arena, source, error);
    struct value value = node_to_value(arena, node);
    /* Draft 7 ignores all that stands beside a reference, such as the description. */
    if (value_find(value, "$ref"))
        return add_shape(arena, arena_printf(arena, "{allOf: [%s]}", shape), fields, error);
    for (size_t i = 0; i < value.len; i++)
        VEC_ADD(arena, fields, value.fields[i]);
    return node != NULL;
}

static const char *shape_of(const struct definition *definition, const char *key)
{
    for (size_t i = 0; i < MOST_SHAPES && definition->shapes[i].key; i++)
        if (text_equal(definition->shapes[i].key, key))
            return definition->shapes[i].shape;
    return NULL;
}

static bool define(struct arena *arena, const struct definition *definition, struct fields *fields, struct error *error)
{
    struct fields properties = {0};
    for (const struct key_doc *key = definition->keys; key->name; key++) {
        struct fields property = {0};
        VEC_ADD(arena, &property, {"description", value_text(key->help)});
        if (!add_shape(arena, shape_of(definition, key->name), &property, error))
            return false;
        VEC_ADD(arena, &properties, {key->name, value_map(property.items, property.len)});
    }
    if (!add_shape(arena, definition->besides, fields, error))
        return false;
    VEC_ADD(arena, fields, {"properties", value_map(properties.items, properties.len)});
    VEC_ADD(arena, fields, {"additionalProperties", value_bool(false)});
    return true;
}

static bool print_schema(struct arena *arena, struct console *console, struct error *error)
{
    struct fields schema = {0}, defined = {0}, computed = {0};
    if (!define(arena, &top, &schema, error) || !add_shape(arena, COMPUTED, &computed, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct fields fields = {0};
        if (!define(arena, &definitions[i], &fields, error))
            return false;
        VEC_ADD(arena, &defined, {definitions[i].name, value_map(fields.items, fields.len)});
    }
    VEC_ADD(arena, &defined, {"computed", value_map(computed.items, computed.len)});
    VEC_ADD(arena, &schema, {"definitions", value_map(defined.items, defined.len)});
    console_print_json(console, value_map(schema.items, schema.len));
    return true;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct error error;
    if (arguments->recipe || arguments->words.len) {
        error_set(&error, "'schema' takes no arguments");
        error_hint(&error, "it is the same for every recipe; 'xbench check RECIPE' looks for mistakes in one");
        return console_fail(console, &error);
    }
    return print_schema(arena, console, &error) ? EXIT_OK : console_fail(console, &error);
}

const struct subcommand cmd_schema = {
    .name = "schema",
    .usage = "",
    .summary = "print a JSON Schema of recipes, for editors",
    .details = "Prints a JSON Schema with which an editor can complete a recipe's keys, describe them, and mark "
               "unknown ones.",
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
