/* Compiles `extract`. */
#include "base/text.h"
#include "extract/rule_keys.h"

const struct key_doc extract_keys[] = {
    {"match", "a pattern; the value is its first group, or else the whole match"},
    {"file", "the file to read, relative to the job's folder; default: the job's output"},
    {"json", "the way to the value inside a JSON file"},
    {"value", "a template that computes the value"},
    {"pick", "which of several: first, last, min, max, sum, mean, median or all"},
    {"type", "number, text or file"},
    {"optional", "null, not a failure, when it cannot be read"},
    {"on_failure", "read it from a job that failed too"},
    {"unit", "the unit to convert the value to, which reports show"},
    {"decimal", "the decimal mark, a point or a comma; the other may set off thousands"},
    {"better", "lower or higher"},
    {NULL, NULL},
};

static const char *const picks[] = {"first", "last", "min", "max", "sum", "mean", "median", "all"};

const char *pick_name(enum pick pick)
{
    return picks[pick == PICK_UNSAID ? PICK_FIRST : pick];
}

static bool check_name(const struct node_entry *entry, struct error *error)
{
    static const char *const reserved[] = {"status", "reason", "returncode", "seconds", "target",
                                           "stale",  "rows",   "log",        "dir",     "root",
                                           "here",   "output", "cell",       "rep",     "env"};
    if (!rule_key_is_identifier(entry->name)) {
        error_at(error, entry->at, "'%s' cannot name a value", entry->name);
        error_hint(error, "use letters, digits and '_', and start with no digit");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_equal(entry->name, reserved[i])) {
            error_at(error, entry->at, "'%s' is a reserved name", entry->name);
            error_hint(error, "give the value another name, such as 'job_%s'", entry->name);
            return false;
        }
    }
    return true;
}

static bool read_choices(const struct node *node, struct extracted *value, struct extraction *how, struct error *error)
{
    static const char *const types[] = {"number", "text", "file"}, *const ways[] = {"lower", "higher"};
    int pick = PICK_UNSAID, type = TYPE_UNSAID, way = -1;
    if (!rule_key_choice(node, "pick", picks, COUNT_OF(picks), &pick, error) ||
        !rule_key_choice(node, "type", types, COUNT_OF(types), &type, error) ||
        !rule_key_choice(node, "better", ways, COUNT_OF(ways), &way, error))
        return false;
    how->pick = (enum pick)pick;
    how->type = (enum wanted_type)type;
    if (way >= 0)
        value->better = way == 0 ? BETTER_LOWER : BETTER_HIGHER;
    return true;
}

static bool check_source(const struct node *node, const struct extraction *how, struct error *error)
{
    if (how->match || how->value || how->json)
        return true;
    if (!how->file)
        return FAIL_AT(error, node->at, "a value needs 'match', 'file' or 'value'");
    if (how->pick != PICK_UNSAID)
        return FAIL_AT(error, node_entry(node, "pick")->at,
                       "'pick' needs 'match' or 'json' to find what it picks from");
    if (how->type == TYPE_FILE) {
        error_at(error, node_entry(node, "type")->at, "'type: file' needs 'match', 'json' or 'value' to give the path");
        error_hint(error, "to copy a file whose path you know, write {value: PATH, type: file}");
        return false;
    }
    return true;
}

/* What is ranked or has a unit must be a number. */
static bool settle_type(const struct node *node, const struct extracted *value, struct extraction *how,
                        struct error *error)
{
    const char *numeric = value->unit ? "unit" : NULL;
    if (value->better)
        numeric = "better";
    if (numeric && how->type == TYPE_UNSAID)
        how->type = TYPE_NUMBER;
    if (how->decimal)
        numeric = "decimal";
    how->unit = value->unit;
    if (how->type != TYPE_TEXT && how->type != TYPE_FILE)
        return true;
    const char *type = how->type == TYPE_TEXT ? "text" : "file";
    if (numeric)
        return FAIL_AT(error, node_entry(node, numeric)->at, "'%s' is for numbers, but the type is %s", numeric, type);
    if (pick_needs_numbers(how->pick) || (how->pick == PICK_ALL && how->type == TYPE_FILE))
        return FAIL_AT(error, node_entry(node, "pick")->at, "'pick: %s' cannot go with 'type: %s'",
                       pick_name(how->pick), type);
    return true;
}

