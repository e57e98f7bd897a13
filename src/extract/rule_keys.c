#include "extract/rule_keys.h"

#include "base/text.h"
#include "format/json_path.h"

#include <ctype.h>

enum { HIGHEST_SIGNAL = 64, HIGHEST_STATUS = 255 };

static bool starts_name(char c)
{
    return isalpha((unsigned char)c) || c == '_';
}

static bool starts_substitution(const char *text)
{
    return text[0] == '$' && (starts_name(text[1]) || (text[1] == '{' && !isdigit((unsigned char)text[2])));
}

static bool is_template(const struct node *node)
{
    if (node->value.kind != VALUE_TEXT)
        return false;
    for (const char *at = node->value.text; *at; at++)
        if (starts_substitution(at))
            return true;
    return false;
}

bool rule_key_is_form(const struct node *node)
{
    return node_entry(node, "if") || node_entry(node, "for");
}

bool rule_key_is_identifier(const char *name)
{
    if (!starts_name(*name))
        return false;
    while (text_is_name_character(*name))
        name++;
    return !*name;
}

bool rule_key_literal(const struct node *node, const char *key, struct error *error)
{
    if (!node || !(is_template(node) || rule_key_is_form(node)))
        return true;
    error_at(error, node->at, "'%s' is taken as it is written: it cannot be a template or be computed", key);
    error_hint(error, "write the value itself; cells that need different ones can have a target each, with 'where'");
    return false;
}

bool rule_key_count_fits(const struct node *node, const char *key, struct error *error)
{
    if (node && node->value.kind >= VALUE_LIST && node->value.len > RULES_MOST_ENTRIES)
        return FAIL_AT(error, node->at, "'%s' has more than %d entries", key, RULES_MOST_ENTRIES);
    return true;
}

bool rule_key_excludes(const struct node *map, const char *key, const char *const *others, struct error *error)
{
    for (; *others && node_get(map, key); others++)
        if (node_get(map, *others))
            return FAIL_AT(error, node_entry(map, *others)->at, "'%s' cannot go with '%s'", *others, key);
    return true;
}

bool rule_key_bool(const struct node *map, const char *key, bool *out, struct error *error)
{
    return rule_key_literal(node_get(map, key), key, error) && node_get_bool(map, key, out, error);
}

bool rule_key_text(const struct node *map, const char *key, const char **out, struct error *error)
{
    return rule_key_literal(node_get(map, key), key, error) && node_get_text(map, key, out, error);
}

bool rule_key_decimal(const struct node *map, const char **out, struct error *error)
{
    return rule_key_text(map, "decimal", out, error) &&
           (!*out || text_equal(*out, ".") || text_equal(*out, ",") || text_equal(*out, "plain") ||
            FAIL_AT(error, node_get(map, "decimal")->at, "'decimal' must be '.', ',' or 'plain'"));
}

bool rule_key_choice(const struct node *map, const char *key, const char *const *choices, size_t count, int *out,
                     struct error *error)
{
    const char *text = NULL;
    if (!rule_key_text(map, key, &text, error))
        return false;
    if (!text)
        return true;
    for (size_t i = 0; i < count; i++) {
        if (text_equal(text, choices[i])) {
            *out = (int)i;
            return true;
        }
    }
    error_at(error, node_get(map, key)->at, "'%s' cannot be '%s'", key, text);
    error_suggest(error, text, choices, count);
    return false;
}

