#include "report/views.h"

#include "report/evaluation.h"
#include "report/pivot.h"

bool reports_view(const struct reports *reports, const struct plan *plan, const struct results *results,
                  struct arena *arena, struct report_views *views, struct error *error)
{
    struct evaluation evaluation;
    evaluation_start(&evaluation, reports, plan, results, arena);
    for (size_t i = 0; i < reports->len; i++) {
        const struct made *made = evaluation_report(&evaluation, i);
        struct report_view view = {.report = &reports->items[i]};
        if (evaluation.broken) {
            *error = *evaluation.broken;
            return false;
        }
        if (made->error) {
            view.error = error_line(made->error, arena);
        } else {
            view.sheet = &made->sheet;
            view.table = pivot_with_statuses(arena, &made->sheet);
            view.value = made->value;
            view.failures = made->failures;
        }
        VEC_ADD(arena, views, view);
    }
    return true;
}
