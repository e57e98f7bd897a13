#include "report/ranking.h"

#include "table/units.h"

#include <ctype.h>
#include <math.h>

enum { MOST_FOR_EXACT = 50 };

enum standing ranking_standing_of_origin(const struct sheet *sheet, size_t row, size_t column)
{
    const struct origin *origin = sheet_origin(sheet, row, column);
    /* The time of a cell that is still pending is only that of some of its jobs. */
    if (origin->failed || (sheet->columns.items[column].role == COLUMN_COST && origin_trouble(origin)))
        return STANDING_FAILED;
    return origin->stale ? STANDING_STALE : STANDING_SOUND;
}

enum standing ranking_standing(const struct sheet *sheet, size_t row, size_t column)
{
    struct value value = sheet_exact(sheet, row, column);
    if (!value_is_number(value))
        return value.kind == VALUE_NULL ? STANDING_NULL : STANDING_NO_NUMBER;
    return isnan(value_as_double(value)) ? STANDING_NAN : ranking_standing_of_origin(sheet, row, column);
}

int ranking_compare(struct value a, struct value b, bool as_versions)
{
    return as_versions && a.text && b.text ? strverscmp(a.text, b.text) : units_compare(a, b);
}

static bool is_in_order(const struct values *values, bool as_versions)
{
    bool rises = false, falls = false;
    for (size_t i = 1; i < values->len; i++) {
        int order = ranking_compare(values->items[i - 1], values->items[i], as_versions);
        rises |= order < 0;
        falls |= order > 0;
    }
    return !(rises && falls);
}

bool ranking_holds_versions(const struct graph *graph, const struct column *column)
{
    if (column->role != COLUMN_AXIS)
        return false;
    const struct values *values = &graph->axis_values[column->number];
    bool has_text = false, has_tens = false, has_ones = false;
    VEC_EACH (value, values) {
        const char *dot = value->text ? strchr(value->text, '.') : NULL;
        if (!dot || value->text[strspn(value->text, "0123456789.")] ||
            (dot[1] == '0' && isdigit((unsigned char)dot[2])))
            return false;
        has_text |= value->kind == VALUE_TEXT;
        has_ones |= strlen(dot) == 2;
        has_tens |= strlen(dot) == 3 && dot[2] == '0' && value->text[0] != '0';
    }
    return has_text || (is_in_order(values, true) && (!is_in_order(values, false) || (has_ones && has_tens)));
}

/* Ranks are doubled, so that the shared rank of a tie is whole. */
struct ranks {
    size_t count, a_count;
    size_t a_sum;
    double ties;                  /* the sum of t^3 - t over each run of t equal samples */
    size_t first[MOST_FOR_EXACT]; /* the ranks themselves, as far as they fit */
};

static struct ranks rank_samples(struct samples a, struct samples b)
{
    struct ranks ranks = {.a_count = a.len};
    for (size_t i = 0, j = 0; i < a.len || j < b.len;) {
        double least = j == b.len || (i < a.len && a.items[i] < b.items[j]) ? a.items[i] : b.items[j];
        size_t of_a = 0, of_b = 0;
        for (; i < a.len && a.items[i] == least; i++)
            of_a++;
        for (; j < b.len && b.items[j] == least; j++)
            of_b++;
        size_t run = of_a + of_b, rank = 2 * ranks.count + run + 1;
        for (size_t k = ranks.count; k < ranks.count + run && k < MOST_FOR_EXACT; k++)
            ranks.first[k] = rank;
        ranks.count += run;
        ranks.a_sum += of_a * rank;
        ranks.ties += pow((double)run, 3) - (double)run;
    }
    return ranks;
}

/* How far the sum of a's ranks is above what chance would give. */
static double excess(const struct ranks *ranks)
{
    return (double)ranks->a_sum - (double)ranks->a_count * (double)(ranks->count + 1);
}

/* Counts the ways to choose k of the ranks, by their sum. */
static double exact_p(const struct ranks *ranks)
{
    size_t width = ranks->count * (ranks->count + 1) + 1;
    double *ways = xcalloc((ranks->a_count + 1) * width, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0; i < ranks->count; i++)
        for (size_t k = ranks->a_count; k > 0; k--)
            for (size_t sum = ranks->first[i]; sum < width; sum++)
                ways[k * width + sum] += ways[(k - 1) * width + sum - ranks->first[i]];
    double all = 0, below = 0, above = 0;
    for (size_t sum = 0; sum < width; sum++) {
        double count = ways[ranks->a_count * width + sum];
        all += count;
        below += sum <= ranks->a_sum ? count : 0;
        above += sum >= ranks->a_sum ? count : 0;
    }
    free(ways);
    return 2 * fmin(below, above) / all;
}

static double approximate_p(const struct ranks *ranks)
{
    double n = (double)ranks->count, a = (double)ranks->a_count;
    double variance = a * (n - a) / 12 * (n + 1 - ranks->ties / (n * (n - 1)));
    return variance > 0 ? erfc((fabs(excess(ranks)) / 2 - 0.5) / sqrt(2 * variance)) : 1;
}

static double p_value(const struct ranks *ranks)
{
    return fmin(1, ranks->count <= MOST_FOR_EXACT ? exact_p(ranks) : approximate_p(ranks));
}

double ranking_p_value(struct samples a, struct samples b)
{
    struct ranks ranks = rank_samples(a, b);
    return p_value(&ranks);
}

bool ranking_is_below(struct samples low, struct samples high)
{
    struct ranks ranks = rank_samples(low, high);
    return excess(&ranks) < 0 && p_value(&ranks) <= 0.05;
}
