#include "cli/history_reader.h"

#include "base/text.h"
#include "format/json.h"

struct past *past_open(const struct sweep *sweep, struct error *error)
{
    if (!settings_are_empty(&sweep->settings)) {
        error_set(error, "the history takes no settings: each of its runs has its own");
        error_hint(error, "'%s' lists them; put -- before a label that has an = in it", sweep_advice(sweep, "history"));
        return NULL;
    }
    struct past *past = ARENA_NEW(sweep->arena, struct past);
    past->sweep = sweep;
    bool ok = history_open(&past->history, sweep->arena, sweep->recipe, false, error) &&
              history_list(&past->history, -1, &past->runs, error);
    return ok ? past : NULL;
}

const struct history_run *past_find(const struct past *past, const char *name, struct error *error)
{
    const struct history_run *found = history_find(&past->runs, name);
    if (found)
        return found;
    struct strings labels = {0};
    VEC_EACH (run, &past->runs)
        if (run->label)
            VEC_ADD(past->sweep->arena, &labels, run->label);
    const char *nearest = text_nearest(name, labels.items, labels.len);
    error_set(error, "the history of %s has no run '%s'", past->sweep->recipe->shown_path, name);
    if (nearest)
        error_hint(error, "did you mean '%s'?", nearest);
    else
        error_hint(error, "name one by its label, number or commit, or as last or last~N; '%s' lists them",
                   sweep_advice(past->sweep, "history"));
    return NULL;
}

void past_print_json(const struct past *past, struct value value)
{
    json_write(&past->sweep->console->pending, value, JSON_INDENTED);
    buf_putc(&past->sweep->console->pending, '\n');
}
