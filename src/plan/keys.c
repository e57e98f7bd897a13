#include "plan/keys.h"

#include "base/path.h"
#include "base/text.h"
#include "files/inputs.h"
#include "plan/needs.h"
#include "plan/services.h"

struct part {
    enum part_kind kind;
    const char *name;
    struct hash hash;
    const char *shown;           /* of a stamp */
    const struct input_set *set; /* of a set */
    struct ids services;         /* of a need that serves */
};

struct parts {
    VEC_FIELDS(struct part);
};

static bool is_scheduling_only(const char *option)
{
    static const char *const options[] = {"pack", "time",    "mem",         "account",
                                          "qos",  "exclude", "reservation", "job-name"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_equal(option, options[i]))
            return true;
    return text_starts(option, "mail-");
}

bool keys_executor(const struct plan *plan, struct arena *arena, struct resolved *resolved, struct error *error)
{
    if (!graph_is_submitted(plan->graph, resolved->scope->job))
        return true;
    struct value options;
    if (!expand_slurm(resolved->scope, arena, &options, error))
        return false;
    struct fields kept = {0};
    VEC_ADD(arena, &kept, {"executor", value_text("slurm")});
    for (size_t i = 0; i < options.len; i++)
        if (!is_scheduling_only(options.fields[i].name))
            VEC_ADD(arena, &kept, options.fields[i]);
    fields_sort(kept.items, kept.len);
    resolved->executor_key = paths_fold_value(&resolved->scope->paths, arena, value_map(kept.items, kept.len));
    return true;
}

static struct hash hash_logs(struct plan *plan, uint32_t group, struct arena *arena)
{
    struct hash sum = {{0}};
    struct ids jobs = graph_group(plan->graph, group);
    VEC_EACH (job, &jobs) {
        const char *name = arena_printf(arena, "@/%s/" JOB_LOG, graph_job_name(plan->graph, *job, arena));
        struct hash content;
        struct error ignored;
        if (plan->outcomes[*job].passed &&
            files_hash(plan->store->files, files_id(plan->store->files, name), &content, &ignored))
            inputs_add(&sum, name, content);
    }
    return sum;
}

static void list_needs(struct plan *plan, const struct resolved *resolved, struct arena *arena, struct parts *parts)
{
    uint32_t job = resolved->scope->job;
    const struct target *target = graph_target(plan->graph, job);
    for (size_t i = 0; i < target->needs.len; i++) {
        const struct need *need = &target->needs.items[i];
        const char *name = plan->graph->recipe->targets.items[need->target].name;
        if (need->serves)
            VEC_ADD(arena, parts,
                    {.kind = PART_NEED,
                     .name = name,
                     .hash = services_key(plan, resolved, i),
                     .services = graph_group(plan->graph, graph_needed(plan->graph, job, i))});
        else if (need->in_run_key)
            VEC_ADD(arena, parts, {.kind = PART_NEED, .name = name, .hash = needs_made(plan, job, i)});
        if (need->names_log)
            VEC_ADD(
                arena, parts,
                {.kind = PART_LOG, .name = name, .hash = hash_logs(plan, graph_needed(plan->graph, job, i), arena)});
    }
}

static struct hash hash_of_input(const struct files *files, const struct resolved *resolved, uint32_t id)
{
    VEC_EACH (file, &resolved->as_made)
        if (file->id == id)
            return file->hash;
    return files->states.items[id].hash;
}

