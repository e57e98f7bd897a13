#include "format/yaml.h"

#include "base/file.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "format/encoding.h"
#include "format/yaml_error.h"

#include <unistd.h>

enum {
    MOST_BYTES = 16 << 20,
    MOST_NODES = 1000 * 1000,
    MOST_TEXT = 256 << 20,
    MOST_DIRECTIVES = 1000,
    LEAST_KEYS_TO_INDEX = 32,
};

/* What a node costs once its aliases are written out. */
struct yaml_weight {
    size_t nodes, text, depth;
};

struct anchor {
    const struct node *node; /* NULL until it is whole */
    struct yaml_weight weight;
};

struct yaml_reader {
    struct arena *arena;
    const struct source *source;
    struct error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character, byte; /* one place in the source, counted both ways */
    struct map anchor_names;
    VEC(struct anchor) anchors;
    struct yaml_weight total; /* its depth is the deepest within the current node */
};

struct yaml_mapping {
    VEC(struct node_entry) entries;
    struct map keys;
    struct node_entry merge;
    size_t merge_index;
};

static const struct node *read_node(struct yaml_reader *reader, size_t depth);

static bool advance(struct yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    yaml_error_explain(&reader->parser, reader->source, reader->error);
    return false;
}

static struct position here(const struct yaml_reader *reader)
{
    yaml_mark_t mark = reader->event.start_mark;
    return (struct position){reader->source, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static bool add_weight(struct yaml_reader *reader, struct yaml_weight weight, size_t depth)
{
    struct yaml_weight *total = &reader->total;
    total->nodes += weight.nodes;
    total->text += weight.text;
    if (depth + weight.depth > total->depth)
        total->depth = depth + weight.depth;
    if (total->depth > VALUE_MOST_DEPTH)
        return FAIL_AT(reader->error, here(reader), "nesting is deeper than the limit of %d", VALUE_MOST_DEPTH);
    if (total->nodes > MOST_NODES)
        return FAIL_AT(reader->error, here(reader), "more than the limit of a million nodes, counting aliases");
    if (total->text > MOST_TEXT)
        return FAIL_AT(reader->error, here(reader), "more than the limit of %d MiB of text, counting aliases",
                       MOST_TEXT >> 20);
    return true;
}

static bool refuse_tag(struct yaml_reader *reader, const char *tag)
{
    const char *standard = "tag:yaml.org,2002:";
    bool is_standard = text_starts(tag, standard);
    error_at(reader->error, here(reader), "the tag %s%s cannot be used here", is_standard ? "!!" : "",
             is_standard ? tag + strlen(standard) : tag);
    error_hint(reader->error, "quote a value that starts with !");
    return false;
}

static bool tag_fits(const char *tag, enum value_kind kind)
{
    static const char *const tags[] = {
        [VALUE_NULL] = YAML_NULL_TAG,   [VALUE_BOOL] = YAML_BOOL_TAG, [VALUE_INT] = YAML_INT_TAG,
        [VALUE_FLOAT] = YAML_FLOAT_TAG, [VALUE_TEXT] = YAML_STR_TAG,  [VALUE_LIST] = YAML_SEQ_TAG,
        [VALUE_MAP] = YAML_MAP_TAG,
    };
    return !tag || text_equal(tag, tags[kind]) || (kind == VALUE_INT && text_equal(tag, YAML_FLOAT_TAG));
}

/* Sets where the scalar itself starts: libyaml's mark is at its anchor or tag, if it has one. */
static void locate_scalar(struct yaml_reader *reader, struct node *node)
{
    const char *text = reader->source->text, *end = text + reader->source->len;
    uint32_t character;
    for (; reader->character < reader->event.start_mark.index && text + reader->byte < end; reader->character++)
        reader->byte += utf8_decode(text + reader->byte, reader->source->len - reader->byte, &character);
    const char *at = text + reader->byte;
    while (at < end && (*at == '&' || *at == '!')) {
        while (at < end && !strchr(" \t\r\n,]}", *at))
            at++;
        while (at < end && *at == ' ')
            at++;
    }
    if (at == end || strchr("\t\r\n#", *at) || !reader->event.data.scalar.length)
        return;
    node->written = at;
    node->at.column += (uint32_t)(at - (text + reader->byte));
}

static bool read_scalar(struct yaml_reader *reader, struct node *node)
{
    const char *tag = (const char *)reader->event.data.scalar.tag;
    size_t len = reader->event.data.scalar.length;
    const char *text = arena_strndup(reader->arena, (const char *)reader->event.data.scalar.value, len);
    if (strlen(text) != len)
        return FAIL_AT(reader->error, node->at, "text cannot hold a NUL character");
    bool typed = tag ? !text_equal(tag, YAML_STR_TAG) : reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->value = typed ? number_type_scalar(text, len) : value_textn(text, len);
    if (!tag_fits(tag, node->value.kind))
        return refuse_tag(reader, tag);
    locate_scalar(reader, node);
    return reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
           yaml_error_check_plain(reader->source, reader->byte, text, reader->error);
}

static bool read_list(struct yaml_reader *reader, struct node *node, size_t depth)
{
    VEC(const struct node *) items = {0};
    bool ok;
    while ((ok = advance(reader)) && reader->event.type != YAML_SEQUENCE_END_EVENT) {
        const struct node *item = read_node(reader, depth);
        if (!(ok = item != NULL))
            break;
        VEC_PUSH(&items, item);
    }
    node->value = value_list(NULL, items.len);
    node->items = arena_copy(reader->arena, items.items, items.len * sizeof *items.items);
    VEC_RELEASE(&items);
    return ok;
}

static bool refuse_repeat(struct yaml_reader *reader, const struct node_entry *first, const struct node_entry *second)
{
    error_at(reader->error, second->at, "the key '%s' is repeated: on line %u and on line %u", second->name,
             first->at.line, second->at.line);
    if (text_equal(second->name, "<<"))
        error_hint(reader->error, "merge several mappings with <<: [*a, *b]");
    return false;
}

/* A key is text, as it was spelled. */
static bool read_key(struct yaml_reader *reader, struct node_entry *entry, size_t depth)
{
    entry->at = here(reader);
    if (reader->event.type == YAML_SCALAR_EVENT)
        entry->name = arena_strdup(reader->arena, (const char *)reader->event.data.scalar.value);
    const struct node *key = read_node(reader, depth);
    if (!key)
        return false;
    if (key->value.kind == VALUE_LIST || key->value.kind == VALUE_MAP) {
        error_at(reader->error, entry->at, "a key cannot be %s", value_kind_name(key->value.kind));
        error_hint(reader->error, "quote text that starts with [ or {");
        return false;
    }
    if (!entry->name)
        entry->name = value_string(reader->arena, key->value);
    return true;
}

static bool read_entry(struct yaml_reader *reader, struct yaml_mapping *mapping, size_t depth)
{
    bool plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.plain_implicit;
    struct node_entry entry = {0};
    if (!read_key(reader, &entry, depth) || !advance(reader) || !(entry.node = read_node(reader, depth)))
        return false;
    if (plain && text_equal(entry.name, "<<")) {
        if (mapping->merge.node)
            return refuse_repeat(reader, &mapping->merge, &entry);
        mapping->merge = entry;
        mapping->merge_index = mapping->entries.len;
        return true;
    }
    uint32_t id = map_add(&mapping->keys, entry.name, strlen(entry.name));
    if (id < mapping->entries.len)
        return refuse_repeat(reader, &mapping->entries.items[id], &entry);
    VEC_PUSH(&mapping->entries, entry);
    return true;
}

/* The mapping's own keys win, then earlier merged mappings. */
static bool add_merged(struct yaml_reader *reader, struct yaml_mapping *mapping)
{
    for (size_t i = 0; i < node_item_count(mapping->merge.node); i++) {
        const struct node *other = node_item(mapping->merge.node, i);
        if (other->value.kind != VALUE_MAP)
            return FAIL_AT(reader->error, mapping->merge.at, "<< merges a mapping or a list of mappings, not %s",
                           value_kind_name(other->value.kind));
        for (const struct node_entry *entry = other->entries; entry < other->entries + other->value.len; entry++)
            if (map_add(&mapping->keys, entry->name, strlen(entry->name)) == mapping->entries.len)
                VEC_PUSH(&mapping->entries, *entry);
    }
    return true;
}

/* Merged entries, which follow the `own` ones, move to where the << stood: the order of axes and columns counts. */
static void finish_mapping(struct arena *arena, const struct yaml_mapping *mapping, size_t own, struct node *node)
{
    size_t len = mapping->entries.len, merged = len - own, first = mapping->merge_index;
    struct node_entry *entries = ARENA_ARRAY(arena, struct node_entry, len);
    for (size_t i = 0; i < own; i++)
        entries[i < first ? i : i + merged] = mapping->entries.items[i];
    for (size_t i = 0; i < merged; i++)
        entries[first + i] = mapping->entries.items[own + i];
    node->value = value_map(NULL, len);
    node->entries = entries;
    if (len < LEAST_KEYS_TO_INDEX)
        return;
    struct map *keys = ARENA_NEW(arena, struct map);
    map_release_with(arena, keys);
    map_reserve(keys, len);
    for (size_t i = 0; i < len; i++)
        map_add(keys, entries[i].name, strlen(entries[i].name));
    node->keys = keys;
}

static bool read_mapping(struct yaml_reader *reader, struct node *node, size_t depth)
{
    struct yaml_mapping mapping = {0};
    bool ok = advance(reader);
    while (ok && reader->event.type != YAML_MAPPING_END_EVENT)
        ok = read_entry(reader, &mapping, depth) && advance(reader);
    size_t own = mapping.entries.len;
    ok = ok && add_merged(reader, &mapping);
    if (ok)
        finish_mapping(reader->arena, &mapping, own, node);
    VEC_RELEASE(&mapping.entries);
    map_release(&mapping.keys);
    return ok;
}

static const struct node *read_alias(struct yaml_reader *reader, size_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    uint32_t id = map_find(&reader->anchor_names, name, strlen(name));
    if (id == NO_ID) {
        error_at(reader->error, here(reader), "there is no anchor &%s above this alias", name);
        error_hint(reader->error, "quote a value that starts with *");
        return NULL;
    }
    const struct anchor *anchor = &reader->anchors.items[id];
    if (!anchor->node)
        error_at(reader->error, here(reader), "the alias *%s is inside its own anchor", name);
    return anchor->node && add_weight(reader, anchor->weight, depth) ? anchor->node : NULL;
}

static uint32_t open_anchor(struct yaml_reader *reader)
{
    const yaml_event_t *event = &reader->event;
    bool list = event->type == YAML_SEQUENCE_START_EVENT;
    const char *name = (const char *)(list ? event->data.sequence_start.anchor : event->data.mapping_start.anchor);
    if (event->type == YAML_SCALAR_EVENT)
        name = (const char *)event->data.scalar.anchor;
    if (!name)
        return NO_ID;
    uint32_t id = map_intern(&reader->anchor_names, reader->arena, name, strlen(name));
    if (id == reader->anchors.len)
        VEC_PUSH(&reader->anchors, {0});
    reader->anchors.items[id].node = NULL;
    return id;
}

static bool read_content(struct yaml_reader *reader, struct node *node, size_t depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_SCALAR_EVENT)
        return add_weight(reader, (struct yaml_weight){1, event->data.scalar.length, 0}, depth) &&
               read_scalar(reader, node);
    bool list = event->type == YAML_SEQUENCE_START_EVENT;
    const char *tag = (const char *)(list ? event->data.sequence_start.tag : event->data.mapping_start.tag);
    if (!tag_fits(tag, list ? VALUE_LIST : VALUE_MAP))
        return refuse_tag(reader, tag);
    return add_weight(reader, (struct yaml_weight){1, 0, 1}, depth) &&
           (list ? read_list(reader, node, depth + 1) : read_mapping(reader, node, depth + 1));
}

/* Starts at the node's first event and stops at its last. `depth` counts the lists and mappings around it. */
static const struct node *read_node(struct yaml_reader *reader, size_t depth)
{
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    struct node *node = ARENA_NEW(reader->arena, struct node);
    node->at = here(reader);
    uint32_t anchor = open_anchor(reader);
    struct yaml_weight before = reader->total, *total = &reader->total;
    total->depth = depth;
    if (!read_content(reader, node, depth))
        return NULL;
    if (anchor != NO_ID && !reader->anchors.items[anchor].node)
        reader->anchors.items[anchor] =
            (struct anchor){node, {total->nodes - before.nodes, total->text - before.text, total->depth - depth}};
    if (before.depth > total->depth)
        total->depth = before.depth;
    return node;
}

/* Passes over empty documents, so that a stray --- at either end does no harm. */
static const struct node *read_stream(struct yaml_reader *reader)
{
    const struct node *root = node_from_value(reader->arena, value_null(), (struct position){reader->source, 1, 1});
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct position start = here(reader);
        const struct node *node = advance(reader) ? read_node(reader, 0) : NULL;
        if (!node)
            return NULL;
        if (node->value.kind == VALUE_NULL)
            continue;
        if (root->value.kind != VALUE_NULL) {
            error_at(reader->error, start, "a second YAML document starts here, and a file may hold only one");
            return NULL;
        }
        root = node;
    }
    return NULL;
}

