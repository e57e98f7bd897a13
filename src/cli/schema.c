#include "cli/schema.h"

#include "base/text.h"
#include "expr/compile.h"
#include "recipe/keys.h"
#include "report/report.h"
#include "format/json.h"
#include "format/yaml.h"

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
      {"repeat", AT_LEAST(1)},
      {"warmup", AT_LEAST(0)},
      {"exclusive", BOOLEAN},
      {"stream", BOOLEAN},
      {"local", BOOLEAN},
      {"always", BOOLEAN},
      {"publish", ONE_OR_MANY(OR_COMPUTED(REF("publish")))},
      {"failures", EACH(REF("failure"))},
      {"extract", EACH(REF("extract"))},
      {"rows", MAPPING("rows")},
      {"check", ONE_OR_MANY(REF("check"))}}},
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
    {"rows", rows_keys, .shapes = {{"read", EACH(OR_COMPUTED(REF("rows")))}}},
    {"check", .keys = job_check_keys},
    {"resource", recipe_resource_keys, .shapes = {{"count", AT_LEAST(1)}, {"guard", MAPPING("guard")}}},
    {"guard", recipe_guard_keys, .shapes = {{"after", BOOLEAN}}},
    {"report",
     report_keys,
     ONLY_MAPPING,
     {{"best", MAPPING("best")},
      {"pivot", MAPPING("pivot")},
      {"compare", MAPPING("compare")},
      {"plot", MAPPING("plot")},
      {"limit", AT_LEAST(0)},
      {"check", ONE_OR_MANY(REF("report_check"))},
      {"show", BOOLEAN},
      {"raw", BOOLEAN},
      {"sparse", BOOLEAN}}},
    {"best", .keys = report_best_keys},
    {"pivot", .keys = report_pivot_keys},
    {"compare", report_compare_keys, .shapes = {{"better", CHOICE("lower, higher")}}},
    {"plot", .keys = report_plot_keys},
    {"report_check", .keys = report_check_keys},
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

bool schema_write(struct arena *arena, struct buf *out, struct error *error)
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
    json_write(out, value_map(schema.items, schema.len), JSON_INDENTED);
    buf_putc(out, '\n');
    return true;
}
