#include "console/tally.h"

#include "base/text.h"

bool outcome_is_failure(const struct outcome *outcome)
{
    return outcome->result && !text_equal(outcome->result->status, "pass");
}

enum tint outcome_tint(const struct outcome *outcome)
{
    if (outcome->passed)
        return TINT_GOOD;
    bool is_bad = !outcome->expected && (outcome->result || text_equal(outcome->status, "blocked"));
    return is_bad ? TINT_BAD : TINT_NOTABLE;
}

static int compare_entries(const void *a, const void *b)
{
    const struct tally_entry *first = a, *second = b;
    return first->tint != second->tint ? (int)first->tint - (int)second->tint : strcmp(first->status, second->status);
}

void tally_add(struct tally *tally, const struct outcome *outcome)
{
    VEC_EACH (entry, tally) {
        if (text_equal(entry->status, outcome->status)) {
            entry->count++;
            return;
        }
    }
    VEC_PUSH(tally, {xstrdup(outcome->status), outcome_tint(outcome), 1});
    VEC_SORT(tally, compare_entries);
}

void tally_print(const struct tally *tally, const struct channel *channel, struct buf *out)
{
    VEC_EACH (entry, tally) {
        buf_printf(out, "%s%zu ", entry > tally->items ? ", " : "", entry->count);
        channel_add(channel, out, entry->tint, entry->status);
    }
}

void tally_release(struct tally *tally)
{
    VEC_EACH (entry, tally)
        free(entry->status);
    VEC_RELEASE(tally);
}
