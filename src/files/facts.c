#include "files/facts.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum { LARGEST_SET = 1024 * 1024 * 1024, FACT_PARTS = 5 };

static const char SET_HEADER[] = "xbench observed 1\n";

static const char *const kind_names[FACT_KINDS] = {
    "content", "size and time", "link",  "listing", "imports",   "PATH",    "LD_LIBRARY_PATH", "PYTHONPATH",
    "spoiled", "ignored",       "wrote", "changed", "variables", "service", "built",
};

int fact_compare(const void *first, const void *second)
{
    const struct fact *a = first, *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->subject, b->subject);
}

void facts_sort_unique(struct facts *facts)
{
    VEC_SORT(facts, fact_compare);
    size_t kept = 0;
    VEC_EACH (fact, facts)
        if (!kept || fact_compare(&facts->items[kept - 1], fact) != 0)
            facts->items[kept++] = *fact;
    facts->len = kept;
}

static void fact_codec(struct codec *codec, struct fact *fact)
{
    codec_u32(codec, &fact->kind);
    codec_text(codec, &fact->name);
    codec_text(codec, &fact->subject);
    codec_text(codec, &fact->value);
    codec_hash(codec, &fact->hash);
    codec->in.failed |= fact->kind >= FACT_KINDS || !fact->name[0];
}

uint64_t fact_digest(const struct fact *fact, struct buf *scratch)
{
    struct fact copy = *fact;
    struct codec codec = codec_packing(scratch);
    buf_truncate(scratch, 0);
    fact_codec(&codec, &copy);
    return hash_short(scratch->data, scratch->len);
}

void facts_codec(struct codec *codec, struct facts *facts)
{
    CODEC_LENGTH(codec, facts);
    VEC_EACH (fact, facts)
        fact_codec(codec, fact);
}

void observation_codec(struct codec *codec, struct observation *observation)
{
    CODEC_LENGTH(codec, &observation->sets);
    VEC_EACH (set, &observation->sets)
        codec_hash(codec, set);
    facts_codec(codec, &observation->facts);
    codec_optional_text(codec, &observation->escaped);
    bool wrote = observation->ended > 0;
    codec_bool(codec, &wrote);
    if (wrote) {
        codec_double(codec, &observation->began);
        codec_double(codec, &observation->ended);
    }
}

static struct value hash_value(struct arena *arena, struct hash hash)
{
    return value_text(hash_is_zero(hash) ? "" : arena_strdup(arena, hash_format(hash).text));
}

/* The kind, name, hash, value and subject, as far as any is not empty. */
static struct value fact_to_value(struct arena *arena, const struct fact *fact)
{
    const struct value parts[FACT_PARTS] = {value_text(kind_names[fact->kind]), value_text(fact->name),
                                            hash_value(arena, fact->hash), value_text(fact->value),
                                            value_text(fact->subject)};
    size_t count = FACT_PARTS;
    while (!parts[count - 1].len)
        count--;
    return value_list(arena_copy(arena, parts, sizeof parts), count);
}

struct value observation_to_value(struct arena *arena, const struct observation *observation)
{
    struct values sets = {0}, facts = {0};
    VEC_EACH (set, &observation->sets)
        VEC_ADD(arena, &sets, hash_value(arena, *set));
    VEC_EACH (fact, &observation->facts)
        VEC_ADD(arena, &facts, fact_to_value(arena, fact));
    struct fields fields = {0};
    if (sets.len)
        VEC_ADD(arena, &fields, {"sets", value_list(sets.items, sets.len)});
    if (facts.len)
        VEC_ADD(arena, &fields, {"facts", value_list(facts.items, facts.len)});
    if (!hash_is_zero(observation->basis))
        VEC_ADD(arena, &fields, {"basis", hash_value(arena, observation->basis)});
    if (observation->escaped)
        VEC_ADD(arena, &fields, {"escaped", value_text(observation->escaped)});
    if (observation->ended > 0) {
        VEC_ADD(arena, &fields, {"began", value_float(observation->began)});
        VEC_ADD(arena, &fields, {"ended", value_float(observation->ended)});
    }
    return fields.len ? value_map(fields.items, fields.len) : value_null();
}

static bool hash_from_value(struct value value, struct hash *hash)
{
    *hash = (struct hash){{0}};
    return value.kind == VALUE_NULL || (value.kind == VALUE_TEXT && (!value.len || hash_parse(value.text, hash)));
}

static bool fact_from_value(struct value value, struct fact *fact)
{
    const char *parts[FACT_PARTS] = {"", "", "", "", ""};
    if (value.kind != VALUE_LIST || value.len > FACT_PARTS)
        return false;
    for (size_t i = 0; i < value.len; i++) {
        if (value.items[i].kind != VALUE_TEXT)
            return false;
        parts[i] = value.items[i].text;
    }
    *fact = (struct fact){.name = parts[1], .value = parts[3], .subject = parts[4]};
    while (fact->kind < FACT_KINDS && !text_equal(kind_names[fact->kind], parts[0]))
        fact->kind++;
    return fact->kind < FACT_KINDS && fact->name[0] && hash_from_value(value_text(parts[2]), &fact->hash);
}

