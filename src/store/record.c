#include "store/record.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "format/json.h"
#include "store/record_json.h"
#include "store/store.h"

#include <sys/random.h>
#include <unistd.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct file_hash *)a)->name, ((const struct file_hash *)b)->name);
}

void file_hashes_sort(struct file_hashes *list)
{
    VEC_SORT(list, compare_names);
}

const struct file_hash *file_hashes_find(const struct file_hashes *sorted, const char *name)
{
    const struct file_hash wanted = {.name = name};
    return sorted->len ? bsearch(&wanted, sorted->items, sorted->len, sizeof wanted, compare_names) : NULL;
}

static void pack_file(struct buf *out, const char *label, const struct file_hash *file)
{
    pack_text(out, label);
    pack_text(out, file->name);
    pack_hash(out, file->hash);
}

struct hash record_made_hash(const struct record *record)
{
    if (!hash_is_zero(record->made_as))
        return record->made_as;
    struct buf parts = {0};
    VEC_EACH (name, &record->made) {
        const struct file_hash *file = file_hashes_find(&record->files, *name);
        if (file)
            pack_file(&parts, "made", file);
    }
    VEC_EACH (file, &record->outside)
        pack_file(&parts, "outside", file);
    if (record->tree_is_made)
        pack_file(&parts, "tree", &(struct file_hash){.hash = record->tree});
    /* What lies behind a link that leads out of the folder is not hashed, so all that the job went by stands for it. */
    bool has_unhashed = !parts.len;
    if (record->links_made)
        pack_value(&parts, record->links);
    for (size_t i = 0; record->links_made && i < record->links.len; i++) {
        struct value target = record->links.fields[i].value;
        has_unhashed |= target.kind != VALUE_TEXT || !text_starts(target.text, "@dir@");
    }
    if (has_unhashed) {
        pack_hash(&parts, record->run_key);
        VEC_EACH (file, &record->depfile)
            pack_file(&parts, "depfile", file);
        if (!hash_is_zero(record->observation.basis))
            pack_hash(&parts, record->observation.basis);
    }
    struct hash hash = hash_bytes(parts.data, parts.len);
    buf_release(&parts);
    return hash;
}

uint64_t record_new_id(void)
{
    struct {
        uint64_t random, process;
        double now;
    } seed = {0, (uint64_t)getpid(), clock_wall()};
    if (getrandom(&seed.random, sizeof seed.random, GRND_NONBLOCK) < 0)
        seed.random = (uint64_t)(clock_steady() * 1e9);
    return hash_short(&seed, sizeof seed) | 1;
}

/* One list of the fields serves writing and reading. A field that is empty is left out, and reads as empty. */
struct form {
    struct arena *arena;
    struct fields *written; /* NULL when reading */
    struct value read;
    bool garbled;
};

/* Writes the value, or reads one of this kind. True if one was read. */
static bool exchange(struct form *form, const char *name, enum value_kind kind, struct value *value)
{
    if (form->written) {
        if (value_is_number(*value) || value->kind == VALUE_TEXT || value_is_true(*value))
            VEC_ADD(form->arena, form->written, {name, *value});
        return false;
    }
    struct value found = value_get(form->read, name);
    if (found.kind == VALUE_INT && kind == VALUE_FLOAT)
        found = value_float((double)found.integer);
    form->garbled |= found.kind != kind && found.kind != VALUE_NULL;
    if (found.kind == kind)
        *value = found;
    return found.kind == kind;
}

static void text_field(struct form *form, const char *name, const char **text)
{
    struct value value = value_text(*text);
    if (exchange(form, name, VALUE_TEXT, &value))
        *text = value.text;
}

static void bool_field(struct form *form, const char *name, bool *flag)
{
    struct value value = value_bool(*flag);
    if (exchange(form, name, VALUE_BOOL, &value))
        *flag = value.boolean;
}

static int64_t int_field(struct form *form, const char *name, int64_t integer)
{
    struct value value = value_int(integer);
    exchange(form, name, VALUE_INT, &value);
    return value.integer;
}

static void float_field(struct form *form, const char *name, double *number)
{
    struct value value = value_float(*number);
    if (exchange(form, name, VALUE_FLOAT, &value))
        *number = value.number;
}

static void hash_field(struct form *form, const char *name, struct hash *hash)
{
    const char *text = form->written ? arena_strdup(form->arena, hash_format(*hash).text) : "";
    text_field(form, name, &text);
    form->garbled |= !hash_parse(text, hash);
}

static void optional_hash_field(struct form *form, const char *name, struct hash *hash)
{
    if (form->written ? !hash_is_zero(*hash) : value_find(form->read, name) != NULL)
        hash_field(form, name, hash);
}

static void id_field(struct form *form, const char *name, uint64_t *id)
{
    const char *text = *id ? arena_printf(form->arena, "%016llx", (unsigned long long)*id) : NULL;
    text_field(form, name, &text);
    *id = text ? strtoull(text, NULL, 16) : 0;
}

