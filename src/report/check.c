#include "report/check.h"

#include "base/text.h"
#include "report/bindings.h"
#include "report/pitfalls.h"
#include "store/status.h"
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
        error_hint(task->error,
                   "read it as a number with 'unit', 'units' or 'decimal', or leave the row out with 'where'");
        return false;
    }
    return true;
}

static void add_failure(const struct task *task, const char *line)
{
    VEC_ADD(task->arena, &task->made->failures, text_printable(task->arena, line));
}

void check_fail(const struct task *task, const char *why)
{
    add_failure(task, arena_printf(task->arena, "report '%s': check failed: %s", task->report->name, why));
}

/* The check as it was written, and what the columns that it names hold. */
static const char *explain(const struct task *task, const struct check *check, const struct sheet *sheet, size_t row)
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

/* How often a check could be evaluated, and how often it met a null where there should have been a result. */
struct check_tally {
    size_t judged, missing;
};

struct checker {
    const struct task *task;
    const struct sheet *sheet; /* NULL for a value */
    struct bindings *bindings;
    struct check_tally *tallies; /* for each check */
    struct arena scratch;
    bool all_done;
};

bool check_all_done(const struct task *task)
{
    if (task_is_trial(task))
        return false;
    const struct outcome *outcomes = plan_outcomes(task->evaluation->plan);
    for (size_t job = 0; job < task->evaluation->reports->graph->jobs.len; job++)
        if (!outcomes[job].passed && !outcomes[job].expected && !status_is(outcomes[job].status, STATUS_SKIPPED))
            return false;
    return true;
}

bool check_misses_value(const struct task *task, const struct sheet *sheet, const struct expr *condition, size_t row,
                        struct arena *scratch)
{
    const struct origin *origin = sheet->origins[row];
    struct name_uses uses = {0};
    expr_names(condition, scratch, &uses);
    VEC_EACH (use, &uses) {
        uint32_t column = table_column(&sheet->table, use->name);
        if (origin->status && column != NO_ID &&
            !results_gives(task->evaluation->results, &sheet->columns.items[column], origin))
            return false;
    }
    return !origin_trouble(origin);
}

static bool is_missing(struct checker *checker, const struct check *check, size_t row)
{
    if (!checker->sheet || !checker->sheet->origins[row]->status)
        return checker->all_done;
    return check_misses_value(checker->task, checker->sheet, check->that, row, &checker->scratch);
}

/* Sets *why to the reason of the first check that does not hold, or leaves it. */
static bool try_checks(struct checker *checker, size_t row, const char **why)
{
    const struct task *task = checker->task;
    VEC_EACH (check, &task->report->checks) {
        struct check_tally *tally = &checker->tallies[check - task->report->checks.items];
        struct value value;
        if (!bindings_evaluate(checker->bindings, check->that, row, &checker->scratch, &value)) {
            if (task->error->kind != ERROR_NULL)
                return false;
            tally->missing += is_missing(checker, check, row);
            continue;
        }
        tally->judged++;
        if (value_is_true(value))
            continue;
        bool has_message =
            check->message && bindings_evaluate(checker->bindings, check->message, row, task->arena, &value);
        *why = has_message ? value_string(task->arena, value) : explain(task, check, checker->sheet, row);
        break;
    }
    return true;
}

/* A check that met only nulls has shown nothing. While jobs are still to run, it may yet. */
static void note_missing(const struct checker *checker)
{
    const struct task *task = checker->task;
    VEC_EACH (check, &task->report->checks) {
        struct check_tally tally = checker->tallies[check - task->report->checks.items];
        struct error warning;
        if (tally.missing && !tally.judged && checker->all_done && !task->made->failures.len) {
            check_fail(task, arena_printf(task->arena,
                                          "%s has only nulls to check; to allow that, start it with 'NAME is null or'",
                                          check->text));
        } else if (tally.missing) {
            error_set(&warning, "the check %s passed over a null in %zu of the rows that passed", check->text,
                      tally.missing);
            task_warn(task, &warning);
        }
    }
}

