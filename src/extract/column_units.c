#include "extract/column_units.h"

#include "base/text.h"
#include "extract/pick.h"
#include "format/csv_number.h"
#include "table/units.h"

#include <strings.h>

/* Where the brackets that end a name open, or NULL. */
static const char *find_bracket(const char *name)
{
    if (text_ends(name, "]"))
        return strrchr(name, '[');
    return text_ends(name, ")") ? strrchr(name, '(') : NULL;
}

static bool find_column(const struct table *table, const char *name, uint32_t *column, struct error *error)
{
    size_t len = strlen(name), found = 0;
    if ((*column = table_column(table, name)) != NO_ID)
        return true;
    for (uint32_t i = 0; i < table->columns.len; i++) {
        const char *other = table->columns.items[i];
        if (strncasecmp(other, name, len) == 0 &&
            (!other[len] || other + len + strspn(other + len, " ") == find_bracket(other))) {
            *column = i;
            found++;
        }
    }
    if (found == 1)
        return true;
    error_set(error, "'units' names the column '%s', which the table %s", name, found ? "has more than once" : "lacks");
    error_suggest(error, name, table->columns.items, table->columns.len);
    return false;
}

/* The unit that the table gives for a column's bare numbers, or NULL. Brackets may hold other things, as in `time
 * (mean)`.
 */
static const char *stated_unit(struct arena *arena, const char *name, const char *below, const char *wanted)
{
    const char *bracket = find_bracket(name);
    const char *unit = bracket && !*below ? arena_strndup(arena, bracket + 1, strlen(bracket) - 2) : below;
    return *unit && (units_is_known(unit, strlen(unit)) || units_ratio(unit, strlen(unit), wanted) != 0) ? unit : NULL;
}

/* Google Benchmark and JMH give the unit of a row's bare numbers in a column of its own, but not which those are. */
static bool check_unit_columns(const struct table *table, size_t row, const char *name, const char *to,
                               struct error *error)
{
    for (size_t i = 0; i < table->columns.len; i++) {
        const char *other = table->columns.items[i];
        struct value unit = table->rows[row][i];
        double ratio = unit.kind == VALUE_TEXT && strcasestr(other, "unit") ? units_ratio(unit.text, unit.len, to) : 0;
        if (ratio != 0 && ratio != 1)
            return FAIL(error, "'%s' says %s, not %s; in 'sql', write convert(%s, %s, '%s')", other, unit.text, to,
                        name, other, to);
    }
    return true;
}

bool column_units_convert(struct arena *arena, const struct row_source *source, const struct strings *units_row,
                          struct table *table, struct error *error)
{
    for (size_t i = 0; i < source->units.len && (table->row_count || table->columns.len); i++) {
        const char *name = source->units.fields[i].name, *to = source->units.fields[i].value.text;
        uint32_t column;
        if (!find_column(table, name, &column, error))
            return false;
        const char *from =
            stated_unit(arena, table->columns.items[column], units_row->len ? units_row->items[column] : "", to);
        table->columns.items[column] = name;
        for (size_t row = 0; row < table->row_count; row++) {
            struct value *cell = (struct value *)&table->rows[row][column];
            if (cell->kind == VALUE_TEXT &&
                csv_number_form((struct csv_field){cell->text, cell->len, false}) < CELL_TEXT)
                *cell = value_null();
            if ((!from && value_is_number(*cell) && !check_unit_columns(table, row, name, to, error)) ||
                !picker_convert(cell, source->options.decimal, from, to, error)) {
                error_prefix(error, "row %zu of column '%s'", row + 1, name);
                return false;
            }
        }
    }
    return true;
}