static void strings_field(struct form *form, const char *name, struct strings *strings)
{
    struct value list = value_from_strings(form->arena, strings);
    if (!exchange(form, name, VALUE_LIST, &list))
        return;
    for (size_t i = 0; i < list.len; i++) {
        if (list.items[i].kind == VALUE_TEXT)
            VEC_ADD(form->arena, strings, list.items[i].text);
        else
            form->garbled = true;
    }
}

/* A hash; for a large file followed by a space and its stat. */
static const char *format_file(struct arena *arena, const struct file_hash *file)
{
    struct hash_text hash = hash_format(file->hash);
    if (!file->large)
        return arena_strdup(arena, hash.text);
    return arena_printf(arena, "%s %llx-%llx", hash.text, (unsigned long long)file->stat.body,
                        (unsigned long long)file->stat.changed);
}

static bool parse_file(struct value text, struct file_hash *file)
{
    struct hash_text hash = {{0}};
    if (text.kind != VALUE_TEXT || text.len < sizeof hash.text - 1)
        return false;
    memcpy(hash.text, text.text, sizeof hash.text - 1);
    file->large = text.len >= sizeof hash.text;
    if (file->large) {
        char *dash;
        file->stat.body = strtoull(text.text + sizeof hash.text, &dash, 16);
        file->stat.changed = *dash ? (int64_t)strtoull(dash + 1, NULL, 16) : 0;
    }
    return file->name[0] && hash_parse(hash.text, &file->hash);
}

static void files_field(struct form *form, const char *name, struct file_hashes *files)
{
    struct fields fields = {0};
    VEC_EACH (file, files)
        VEC_ADD(form->arena, &fields, {file->name, value_text(format_file(form->arena, file))});
    struct value map = value_map(fields.items, fields.len);
    if (!exchange(form, name, VALUE_MAP, &map))
        return;
    for (size_t i = 0; i < map.len; i++) {
        struct file_hash file = {.name = map.fields[i].name};
        form->garbled |= !parse_file(map.fields[i].value, &file);
        VEC_ADD(form->arena, files, file);
    }
    file_hashes_sort(files);
}

static void stat_field(struct form *form, const char *name, struct file_stat *stat)
{
    struct hash both;
    memcpy(&both, stat, sizeof both);
    optional_hash_field(form, name, &both);
    memcpy(stat, &both, sizeof both);
}

static void rows_field(struct form *form, struct table *table)
{
    strings_field(form, "columns", &table->columns);
    struct value *rows = ARENA_ARRAY(form->arena, struct value, table->row_count);
    for (size_t i = 0; i < table->row_count; i++)
        rows[i] = value_list(table->rows[i], table->columns.len);
    struct value list = value_list(rows, table->row_count);
    if (!exchange(form, "rows", VALUE_LIST, &list))
        return;
    table->rows = ARENA_ARRAY(form->arena, const struct value *, list.len);
    table->row_count = table->row_cap = list.len;
    for (size_t i = 0; i < list.len; i++) {
        form->garbled |= list.items[i].kind != VALUE_LIST || list.items[i].len != table->columns.len;
        table->rows[i] = list.items[i].items;
    }
}

static void observation_fields(struct form *form, struct record *record)
{
    struct result *result = &record->result;
    const char *extent = result->observed == OBSERVED_NO ? NULL : observed_extent_name(result->observed);
    text_field(form, "observed", &extent);
    if (extent)
        result->observed = text_equal(extent, observed_extent_name(OBSERVED_ALL)) ? OBSERVED_ALL : OBSERVED_PARTLY;
    struct value value = observation_to_value(form->arena, &record->observation);
    if (exchange(form, "observation", VALUE_MAP, &value))
        form->garbled |= !observation_from_value(form->arena, value, &record->observation);
}

static void result_fields(struct form *form, struct result *result)
{
    text_field(form, "status", &result->status);
    text_field(form, "reason", &result->reason);
    bool_field(form, "expected", &result->expected);
    bool_field(form, "transient", &result->transient);
    exchange(form, "values", VALUE_MAP, &result->values);
    bool_field(form, "ran", &result->ran);
    result->returncode = (int)int_field(form, "returncode", result->returncode);
    float_field(form, "started", &result->started);
    float_field(form, "seconds", &result->seconds);
    float_field(form, "user_seconds", &result->user_seconds);
    float_field(form, "system_seconds", &result->system_seconds);
    result->max_rss_kb = int_field(form, "max_rss_kb", result->max_rss_kb);
    text_field(form, "host", &result->host);
    text_field(form, "device", &result->device);
    id_field(form, "id", &result->id);
}