/* Positions count lines by LF and columns in UTF-8, so any other source is replaced by a copy in that form. */
static const struct source *normalize(struct arena *arena, const struct source *source, struct error *error)
{
    struct position file = {source, 0, 0};
    const char *kind = encoding_foreign_kind(source->text, source->len);
    size_t mark_len;
    if (kind) {
        error_at(error, file, "this file is %s, not YAML in UTF-8", kind);
        return NULL;
    }
    enum encoding encoding = encoding_detect(source->text, source->len, &mark_len);
    if (encoding == ENCODING_BYTES && !mark_len && !memchr(source->text, '\r', source->len))
        return source;
    struct buf text = {0};
    size_t len = source->len - mark_len;
    bool whole = encoding == ENCODING_BYTES || encoding_add_utf16(&text, source->text + mark_len, len, encoding) == len;
    if (encoding == ENCODING_BYTES)
        buf_add(&text, source->text + mark_len, len);
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] == '\r' && text.data[i + 1] != '\n')
            text.data[i] = '\n';
    struct source *copy = arena_copy(arena, source, sizeof *source);
    copy->len = text.len;
    copy->text = buf_finish(&text, arena);
    if (!whole)
        error_at(error, file, "this UTF-16 file ends in the middle of a character");
    return whole ? copy : NULL;
}

