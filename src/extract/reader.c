#include "extract/reader.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>

enum { MOST_DEPTH = 100 };

/* The errors of these are reasons. */

bool reader_abort(struct reader *reader, const struct error *error)
{
    if (!reader->aborted)
        *reader->fatal = *error;
    reader->aborted = true;
    return false;
}

const char *reader_explain(struct reader *reader, const struct error *error)
{
    struct error bare = *error;
    bare.at = (struct position){0};
    return error_line(&bare, reader->arena);
}

/* Loading the recipe refuses cycles of names, but one can still pass through the copy of a file. */
static bool enter(struct reader *reader, struct memo *memo, const char *name, struct error *error)
{
    if (memo->state == MEMO_READING)
        return FAIL(error, "'%s' is computed from itself", name);
    if (reader->depth == MOST_DEPTH)
        return FAIL(error, "'%s' is at the end of a chain of more than %d names", name, MOST_DEPTH);
    memo->state = MEMO_READING;
    reader->depth++;
    return true;
}

static bool leave(struct reader *reader, struct memo *memo, bool read)
{
    reader->depth--;
    memo->state = read ? MEMO_READ : MEMO_FAILED;
    return read;
}

static bool note_reason(struct reader *reader, const struct error *error)
{
    if (!reader->reason)
        reader->reason = reader_explain(reader, error);
    return false;
}

bool reader_value(struct reader *reader, size_t index)
{
    const struct extracted *value = &reader->rules->values.items[index];
    struct memo *memo = &reader->values[index];
    struct error error;
    if (memo->state == MEMO_READ || memo->state == MEMO_FAILED)
        return memo->state == MEMO_READ;
    if (!enter(reader, memo, value->name, &error))
        return note_reason(reader, &error);
    if (read_value(reader, index, &memo->value, &error))
        return leave(reader, memo, true);
    memo->value = value_null();
    return leave(reader, memo,
                 (value->how->optional && !reader->aborted && !reader->trouble) || note_reason(reader, &error));
}

bool reader_rows(struct reader *reader)
{
    struct memo *memo = &reader->rows_memo;
    struct error error;
    if (memo->state == MEMO_READ || memo->state == MEMO_FAILED)
        return memo->state == MEMO_READ;
    if (!enter(reader, memo, "rows", &error))
        return note_reason(reader, &error);
    return leave(reader, memo, read_rows(reader, &reader->rows, &error) || note_reason(reader, &error));
}

static bool look_up_rows(struct reader *reader, struct value *out, struct error *error)
{
    if (!reader_rows(reader))
        return FAIL(error, "the rows cannot be read");
    if (reader->rows_memo.value.kind == VALUE_NULL)
        reader->rows_memo.value = table_to_mappings(reader->arena, &reader->rows);
    *out = reader->rows_memo.value;
    return true;
}

static bool look_up_let(struct reader *reader, size_t index, struct value *out, struct error *error)
{
    const struct field *let = &reader->reading->lets.fields[index];
    struct memo *memo = &reader->lets[index];
    if (memo->state != MEMO_READ) {
        if (!enter(reader, memo, let->name, error))
            return false;
        const struct node *node = node_from_value(reader->arena, let->value, (struct position){0});
        const struct expr *expr = expr_compile(reader->arena, node, error);
        if (!leave(reader, memo, expr && reader_eval(reader, expr, &memo->value, error)))
            return false;
    }
    *out = memo->value;
    return true;
}

static bool look_up_outside(struct reader *reader, const char *name, struct value *out, struct error *error)
{
    const struct reading *reading = reader->reading;
    for (size_t i = 0; reading->lets.kind == VALUE_MAP && i < reading->lets.len; i++)
        if (text_equal(reading->lets.fields[i].name, name))
            return look_up_let(reader, i, out, error);
    const struct value *bound = value_find(reading->bindings, name);
    if (bound)
        *out = *bound;
    else if (text_equal(name, "dir") || text_equal(name, "root"))
        *out = value_text(text_equal(name, "dir") ? reading->dir : reading->root);
    else
        return FAIL(error, "unknown name '%s'", name);
    return true;
}

static bool look_up_name(struct reader *reader, const char *name, struct value *out, struct error *error)
{
    const struct reading *reading = reader->reading;
    uint32_t index = rules_find_value(reader->rules, name);
    if (index != NO_ID && !reader_value(reader, index))
        return FAIL(error, "'%s' cannot be read", name);
    if (index != NO_ID)
        *out = reader->values[index].value;
    else if (text_equal(name, "returncode"))
        *out = reading->ran ? value_int(reading->returncode) : value_null();
    else if (text_equal(name, "seconds"))
        *out = reading->ran ? value_float(reading->seconds) : value_null();
    else if (reader->rules->rows && text_equal(name, "rows"))
        return look_up_rows(reader, out, error);
    else
        return look_up_outside(reader, name, out, error);
    return true;
}

