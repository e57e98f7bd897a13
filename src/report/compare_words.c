#include "report/compare_words.h"

#include "base/text.h"
#include "table/units.h"

#include <math.h>

const char *compare_factor(struct arena *arena, double factor)
{
    if (factor < 0.01 || factor >= 1e9)
        return arena_printf(arena, "%.2gx", factor);
    int decimals = (factor < 99.5) + (factor < 1.995) + (factor < 0.1);
    /* An exact count, such as a size, can surely differ by very little. */
    while (factor != 1 && fabs(factor - 1) * pow(10, decimals) < 0.5)
        decimals++;
    return arena_printf(arena, "%.*fx", decimals, factor);
}

static bool measures_speed(const struct column *column, bool higher_is_better)
{
    const char *unit = column->unit ? column->unit : column->name;
    if (higher_is_better)
        return text_ends(unit, "/s");
    return text_ends(unit, "_seconds") || units_is_time(unit);
}

/* A wide interval that holds 1 does not show that the sides are alike. */
const char *compare_describe(struct arena *arena, const struct column *column, bool higher_is_better,
                             const struct value *statistics, enum color color)
{
    if (statistics[STAT_LOW].kind == VALUE_NULL)
        return "too few pairs";
    if (color == COLOR_NONE)
        return statistics[STAT_LOW].number > 0.95 && statistics[STAT_HIGH].number < 1.05 ? "no difference"
                                                                                         : "no clear difference";
    bool rose = (color == COLOR_GOOD) == higher_is_better;
    const char *word = rose ? "higher" : "lower";
    if (measures_speed(column, higher_is_better))
        word = color == COLOR_GOOD ? "faster" : "slower";
    double factor = rose ? statistics[STAT_RATIO].number : 1 / statistics[STAT_RATIO].number;
    if (!(value_as_double(statistics[STAT_BASELINE]) > 0 && factor >= 1 && isfinite(factor)))
        return word;
    return arena_printf(arena, "%s %s", compare_factor(arena, factor), word);
}