/* libyaml compares each %TAG directive with all those before it. */
static bool check_directives(const struct source *source, struct error *error)
{
    size_t count = 0;
    for (const char *at = source->text, *end = at + source->len; (at = memmem(at, (size_t)(end - at), "%TAG", 4)); at++)
        count++;
    return count <= MOST_DIRECTIVES || FAIL_AT(error, (struct position){source, 0, 0},
                                               "more than the limit of %d %%TAG directives", MOST_DIRECTIVES);
}

const struct node *yaml_parse(struct arena *arena, const struct source *source, struct error *error)
{
    if (source->len > MOST_BYTES) {
        error_at(error, (struct position){source, 0, 0}, "this is larger than the limit of %d MiB", MOST_BYTES >> 20);
        return NULL;
    }
    if (!source->len)
        return node_from_value(arena, value_null(), (struct position){source, 1, 1});
    struct yaml_reader reader = {.arena = arena, .source = normalize(arena, source, error), .error = error};
    if (!reader.source || !check_directives(reader.source, error))
        return NULL;
    if (!yaml_parser_initialize(&reader.parser))
        out_of_memory();
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.source->text, reader.source->len);
    const struct node *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_release(&reader.anchor_names);
    VEC_RELEASE(&reader.anchors);
    return root;
}

const struct node *yaml_load(struct arena *arena, const char *path, const char *shown, struct error *error)
{
    struct buf text = {0};
    if (!file_read(path, MOST_BYTES, &text, error)) {
        buf_release(&text);
        return NULL;
    }
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    const char *absolute = path_resolve(arena, current ? current : "", path);
    struct source *source = ARENA_NEW(arena, struct source);
    source->path = arena_strdup(arena, shown ? shown : path);
    source->folder = arena_strdup(arena, path_dirname(arena, absolute));
    source->len = text.len;
    source->text = buf_finish(&text, arena);
    free(current);
    return yaml_parse(arena, source, error);
}
