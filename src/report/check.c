#include "report/check.h"

#include "base/text.h"
#include "report/bindings.h"
#include "report/vocabulary.h"
#include "table/stats.h"

enum { MOST_LISTED = 10 };

static void add_setting(struct buf *out, const char *name, struct value value)
{
    buf_printf(out, "%s=", name);
    if (value.kind == VALUE_FLOAT && !value.text)
        buf_printf(out, "%.6g", value.number);
    else
        value_print(out, value);
}

static bool tells_rows_apart(const struct column *column, struct value value, bool is_summary)
{
    if (value.kind == VALUE_NULL || column->entry)
        return false;
    if (column->role == COLUMN_OTHER || column->role == COLUMN_VALUE)
        return value.kind == VALUE_TEXT || (is_summary && column->role == COLUMN_OTHER);
    return column->role == COLUMN_CELL || column->role == COLUMN_AXIS || column->role == COLUMN_TARGET ||
           column->role == COLUMN_REP;
}

const char *check_row_name(struct arena *arena, const struct graph *graph, const struct sheet *sheet, size_t row)
{
    const struct origin *origin = sheet->origins[row];
    if (origin->job != NO_ID && sheet_find_role(sheet, COLUMN_STATUS) != NO_ID)
        return graph_job_name(graph, origin->job, arena);
    if (origin->job == NO_ID && origin->cell != NO_ID && graph->cells.items[origin->cell].name[0])
        return graph->cells.items[origin->cell].name;
    struct buf name = {0};
    if (origin->job != NO_ID)
        buf_puts(&name, graph_job_name(graph, origin->job, arena));
    for (size_t i = 0; i < sheet->columns.len; i++) {
        const struct column *column = &sheet->columns.items[i];
        bool in_job_name = origin->job != NO_ID && column->role != COLUMN_VALUE;
        if (in_job_name || !tells_rows_apart(column, sheet->table.rows[row][i], sheet->caption != NULL))
            continue;
        buf_puts(&name, name.len ? " " : "");
        add_setting(&name, column->name, sheet->table.rows[row][i]);
    }
    if (!name.len)
        buf_printf(&name, "row %zu", row + 1);
    return buf_finish(&name, arena);
}

bool check_rankable(const struct task *task, const struct sheet *sheet, uint32_t column, struct mention name)
{
    for (size_t row = 0; row < sheet->table.row_count; row++) {
        struct value value = sheet->table.rows[row][column];
        if (value.kind != VALUE_TEXT || !strpbrk(value.text, "0123456789") || sheet_origin(sheet, row, column)->failed)
            continue;
        error_at(task->error, name.at, "'%s' is the text '%.60s' for %s, and only numbers can be ranked", name.text,
                 value.text, check_row_name(task->arena, task->evaluation->reports->graph, sheet, row));
        error_hint(task->error, "extract the number alone, or leave the row out with 'where'");
        return false;
    }
    return true;
}

static void add_failure(const struct task *task, const char *line)
{
    struct buf printable = {0};
    text_add_printable(&printable, line, strlen(line));
    VEC_ADD(task->arena, &task->made->failures, buf_finish(&printable, task->arena));
}

void check_fail(const struct task *task, const char *why)
{
    add_failure(task, arena_printf(task->arena, "report '%s': check failed: %s", task->report->name, why));
}

/* The check as it was written, and what the columns that it names hold. */
static const char *explain(const struct task *task, const struct report_check *check, const struct sheet *sheet,
                           size_t row)
{
    struct buf why = {0};
    struct name_uses uses = {0};
    struct strings said = {0};
    buf_puts(&why, check->text);
    expr_names(check->that, task->arena, &uses);
    VEC_EACH (use, &uses) {
        uint32_t column = sheet ? table_column(&sheet->table, use->name) : NO_ID;
        if (column == NO_ID || strings_contain(&said, use->name))
            continue;
        buf_puts(&why, said.len ? ", " : ", with ");
        add_setting(&why, use->name, sheet->table.rows[row][column]);
        VEC_ADD(task->arena, &said, use->name);
    }
    return buf_finish(&why, task->arena);
}