bool rule_key_statuses(struct arena *arena, const struct node *map, const char *key, struct value *out,
                       struct error *error)
{
    const struct node *node = node_get(map, key);
    if (!node)
        return true;
    size_t count = node_item_count(node);
    if (!count)
        return FAIL_AT(error, node->at, "'%s' lists no exit status", key);
    struct value *statuses = ARENA_ARRAY(arena, struct value, count);
    for (size_t i = 0; i < count; i++) {
        const struct node *item = node_item(node, i);
        if (!rule_key_literal(item, key, error))
            return false;
        if (item->value.kind != VALUE_INT || item->value.integer < -HIGHEST_SIGNAL ||
            item->value.integer > HIGHEST_STATUS) {
            error_at(error, item->at, "'%s' takes exit statuses from 0 to %d", key, HIGHEST_STATUS);
            error_hint(error, "a signal is its number with a minus sign: -11 for SIGSEGV");
            return false;
        }
        statuses[i] = value_int(item->value.integer);
    }
    *out = value_list(statuses, count);
    return true;
}

/* Nothing follows the end of a line, so a pattern with $name in it can only have been meant as a template. */
static const char *find_substitution(const char *pattern)
{
    if (strstr(pattern, "\\Q") || strchr(pattern, '#'))
        return NULL;
    const char *last_class = strrchr(pattern, ']');
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' && last_class > at)
            at = last_class;
        else if (starts_substitution(at))
            return at;
    }
    return NULL;
}

static bool check_pattern_node(const struct node *node, struct error *error)
{
    if (rule_key_is_form(node))
        return FAIL_AT(error, node->at, "a pattern is taken as it is written: it cannot be computed");
    if (node->value.kind == VALUE_NULL || node->value.kind >= VALUE_LIST) {
        error_at(error, node->at, "a pattern must be text, not %s", value_kind_name(node->value.kind));
        error_hint(error, "put it in single quotes");
        return false;
    }
    if (node->value.kind != VALUE_TEXT)
        return true;
    if (!node->value.len)
        return FAIL_AT(error, node->at, "the pattern is empty");
    if (strlen(node->value.text) != node->value.len)
        return FAIL_AT(error, node->at, "a pattern cannot hold a NUL: write \\x00, in single quotes");
    const char *dollar = find_substitution(node->value.text);
    if (!dollar)
        return true;
    error_at(error, node_position_in(node, (size_t)(dollar - node->value.text)),
             "a pattern is no template: this $ means the end of the line, so it can never match");
    error_hint(error, "write \\$ for a dollar sign; to compare with a name, extract a value and use 'check'");
    return false;
}

bool rule_key_pattern(struct arena *arena, const struct node *node, struct pattern **out, struct error *error)
{
    if (!node)
        return true;
    if (!check_pattern_node(node, error))
        return false;
    *out = pattern_compile(arena, value_string(arena, node->value), error);
    if (!*out)
        error_locate(error, node->at);
    return *out != NULL;
}

bool rule_key_template(struct arena *arena, const struct node *node, const struct expr **out, struct name_uses *names,
                       struct error *error)
{
    if (!node)
        return true;
    *out = expr_compile(arena, node, error);
    if (*out)
        expr_names(*out, arena, names);
    return *out != NULL;
}

static bool check_one_text(const struct node *node, const char *key, struct error *error)
{
    if (node && node->value.kind >= VALUE_LIST && !node_entry(node, "if"))
        return FAIL_AT(error, node->at, "'%s' must be text, not %s", key, value_kind_name(node->value.kind));
    return true;
}

bool rule_key_file(struct arena *arena, const struct node *map, const struct expr **file, const struct expr **json,
                   struct name_uses *names, struct error *error)
{
    const struct node *name = node_get(map, "file"), *path = node_get(map, "json");
    if (!check_one_text(name, "file", error) || !check_one_text(path, "json", error))
        return false;
    if (path && !name) {
        error_at(error, node_entry(map, "json")->at, "'json' needs a 'file' to look in");
        error_hint(error, "for a command that prints JSON, give the target 'stdout: out.json' and name that file");
        return false;
    }
    if (path && path->value.kind < VALUE_LIST && !is_template(path) &&
        !json_path_check(value_string(arena, path->value), error)) {
        error_locate(error, path->at);
        return false;
    }
    return rule_key_template(arena, name, file, names, error) && rule_key_template(arena, path, json, names, error);
}
