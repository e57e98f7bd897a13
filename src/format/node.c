#include "format/node.h"

#include "base/text.h"

#include <inttypes.h>
#include <sys/param.h>

const struct node_entry *node_entry(const struct node *map, const char *name)
{
    if (!map || map->value.kind != VALUE_MAP)
        return NULL;
    if (map->keys) {
        /* A caller may have copied the node and given it other entries. */
        uint32_t id = map_find(map->keys, name, strlen(name));
        if (id < map->value.len && text_equal(map->entries[id].name, name))
            return &map->entries[id];
        if (id == NO_ID && map->keys->keys.len == map->value.len)
            return NULL;
    }
    for (size_t i = 0; i < map->value.len; i++)
        if (text_equal(map->entries[i].name, name))
            return &map->entries[i];
    return NULL;
}

const struct node *node_get(const struct node *map, const char *name)
{
    const struct node_entry *entry = node_entry(map, name);
    return entry && entry->node->value.kind != VALUE_NULL ? entry->node : NULL;
}

size_t node_item_count(const struct node *node)
{
    if (!node || node->value.kind == VALUE_NULL)
        return 0;
    return node->value.kind == VALUE_LIST ? node->value.len : 1;
}

const struct node *node_item(const struct node *node, size_t index)
{
    return node->value.kind == VALUE_LIST ? node->items[index] : node;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Walks the source beside the text. They differ only in white space, escapes and doubled quotes. */
static const char *find_written(const struct node *scalar, size_t offset, const char *end)
{
    const char *at = scalar->written, *text = scalar->value.text;
    char style = *at;
    if (style == '"' || style == '\'')
        at++;
    while ((style == '|' || style == '>') && at < end && *at != '\n')
        at++;
    size_t len = scalar->value.len;
    for (size_t i = 0; at < end && i < len;) {
        bool escape = style == '"' && *at == '\\' && end - at > 1;
        uint32_t character;
        if (escape && (at[1] == '\n' || at[1] == '\r')) {
            for (at++; at < end && is_space(*at);)
                at++;
        } else if (is_space(*at) && *at != text[i] && !(is_space(text[i]) && i >= offset)) {
            at++;
        } else if (i >= offset) {
            break;
        } else if (escape) {
            at += MIN(2 + text_escape_digits(at[1]), (size_t)(end - at));
            i += utf8_decode(text + i, len - i, &character);
        } else if (*at == text[i++]) {
            at += style == '\'' && *at == '\'' && end - at > 1 ? 2 : 1;
        }
    }
    return at;
}

struct position node_position_in(const struct node *scalar, size_t offset)
{
    struct position at = scalar->at;
    if (!scalar->written || !at.source || scalar->value.kind != VALUE_TEXT)
        return at;
    const char *start = at.source->text, *end = start + at.source->len;
    if ((uintptr_t)scalar->written < (uintptr_t)start || (uintptr_t)scalar->written >= (uintptr_t)end)
        return at;
    const char *stop = find_written(scalar, offset, end);
    for (const char *c = scalar->written; c < stop; c++) {
        at.line += *c == '\n';
        at.column = *c == '\n' ? 1 : at.column + ((*c & 0xc0) != 0x80);
    }
    return at;
}

static bool is_scalar(const struct node *node)
{
    return node->value.kind != VALUE_LIST && node->value.kind != VALUE_MAP;
}

static bool refuse_kind(const struct node *node, const char *wanted, const char *what, struct error *error)
{
    if (node->value.kind == VALUE_TEXT)
        return FAIL_AT(error, node->at, "%s must be %s, not the text '%.60s'", what, wanted, node->value.text);
    return FAIL_AT(error, node->at, "%s must be %s, not %s", what, wanted, value_kind_name(node->value.kind));
}

bool node_expect(const struct node *node, enum value_kind kind, const char *what, struct error *error)
{
    if (!node)
        return FAIL(error, "%s is missing", what);
    if (node->value.kind == kind || (kind == VALUE_FLOAT && node->value.kind == VALUE_INT))
        return true;
    refuse_kind(node, value_kind_name(kind), what, error);
    if (kind == VALUE_TEXT && node->value.kind != VALUE_NULL)
        error_hint(error, "put it in quotes to make it text");
    return false;
}

static bool refuse_key(const struct node_entry *entry, const struct key_doc *keys, const char *what,
                       struct error *error)
{
    struct strings valid = {0};
    for (; keys->name; keys++)
        VEC_PUSH(&valid, keys->name);
    error_at(error, entry->at, "unknown key '%s' in %s", entry->name, what);
    error_suggest(error, entry->name, valid.items, valid.len);
    bool bare = entry->node->value.kind == VALUE_NULL;
    if (bare && strchr(entry->name, ':'))
        error_hint(error, "put a space after the colon");
    else if (bare && !text_nearest(entry->name, valid.items, valid.len))
        error_hint(error, "inside {...}, a value with a comma needs quotes; %s", error->hint);
    VEC_RELEASE(&valid);
    return false;
}

bool node_check_keys(const struct node *node, const struct key_doc *keys, const char *what, struct error *error)
{
    if (!node_expect(node, VALUE_MAP, what, error))
        return false;
    for (size_t i = 0; i < node->value.len; i++) {
        const struct key_doc *key = keys;
        while (key->name && !text_equal(key->name, node->entries[i].name))
            key++;
        if (!key->name)
            return refuse_key(&node->entries[i], keys, what, error);
    }
    return true;
}

static bool refuse_value(const struct node *node, const char *name, const char *wanted, struct error *error)
{
    struct buf what = {0};
    buf_printf(&what, "'%s'", name);
    refuse_kind(node, wanted, what.data, error);
    buf_release(&what);
    return false;
}

bool node_get_bool(const struct node *map, const char *name, bool *out, struct error *error)
{
    const struct node *node = node_get(map, name);
    if (!node)
        return true;
    if (node->value.kind != VALUE_BOOL)
        return refuse_value(node, name, "true or false", error);
    *out = node->value.boolean;
    return true;
}

bool node_get_int(const struct node *map, const char *name, int64_t least, int64_t most, int64_t *out,
                  struct error *error)
{
    const struct node *node = node_get(map, name);
    if (!node)
        return true;
    if (node->value.kind != VALUE_INT)
        return refuse_value(node, name, "an integer", error);
    int64_t integer = node->value.integer;
    if (integer < least || integer > most)
        return FAIL_AT(error, node->at, "'%s' must be at %s %" PRId64 ", not %" PRId64, name,
                       integer < least ? "least" : "most", integer < least ? least : most, integer);
    *out = integer;
    return true;
}

bool node_get_text(const struct node *map, const char *name, const char **out, struct error *error)
{
    const struct node *node = node_get(map, name);
    if (!node)
        return true;
    if (!is_scalar(node)) {
        refuse_value(node, name, "text", error);
        error_hint(error, "put it in quotes to make it text");
        return false;
    }
    if (node->value.kind == VALUE_BOOL)
        *out = node->value.boolean ? "true" : "false";
    else
        *out = node->value.text;
    return true;
}

struct value node_to_value(struct arena *arena, const struct node *node)
{
    if (!node)
        return value_null();
    if (is_scalar(node))
        return node->value;
    size_t len = node->value.len;
    if (node->value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, len);
        for (size_t i = 0; i < len; i++)
            items[i] = node_to_value(arena, node->items[i]);
        return value_list(items, len);
    }
    struct field *fields = ARENA_ARRAY(arena, struct field, len);
    for (size_t i = 0; i < len; i++)
        fields[i] = (struct field){node->entries[i].name, node_to_value(arena, node->entries[i].node)};
    return value_map(fields, len);
}

const struct node *node_from_value(struct arena *arena, struct value value, struct position at)
{
    struct node *node = ARENA_NEW(arena, struct node);
    *node = (struct node){.value = value, .at = at};
    if (value_is_number(value) && !value.text)
        node->value.text = value_string(arena, value);
    if (is_scalar(node))
        return node;
    node->value.items = NULL;
    if (value.kind == VALUE_LIST) {
        const struct node **items = ARENA_ARRAY(arena, const struct node *, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = node_from_value(arena, value.items[i], at);
        node->items = items;
        return node;
    }
    struct node_entry *entries = ARENA_ARRAY(arena, struct node_entry, value.len);
    for (size_t i = 0; i < value.len; i++)
        entries[i] = (struct node_entry){value.fields[i].name, at, node_from_value(arena, value.fields[i].value, at)};
    node->entries = entries;
    return node;
}
