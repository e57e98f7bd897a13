#include "sql/value.h"

#include "base/hash.h"
#include "base/number.h"
#include "format/json.h"

#include <math.h>

struct value sql_value_lower(struct arena *arena, struct value value)
{
    if (value_is_nan(value))
        return value_null();
    if (value.kind == VALUE_BOOL)
        return value_int(value.boolean);
    if (value.kind != VALUE_LIST && value.kind != VALUE_MAP)
        return value;
    struct buf json = {0};
    json_write(&json, value, JSON_LINE);
    return value_from_buf(arena, &json);
}

struct value sql_value_read(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return value_null();
    case SQLITE_INTEGER:
        return value_int(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return value_float(sqlite3_value_double(value));
    default: {
        const char *text = (const char *)sqlite3_value_text(value);
        return text ? value_textn(text, (size_t)sqlite3_value_bytes(value)) : value_text("");
    }
    }
}

void sql_value_return(sqlite3_context *context, struct value value)
{
    if (value.kind == VALUE_INT)
        sqlite3_result_int64(context, value.integer);
    else if (value.kind == VALUE_FLOAT)
        sqlite3_result_double(context, value.number);
    else if (value.kind == VALUE_TEXT)
        sqlite3_result_text64(context, value.text, value.len, SQLITE_STATIC, SQLITE_UTF8);
    else
        sqlite3_result_null(context);
}

int sql_value_bind(sqlite3_stmt *statement, int index, struct value value)
{
    if (value.kind == VALUE_INT)
        return sqlite3_bind_int64(statement, index, value.integer);
    if (value.kind == VALUE_FLOAT)
        return sqlite3_bind_double(statement, index, value.number);
    if (value.kind == VALUE_TEXT)
        return sqlite3_bind_text64(statement, index, value.text, value.len, SQLITE_STATIC, SQLITE_UTF8);
    return sqlite3_bind_null(statement, index);
}

uint64_t sql_value_hash(struct value value)
{
    /* Beside a CAST, the text '3' equals 3. */
    if (value.kind == VALUE_TEXT && !number_read(value.text, value.len, &value))
        return hash_short(value.text, value.len);
    if (value.kind == VALUE_NULL)
        return 0;
    double number = value_as_double(value);
    number = number == 0 ? 0 : number;
    return hash_short(&number, sizeof number);
}
