/* Gives a result's values back what SQLite cannot carry: a number's spelling, booleans, NaN, lists and mappings. */
#pragma once

#include "sql/virtual_table.h"

/* What a statement may have put into a column besides the cells of the column that it came from. */
enum sql_strangers { SQL_NO_STRANGERS, SQL_STRANGE_NULLS, SQL_STRANGE_VALUES };

/* Replaces each value in a column of the result by the cell of `origin` that SQL saw as that value. Where unlike cells
 * looked the same to SQL, as 3.1 and 3.10 do, the value stays as it is. */
void sql_restore(struct arena *arena, struct table *result, size_t column, const struct sql_table *origin,
                 uint32_t origin_column, enum sql_strangers strangers);
