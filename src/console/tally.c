#include "console/tally.h"

#include "base/text.h"
#include "store/status.h"

bool outcome_is_failure(const struct outcome *outcome)
{
    return outcome->result && !status_is(outcome->result->status, STATUS_PASS);
}

enum color outcome_color(const struct outcome *outcome)
{
    if (outcome->passed)
        return COLOR_GOOD;
    bool is_bad = !outcome->expected && (outcome->result || status_is(outcome->status, STATUS_BLOCKED));
    return is_bad ? COLOR_BAD : COLOR_WARNING;
}

static int compare_entries(const void *a, const void *b)
{
    const struct tally_entry *first = a, *second = b;
    return first->color != second->color ? (int)first->color - (int)second->color
                                         : strcmp(first->status, second->status);
}

void tally_add(struct tally *tally, const struct outcome *outcome)
{
    VEC_EACH (entry, tally) {
        if (text_equal(entry->status, outcome->status)) {
            entry->count++;
            return;
        }
    }
    VEC_PUSH(tally, {xstrdup(outcome->status), outcome_color(outcome), 1});
    VEC_SORT(tally, compare_entries);
}

void tally_remove(struct tally *tally, const struct outcome *outcome)
{
    VEC_EACH (entry, tally) {
        if (text_equal(entry->status, outcome->status) && !--entry->count) {
            free(entry->status);
            *entry = tally->items[--tally->len];
            break;
        }
    }
    VEC_SORT(tally, compare_entries);
}

void tally_print(const struct tally *tally, const struct channel *channel, struct buf *out)
{
    VEC_EACH (entry, tally) {
        buf_printf(out, "%s%zu ", entry > tally->items ? ", " : "", entry->count);
        channel_add(channel, out, entry->color, entry->status);
    }
}

void tally_release(struct tally *tally)
{
    VEC_EACH (entry, tally)
        free(entry->status);
    VEC_RELEASE(tally);
}