static void all_fields(struct form *form, struct record *record)
{
    int_field(form, "format", RECORD_FORMAT);
    result_fields(form, &record->result);
    text_field(form, "cpu", &record->cpu);
    text_field(form, "commit", &record->commit);
    bool_field(form, "dirty", &record->dirty);
    text_field(form, "accepted", &record->accepted);
    record->attempts = (uint32_t)int_field(form, "attempts", record->attempts);
    text_field(form, "ended_by", &record->ended_by);
    text_field(form, "ended_limit", &record->ended_limit);
    text_field(form, "ended_status", &record->ended_status);
    text_field(form, "ended_reason", &record->ended_reason);
    strings_field(form, "argv", &record->argv);
    id_field(form, "pair", &record->pair);
    hash_field(form, "command_key", &record->command_key);
    hash_field(form, "run_key", &record->run_key);
    hash_field(form, "read_key", &record->read_key);
    const char *units = hash_is_zero(record->units) ? NULL : arena_strdup(form->arena, hash_format(record->units).text);
    text_field(form, "units_key", &units);
    form->garbled |= units && !hash_parse(units, &record->units);
    exchange(form, "key_parts", VALUE_MAP, &record->parts);
    files_field(form, "depfile", &record->depfile);
    bool_field(form, "depfile_missing", &record->depfile_missing);
    strings_field(form, "spoiled", &record->spoiled);
    strings_field(form, "own_words", &record->own);
    observation_fields(form, record);
    files_field(form, "files", &record->files);
    strings_field(form, "outputs", &record->outputs);
    strings_field(form, "made", &record->made);
    optional_hash_field(form, "tree", &record->tree);
    bool_field(form, "tree_is_made", &record->tree_is_made);
    optional_hash_field(form, "made_as", &record->made_as);
    stat_field(form, "unchecked", &record->unchecked);
    text_field(form, "uses", &record->uses);
    exchange(form, "copies", VALUE_MAP, &record->copies);
    exchange(form, "links", VALUE_MAP, &record->links);
    bool_field(form, "links_made", &record->links_made);
    strings_field(form, "outside_written", &record->written);
    files_field(form, "outside_outputs", &record->outside);
    files_field(form, "outside_read", &record->read);
    bool_field(form, "has_rows", &record->has_rows);
    rows_field(form, &record->rows);
}

struct value record_to_value(struct arena *arena, const struct record *record)
{
    struct fields fields = {0};
    struct record copy = *record;
    all_fields(&(struct form){.arena = arena, .written = &fields}, &copy);
    return record_json_encode(arena, value_map(fields.items, fields.len));
}

static bool is_consistent(const struct record *record)
{
    VEC_EACH (file, &record->files)
        if (!path_stays_inside(file->name))
            return false;
    VEC_EACH (name, &record->made)
        if (!file_hashes_find(&record->files, *name))
            return false;
    bool whole_ending = !record->ended_by || (record->ended_limit && record->ended_status && record->ended_reason);
    return record->result.status && record->result.host && whole_ending;
}

enum record_state record_from_value(struct arena *arena, struct value value, struct record *record, struct error *error)
{
    *record = (struct record){.result.values = value_map(NULL, 0)};
    struct value format = value_get(value, "format");
    if (format.kind == VALUE_INT && format.integer > RECORD_FORMAT && value_find(value, "run_key")) {
        error_set(error, "the record has format %lld, and this xbench reads formats up to %d",
                  (long long)format.integer, RECORD_FORMAT);
        error_hint(error, "use the newer xbench that wrote it, or choose another folder with --output");
        return RECORD_REFUSED;
    }
    struct form form = {.arena = arena, .read = record_json_decode(arena, value)};
    all_fields(&form, record);
    return format.kind == VALUE_INT && !form.garbled && is_consistent(record) ? RECORD_WHOLE : RECORD_GARBLED;
}

enum record_state record_load(struct arena *arena, const char *dir, struct record *record, struct error *error)
{
    const char *path = path_join(arena, dir, JOB_RECORD);
    struct buf text = {0};
    struct value value;
    enum record_state state = RECORD_GARBLED;
    if (!file_read(path, SIZE_MAX, &text, error)) {
        if (error->kind == ERROR_SYSTEM)
            state = file_was_absent(error) ? RECORD_ABSENT : RECORD_REFUSED;
    } else if (json_parse(arena, text.data, text.len, path, &value, error) &&
               (state = record_from_value(arena, value, record, error)) == RECORD_REFUSED) {
        error_prefix(error, "%s", path);
    }
    buf_release(&text);
    return state;
}

bool record_write(const char *dir, const struct record *record, bool sync, struct error *error)
{
    struct arena arena = {0};
    struct buf text = {0};
    json_write(&text, record_to_value(&arena, record), record->rows.row_count > 100 ? JSON_LINE : JSON_INDENTED);
    buf_putc(&text, '\n');
    bool ok =
        file_replace(path_join(&arena, dir, JOB_RECORD), text.data, text.len, sync ? FILE_SYNC : FILE_NO_SYNC, error) &&
        (!sync || file_sync(dir, error));
    buf_release(&text);
    arena_release(&arena);
    return ok;
}

struct hash record_reading(struct hash read_key, struct hash units)
{
    struct hash both[] = {read_key, units};
    return hash_is_zero(units) ? read_key : hash_bytes(both, sizeof both);
}