/* All of the run key but its command. This one list serves the hash and the record. */
static struct parts list_parts(struct plan *plan, struct arena *arena, const struct resolved *resolved)
{
    const struct files *files = plan->store->files;
    struct parts parts = {0};
    VEC_EACH (file, &resolved->named.found)
        if (!strings_contain(&resolved->named.own, file->label))
            VEC_ADD(arena, &parts, {.kind = PART_FILE, .name = file->label, .hash = file->hash});
    VEC_EACH (id, &resolved->inputs)
        VEC_ADD(arena, &parts,
                {.kind = PART_INPUT, .name = files_name(files, *id), .hash = hash_of_input(files, resolved, *id)});
    VEC_EACH (set, &resolved->sets)
        VEC_ADD(arena, &parts, {.kind = PART_SET, .name = (*set)->pattern, .hash = (*set)->sum, .set = *set});
    for (size_t i = 0; i < resolved->stamps.len; i++) {
        const struct stamp_answer *answer = resolved->stamps.items[i];
        VEC_ADD(arena, &parts,
                {PART_STAMP, resolved->declared.stamps.items[i].name, answer->hash, .shown = answer->text});
    }
    list_needs(plan, resolved, arena, &parts);
    const struct tree *tree = resolved->tree;
    if (tree)
        VEC_ADD(arena, &parts, {.kind = PART_TREE, .name = JOB_TREE, .hash = tree->set.sum});
    return parts;
}

static struct hash finish(struct buf *packed)
{
    struct hash hash = hash_bytes(packed->data, packed->len);
    buf_truncate(packed, 0);
    return hash;
}

/* Each kind is summed, so that the order in the recipe does not count, nor whether a file comes alone or in a set. */
struct part_sums keys_sums(struct plan *plan, struct arena *arena, const struct resolved *resolved)
{
    struct part_sums sums = {0};
    struct parts parts = list_parts(plan, arena, resolved);
    VEC_EACH (part, &parts) {
        if (part->kind == PART_SET)
            inputs_add_sum(&sums.of[PART_INPUT], part->hash);
        else
            inputs_add(&sums.of[part->kind], part->name, part->hash);
    }
    return sums;
}

static struct hash run_key(struct plan *plan, struct arena *arena, const struct resolved *resolved)
{
    struct part_sums sums = keys_sums(plan, arena, resolved);
    return run_key_of(resolved->command_hash, &sums, &plan->packed);
}

static struct hash read_key(struct plan *plan, struct arena *arena, const struct resolved *resolved)
{
    const struct job_scope *scope = resolved->scope;
    const struct target *target = graph_target(plan->graph, scope->job);
    struct buf *packed = &plan->packed;
    pack_hash(packed, target->read->key);
    pack_value(packed, paths_fold_value(&scope->paths, arena, resolved->bindings));
    pack_value(packed, resolved->lets);
    pack_number(packed, resolved->declared.has_outputs ? resolved->declared.outputs.len + 1 : 0);
    VEC_EACH (output, &resolved->declared.outputs) {
        const char *inside = path_below(scope->paths.dir, *output);
        pack_number(packed, inside != NULL);
        pack_text(packed, inside ? inside : paths_name(&scope->paths, arena, *output));
    }
    for (size_t i = 0; i < target->needs.len; i++) {
        if (target->needs.items[i].in_read_key) {
            pack_text(packed, plan->graph->recipe->targets.items[target->needs.items[i].target].name);
            pack_number(packed, target->needs.items[i].target == target->same_as);
            pack_hash(packed, needs_made(plan, scope->job, i));
        }
    }
    VEC_EACH (service, &resolved->services)
        pack_value(packed, value_get(graph_target(plan->graph, service->scope->job)->read->source, "failures"));
    return finish(packed);
}

void keys_take(struct plan *plan, struct arena *arena, struct resolved *resolved)
{
    pack_value(&plan->packed, resolved->command_key);
    pack_value(&plan->packed, resolved->executor_key);
    resolved->command_hash = finish(&plan->packed);
    resolved->run_key = run_key(plan, arena, resolved);
    resolved->read_key = read_key(plan, arena, resolved);
}

struct strings keys_own_words(const struct plan *plan, const struct index_entry *entry, struct arena *arena)
{
    struct strings own = {0};
    VEC_EACH (file, &entry->files)
        if (file->role == ROLE_OWN)
            VEC_ADD(arena, &own, files_name(plan->store->files, file->id));
    return own;
}

