#include "table/csv_margin.h"

#include "format/csv_number.h"

#include <strings.h>

static enum cell_form form_at(const struct csv_record *record, size_t field)
{
    return field < record->extent ? csv_number_form(record->fields.items[field]) : CELL_NULL;
}

/* Units stand only above numbers, and either in brackets or in a row that has nothing where the next has its label. */
bool csv_margin_holds_units(const struct csv_record *row, const struct csv_record *next)
{
    bool labelled = false, bracketed = true, any = false;
    for (size_t i = 0; i < row->extent || i < next->extent; i++) {
        enum cell_form above = form_at(row, i), below = form_at(next, i);
        if (above != CELL_NULL && (above != CELL_TEXT || below == CELL_TEXT))
            return false;
        labelled |= below == CELL_TEXT;
        if (cell_form_is_number(below) && i < row->extent && row->fields.items[i].len) {
            any = true;
            bracketed &= strchr("[(", row->fields.items[i].text[0]) && above == CELL_TEXT;
        }
    }
    return any && (labelled || bracketed);
}

/* One word, however often it stands there, is more likely what a failed run left in place of its numbers. */
bool csv_margin_holds_names(const struct csv_record *row, const struct csv_record *data)
{
    const struct csv_field *first = NULL;
    bool differ = false;
    for (size_t i = 0; i < row->extent; i++) {
        const struct csv_field *field = &row->fields.items[i];
        enum cell_form form = csv_number_form(*field);
        if (cell_form_is_number(form))
            return false;
        if (form != CELL_TEXT || !cell_form_is_number(form_at(data, i)))
            continue;
        first = first ? first : field;
        differ |= field->len != first->len || memcmp(field->text, first->text, field->len) != 0;
    }
    return differ;
}

bool csv_margin_holds_totals(const struct csv_record *row)
{
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total"};
    size_t column = 0;
    while (column < row->extent && !row->fields.items[column].len)
        column++;
    /* A label with nothing beside it totals nothing. */
    if (column + 1 >= row->extent)
        return false;
    struct csv_field label = row->fields.items[column];
    size_t len = label.len - (label.text[label.len - 1] == ':');
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (len == strlen(labels[i]) && strncasecmp(label.text, labels[i], len) == 0)
            return true;
    return false;
}
