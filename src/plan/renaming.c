#include "plan/renaming.h"

#include "base/text.h"
#include "files/inputs.h"

#include <ctype.h>

/* What the folders of an old need, or of a need of an old service, become. With neither, they are left out. */
struct new_name {
    const char *old;    /* its target */
    const char *job;    /* the one job that is needed now; or else */
    const char *target; /* the target that is gathered now, in the same cells */
};

struct renaming {
    struct arena *arena;
    VEC(struct new_name) names;
};

uint32_t renaming_split(const char *name, size_t len, size_t *target_len)
{
    size_t at = len;
    while (at && isdigit((unsigned char)name[at - 1]))
        at--;
    bool has_rep = at > 1 && at < len && name[at - 1] == '.';
    *target_len = has_rep ? at - 1 : len;
    return has_rep ? (uint32_t)strtoul(name + at, NULL, 10) : 1;
}

static size_t span(const char *text, const char *others)
{
    size_t len = 0;
    while (isalnum((unsigned char)text[len]) || (unsigned char)text[len] > 0x7f ||
           (text[len] && strchr(others, text[len])))
        len++;
    return len;
}

static void add_name(struct buf *out, const char *name, bool folded)
{
    for (; *name; name++) {
        buf_putc(out, *name);
        if (folded && *name == '@')
            buf_putc(out, '@');
    }
}

/* If a need's folder comes after `cell_len` bytes of the text, appends its new name and returns the rest. Else NULL. */
static const char *rename_at(const struct renaming *renaming, const char *text, size_t cell_len, bool folded,
                             struct buf *out)
{
    const char *folder = text + cell_len;
    size_t len = span(folder, "_-."), target_len;
    renaming_split(folder, len, &target_len);
    VEC_EACH (name, &renaming->names) {
        if (strlen(name->old) != target_len || strncmp(name->old, folder, target_len) != 0)
            continue;
        if (name->job)
            add_name(out, name->job, folded);
        else if (name->target)
            buf_printf(out, "%.*s%s%.*s", (int)cell_len, text, name->target, (int)(len - target_len),
                       folder + target_len);
        return folder + len;
    }
    return NULL;
}

/* `text` follows the output folder and a slash. In "app/app", the first is taken for a need without a cell, and the
 * second for its file. */
static const char *rename_folder(const struct renaming *renaming, const char *text, bool folded, struct buf *out)
{
    size_t cell_len = span(text, "-_.+=,@");
    const char *rest = rename_at(renaming, text, 0, folded, out);
    if (!rest && text[cell_len] == '/')
        rest = rename_at(renaming, text, cell_len + 1, folded, out);
    return rest ? rest : text;
}

/* The output folder is spelled in two ways: see files/paths.h. */
static const char *rename_text(const struct renaming *renaming, const char *text)
{
    static const char tag[] = "@output@/";
    if (!strchr(text, '@'))
        return text;
    struct buf out = {0};
    if (text_starts(text, "@/")) {
        buf_puts(&out, "@/");
        text = rename_folder(renaming, text + 2, false, &out);
    }
    for (const char *found; (found = strstr(text, tag));) {
        buf_add(&out, text, (size_t)(found - text) + strlen(tag));
        text = rename_folder(renaming, found + strlen(tag), true, &out);
    }
    buf_puts(&out, text);
    return buf_finish(&out, renaming->arena);
}

static struct value rename_value(const struct renaming *renaming, struct value value)
{
    if (value.kind == VALUE_TEXT && strlen(value.text) == value.len)
        return value_text(rename_text(renaming, value.text));
    struct values items = {0};
    struct fields fields = {0};
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        VEC_ADD(renaming->arena, &items, rename_value(renaming, value.items[i]));
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.len; i++)
        VEC_ADD(renaming->arena, &fields,
                {rename_text(renaming, value.fields[i].name), rename_value(renaming, value.fields[i].value)});
    if (value.kind == VALUE_LIST)
        return value_list(items.items, items.len);
    return value.kind == VALUE_MAP ? value_map(fields.items, fields.len) : value;
}