void keys_leave_out_own(struct plan *plan, const struct index_entry *entry, struct arena *arena,
                        struct resolved *resolved)
{
    resolved->named.own = keys_own_words(plan, entry, arena);
    if (resolved->named.own.len)
        resolved->run_key = run_key(plan, arena, resolved);
}

static struct value hash_value(struct arena *arena, struct hash hash)
{
    return value_text(arena_strdup(arena, hash_format(hash).text));
}

/* The content of `files` is in the job's folder, so the record has only its hashes. Services are among the needs. */
static struct value brief_command(struct arena *arena, struct value command)
{
    if (command.len && text_equal(command.fields[command.len - 1].name, "services"))
        command.len--;
    struct field *fields = arena_copy(arena, command.fields, command.len * sizeof *fields);
    for (size_t i = 0; i < command.len; i++) {
        if (!text_equal(fields[i].name, "files"))
            continue;
        struct field *files = arena_copy(arena, fields[i].value.fields, fields[i].value.len * sizeof *files);
        for (size_t k = 0; k < fields[i].value.len; k++)
            files[k].value = hash_value(arena, hash_bytes(files[k].value.text, files[k].value.len));
        fields[i].value.fields = files;
    }
    return value_map(fields, command.len);
}

/* A service is shown by its own parts, so that its clients' results can follow it to other names (plan/renaming.h). */
static void show_part(struct plan *plan, struct arena *arena, const struct resolved *resolved, const struct part *part,
                      struct fields kinds[PART_KINDS])
{
    struct field field = {part->name, hash_value(arena, part->hash)};
    struct values services = {0};
    VEC_EACH (service, &resolved->services)
        if (ids_contain(&part->services, service->scope->job))
            VEC_ADD(arena, &services, keys_parts(plan, arena, service));
    if (services.len)
        field.value = value_list(services.items, services.len);
    if (part->set && part->set->files.len <= INPUT_SET_SMALL) {
        struct value listing = inputs_listing(plan->store->files, &part->set->files, arena);
        for (size_t i = 0; i < listing.len; i++)
            VEC_ADD(arena, &kinds[PART_INPUT], listing.fields[i]);
        return;
    }
    if (part->set)
        field.name = paths_name(&plan->store->paths, arena, part->name);
    if (part->shown)
        field.value = value_text(arena_printf(arena, "%s %s", field.value.text, part->shown));
    VEC_ADD(arena, &kinds[part->kind], field);
}

static struct value sorted_unique(struct fields *fields)
{
    fields_sort(fields->items, fields->len);
    size_t kept = 0;
    VEC_EACH (field, fields)
        if (!kept || !text_equal(fields->items[kept - 1].name, field->name))
            fields->items[kept++] = *field;
    return value_map(fields->items, kept);
}

struct value keys_parts(struct plan *plan, struct arena *arena, const struct resolved *resolved)
{
    struct fields kinds[PART_KINDS] = {{0}}, all = {0};
    struct parts parts = list_parts(plan, arena, resolved);
    VEC_EACH (part, &parts)
        show_part(plan, arena, resolved, part, kinds);
    VEC_ADD(arena, &all, {"command", brief_command(arena, resolved->command_key)});
    if (resolved->executor_key.kind != VALUE_NULL)
        VEC_ADD(arena, &all, {"executor", resolved->executor_key});
    for (size_t kind = 0; kind < PART_KINDS; kind++)
        if (kinds[kind].len)
            VEC_ADD(arena, &all, {part_labels[kind], sorted_unique(&kinds[kind])});
    return value_map(all.items, all.len);
}

const char *keys_uses(const struct recipe *recipe, const struct limits *limits, struct arena *arena)
{
    struct strings uses = {0};
    VEC_EACH (use, &limits->uses)
        VEC_ADD(arena, &uses, arena_printf(arena, "%s=%u", recipe->resources.items[use->resource].name, use->amount));
    strings_sort_unique(&uses);
    return uses.len ? strings_join(arena, &uses, " ") : NULL;
}