/* No rows may be the right answer, so this is no failure. A check that names nothing, such as `false`, asks for just
 * that. */
static void note_no_rows(const struct task *task)
{
    struct name_uses uses = {0};
    VEC_EACH (check, &task->report->checks)
        expr_names(check->that, task->arena, &uses);
    if (task->made->lack || uses.len)
        VEC_ADD(task->arena, &task->made->remarks,
                arena_printf(task->arena, "nothing was checked: %s",
                             task->made->lack ? task->made->lack : "there are no rows"));
}

static bool start_checker(struct checker *checker, const struct task *task, struct sheet *sheet)
{
    struct bindings *bindings = bindings_new(task, sheet);
    *checker =
        (struct checker){task, sheet, bindings, ARENA_ARRAY(task->arena, struct check_tally, task->report->checks.len),
                         .all_done = task->report->checks.len && check_all_done(task)};
    VEC_EACH (check, &task->report->checks)
        if (!bindings_bind(bindings, check->that) || (check->message && !bindings_bind(bindings, check->message)))
            return false;
    return true;
}

/* The number of pairs, if the row is a comparison with too few for an interval; else null. */
static struct value too_few_pairs(const struct sheet *sheet, size_t row)
{
    uint32_t column = sheet_find_role(sheet, COLUMN_VERDICT) == NO_ID ? NO_ID : sheet_find_role(sheet, COLUMN_PAIRS);
    struct value pairs = column == NO_ID ? value_null() : sheet->table.rows[row][column];
    return pairs.kind == VALUE_INT && pairs.integer < STATS_LEAST_FOR_INTERVAL ? pairs : value_null();
}

bool check_lacks_verdict(const struct task *task, const struct sheet *sheet, size_t row)
{
    return task->report->checks.len && too_few_pairs(sheet, row).kind != VALUE_NULL && !sheet->origins[row]->left_out;
}

/* A comparison without an interval says `unclear` whatever was measured, so a gate on it could not fail. One that this
 * command was not asked to measure is passed over. */
static bool judge_row(struct checker *checker, size_t row, const char **why)
{
    const struct task *task = checker->task;
    const struct sheet *sheet = checker->sheet;
    struct value pairs = too_few_pairs(sheet, row);
    if (pairs.kind == VALUE_NULL)
        return try_checks(checker, row, why);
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
    const char **verdicts = ARENA_ARRAY(task->arena, const char *, sheet->table.row_count);
    /* JUnit XML holds the verdicts, and those on a comparison depend on which jobs are selected. */
    VEC_EACH (file, &task->report->files)
        task->made->is_volatile |= file->kind == FILE_JUNIT && sheet_find_role(sheet, COLUMN_VERDICT) != NO_ID;
    struct checker checker;
    bool ok = start_checker(&checker, task, sheet);
    VEC_EACH (check, &task->report->checks)
        ok = ok && pitfalls_check_condition(task, sheet, check->that);
    for (size_t row = 0; ok && row < sheet->table.row_count; row++) {
        ok = judge_row(&checker, row, &verdicts[row]);
        arena_reset(&checker.scratch);
    }
    arena_release(&checker.scratch);
    list_failures(task, sheet, verdicts);
    if (sheet->lacks_winner && checker.all_done)
        check_fail(task, "there is no winner to check, since no row that passed has a value to rank by");
    if (!sheet->table.row_count && checker.all_done && !task->made->failures.len)
        note_no_rows(task);
    note_missing(&checker);
    task->made->verdicts = verdicts;
    return ok;
}

bool check_value(const struct task *task)
{
    struct checker checker;
    const char *why = NULL;
    bool ok = start_checker(&checker, task, NULL) && (task_is_trial(task) || try_checks(&checker, 0, &why));
    arena_release(&checker.scratch);
    if (why)
        check_fail(task, why);
    note_missing(&checker);
    return ok;
}
