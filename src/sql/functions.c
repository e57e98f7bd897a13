#include "sql/functions.h"

#include "base/number.h"
#include "base/pattern.h"
#include "sql/value.h"
#include "table/stats.h"
#include "table/units.h"

#include <math.h>

enum sql_statistic { MEDIAN, PERCENTILE, STDDEV, MAD, GEOMEAN, CI_LOW, CI_HIGH, SUM, TOTAL, AVG };

static const struct aggregate {
    const char *name;
    enum sql_statistic statistic;
} aggregates[] = {
    {"median", MEDIAN}, {"percentile", PERCENTILE}, {"stddev", STDDEV}, {"mad", MAD},     {"geomean", GEOMEAN},
    {"ci_low", CI_LOW}, {"ci_high", CI_HIGH},       {"sum", SUM},       {"total", TOTAL}, {"avg", AVG},
};

/* The numbers of one group. A window drops its oldest, which moves `first`. */
struct sql_samples {
    struct values numbers;
    size_t first;
    double percent;
    bool known; /* `result` is up to date */
    struct value result;
};

struct sum {
    double total, lost; /* Neumaier's compensated sum */
    int64_t exact;      /* of the integers */
    size_t count, floats;
    bool overflowed;
};

struct compiled {
    struct arena arena;
    struct pattern *pattern;
};

PRINTF_LIKE(2, 3) static void fail(sqlite3_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_result_error(context, message ? message : "out of memory", -1);
    sqlite3_free(message);
}

static void *state_of(sqlite3_context *context, size_t size)
{
    void *state = sqlite3_aggregate_context(context, (int)size);
    if (!state)
        out_of_memory();
    return state;
}

/* False for NULL, and for text that is no number, which also fails the query. */
static bool take_number(sqlite3_context *context, sqlite3_value *argument, struct value *number)
{
    const struct aggregate *aggregate = sqlite3_user_data(context);
    *number = sql_value_read(argument);
    if (number->kind == VALUE_TEXT && !number_read_finite(number->text, number->len, number))
        fail(context, "%s() needs numbers, but met the text '%.60s'", aggregate->name, number->text);
    return value_is_number(*number) && !isnan(value_as_double(*number));
}

static void add_sample(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct sql_samples *samples = state_of(context, sizeof *samples);
    if (count == 2) {
        struct value percent = sql_value_read(arguments[1]);
        double given = value_is_number(percent) ? value_as_double(percent) : -1;
        if (given < 0 || given > 100 || (samples->numbers.len && given != samples->percent))
            fail(context, "percentile() needs one percentage, from 0 to 100, for all rows");
        samples->percent = given;
    }
    struct value number;
    if (take_number(context, arguments[0], &number))
        VEC_PUSH(&samples->numbers, number);
    samples->known = false;
}

static void drop_sample(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct sql_samples *samples = state_of(context, sizeof *samples);
    struct value number;
    samples->first += take_number(context, arguments[0], &number);
    samples->known = false;
}

static double compute_sorted(enum sql_statistic statistic, const double *sorted, size_t count, double percent)
{
    double bounds[2];
    switch (statistic) {
    case PERCENTILE:
        return stats_percentile(sorted, count, percent);
    case STDDEV:
        return stats_stddev(sorted, count);
    case MAD:
        return stats_mad(sorted, count);
    case GEOMEAN:
        return stats_geomean(sorted, count);
    default:
        return stats_median_interval(sorted, count, &bounds[0], &bounds[1]) ? bounds[statistic == CI_HIGH] : NAN;
    }
}

static struct value compute(enum sql_statistic statistic, const struct sql_samples *samples)
{
    if (samples->first >= samples->numbers.len)
        return value_null();
    size_t count = samples->numbers.len - samples->first;
    const struct value *numbers = samples->numbers.items + samples->first;
    if (statistic == MEDIAN) {
        struct value *copy = memcpy(xcalloc(count, sizeof *copy), numbers, count * sizeof *copy);
        struct value median = stats_median_value(copy, count);
        free(copy);
        return median;
    }
    double *sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = value_as_double(numbers[i]);
    stats_sort(sorted, count);
    double result = compute_sorted(statistic, sorted, count, samples->percent);
    free(sorted);
    return value_float(result);
}

static void give_statistic(sqlite3_context *context)
{
    const struct aggregate *aggregate = sqlite3_user_data(context);
    struct sql_samples *samples = state_of(context, sizeof *samples);
    if (!samples->known)
        samples->result = compute(aggregate->statistic, samples);
    samples->known = true;
    sql_value_return(context, samples->result);
}

static void finish_statistic(sqlite3_context *context)
{
    give_statistic(context);
    struct sql_samples *samples = state_of(context, sizeof *samples);
    VEC_RELEASE(&samples->numbers);
}

static void change_sum(sqlite3_context *context, sqlite3_value *argument, int sign)
{
    struct sum *sum = state_of(context, sizeof *sum);
    struct value number;
    if (!take_number(context, argument, &number))
        return;
    sum->count += (size_t)sign;
    double term = sign * value_as_double(number), total = sum->total + term;
    if (isfinite(total))
        sum->lost += fabs(sum->total) >= fabs(term) ? sum->total - total + term : term - total + sum->total;
    sum->total = total;
    if (number.kind == VALUE_FLOAT) {
        sum->floats += (size_t)sign;
        return;
    }
    sum->overflowed |= sign > 0 ? __builtin_add_overflow(sum->exact, number.integer, &sum->exact)
                                : __builtin_sub_overflow(sum->exact, number.integer, &sum->exact);
}

