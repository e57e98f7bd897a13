#include "format/csv_number.h"

#include "base/number.h"
#include "base/text.h"

enum { LONGEST_NUMBER = 96 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (is_digit(text[count]))
        count++;
    return count;
}

/* Reads text of at most LONGEST_NUMBER bytes with this decimal mark, and leaves it in `plain` as programs write it. */
static bool read_marked(const char *text, char mark, char *plain, struct value *number)
{
    return number_ungroup(text, mark, plain) && number_read_finite(plain, strlen(plain), number);
}

static bool is_one_of(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*text == *words[i] && text_equal(text, words[i]))
            return true;
    return false;
}

/* Such as 192.168.100.200. */
static bool is_address(const char *text)
{
    for (int part = 0; part < 4; part++) {
        size_t digits = count_digits(text);
        if (!digits || text[digits] != (part < 3 ? '.' : '\0') || strtol(text, NULL, 10) > 255)
            return false;
        text += digits + (part < 3);
    }
    return true;
}

static enum cell_form form_of(const char *text)
{
    static const char *const nulls[] = {
        "", "-", "N/A", "n/a", "#N/A", "[N/A]", "[Not Supported]", "\xe2\x80\x93", "\xe2\x80\x94"};
    static const char *const null_words[] = {"NA", "null", "NULL", "None"};
    static const char *const sheet_errors[] = {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    if (is_one_of(text, nulls, COUNT_OF(nulls)) || is_one_of(text, sheet_errors, COUNT_OF(sheet_errors)))
        return CELL_NULL;
    if (is_one_of(text, null_words, COUNT_OF(null_words)))
        return CELL_NULL_WORD;
    char plain[LONGEST_NUMBER + 1];
    struct value number;
    bool point = read_marked(text, '.', plain, &number);
    const char *mark = strpbrk(text, ".,");
    if (point && !mark)
        return strchr(text, ' ') ? CELL_SPACED : CELL_NUMBER;
    bool comma = mark && *text != ',' && !text_ends(text, ",") && read_marked(text, ',', plain, &number);
    if (point && comma)
        return *mark == '.' ? CELL_UNSURE_POINT : CELL_UNSURE_COMMA;
    if (point)
        return CELL_POINT;
    bool only_commas = !text[strspn(text, "-0123456789,")];
    if (comma && !is_address(text))
        return only_commas || !strchr(text, ',') ? CELL_COMMA_OR_LIST : CELL_COMMA;
    return strpbrk(text, ", ") && !text[strspn(text, "0123456789, ")] ? CELL_LIST : CELL_TEXT;
}

/* Copies a field that is short enough to be a number, without the spaces that quotes may have kept around it. */
static bool copy_short(const char *text, size_t len, char *copy)
{
    while (len && *text == ' ')
        text++, len--;
    while (len && text[len - 1] == ' ')
        len--;
    if (len > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, len);
    copy[len] = '\0';
    return true;
}

enum cell_form csv_number_form(struct csv_field field)
{
    char text[LONGEST_NUMBER + 1] = "";
    return copy_short(field.text, field.len, text) ? form_of(text) : CELL_TEXT;
}

static struct value take_value(struct arena *arena, struct csv_field field, enum cell_form *form)
{
    struct value value;
    *form = CELL_NUMBER;
    /* Most cells of a large file are integers, which need no spelling kept. */
    if (field.len && is_digit(*field.text) && (*field.text != '0' || field.len == 1) &&
        count_digits(field.text) == field.len && number_read(field.text, field.len, &value))
        return value;
    *form = field.len ? csv_number_form(field) : CELL_NULL;
    if (*form == CELL_NULL)
        return value_null();
    size_t len;
    const char *text = csv_field_text(arena, field, &len);
    if (!cell_form_is_number(*form) || !number_read(text, len, &value))
        return value_textn(text, len);
    value.text = text;
    return value;
}

struct value csv_number_take(struct arena *arena, struct csv_field field, size_t line, struct cell_tally *tally)
{
    enum cell_form form;
    struct value value = take_value(arena, field, &form);
    if (!tally->first[form].line)
        tally->first[form] = (struct cell_example){line, value.text};
    return value;
}

static bool has(const struct cell_tally *tally, enum cell_form form)
{
    return tally->first[form].line != 0;
}

static bool shows_commas(const struct cell_tally *tally, char separator)
{
    return !has(tally, CELL_LIST) && (has(tally, CELL_COMMA) || (separator == ';' && has(tally, CELL_COMMA_OR_LIST)));
}

void csv_number_add_clues(const struct cell_tally *tally, struct decimal_clues *clues)
{
    if (has(tally, CELL_TEXT))
        return;
    clues->points |= has(tally, CELL_POINT);
    clues->commas |= shows_commas(tally, clues->separator);
}

static bool refuse_unsure(struct cell_example cell, const char *readings, const char *file, const char *column,
                          struct error *error)
{
    error_set(error, "%s:%zu: '%s' in column '%s' is ambiguous: %s", file, cell.line, cell.text, column, readings);
    error_hint(error, "set decimal to '.' or ',', or to 'plain' to keep such cells as text");
    return false;
}

static bool refuse_mixed(const struct cell_tally *tally, const char *file, const char *column, struct error *error)
{
    struct cell_example point = tally->first[CELL_POINT];
    struct cell_example comma = tally->first[has(tally, CELL_COMMA) ? CELL_COMMA : CELL_COMMA_OR_LIST];
    error_set(error, "%s:%zu: column '%s' mixes decimal marks: '%s' here, and '%s' on line %zu", file, comma.line,
              column, comma.text, point.text, point.line);
    error_hint(error, "mend the file, or set decimal to '.' or ',' to keep the other kind as text");
    return false;
}

/* For a column whose own cells do not show the mark. */
static bool choose_by_clues(const struct cell_tally *tally, const struct decimal_clues *clues, const char *file,
                            const char *column, char *mark, struct error *error)
{
    const char *either = "the mark may set off decimals or thousands";
    bool sure = clues->points != clues->commas;
    *mark = sure && clues->commas ? ',' : '.';
    enum cell_form several = has(tally, CELL_SPACED) && clues->separator != ';' ? CELL_SPACED : CELL_COMMA_OR_LIST;
    if (has(tally, several) && *mark != ',') {
        *mark = 0;
        return has(tally, CELL_TEXT) ||
               refuse_unsure(tally->first[several], "it may be one number or several", file, column, error);
    }
    if (sure)
        return true;
    if (has(tally, CELL_UNSURE_COMMA))
        return refuse_unsure(tally->first[CELL_UNSURE_COMMA], either, file, column, error);
    if (has(tally, CELL_UNSURE_POINT) && (clues->separator == ';' || clues->commas))
        return refuse_unsure(tally->first[CELL_UNSURE_POINT], either, file, column, error);
    return true;
}

static bool has_numbers(const struct cell_tally *tally)
{
    bool any = false;
    for (enum cell_form form = CELL_NUMBER; form < CELL_FORM_COUNT; form++)
        any |= has(tally, form);
    return any;
}

/* Spreadsheets can write -3.5 as (3.5) or 3.5-, which SQL's arithmetic would take for 0 and 3.5. */
static bool may_be_negative(const char *text)
{
    size_t len = strlen(text), bracket = *text == '(';
    return len > 1 + bracket && text[len - 1] == (bracket ? ')' : '-') && is_digit(text[bracket]) &&
           cell_form_is_number(
               csv_number_form((struct csv_field){text + bracket, (uint32_t)(len - 1 - bracket), false}));
}

static bool refuse_negative(struct cell_example cell, const char *file, const char *column, struct error *error)
{
    error_set(error, "%s:%zu: '%s' in column '%s' is ambiguous: it may be a negative number", file, cell.line,
              cell.text, column);
    error_hint(error, "write it with a minus in front, or set decimal to 'plain' to keep such cells as text");
    return false;
}

bool csv_number_choose_mark(const struct cell_tally *tally, const struct decimal_clues *clues, const char *file,
                            const char *column, char *mark, struct error *error)
{
    *mark = 0;
    if (clues->option) {
        *mark = clues->option[1] ? '\0' : clues->option[0];
        return true;
    }
    if (has(tally, CELL_LIST))
        return true;
    if (has(tally, CELL_TEXT) && has_numbers(tally) && may_be_negative(tally->first[CELL_TEXT].text))
        return refuse_negative(tally->first[CELL_TEXT], file, column, error);
    bool commas = shows_commas(tally, clues->separator);
    if (has(tally, CELL_POINT) && (commas || (has(tally, CELL_COMMA_OR_LIST) && !has(tally, CELL_TEXT))))
        return refuse_mixed(tally, file, column, error);
    if (!commas && !has(tally, CELL_POINT))
        return choose_by_clues(tally, clues, file, column, mark, error);
    *mark = commas ? ',' : '.';
    return true;
}

static bool has_only_numbers(const struct cell_tally *tally)
{
    return has_numbers(tally) && !has(tally, CELL_TEXT) && !has(tally, CELL_LIST);
}

struct value csv_number_convert(struct arena *arena, struct value cell, const struct cell_tally *tally, char mark)
{
    char text[LONGEST_NUMBER + 1] = "", plain[LONGEST_NUMBER + 1];
    if (!cell.text || (cell.kind != VALUE_TEXT && mark != ',') || !copy_short(cell.text, strlen(cell.text), text))
        return cell;
    if (has(tally, CELL_NULL_WORD) && form_of(text) == CELL_NULL_WORD)
        return has_only_numbers(tally) ? value_null() : cell;
    /* Beside 32,64 the cell 64,128 is a list too. */
    bool among_lists = mark == '.' && (has(tally, CELL_LIST) || has(tally, CELL_COMMA_OR_LIST)) && !strchr(text, '.');
    if (!mark || among_lists)
        return cell;
    struct value number;
    if (!read_marked(text, mark, plain, &number) || !cell_form_is_number(form_of(text)))
        return value_text(cell.text);
    number.text = arena_strdup(arena, plain);
    return number;
}