/* All goes into the reader's arena, since values that are read here outlive the expression that first asked. */
static bool look_up(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                    struct error *error)
{
    struct reader *reader = (struct reader *)scope;
    if (use->field && !rules_give(reader->rules, use->name)) {
        const char *dotted = arena_printf(arena, "%s.%s", use->name, use->field);
        const struct value *bound = value_find(reader->reading->bindings, dotted);
        if (bound) {
            *out = *bound;
            return true;
        }
    }
    struct value named;
    return look_up_name(reader, use->name, &named, error) && scope_finish_lookup(use, named, out, error);
}

/* The value of which this may be the copy is read first. If that fails, so does opening the file. */
static void make_copy(struct reader *reader, const char *path)
{
    const char *name = path_below(reader->reading->dir, path);
    if (!name || strchr(name, '/'))
        return;
    uint32_t index = rules_find_value(reader->rules, arena_strndup(reader->arena, name, strcspn(name, ".")));
    if (index != NO_ID && reader->rules->values.items[index].how->type == TYPE_FILE &&
        reader->values[index].state == MEMO_UNREAD)
        reader_value(reader, index);
}

static bool admit(struct scope *scope, const char *path, struct error *error)
{
    struct reader *reader = (struct reader *)scope;
    const struct reading *reading = reader->reading;
    make_copy(reader, path);
    if (reader->aborted) {
        *error = *reader->fatal;
        return false;
    }
    return !reading->admit || reading->admit(reading->context, path, error) || reader_abort(reader, error);
}

static bool admit_for_expression(struct scope *scope, const char *path, struct error *error)
{
    const struct reading *reading = ((struct reader *)scope)->reading;
    if (!admit(scope, path, error))
        return false;
    if (reading->consult)
        reading->consult(reading->context, path);
    return true;
}

void reader_init(struct reader *reader, const struct reading *reading, struct arena *arena, struct error *fatal)
{
    *reader = (struct reader){.scope = {.lookup = look_up,
                                        .admit = admit_for_expression,
                                        .root = reading->root,
                                        .outlasts_run = true,
                                        .orders_by_size = true},
                              .reading = reading,
                              .rules = reading->rules,
                              .arena = arena,
                              .values = ARENA_ARRAY(arena, struct memo, reading->rules->values.len),
                              .lets = ARENA_ARRAY(arena, struct memo, reading->lets.len),
                              .fatal = fatal};
}

/* An expression may rewind the arena that it is given, which must not take memos with it. */
bool reader_eval(struct reader *reader, const struct expr *expr, struct value *out, struct error *error)
{
    struct arena scratch = {0};
    bool evaluated = expr_eval(expr, &reader->scope, &scratch, out, error);
    if (evaluated)
        *out = value_copy(reader->arena, *out);
    arena_release(&scratch);
    return evaluated;
}

bool reader_eval_text(struct reader *reader, const struct expr *expr, const char *key, const char **out,
                      struct error *error)
{
    struct value value;
    if (!reader_eval(reader, expr, &value, error))
        return false;
    if (value.kind == VALUE_NULL || value.kind >= VALUE_LIST)
        return FAIL(error, "'%s' is %s, not text", key, value_kind_name(value.kind));
    *out = value_string(reader->arena, value);
    return true;
}

bool reader_locate(struct reader *reader, const char *name, struct named_file *file, struct error *error)
{
    const struct reading *reading = reader->reading;
    if (!*name)
        return FAIL(error, "the file's name is empty");
    file->path = path_resolve(reader->arena, reading->dir, name);
    file->shown = path_below(reading->dir, file->path);
    file->is_own = file->shown != NULL;
    if (!file->shown)
        file->shown = path_below(reading->root, file->path);
    if (!file->shown || !*file->shown)
        file->shown = file->path;
    return admit(&reader->scope, file->path, error);
}

bool reader_fail_file(const struct named_file *file, struct error *error)
{
    if (file_was_absent(error))
        error_set(error, "there is no file %s%s", file->shown, file->is_own ? " in the job's $dir" : "");
    return false;
}

bool reader_scan_logs(struct reader *reader, const struct log_queries *queries)
{
    if (!queries->len || !reader->reading->ran)
        return true;
    struct log_scan *scan = log_scan_start(reader->arena, queries);
    VEC_EACH (path, &reader->reading->logs) {
        struct error error;
        if (!log_scan_done(scan) && !log_scan_file(scan, *path, &error) && !file_was_absent(&error))
            return reader_abort(reader, &error);
    }
    return true;
}

bool reader_search(struct reader *reader, struct finding *finding, const struct named_file *file, struct error *error)
{
    struct log_queries queries = {0};
    VEC_ADD(reader->arena, &queries, &finding->query);
    if (!file)
        return reader_scan_logs(reader, &queries) || FAIL(error, "%s", reader->fatal->message);
    return log_scan_file(log_scan_start(reader->arena, &queries), file->path, error) || reader_fail_file(file, error);
}

bool reader_check_finding(struct reader *reader, const struct finding *finding, struct error *error)
{
    const char *problem = finding->query.trouble ? finding->query.trouble : finding->fault;
    if (!reader->trouble)
        reader->trouble = finding->query.trouble;
    return !problem || FAIL(error, "%s", problem);
}