static void add_to_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    change_sum(context, arguments[0], 1);
}

static void drop_from_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    change_sum(context, arguments[0], -1);
}

static void give_sum(sqlite3_context *context)
{
    const struct aggregate *aggregate = sqlite3_user_data(context);
    const struct sum *sum = state_of(context, sizeof *sum);
    if (!sum->count)
        sql_value_return(context, aggregate->statistic == TOTAL ? value_float(0) : value_null());
    else if (aggregate->statistic == AVG)
        sqlite3_result_double(context, (sum->total + sum->lost) / (double)sum->count);
    else if (aggregate->statistic == TOTAL || sum->floats)
        sqlite3_result_double(context, sum->total + sum->lost);
    else if (sum->overflowed)
        fail(context, "sum() overflows 64 bits; total() does not");
    else
        sqlite3_result_int64(context, sum->exact);
}

static void release_compiled(void *object)
{
    struct compiled *compiled = object;
    arena_release(&compiled->arena);
    free(compiled);
}

/* Gives the first group that took part, or the whole match if there are no groups. */
static void give_capture(sqlite3_context *context, const struct pattern *pattern, const char *subject)
{
    size_t groups = pattern_group_count(pattern), start, len;
    for (size_t group = groups ? 1 : 0; group <= groups; group++) {
        if (!pattern_group(pattern, group, &start, &len))
            continue;
        struct value number;
        if (number_read_finite(subject + start, len, &number))
            sql_value_return(context, number);
        else
            sqlite3_result_text64(context, subject + start, len, SQLITE_TRANSIENT, SQLITE_UTF8);
        return;
    }
}

static void match(sqlite3_context *context, sqlite3_value **arguments, int pattern_at, bool capture)
{
    const char *source = (const char *)sqlite3_value_text(arguments[pattern_at]);
    const char *subject = (const char *)sqlite3_value_text(arguments[!pattern_at]);
    if (!source || !subject)
        return;
    struct error error;
    struct compiled *kept = sqlite3_get_auxdata(context, pattern_at), *compiled = kept;
    if (!kept) {
        compiled = xcalloc(1, sizeof *compiled);
        compiled->pattern = pattern_compile(&compiled->arena, source, &error);
    }
    size_t len = (size_t)sqlite3_value_bytes(arguments[!pattern_at]);
    enum pattern_result result =
        compiled->pattern ? pattern_find(compiled->pattern, subject, len, 0, &error) : PATTERN_FAILED;
    if (result == PATTERN_FAILED)
        fail(context, "%s", error.message);
    else if (!capture)
        sqlite3_result_int(context, result == PATTERN_MATCH);
    else if (result == PATTERN_MATCH)
        give_capture(context, compiled->pattern, subject);
    if (!compiled->pattern)
        release_compiled(compiled);
    else if (!kept)
        sqlite3_set_auxdata(context, pattern_at, compiled, release_compiled);
}

static void call_regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    match(context, arguments, 0, false);
}

static void call_capture(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    match(context, arguments, 1, true);
}

static void call_convert(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *from = count == 3 ? (const char *)sqlite3_value_text(arguments[1]) : NULL;
    const char *to = (const char *)sqlite3_value_text(arguments[count - 1]);
    struct value number;
    struct error error;
    if (!to || (count == 3 && !from))
        return;
    if (units_convert(sql_value_read(arguments[0]), from, to, &number, &error))
        sql_value_return(context, number);
    else
        fail(context, "convert(): %s%s%s", error.message, *error.hint ? "; where the table is read, " : "", error.hint);
}

/* Texts that start with a digit lie together in the order of bytes, as do those that start with a minus and a digit. So
 * this is still an order, and only equal texts are equal in it. */
static int compare_by_size(void *context, int a_len, const void *a, int b_len, const void *b)
{
    (void)context;
    return units_compare(value_textn(a, (size_t)a_len), value_textn(b, (size_t)b_len));
}

void sql_functions_add(sqlite3 *database)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    int failed = sqlite3_create_function(database, "regexp", 2, flags, NULL, call_regexp, NULL, NULL);
    failed |= sqlite3_create_function(database, "capture", 2, flags, NULL, call_capture, NULL, NULL);
    for (int count = 2; count <= 3; count++)
        failed |= sqlite3_create_function(database, "convert", count, flags, NULL, call_convert, NULL, NULL);
    failed |= sqlite3_create_collation(database, SQL_BY_SIZE, SQLITE_UTF8, NULL, compare_by_size);
    for (const struct aggregate *each = aggregates; each < aggregates + COUNT_OF(aggregates); each++)
        if (each->statistic >= SUM)
            failed |= sqlite3_create_window_function(database, each->name, 1, flags, (void *)each, add_to_sum, give_sum,
                                                     give_sum, drop_from_sum, NULL);
        else
            failed |= sqlite3_create_window_function(database, each->name, each->statistic == PERCENTILE ? 2 : 1, flags,
                                                     (void *)each, add_sample, finish_statistic, give_statistic,
                                                     drop_sample, NULL);
    if (failed)
        out_of_memory();
}
