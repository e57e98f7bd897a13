#include "cli/history_reader.h"

#include "base/text.h"

struct history_reader *history_reader_open(const struct sweep *sweep, struct error *error)
{
    if (!settings_are_empty(&sweep->settings)) {
        error_set(error, "the history takes no settings: each of its runs has its own");
        error_hint(error, "'%s' lists them; put -- before a label that has an = in it", sweep_advice(sweep, "history"));
        return NULL;
    }
    struct history_reader *reader = ARENA_NEW(sweep->arena, struct history_reader);
    reader->sweep = sweep;
    bool ok = history_open(&reader->history, sweep->arena, sweep->recipe, false, error) &&
              history_list(&reader->history, -1, &reader->runs, error);
    return ok ? reader : NULL;
}

const struct history_run *history_reader_find(const struct history_reader *reader, const char *name,
                                              struct error *error)
{
    const struct history_run *found = history_find(&reader->runs, name);
    if (found)
        return found;
    struct strings labels = {0};
    VEC_EACH (run, &reader->runs)
        if (run->label)
            VEC_ADD(reader->sweep->arena, &labels, run->label);
    const char *nearest = text_nearest(name, labels.items, labels.len);
    error_set(error, "the history of %s has no run '%s'", reader->sweep->recipe->shown_path, name);
    if (nearest)
        error_hint(error, "did you mean '%s'?", nearest);
    else
        error_hint(error, "name one by its label, number or commit, or as last or last~N; '%s' lists them",
                   sweep_advice(reader->sweep, "history"));
    return NULL;
}