/* Sets *why to the reason of the first check that does not hold, or leaves it. */
static bool try_checks(const struct task *task, struct bindings *bindings, const struct sheet *sheet, size_t row,
                       struct arena *scratch, const char **why)
{
    VEC_EACH (check, &task->report->checks) {
        struct value value;
        if (!bindings_evaluate(bindings, check->that, row, scratch, &value)) {
            if (task->error->kind == ERROR_NULL)
                continue;
            return false;
        }
        if (value_is_true(value))
            continue;
        bool has_message = check->message && bindings_evaluate(bindings, check->message, row, task->arena, &value);
        *why = has_message ? value_string(task->arena, value) : explain(task, check, sheet, row);
        break;
    }
    return true;
}

static bool bind_checks(const struct task *task, struct bindings *bindings)
{
    VEC_EACH (check, &task->report->checks)
        if (!bindings_bind(bindings, check->that) || (check->message && !bindings_bind(bindings, check->message)))
            return false;
    return true;
}

/* A comparison without an interval says `unclear` whatever was measured, so a gate on it could not fail. One that this
 * command was not asked to measure is passed over. */
static bool judge_row(const struct task *task, struct bindings *bindings, const struct sheet *sheet, size_t row,
                      struct arena *scratch, const char **why)
{
    uint32_t column = sheet_find_role(sheet, COLUMN_VERDICT) == NO_ID ? NO_ID : sheet_find_role(sheet, COLUMN_PAIRS);
    struct value pairs = column == NO_ID ? value_null() : sheet->table.rows[row][column];
    if (pairs.kind != VALUE_INT || pairs.integer >= STATS_LEAST_FOR_INTERVAL)
        return try_checks(task, bindings, sheet, row, scratch, why);
    if (!sheet->origins[row]->left_out)
        *why = arena_printf(task->arena, "a verdict needs %d pairs of samples or more, and there %s %d",
                            STATS_LEAST_FOR_INTERVAL, pairs.integer == 1 ? "is" : "are", (int)pairs.integer);
    return true;
}

static void list_failures(const struct task *task, const struct sheet *sheet, const char *const *verdicts)
{
    size_t count = 0;
    for (size_t row = 0; row < sheet->table.row_count; row++)
        if (verdicts[row] && ++count <= MOST_LISTED)
            add_failure(task, arena_printf(task->arena, "report '%s': check failed for %s: %s", task->report->name,
                                           check_row_name(task->arena, task->evaluation->reports->graph, sheet, row),
                                           verdicts[row]));
    if (count > MOST_LISTED)
        add_failure(task, arena_printf(task->arena, "report '%s': check failed for %zu more", task->report->name,
                                       count - MOST_LISTED));
}

bool check_rows(const struct task *task, struct sheet *sheet)
{
    if (!task->report->checks.len)
        return true;
    struct bindings *bindings = bindings_new(task, sheet);
    const char **verdicts = ARENA_ARRAY(task->arena, const char *, sheet->table.row_count);
    /* JUnit XML holds the verdicts, and those on a comparison depend on which jobs are selected. */
    VEC_EACH (file, &task->report->files)
        task->made->is_volatile |= file->kind == FILE_JUNIT && sheet_find_role(sheet, COLUMN_VERDICT) != NO_ID;
    struct arena scratch = {0};
    bool ok = bind_checks(task, bindings);
    VEC_EACH (check, &task->report->checks)
        ok = ok && vocabulary_check(task, sheet, check->that);
    for (size_t row = 0; ok && row < sheet->table.row_count; row++) {
        ok = judge_row(task, bindings, sheet, row, &scratch, &verdicts[row]);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    list_failures(task, sheet, verdicts);
    task->made->verdicts = verdicts;
    return ok;
}

bool check_value(const struct task *task)
{
    struct bindings *bindings = bindings_new(task, NULL);
    const char *why = NULL;
    if (!bind_checks(task, bindings) ||
        (!task_is_trial(task) && !try_checks(task, bindings, NULL, 0, task->arena, &why)))
        return false;
    if (why)
        check_fail(task, why);
    return true;
}