static bool compile_long_form(struct arena *arena, const struct node *node, struct extracted *value,
                              struct extraction *how, struct error *error)
{
    return node_check_keys(node, extract_keys, "an extracted value", error) &&
           rule_key_excludes(node, "value", (const char *const[]){"match", "file", "json", NULL}, error) &&
           rule_key_excludes(node, "match", (const char *const[]){"json", NULL}, error) &&
           rule_key_pattern(arena, node_get(node, "match"), &how->match, error) &&
           rule_key_file(arena, node, &how->file, &how->json, &how->names, error) &&
           rule_key_template(arena, node_get(node, "value"), &how->value, &how->names, error) &&
           rule_key_bool(node, "optional", &how->optional, error) &&
           rule_key_bool(node, "on_failure", &how->on_failure, error) &&
           rule_key_text(node, "unit", &value->unit, error) && rule_key_decimal(node, &how->decimal, error) &&
           read_choices(node, value, how, error) && check_source(node, how, error) &&
           settle_type(node, value, how, error);
}

/* All that `better` means for a result is `type: number`. */
static struct value source_of(struct arena *arena, const struct node *node, const struct extraction *how,
                              bool with_unit)
{
    struct fields fields = {0};
    if (node->value.kind != VALUE_MAP) {
        VEC_ADD(arena, &fields, (struct field){"match", node->value});
        return value_map(fields.items, fields.len);
    }
    for (const struct key_doc *key = extract_keys; key->name; key++) {
        struct value given = node_to_value(arena, node_get(node, key->name));
        if (text_equal(key->name, "type") && how->type == TYPE_NUMBER)
            given = value_text("number");
        if (given.kind != VALUE_NULL && (with_unit || !text_equal(key->name, "unit")) &&
            !text_equal(key->name, "better"))
            VEC_ADD(arena, &fields, (struct field){key->name, given});
    }
    return value_map(fields.items, fields.len);
}

static bool compile_value(struct arena *arena, const struct node_entry *entry, struct extracted *value,
                          struct error *error)
{
    struct extraction *how = ARENA_NEW(arena, struct extraction);
    *how = (struct extraction){.pick = PICK_UNSAID, .type = TYPE_UNSAID};
    *value = (struct extracted){.name = entry->name, .at = entry->at, .how = how};
    if (!check_name(entry, error))
        return false;
    if (entry->node->value.kind == VALUE_MAP && !rule_key_is_form(entry->node))
        return compile_long_form(arena, entry->node, value, how, error);
    if (rule_key_pattern(arena, entry->node, &how->match, error))
        return true;
    if (rule_key_is_form(entry->node) || (entry->node->value.kind == VALUE_TEXT && *entry->node->value.text == '$'))
        error_hint(error, "a value that is computed is written {value: ...}");
    return false;
}

bool extractions_compile(struct arena *arena, const struct node *extract, struct rules *rules, struct error *error)
{
    if (!extract)
        return true;
    if (!node_expect(extract, VALUE_MAP, "'extract'", error) || !rule_key_count_fits(extract, "extract", error))
        return false;
    for (const struct node_entry *entry = extract->entries; entry < extract->entries + extract->value.len; entry++) {
        struct extracted value;
        if (entry->node->value.kind == VALUE_NULL)
            continue;
        if (!compile_value(arena, entry, &value, error))
            return false;
        VEC_ADD(arena, &rules->values, value);
        VEC_EACH (use, &value.how->names)
            VEC_ADD(arena, &rules->names, *use);
    }
    return true;
}

struct value extractions_source(struct arena *arena, const struct node *extract, const struct rules *rules,
                                bool with_units)
{
    struct fields fields = {0};
    VEC_EACH (value, &rules->values)
        VEC_ADD(arena, &fields,
                {value->name, source_of(arena, node_get(extract, value->name), value->how, with_units)});
    return fields.len ? value_map(fields.items, fields.len) : value_null();
}
