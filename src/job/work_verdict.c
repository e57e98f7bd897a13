#include "job/work.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "job/read_steps.h"

#include <unistd.h>

static bool note_read(struct work *work, const char *path, struct error *error)
{
    uint32_t id = work_file_id(work, path);
    struct file_hash entry = {.name = files_name(work->files, id)};
    /* A file that cannot be hashed cannot be read either, and the reader says so better. */
    if (file_is_regular(files_look(work->files, id)) && !files_hash(work->files, id, &entry.hash, error))
        entry.hash = (struct hash){{0}};
    VEC_EACH (known, &work->record.read) {
        if (text_equal(known->name, entry.name)) {
            *known = entry;
            return true;
        }
    }
    VEC_ADD(work->arena, &work->record.read, entry);
    file_hashes_sort(&work->record.read);
    return true;
}

static bool admit(void *context, const char *path, struct error *error)
{
    struct work *work = context;
    path = places_resolve(&work->places, work->arena, "/", path);
    const char *name = path_below(work->places.dir, path);
    if (name && path_stays_inside(name)) {
        const struct file_hash *known = file_hashes_find(&work->record.files, name);
        return !work->again || (!known && work_is_own_file(name)) ||
               work_verify(work, path, known ? known : &(struct file_hash){0}, error);
    }
    if (!work->again || (work->spec->reads_other_jobs && path_below(work->places.output, path)))
        return note_read(work, path, error);
    name = places_name(&work->places, work->arena, path);
    const struct file_hash *known = file_hashes_find(&work->record.read, name);
    return work_verify(work, path, known ? known : file_hashes_find(&work->record.outside, name), error);
}

/* A file that the job wrote is part of its result. One that was there before, such as a table of limits, is an input.
 */
static void consult(void *context, const char *path)
{
    struct work *work = context;
    path = places_resolve(&work->places, work->arena, "/", path);
    if (work->again || !work->record.result.ran || path_below(work->places.output, path))
        return;
    uint32_t id = work_file_id(work, path);
    file_hashes_sort(&work->record.depfile);
    const struct file_hash *read = file_hashes_find(&work->record.read, files_name(work->files, id));
    if (!read || files_look(work->files, id)->mark.changed >= work->start ||
        file_hashes_find(&work->record.depfile, read->name))
        return;
    VEC_ADD(work->arena, &work->record.depfile, *read);
}

static bool make_copy(struct work *work, const char *from, const char *name, struct error *error)
{
    const char *to = path_join(work->arena, work->places.dir, name);
    struct stat status;
    if (stat(from, &status) != 0 || !S_ISREG(status.st_mode) || access(from, R_OK) != 0)
        return (work->again || note_read(work, from, error)) && FAIL(error, "%s is no file that can be read", from);
    if (text_equal(from, to))
        return true;
    if (file_hashes_find(&work->record.files, name) || work_is_own_file(name))
        return FAIL(error, "cannot copy %s to %s: the job's folder has another file of that name", from, name);
    return file_copy(from, to, error) && work_add_file(work, name, error);
}

/* The source may have been overwritten by the next job long since, so an earlier copy of it always serves in its place.
 */
static bool copy(void *context, const char *source, const char *name, struct error *error)
{
    struct work *work = context;
    const char *from = path_tidy(work->arena, source);
    struct value origin = value_text(places_fold(&work->places, work->arena, from)), before = work->record.copies;
    struct fields copies = {0};
    for (size_t i = 0; i < before.len; i++) {
        const char *earlier = path_join(work->arena, work->places.dir, before.fields[i].name);
        bool same_name = text_equal(before.fields[i].name, name),
             same_origin = value_equal(before.fields[i].value, origin);
        if (same_name)
            return same_origin ? admit(work, earlier, error) : work_verify(work, from, NULL, error);
        from = same_origin ? earlier : from;
        VEC_ADD(work->arena, &copies, before.fields[i]);
    }
    if ((work->again && !admit(work, from, error)) || !make_copy(work, from, name, error))
        return false;
    VEC_ADD(work->arena, &copies, {arena_strdup(work->arena, name), origin});
    work->record.copies = value_map(copies.items, copies.len);
    return true;
}

static void take_verdict(struct work *work, const struct verdict *verdict)
{
    struct record *record = &work->record;
    record->result.status = verdict->status;
    record->result.reason = verdict->reason ? places_fold(&work->places, work->arena, verdict->reason) : NULL;
    record->result.expected = verdict->reason && verdict->rule && verdict->rule->expected;
    record->result.transient = verdict->reason && verdict->rule && verdict->rule->transient;
    record->result.values = places_fold_value(&work->places, work->arena, verdict->values);
    record->has_rows = work->plan->has_rows;
    record->rows = verdict->rows;
    for (size_t i = 0; i < record->rows.row_count; i++) {
        struct value row = value_list(record->rows.rows[i], record->rows.columns.len);
        record->rows.rows[i] = places_fold_value(&work->places, work->arena, row).items;
    }
}

static bool rows_use_logs(const struct row_source *rows)
{
    VEC_EACH (table, &rows->tables)
        if (rows_use_logs(table->source))
            return true;
    return rows->match && !rows->file;
}

/* Someone who has deleted the logs to make room should not pay with a rerun for a change that does not look at them. */
static bool uses_logs(const struct read_plan *plan, const struct record *record)
{
    VEC_EACH (rule, &plan->rules)
        if (rule->match && record->result.reason)
            return true;
    VEC_EACH (value, &plan->values)
        if (value->how->match && !value->how->file)
            return true;
    return plan->steps->expect.len || plan->steps->reject.len ||
           (plan->steps->rows && rows_use_logs(plan->steps->rows));
}

bool work_judge(struct work *work, struct verdict *verdict, struct error *error)
{
    const struct record *record = &work->record;
    struct reading reading = {
        .plan = work->plan,
        .root = work->places.root,
        .dir = work->places.dir,
        .cwd = work->spec->cwd,
        .logs = work->logs,
        .bindings = work->spec->bindings,
        .lets = work->spec->lets,
        .ran = record->result.ran,
        .returncode = record->result.returncode,
        .seconds = record->result.seconds,
        .ended_status = record->ended_status,
        .ended_reason = record->ended_reason ? places_unfold(&work->places, work->arena, record->ended_reason) : NULL,
        .context = work,
        .admit = admit,
        .consult = consult,
        .copy = copy,
    };
    if (!work_choose_outputs(work, &reading.missing_output, error))
        return false;
    reading.mismatch = work_compare_outputs(work);
    bool needs_logs = work->again && uses_logs(work->plan, record);
    for (size_t i = 0; needs_logs && i < work->logs.len; i++)
        if (!admit(work, work->logs.items[i], error))
            return false;
    if (!reading_judge(&reading, work->arena, verdict, error))
        return false;
    take_verdict(work, verdict);
    return work_choose_made(work, error);
}
