#include "report/pitfalls.h"

#include "base/number.h"
#include "base/text.h"

#include "store/status.h"

/* None for a column that may hold any. */
static struct strings words_of(const struct task *task, enum column_role role)
{
    static const char *const verdicts[] = {"better", "worse", "unclear"};
    struct strings words = {0};
    for (size_t i = 0; role == COLUMN_VERDICT && i < COUNT_OF(verdicts); i++)
        VEC_ADD(task->arena, &words, verdicts[i]);
    if (role != COLUMN_STATUS)
        return words;
    for (size_t i = 0; i < COUNT_OF(status_names); i++)
        VEC_ADD(task->arena, &words, status_names[i]);
    VEC_EACH (target, &task->evaluation->reports->graph->recipe->targets)
        VEC_EACH (rule, &target->read->failures)
            if (!strings_contain(&words, rule->name))
                VEC_ADD(task->arena, &words, rule->name);
    return words;
}

static void check_axis_test(const struct task *task, const struct values *values, const struct name_test *test)
{
    struct strings valid = {0};
    const char *wanted = value_string(task->arena, test->value);
    size_t equals = 0;
    VEC_EACH (value, values)
        VEC_ADD(task->arena, &valid, value_string(task->arena, *value));
    /* An axis with both 3.1 and 3.10 holds text. */
    struct value number = test->value.kind == VALUE_TEXT ? number_type_scalar(wanted, test->value.len) : test->value;
    VEC_EACH (value, values) {
        if (value_equal(*value, test->value))
            return;
        equals += value_equal(*value, number);
    }
    if (equals > 1)
        return;
    struct error warning;
    error_at(&warning, test->at, "the axis '%s' is never %s '%s'", test->name,
             test->value.kind == VALUE_TEXT ? "the text" : "the value", wanted);
    if (!strings_contain(&valid, wanted))
        error_suggest(&warning, wanted, valid.items, valid.len);
    task_warn(task, &warning);
}

bool pitfalls_check_condition(const struct task *task, const struct sheet *sheet, const struct expr *condition)
{
    struct name_tests tests = {0};
    if (task_is_trial(task))
        expr_name_tests(condition, task->arena, &tests);
    VEC_EACH (test, &tests) {
        uint32_t number = table_column(&sheet->table, test->name);
        if (number == NO_ID || test->value.kind == VALUE_NULL)
            continue;
        const struct column *column = &sheet->columns.items[number];
        if (column->role == COLUMN_AXIS && condition == task->report->where && !test->denies)
            check_axis_test(task, &task->evaluation->reports->graph->axis_values[column->number], test);
        struct strings words = words_of(task, column->role);
        if (words.len && test->value.kind == VALUE_TEXT && !strings_contain(&words, test->value.text)) {
            error_at(task->error, test->at, "'%s' is never '%s'", test->name, test->value.text);
            error_suggest(task->error, test->value.text, words.items, words.len);
            return false;
        }
    }
    return true;
}

/* A repeated target whose jobs may be in the report's table, or NULL. With an axis, one that has it, and is not paired
 * on it; but NULL if another is. */
static const struct target *find_repeated(const struct task *task, uint32_t axis)
{
    const struct recipe *recipe = task->evaluation->reports->graph->recipe;
    uint32_t only = task->report->sql.text ? NO_ID : recipe_find_target(recipe, task->report->from.text);
    const struct target *found = NULL;
    for (uint32_t i = 0; i < recipe->targets.len; i++) {
        const struct target *target = &recipe->targets.items[i];
        if ((only != NO_ID && i != only) || (axis != NO_ID && !(target->axes >> axis & 1)))
            continue;
        if (axis != NO_ID && target->paired == axis)
            return NULL;
        if (target->repeat > 1)
            found = target;
    }
    return found;
}

static bool chooses_by_repetition(const struct task *task, const struct report_choice *choice, const char *rep)
{
    struct name_uses uses = {0};
    if (task->report->where)
        expr_names(task->report->where, task->arena, &uses);
    VEC_EACH (use, &uses)
        if (text_equal(use->name, rep))
            return true;
    VEC_EACH (name, &choice->by)
        if (text_equal(name->text, rep))
            return true;
    return false;
}

void pitfalls_check_samples(const struct task *task, const struct sheet *sheet)
{
    const struct report *report = task->report;
    const struct report_choice *choice = report->best.goals.len ? &report->best : &report->pareto;
    uint32_t rep = sheet_find_role(sheet, COLUMN_REP);
    if (!task_is_trial(task) || rep == NO_ID)
        return;
    struct error warning;
    const struct target *target = find_repeated(task, NO_ID);
    if (target && choice->goals.len && !chooses_by_repetition(task, choice, sheet->columns.items[rep].name)) {
        error_at(&warning, choice->goals.items[0].column.at,
                 "this ranks single repetitions of '%s', so one lucky run can win", target->name);
        error_hint(&warning, "to rank medians, start from 'cells', or from an 'sql' query that takes median()");
        task_warn(task, &warning);
    }
    uint32_t across = report->kind == REPORT_COMPARE && !report->compare.pair.text
                          ? table_column(&sheet->table, report->compare.across.text)
                          : NO_ID;
    if (across != NO_ID && sheet->columns.items[across].role == COLUMN_AXIS &&
        (target = find_repeated(task, sheet->columns.items[across].number))) {
        error_at(&warning, report->compare.across.at,
                 "the samples are not taken in pairs, so a drift of the machine can pass for a difference");
        error_hint(&warning, "give '%s' the key 'paired: %s'", target->name, report->compare.across.text);
        task_warn(task, &warning);
    }
}
