/* Recognises rows at the edges of a table that are no data: units, a second line of names, and totals. */
#pragma once

#include "format/csv_split.h"

/* `row` stands right below the header, and `next` below it. */
bool csv_margin_holds_units(const struct csv_record *row, const struct csv_record *next);
/* Whether a row without numbers has different words above the numbers of `data`. */
bool csv_margin_holds_names(const struct csv_record *row, const struct csv_record *data);
/* Whether the first cell that is filled says Total, Totals, Subtotal or Grand total. */
bool csv_margin_holds_totals(const struct csv_record *row);
