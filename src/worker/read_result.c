#include "worker/read_result.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "worker/result_files.h"
#include "worker/visit.h"

#include <unistd.h>

/* Where a result comes from, apart from the logs. */
struct sources {
    struct job_files *job;
    struct strings outside;   /* files outside the job's folder */
    struct strings consulted; /* those of them that an expression looks at */
    struct strings inside;    /* by their names there */
};

static void add_source(struct arena *arena, struct strings *list, const char *path)
{
    if (!strings_contain(list, path))
        VEC_ADD(arena, list, arena_strdup(arena, path));
}

static bool note_read(const struct job_files *job, const char *path, struct error *error)
{
    uint32_t id = files_id_of_path(job->table, job->folder->arena, path);
    struct file_hash entry = {.name = files_name(job->table, id)};
    /* A file that cannot be hashed cannot be read either, and the reader says so better. */
    if (file_is_regular(files_look(job->table, id)) && !files_hash(job->table, id, &entry.hash, error))
        entry.hash = (struct hash){{0}};
    VEC_EACH (known, &job->record->read) {
        if (text_equal(known->name, entry.name)) {
            *known = entry;
            return true;
        }
    }
    VEC_ADD(job->folder->arena, &job->record->read, entry);
    file_hashes_sort(&job->record->read);
    return true;
}

static bool admit(void *context, const char *path, struct error *error)
{
    struct sources *sources = context;
    const struct job_files *job = sources->job;
    path = paths_resolve(&job->folder->paths, job->folder->arena, "/", path);
    const char *name = path_below(job->folder->paths.dir, path);
    if (name && path_stays_inside(name)) {
        const struct file_hash *known = file_hashes_find(&job->record->files, name);
        if (known)
            add_source(job->folder->arena, &sources->inside, name);
        return !job->again || (!known && job_folder_is_own(name)) ||
               job_files_verify(job, path, known ? known : &(struct file_hash){0}, error);
    }
    add_source(job->folder->arena, &sources->outside, path);
    if (!job->again || (job->folder->spec->reads_other_jobs && path_below(job->folder->paths.output, path)))
        return note_read(job, path, error);
    name = paths_name(&job->folder->paths, job->folder->arena, path);
    const struct file_hash *known = file_hashes_find(&job->record->read, name);
    return job_files_verify(job, path, known ? known : file_hashes_find(&job->record->outside, name), error);
}

static void consult(void *context, const char *path)
{
    struct sources *sources = context;
    const struct job_folder *folder = sources->job->folder;
    add_source(folder->arena, &sources->consulted, paths_resolve(&folder->paths, folder->arena, "/", path));
}

static void add_input(const struct job_files *job, const char *path)
{
    const char *name = paths_name(&job->folder->paths, job->folder->arena, path);
    file_hashes_sort(&job->record->depfile);
    const struct file_hash *read = file_hashes_find(&job->record->read, name);
    if (read && !file_hashes_find(&job->record->depfile, name))
        VEC_ADD(job->folder->arena, &job->record->depfile, *read);
}

static bool make_copy(const struct job_files *job, const char *from, const char *name, struct error *error)
{
    const char *to = job_folder_path(job->folder, name);
    struct stat status;
    if (stat(from, &status) != 0 || !S_ISREG(status.st_mode) || access(from, R_OK) != 0)
        return FAIL(error, "%s is no file that can be read", from);
    if (text_equal(from, to))
        return true;
    if (file_hashes_find(&job->record->files, name) || job_folder_is_own(name))
        return FAIL(error, "cannot copy %s to %s: the job's folder has another file of that name", from, name);
    return file_copy(from, to, error) && job_files_add(job, name, error);
}

/* The source may have been overwritten by the next job long since, so an earlier copy of it always serves in its place.
 */
static bool copy(void *context, const char *source, const char *name, struct error *error)
{
    struct sources *sources = context;
    const struct job_files *job = sources->job;
    const char *from = path_tidy(job->folder->arena, source);
    struct value origin = value_text(paths_fold(&job->folder->paths, job->folder->arena, from)),
                 before = job->record->copies;
    struct fields copies = {0};
    for (size_t i = 0; i < before.len; i++) {
        const char *earlier = job_folder_path(job->folder, before.fields[i].name);
        bool same_name = text_equal(before.fields[i].name, name),
             same_origin = value_equal(before.fields[i].value, origin);
        if (same_name)
            return same_origin ? admit(sources, earlier, error) : job_files_verify(job, from, NULL, error);
        from = same_origin ? earlier : from;
        VEC_ADD(job->folder->arena, &copies, before.fields[i]);
    }
    if (!admit(sources, from, error) || !make_copy(job, from, name, error))
        return false;
    VEC_ADD(job->folder->arena, &copies, {arena_strdup(job->folder->arena, name), origin});
    job->record->copies = value_map(copies.items, copies.len);
    return true;
}