static bool is_list_or_null(struct value value)
{
    return value.kind == VALUE_LIST || value.kind == VALUE_NULL;
}

bool observation_from_value(struct arena *arena, struct value value, struct observation *observation)
{
    struct value sets = value_get(value, "sets"), facts = value_get(value, "facts");
    struct value escaped = value_get(value, "escaped"), began = value_get(value, "began");
    struct value ended = value_get(value, "ended");
    *observation = (struct observation){.escaped = escaped.kind == VALUE_TEXT ? escaped.text : NULL};
    if (value_is_number(began) && value_is_number(ended)) {
        observation->began = value_as_double(began);
        observation->ended = value_as_double(ended);
    }
    bool ok = is_list_or_null(sets) && is_list_or_null(facts) &&
              hash_from_value(value_get(value, "basis"), &observation->basis);
    for (size_t i = 0; ok && i < sets.len; i++) {
        struct hash set;
        ok = hash_from_value(sets.items[i], &set);
        VEC_ADD(arena, &observation->sets, set);
    }
    for (size_t i = 0; ok && i < facts.len; i++) {
        struct fact fact;
        if ((ok = fact_from_value(facts.items[i], &fact)))
            VEC_ADD(arena, &observation->facts, fact);
    }
    return ok;
}

const char *fact_set_path(const char *output, struct hash set, struct arena *arena)
{
    return arena_printf(arena, "%s/" FACT_SETS_FOLDER "/%s", output, hash_format(set).text);
}

static bool read_set(const char *path, struct hash set, struct buf *bytes)
{
    struct error ignored;
    return file_read(path, LARGEST_SET, bytes, &ignored) && hash_equal(hash_bytes(buf_text(bytes), bytes->len), set) &&
           text_starts(buf_text(bytes), SET_HEADER);
}

/* The temporary name is random, since the writers may be on several hosts. */
static bool write_set(const char *path, const struct buf *bytes, struct arena *arena, struct error *error)
{
    unsigned long long number = 0;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) < 0)
        number = (unsigned long long)getpid();
    const char *temporary = arena_printf(arena, "%s.%llx" FILE_TEMPORARY_SUFFIX, path, number);
    return folder_make(path_dirname(arena, path), error) && file_write(temporary, bytes->data, bytes->len, error) &&
           (rename(temporary, path) == 0 || FAIL_SYSTEM(error, "cannot write %s", path));
}

bool fact_set_save(const char *output, const struct facts *facts, struct hash *set, struct error *error)
{
    struct arena arena = {0};
    struct buf bytes = {0}, stored = {0};
    struct codec codec = codec_packing(&bytes);
    struct facts copy = *facts;
    buf_puts(&bytes, SET_HEADER);
    facts_codec(&codec, &copy);
    *set = hash_bytes(bytes.data, bytes.len);
    const char *path = fact_set_path(output, *set, &arena);
    bool ok = read_set(path, *set, &stored) || write_set(path, &bytes, &arena, error);
    buf_release(&bytes);
    buf_release(&stored);
    arena_release(&arena);
    return ok;
}

bool fact_set_load(const char *output, struct hash set, struct arena *arena, struct facts *facts)
{
    struct buf bytes = {0};
    if (!read_set(fact_set_path(output, set, arena), set, &bytes)) {
        buf_release(&bytes);
        return false;
    }
    size_t len = bytes.len - strlen(SET_HEADER);
    struct codec codec = codec_unpacking(buf_finish(&bytes, arena) + strlen(SET_HEADER), len, arena);
    struct facts loaded = {0};
    facts_codec(&codec, &loaded);
    if (codec.in.failed)
        return false;
    if (!facts->len)
        *facts = loaded;
    else
        VEC_EACH (fact, &loaded)
            VEC_ADD(arena, facts, *fact);
    return true;
}

bool observation_load(const char *output, const struct observation *observation, struct arena *arena,
                      struct facts *facts, struct fact_lists *services)
{
    VEC_EACH (set, &observation->sets) {
        struct facts some = {0};
        if (!fact_set_load(output, *set, arena, &some))
            return false;
        if (facts_service(&some) && services)
            VEC_ADD(arena, services, some);
        for (size_t i = 0; !facts_service(&some) && i < some.len; i++)
            VEC_ADD(arena, facts, some.items[i]);
    }
    VEC_EACH (fact, &observation->facts)
        VEC_ADD(arena, facts, *fact);
    return true;
}
