#include "history/sources.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "history/stream.h"
#include "history/tables.h"

#include <unistd.h>

struct source_record {
    enum source_kind kind;
    const char *name;
    struct value value;
};

struct source_records {
    VEC_FIELDS(struct source_record);
};

const struct hash *history_hash_recipe(struct arena *arena, const struct recipe *recipe)
{
    struct hash *hashes = ARENA_ARRAY(arena, struct hash, recipe->files.len);
    for (size_t i = 0; i < recipe->files.len; i++) {
        struct error ignored;
        int fd = file_open(recipe->files.items[i], &(struct stat){0}, &ignored);
        if (fd < 0)
            continue;
        if (!hash_descriptor(fd, &hashes[i]))
            hashes[i] = (struct hash){{0}};
        close(fd);
    }
    return hashes;
}

static void write_source(struct history_stream *stream, enum source_kind kind, const char *name, struct value value)
{
    pack_number(&stream->chunk, kind);
    pack_text(&stream->chunk, name);
    pack_value(&stream->chunk, value);
    history_stream_next(stream);
}

static void write_hash(struct history_stream *stream, enum source_kind kind, const char *name, struct hash hash)
{
    char text[sizeof hash + 1] = {0};
    memcpy(text, &hash, sizeof hash);
    write_source(stream, kind, name, value_textn(text, sizeof hash));
}

static void write_input(void *stream, const char *name, struct hash hash)
{
    write_hash(stream, SOURCE_INPUT, name, hash);
}

bool history_write_sources(struct history *history, const struct plan *plan, const struct hash *recipe_hashes,
                           struct history_run *run, struct error *error)
{
    const struct recipe *recipe = plan_graph(plan)->recipe;
    struct history_stream stream = {.history = history, .error = error};
    for (size_t i = 0; i < recipe->files.len; i++) {
        const char *path = recipe->files.items[i], *inside = path_below(recipe->root, path);
        write_hash(&stream, SOURCE_RECIPE, inside ? inside : path, recipe_hashes[i]);
    }
    VEC_EACH (param, &recipe->params)
        if (param->is_constant)
            write_source(&stream, SOURCE_PARAMETER, param->name, history_fold(history, history->arena, param->value));
    plan_each_input(plan, write_input, &stream);
    return history_stream_finish(&stream, &run->sources_stream);
}

static bool unpack_sources(struct history *history, struct history_bytes bytes, struct source_records *records,
                           struct error *error)
{
    struct unpacker in = unpack_start(bytes.data, bytes.len);
    for (size_t len; in.at < in.end;) {
        uint64_t kind = unpack_number(&in);
        if (kind > SOURCE_INPUT)
            return history_fail_damaged(history, error);
        const char *name = unpack_bytes(&in, &len);
        struct value value = unpack_value(&in, history->arena);
        VEC_ADD(history->arena, records,
                (struct source_record){(enum source_kind)kind, name,
                                       kind == SOURCE_PARAMETER ? history_unfold(history, value) : value});
    }
    return !in.failed || history_fail_damaged(history, error);
}

bool history_read_parameters(struct history *history, const struct history_run *run, struct value *parameters,
                             struct error *error)
{
    struct history_bytes bytes;
    struct source_records records = {0};
    struct fields fields = {0};
    if (!history_stream_read(history, run->sources_stream, NULL, &bytes, error) ||
        !unpack_sources(history, bytes, &records, error))
        return false;
    VEC_EACH (record, &records)
        if (record->kind == SOURCE_PARAMETER)
            VEC_ADD(history->arena, &fields, (struct field){record->name, record->value});
    *parameters = value_map(fields.items, fields.len);
    return true;
}

static int compare_names(const struct source_record *a, const struct source_record *b)
{
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

/* Two stamps, or two sets that ignore different files, can have one name. */
static int compare_records(const void *first, const void *second)
{
    const struct source_record *a = first, *b = second;
    int order = compare_names(a, b);
    return order ? order : value_compare(a->value, b->value);
}

static bool read_unshared(struct history *history, const struct history_run *run, const struct history_run *other,
                          struct source_records *records, struct error *error)
{
    struct history_bytes bytes;
    if (!history_stream_read(history, run->sources_stream, &other->sources_stream, &bytes, error) ||
        !unpack_sources(history, bytes, records, error))
        return false;
    VEC_SORT(records, compare_records);
    return true;
}

/* 3.1 and 3.10 are equal, but make different commands. */
static bool is_same(struct arena *arena, struct value a, struct value b)
{
    if (a.kind == VALUE_TEXT || b.kind == VALUE_TEXT)
        return value_equal(a, b);
    return strcmp(value_string(arena, a), value_string(arena, b)) == 0;
}

bool history_compare_sources(struct history *history, const struct history_run *before, const struct history_run *after,
                             struct source_changes *changes, struct error *error)
{
    struct source_records old = {0}, new = {0};
    *changes = (struct source_changes){0};
    if (!read_unshared(history, before, after, &old, error) || !read_unshared(history, after, before, &new, error))
        return false;
    for (size_t i = 0, j = 0; i < old.len || j < new.len;) {
        int order = i == old.len ? 1 : -1;
        if (i < old.len && j < new.len)
            order = compare_names(&old.items[i], &new.items[j]);
        const struct source_record *named = order <= 0 ? &old.items[i] : &new.items[j];
        struct source_change change = {named->kind, named->name, .was_there = order <= 0, .is_there = order >= 0};
        change.before = change.was_there ? old.items[i++].value : value_null();
        change.after = change.is_there ? new.items[j++].value : value_null();
        if (order || !is_same(history->arena, change.before, change.after))
            VEC_ADD(history->arena, changes, change);
    }
    return true;
}