static void take_verdict(const struct job_files *job, const struct rules *rules, const struct verdict *verdict)
{
    struct record *record = job->record;
    record->result.status = verdict->status;
    record->result.reason =
        verdict->reason ? paths_fold(&job->folder->paths, job->folder->arena, verdict->reason) : NULL;
    record->result.expected = verdict->reason && verdict->rule && verdict->rule->expected;
    record->result.transient = verdict->reason && verdict->rule && verdict->rule->transient;
    record->result.values = paths_fold_value(&job->folder->paths, job->folder->arena, verdict->values);
    record->has_rows = rules->rows != NULL;
    record->rows = verdict->rows;
    for (size_t i = 0; i < record->rows.row_count; i++) {
        struct value row = value_list(record->rows.rows[i], record->rows.columns.len);
        record->rows.rows[i] = paths_fold_value(&job->folder->paths, job->folder->arena, row).items;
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
static bool uses_logs(const struct rules *rules, const struct record *record)
{
    VEC_EACH (rule, &rules->failures)
        if (rule->match && record->result.reason)
            return true;
    VEC_EACH (value, &rules->values)
        if (value->how->match && !value->how->file)
            return true;
    return rules->expect.len || rules->reject.len || (rules->rows && rows_use_logs(rules->rows));
}

static bool has_numbers_of_its_own(const struct sources *sources, const struct rules *rules)
{
    const struct record *record = sources->job->record;
    VEC_EACH (name, &sources->inside)
        if (!value_find(record->copies, *name))
            return true;
    VEC_EACH (value, &rules->values)
        if (value->how->match && !value->how->file && value->how->type != TYPE_FILE)
            return true;
    return record->written.len || (rules->rows && rows_use_logs(rules->rows));
}

/* An outside file that the job did not write is an input, such as a table of limits; unless jobs like this one write
 * it, or the result would be nothing but that file. Then it is left over from another run. */
static bool find_leftover(struct sources *sources, const struct rules *rules, const char **leftover,
                          struct error *error)
{
    struct job_files *job = sources->job;
    struct strings old = {0};
    VEC_EACH (path, &sources->outside) {
        enum result_file kind;
        if (!result_file_check(job, *path, &kind, error))
            return false;
        if (kind == RESULT_FILE_LEFTOVER)
            *leftover = *path;
        else if (kind == RESULT_FILE_OLD)
            VEC_ADD(job->folder->arena, &old, *path);
        else if (kind == RESULT_FILE_UNREAD && strings_contain(&sources->consulted, *path))
            add_input(job, *path);
    }
    VEC_EACH (path, &old) {
        bool is_result = !strings_contain(&sources->consulted, *path);
        if (is_result && !has_numbers_of_its_own(sources, rules))
            *leftover = *path;
        else
            add_input(job, *path);
    }
    return true;
}

/* The record forgets the outside files, so that no later reading takes a number from them either. */
static bool refuse_leftover(struct job_files *job, struct reading *reading, const char *path, struct verdict *verdict,
                            struct error *error)
{
    struct arena *arena = job->folder->arena;
    const struct paths *paths = &job->folder->paths;
    struct error reason;
    error_set(&reason, "it did not write %s, which was there before it started",
              paths_show(paths, arena, paths_name(paths, arena, path)));
    error_hint(&reason,
               "if that is as it should be, list the file in `inputs`, or in `outputs` if the job keeps it up to date");
    reading->missing_output = reading->missing_output ? reading->missing_output : error_line(&reason, arena);
    if (!apply_rules(reading, arena, verdict, error))
        return false;
    struct field *values = arena_copy(arena, verdict->values.fields, verdict->values.len * sizeof *values);
    for (size_t i = 0; i < verdict->values.len; i++)
        values[i].value = value_null();
    verdict->values.fields = values;
    job->record->read.len = 0;
    job->record->copies = value_null();
    return true;
}

bool read_result(struct job_files *job, const struct rules *rules, struct verdict *verdict, struct error *error)
{
    const struct record *record = job->record;
    const struct record before = *record;
    struct sources *sources = &(struct sources){.job = job};
    struct reading reading = {
        .rules = rules,
        .root = job->folder->paths.root,
        .dir = job->folder->paths.dir,
        .cwd = job->folder->spec->cwd,
        .logs = job->folder->logs,
        .bindings = job->folder->spec->bindings,
        .lets = job->folder->spec->lets,
        .ran = record->result.ran,
        .returncode = record->result.returncode,
        .seconds = record->result.seconds,
        .ended_status = record->ended_status,
        .ended_reason =
            record->ended_reason ? paths_unfold(&job->folder->paths, job->folder->arena, record->ended_reason) : NULL,
        .context = sources,
        .admit = admit,
        .consult = consult,
        .copy = copy,
    };
    if (!job_files_choose_outputs(job, &reading.missing_output, error))
        return false;
    reading.mismatch = job_files_compare(job);
    bool needs_logs = job->again && uses_logs(rules, record);
    for (size_t i = 0; needs_logs && i < job->folder->logs.len; i++)
        if (!admit(sources, job->folder->logs.items[i], error))
            return false;
    if (record->ended_by && text_equal(record->ended_by, ENDED_BY_EXIT)) {
        reading.ended_status = NULL;
        reading.missing_output = reading.ended_reason;
    }
    struct service_death death = {0};
    if (record->ended_by && text_equal(record->ended_by, ENDED_BY_SERVICE)) {
        const char *log;
        if (!visits_judge_death(job->folder, record, &log, &death, error) || (log && !admit(sources, log, error)))
            return false;
        reading.ended_status = death.status;
        reading.ended_reason = death.reason;
    }
    const char *leftover = NULL;
    if (!apply_rules(&reading, job->folder->arena, verdict, error) ||
        (!job->again && record->result.ran && !find_leftover(sources, rules, &leftover, error)) ||
        (leftover && !refuse_leftover(job, &reading, leftover, verdict, error)))
        return false;
    if (death.status)
        verdict->rule = death.rule;
    take_verdict(job, rules, verdict);
    if (!job_files_choose_made(job, error))
        return false;
    if (job->again)
        job_files_keep_identity(job, &before);
    return true;
}