/* Neither the order of a mapping counts, which follows its names, nor whether a number has been through JSON. */
static struct hash digest(struct value value, struct arena *arena)
{
    struct hash sum = hash_bytes(&value.kind, sizeof value.kind);
    if (value.kind == VALUE_TEXT)
        inputs_add(&sum, "", hash_bytes(value.text, value.len));
    else if (value.kind < VALUE_TEXT)
        inputs_add(&sum, value_string(arena, value), sum);
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        inputs_add(&sum, arena_printf(arena, "%zu", i), digest(value.items[i], arena));
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.len; i++)
        inputs_add(&sum, value.fields[i].name, digest(value.fields[i].value, arena));
    return sum;
}

static struct hash digest_parts(struct value parts, struct arena *arena);

/* A need is the hash of what it made, or a list with the parts of each service. */
static struct hash digest_need(struct value need, struct arena *arena)
{
    if (need.kind != VALUE_LIST)
        return digest(need, arena);
    struct hash sum = {{0}};
    for (size_t i = 0; i < need.len; i++)
        inputs_add(&sum, arena_printf(arena, "%zu", i), digest_parts(need.items[i], arena));
    return sum;
}

/* What the needs are counts, and not what they are called. */
static struct hash digest_parts(struct value parts, struct arena *arena)
{
    struct hash sum = {{0}};
    for (size_t i = 0; parts.kind == VALUE_MAP && i < parts.len; i++) {
        struct field part = parts.fields[i];
        bool is_needs = text_equal(part.name, "needs") && part.value.kind == VALUE_MAP;
        for (size_t k = 0; is_needs && k < part.value.len; k++)
            inputs_add(&sum, part.name, digest_need(part.value.fields[k].value, arena));
        if (!is_needs)
            inputs_add(&sum, part.name, digest(part.value, arena));
    }
    return sum;
}

static struct value needs_of(struct value parts)
{
    struct value needs = value_get(parts, "needs");
    return needs.kind == VALUE_MAP ? needs : value_map(NULL, 0);
}

/* Null for a need that is no service. The instances of one service need the same targets. */
static struct value first_service(struct value need)
{
    return need.kind == VALUE_LIST && need.len ? need.items[0] : value_null();
}

static void add_old_names(struct renaming *renaming, struct value parts)
{
    struct value needs = needs_of(parts);
    for (size_t i = 0; i < needs.len; i++) {
        VEC_ADD(renaming->arena, &renaming->names, {.old = needs.fields[i].name});
        add_old_names(renaming, first_service(needs.fields[i].value));
    }
}

static struct hash digest_without_names(struct value need, struct arena *arena)
{
    struct renaming renaming = {.arena = arena};
    add_old_names(&renaming, first_service(need));
    return digest_need(rename_value(&renaming, need), arena);
}

/* The files that words name are left out, since only a record says which of them the job itself makes. */
struct hash renaming_key(struct value parts, uint32_t rep, struct arena *arena)
{
    struct fields kept = {0};
    for (size_t i = 0; parts.kind == VALUE_MAP && i < parts.len; i++)
        if (!text_equal(parts.fields[i].name, part_labels[PART_FILE]))
            VEC_ADD(arena, &kept, parts.fields[i]);
    parts = value_map(kept.items, kept.len);
    struct hash key = digest_without_names(value_list(&parts, 1), arena);
    inputs_add(&key, "rep", digest(value_int(rep), arena));
    return key;
}

