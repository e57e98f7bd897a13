#include "report/vocabulary.h"

/* None for a column that may hold any. */
static struct strings words_of(const struct task *task, enum column_role role)
{
    static const char *const verdicts[] = {"better", "worse", "unclear"};
    static const char *const statuses[] = {"pass", "failed", "timeout", "mismatch", "skipped", "blocked", "pending"};
    struct strings words = {0};
    for (size_t i = 0; role == COLUMN_VERDICT && i < COUNT_OF(verdicts); i++)
        VEC_ADD(task->arena, &words, verdicts[i]);
    if (role != COLUMN_STATUS)
        return words;
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        VEC_ADD(task->arena, &words, statuses[i]);
    VEC_EACH (target, &task->evaluation->reports->graph->recipe->targets)
        VEC_EACH (rule, &target->read->rules)
            if (!strings_contain(&words, rule->name))
                VEC_ADD(task->arena, &words, rule->name);
    return words;
}

bool vocabulary_check(const struct task *task, const struct sheet *sheet, const struct expr *condition)
{
    struct name_uses tests = {0};
    if (task_is_trial(task))
        expr_text_tests(condition, task->arena, &tests);
    VEC_EACH (test, &tests) {
        uint32_t column = table_column(&sheet->table, test->name);
        struct strings words = words_of(task, column == NO_ID ? COLUMN_OTHER : sheet->columns.items[column].role);
        if (words.len && !strings_contain(&words, test->field)) {
            error_at(task->error, test->at, "'%s' is never '%s'", test->name, test->field);
            error_suggest(task->error, test->field, words.items, words.len);
            return false;
        }
    }
    return true;
}