/* The need that an old one has become: it is the same, and has the same name unless the recipe has lost that. */
static uint32_t find_need(const struct graph *graph, uint32_t job, struct field old, struct value old_needs,
                          struct value needs, const bool *used, struct arena *arena)
{
    const struct target *target = graph_target(graph, job);
    bool is_gone = recipe_find_target(graph->recipe, old.name) == NO_ID;
    struct hash wanted = digest_without_names(old.value, arena);
    for (uint32_t i = 0; i < target->needs.len; i++) {
        const char *name = graph->recipe->targets.items[target->needs.items[i].target].name;
        bool fits = is_gone ? !value_find(old_needs, name) : text_equal(name, old.name);
        if (fits && !used[i] && hash_equal(digest_without_names(value_get(needs, name), arena), wanted))
            return i;
    }
    return NO_ID;
}

/* False if an old need has become none of the job's. */
static bool add_new_names(struct renaming *renaming, const struct graph *graph, uint32_t job, struct value old_parts,
                          struct value parts)
{
    struct arena *arena = renaming->arena;
    const struct target *target = graph_target(graph, job);
    struct value old_needs = needs_of(old_parts), needs = needs_of(parts);
    bool *used = ARENA_ARRAY(arena, bool, target->needs.len);
    for (size_t i = 0; i < old_needs.len; i++) {
        struct field old = old_needs.fields[i];
        uint32_t need = find_need(graph, job, old, old_needs, needs, used, arena);
        if (need == NO_ID)
            return false;
        used[need] = true;
        struct ids jobs = graph_group(graph, graph_needed(graph, job, need));
        const char *name = graph->recipe->targets.items[target->needs.items[need].target].name;
        bool is_one = !target->needs.items[need].gathers && jobs.len;
        VEC_ADD(arena, &renaming->names, {old.name, is_one ? graph_job_name(graph, jobs.items[0], arena) : NULL, name});
        if (jobs.len && !add_new_names(renaming, graph, jobs.items[0], first_service(old.value),
                                       first_service(value_get(needs, name))))
            return false;
    }
    return true;
}

/* Returns whether any changed. */
static bool rename_each(const struct renaming *renaming, struct facts *facts)
{
    bool any = false;
    VEC_EACH (fact, facts) {
        const char *name = rename_text(renaming, fact->name), *value = rename_text(renaming, fact->value);
        any |= !text_equal(name, fact->name) || !text_equal(value, fact->value);
        fact->name = name;
        fact->value = value;
    }
    return any;
}

/* A set is stored under its hash, so the facts of one that changes move into the record. False if a set is lost. */
static bool rename_facts(const struct renaming *renaming, const char *output, struct observation *observation)
{
    size_t kept = 0;
    rename_each(renaming, &observation->facts);
    for (size_t i = 0; i < observation->sets.len; i++) {
        struct facts facts = {0};
        if (renaming->names.len && !fact_set_load(output, observation->sets.items[i], renaming->arena, &facts))
            return false;
        if (!rename_each(renaming, &facts))
            observation->sets.items[kept++] = observation->sets.items[i];
        else
            VEC_EACH (fact, &facts)
                VEC_ADD(renaming->arena, &observation->facts, *fact);
    }
    observation->sets.len = kept;
    facts_sort_unique(&observation->facts);
    return true;
}

bool renaming_apply(struct plan *plan, const struct resolved *resolved, struct value parts, struct arena *arena,
                    struct record *record)
{
    struct renaming renaming = {.arena = arena};
    if (!add_new_names(&renaming, plan->graph, resolved->scope->job, record->parts, parts) ||
        !hash_equal(digest_parts(rename_value(&renaming, record->parts), arena), digest_parts(parts, arena)))
        return false;
    struct error ignored;
    struct hash made = record_made_hash(record);
    if (!rename_facts(&renaming, plan->store->paths.output, &record->observation))
        return false;
    struct observation observation = record->observation;
    record->observation = (struct observation){0};
    if (record_from_value(arena, rename_value(&renaming, record_to_value(arena, record)), record, &ignored) !=
        RECORD_WHOLE)
        return false;
    record->parts = parts;
    record->command_key = resolved->command_hash;
    record->run_key = resolved->run_key;
    record->observation = observation;
    if (!hash_equal(made, record_made_hash(record)))
        record->made_as = made;
    return true;
}
