#include "format/csv.h"

#include "base/pattern.h"
#include "base/text.h"
#include "format/csv_layout.h"
#include "format/csv_number.h"
#include "table/units.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_COLUMNS = 100 * 1000, MOST_HEADER_LINES = 3 };

struct csv {
    struct arena *arena;
    struct text_input *input;
    struct csv_layout layout;
    struct decimal_clues clues;
    struct csv_record record;
    size_t line; /* where the record starts */
    size_t header_line;
    VEC(struct csv_field) header; /* as it was written, up to the last column */
    struct ids places;            /* with columns set off by blanks: where on its line each name starts */
    struct strings units;         /* for each field, its text in a row of units; or none */
    const char *start;            /* of the record */
    const char *totals;           /* the option */
    struct ids fields;            /* which field each column is */
    bool after_blank, after_numbers, saw_short_row;
};

struct kept_column {
    uint32_t field;
    struct cell_tally tally;
};

char csv_separator_named(const char *option)
{
    if (text_equal(option, "tab") || text_equal(option, "\\t"))
        return '\t';
    unsigned char c = (unsigned char)option[0];
    return c && !option[1] && c < 0x80 && !isalnum(c) && !strchr("\"\r\n", c) ? option[0] : '\0';
}

static bool next_record(struct csv *csv, struct error *error)
{
    struct text_input *input = csv->input;
    enum csv_split_result result;
    while ((result = csv_split(input->at, input->end, input->ended, csv->layout.separator, &csv->record)) ==
           CSV_NEEDS_MORE)
        if (!text_input_more(input, error))
            return false;
    csv->line = input->line;
    csv->start = input->at;
    input->line += csv->record.lines;
    if (result == CSV_WHOLE) {
        input->at = csv->record.next;
        return true;
    }
    error_set(error, "%s:%zu: the quote that opens cell %zu %s", input->name, input->line, csv->record.fields.len + 1,
              result == CSV_OPEN_QUOTE ? "is never closed" : "is closed before the cell ends");
    error_hint(error, "inside quotes, a quote is written twice; if the separator is wrong, set separator");
    return false;
}

/* Spreadsheets take a first line such as "sep=;" to name the separator. */
static void take_separator_line(struct csv *csv)
{
    struct text_input *input = csv->input;
    const char *at = input->at + (*input->at == '"');
    if (strncasecmp(at, "sep=", 4) != 0 || !at[4] || !csv_separator_named((char[]){at[4], '\0'}))
        return;
    size_t len = strcspn(input->at, "\r\n");
    if (at + 5 + strspn(at + 5, (char[]){at[4], '"', '\0'}) != input->at + len)
        return;
    if (!csv->layout.separator)
        csv->layout.separator = at[4];
    text_input_skip_line(input, len);
}

static bool seek_header(struct csv *csv, const char *text, bool is_row, struct error *error)
{
    struct text_input *input = csv->input;
    struct pattern *pattern = pattern_compile(csv->arena, text, error);
    size_t len;
    while (pattern && text_input_peek_line(input, &len, error)) {
        if (input->at == input->end && is_row)
            return FAIL(error, "%s: the file has no rows", input->name);
        if (input->at == input->end)
            return FAIL(error, "%s: no line matches the header pattern '%s'", input->name, text);
        enum pattern_result result = len ? pattern_find(pattern, input->at, len, 0, error) : PATTERN_NO_MATCH;
        if (result != PATTERN_NO_MATCH)
            return result == PATTERN_MATCH;
        text_input_skip_line(input, len);
    }
    return false;
}

/* Looks at the first rows without using them up. Sets filled[i] if field i is ever more than empty, and returns
 * whether it saw all rows. */
static bool preview(struct csv *csv, bool *filled)
{
    struct arena scratch = {0};
    struct cell_tally *tallies = ARENA_ARRAY(&scratch, struct cell_tally, csv->header.len);
    const struct text_input *input = csv->input;
    struct csv_record *record = &csv->record;
    const char *at = input->at;
    for (size_t row = 0; at < input->end && row < CSV_SAMPLE_ROWS; row++, at = record->next) {
        if (csv_split(at, input->end, input->ended, csv->layout.separator, record) != CSV_WHOLE)
            break;
        for (size_t i = 0; i < record->extent && i < csv->header.len; i++) {
            filled[i] |= record->fields.items[i].len > 0;
            csv_number_take(&scratch, record->fields.items[i], 1, &tallies[i]);
        }
    }
    for (size_t i = 0; i < csv->header.len; i++)
        csv_number_add_clues(&tallies[i], &csv->clues);
    arena_release(&scratch);
    return at == input->end && input->ended;
}

static size_t count_form(const struct csv_record *record, bool numbers)
{
    size_t count = 0;
    for (size_t i = 0; i < record->extent; i++) {
        enum cell_form form = csv_number_form(record->fields.items[i]);
        count += numbers ? cell_form_is_number(form) : form == CELL_TEXT;
    }
    return count;
}

static enum cell_form form_at(const struct csv_record *record, size_t field)
{
    return field < record->extent ? csv_number_form(record->fields.items[field]) : CELL_NULL;
}

static struct csv_field without_brackets(struct csv_field field)
{
    bool bracketed = field.len > 2 && strchr("[(", *field.text) && strchr("])", field.text[field.len - 1]);
    return bracketed ? (struct csv_field){field.text + 1, field.len - 2, field.quoted} : field;
}

/* `row` stands right below the header, and `next` below it. Units stand only above numbers, and either in brackets or
 * in a row that has nothing where the next has its label. One of them must be known, or the words may be a failed
 * run's. */
static bool holds_units(const struct csv_record *row, const struct csv_record *next)
{
    bool labelled = false, bracketed = true, any = false, words = false, known = false;
    for (size_t i = 0; i < row->extent || i < next->extent; i++) {
        enum cell_form above = form_at(row, i), below = form_at(next, i);
        if (above != CELL_NULL && (above != CELL_TEXT || below == CELL_TEXT))
            return false;
        labelled |= below == CELL_TEXT;
        if (cell_form_is_number(below) && i < row->extent && row->fields.items[i].len) {
            struct csv_field unit = without_brackets(row->fields.items[i]);
            any = true;
            words |= above == CELL_TEXT;
            known |= units_is_known(unit.text, unit.len);
            bracketed &= strchr("[(", row->fields.items[i].text[0]) && above == CELL_TEXT;
        }
    }
    return any && (known || !words) && (labelled || bracketed);
}

/* Whether a row without numbers has different words above the numbers of `data`. One word, however often it stands
 * there, is more likely what a failed run left in place of its numbers. */
static bool holds_names(const struct csv_record *row, const struct csv_record *data)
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

static bool holds_totals(const struct csv_record *row)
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

static bool is_comment(const struct csv_record *record, bool among_columns)
{
    struct csv_field first = record->fields.items[0];
    if (first.quoted || !first.len || first.text[0] != '#')
        return false;
    return first.text[1] == ' ' || (record->extent == 1 && among_columns);
}

static void skip_units(struct csv *csv)
{
    struct text_input *input = csv->input;
    struct csv_record *row = &csv->record, next = {0};
    char separator = csv->layout.separator;
    if (csv_split(input->at, input->end, input->ended, separator, row) == CSV_WHOLE &&
        csv_split(row->next, input->end, input->ended, separator, &next) == CSV_WHOLE && holds_units(row, &next)) {
        for (size_t i = 0, len; i < row->extent; i++)
            VEC_ADD(csv->arena, &csv->units, csv_field_text(csv->arena, without_brackets(row->fields.items[i]), &len));
        input->at = row->next;
        input->line += row->lines;
    }
    VEC_RELEASE(&next.fields);
}

static const char *column_name(struct csv *csv, size_t field)
{
    size_t len;
    char *name = csv_field_text(csv->arena, csv->header.items[field], &len);
    while (len && isspace((unsigned char)name[len - 1]))
        name[--len] = '\0';
    name += !field && text_starts(name, "# ") ? 2 : 0;
    name += strspn(name, " \t\n");
    return *name ? name : arena_printf(csv->arena, "column_%zu", field + 1);
}

/* The most cells that one of the first rows has. */
static size_t find_width(const struct csv *csv)
{
    const struct text_input *input = csv->input;
    struct csv_record row = {.next = input->at};
    size_t width = 0;
    for (size_t i = 0; i < CSV_SAMPLE_ROWS && row.next < input->end; i++) {
        if (csv_split(row.next, input->end, input->ended, csv->layout.separator, &row) != CSV_WHOLE)
            break;
        size_t cells = csv->layout.separator == ' ' ? row.extent : row.fields.len;
        if (cells > width && !is_comment(&row, true))
            width = cells;
    }
    VEC_RELEASE(&row.fields);
    return width;
}

/* Among blanks, the # that starts a header and the (us) in `Latency (us)` name no column, if the rows are narrower. */
static void take_names(struct csv *csv)
{
    struct csv_field *fields = csv->record.fields.items;
    size_t count = csv->record.fields.len, width = csv->layout.separator == ' ' ? find_width(csv) : count;
    size_t spare = width && csv->record.extent > width ? csv->record.extent - width : 0;
    for (size_t i = 0; i < count; i++) {
        struct csv_field name = fields[i];
        if (spare && !i && name.len == 1 && *name.text == '#') {
            spare--;
            continue;
        }
        if (spare && i + 1 < count && !name.quoted && without_brackets(fields[i + 1]).len < fields[i + 1].len) {
            spare--;
            i++;
            name.len = (uint32_t)(fields[i].text - name.text) + fields[i].len;
        }
        VEC_ADD(csv->arena, &csv->places, (uint32_t)(name.text - csv->start));
        VEC_ADD(csv->arena, &csv->header, {arena_strndup(csv->arena, name.text, name.len), name.len, name.quoted});
    }
}

static bool read_header(struct csv *csv, bool has_names, struct strings *columns, struct error *error)
{
    if (has_names && !next_record(csv, error))
        return false;
    csv->header_line = csv->line;
    size_t width = has_names ? csv->record.fields.len : find_width(csv);
    if (width > MOST_COLUMNS)
        return FAIL(error, "%s:%zu: more than the limit of %d columns", csv->input->name, csv->line, MOST_COLUMNS);
    if (has_names) {
        take_names(csv);
        skip_units(csv);
    }
    while (!has_names && csv->header.len < width)
        VEC_ADD(csv->arena, &csv->header, {.text = ""});
    bool *filled = ARENA_ARRAY(csv->arena, bool, csv->header.len);
    bool saw_all = preview(csv, filled);
    struct strings names = {0};
    for (uint32_t i = 0; i < csv->header.len; i++)
        if (csv->header.items[i].len || filled[i] || !saw_all || !has_names) {
            VEC_ADD(csv->arena, &names, column_name(csv, i));
            VEC_ADD(csv->arena, &csv->fields, i);
        }
    *columns = table_distinct_names(csv->arena, &names);
    return true;
}

static void release(void *object)
{
    struct csv *csv = object;
    VEC_RELEASE(&csv->record.fields);
}

struct csv *csv_open(struct arena *arena, struct text_input *input, const struct table_options *options,
                     char usual_separator, struct strings *columns, struct error *error)
{
    struct csv *csv = ARENA_NEW(arena, struct csv);
    *csv = (struct csv){.arena = arena, .input = input, .totals = options->totals};
    arena_defer(arena, release, csv);
    csv->layout = (struct csv_layout){.usual_separator = usual_separator,
                                      .header_is_first = options->header || options->no_header,
                                      .no_header = options->no_header};
    if (options->separator)
        csv->layout.separator = csv_separator_named(options->separator);
    take_separator_line(csv);
    const char *first_line = options->no_header ? "^(?!#( |$))" : options->header;
    if ((first_line && !seek_header(csv, first_line, options->no_header, error)) ||
        !csv_layout_find(input, &csv->layout, error))
        return NULL;
    csv->clues = (struct decimal_clues){.option = options->decimal, .separator = csv->layout.separator};
    if (!read_header(csv, !options->no_header, columns, error))
        return NULL;
    for (size_t i = 0; options->units_row && i < columns->len; i++)
        VEC_ADD(arena, options->units_row,
                csv->fields.items[i] < csv->units.len ? csv->units.items[csv->fields.items[i]] : "");
    return csv;
}

/* As in files that were joined with cat. */
static bool repeats_header(const struct csv *csv)
{
    const struct csv_record *record = &csv->record;
    for (size_t i = 0; i < csv->header.len; i++) {
        struct csv_field name = csv->header.items[i];
        struct csv_field field = i < record->extent ? record->fields.items[i] : (struct csv_field){.text = ""};
        if (!i && text_starts(field.text, "\xef\xbb\xbf"))
            field = (struct csv_field){field.text + 3, field.len < 3 ? 0 : field.len - 3, false};
        if (field.len != name.len || memcmp(field.text, name.text, name.len) != 0)
            return false;
    }
    return record->extent <= csv->header.len;
}

static bool is_blank(const struct csv *csv)
{
    /* In a table of one column, "" is how writers keep an empty cell. */
    return !csv->record.extent && !(csv->header.len == 1 && csv->record.fields.items[0].quoted);
}

/* A row of names after a blank line, below rows that hold numbers. */
static bool starts_second_table(const struct csv *csv)
{
    const struct csv_record *record = &csv->record;
    return csv->after_blank && csv->after_numbers && !csv->layout.header_is_first && record->extent > 1 &&
           count_form(record, false) == record->extent;
}

/* Among blanks an empty cell leaves no trace, so the cells of a short row count only where they stand below their
 * names.
 */
static bool may_be_shifted(const struct csv *csv)
{
    const struct csv_record *record = &csv->record;
    if (csv->layout.separator != ' ' || record->extent >= csv->fields.len || !csv->places.len ||
        !count_form(record, true))
        return false;
    for (size_t i = 0; i < record->extent; i++) {
        size_t start = (size_t)(record->fields.items[i].text - csv->start), place = csv->places.items[i];
        if (start >= place + csv->header.items[i].len || start + record->fields.items[i].len <= place)
            return true;
    }
    return false;
}

static bool check_row(struct csv *csv, struct error *error)
{
    const struct csv_record *record = &csv->record;
    const char *name = csv->input->name;
    if (starts_second_table(csv)) {
        error_set(error, "%s:%zu: a second table seems to start here", name, csv->line);
        error_hint(error, "keep one table in a file; if this is a row, set header to a pattern for line %zu",
                   csv->header_line);
        return false;
    }
    if (record->extent > csv->header.len && !csv->header_line)
        return FAIL(error, "%s:%zu: this row has %zu cells, but the first rows have %zu", name, csv->line,
                    record->extent, csv->header.len);
    if (may_be_shifted(csv)) {
        error_set(
            error,
            "%s:%zu: this row has only %zu cells for the %zu names on line %zu, and which are missing cannot be told",
            name, csv->line, record->extent, csv->fields.len, csv->header_line);
        error_hint(error, "set header to a pattern for another line, or to false; or read the rows with match");
        return false;
    }
    if (record->extent > csv->header.len) {
        error_set(error, "%s:%zu: this row has %zu cells, but the header on line %zu has %zu", name, csv->line,
                  record->extent, csv->header_line, csv->header.len);
        error_hint(error, "a cell that holds the separator needs quotes; or else set separator or header");
        return false;
    }
    if (!csv->fields.len || record->fields.len > csv->fields.items[csv->fields.len - 1])
        return true;
    if (!csv->saw_short_row && record->fields.len > 1 && !text_input_line_end(record->next - 1)) {
        error_set(error, "%s:%zu: the file seems cut off: its last row has %zu of %zu cells, and no line end", name,
                  csv->line, record->fields.len, csv->header.len);
        error_hint(error, "if the row is whole, end its line");
        return false;
    }
    csv->saw_short_row = true;
    return true;
}

/* For the first row. pandas and spreadsheets name grouped columns in several lines, and which of those the user wants
 * cannot be told. */
static bool check_second_header(const struct csv *csv, struct error *error)
{
    const struct text_input *input = csv->input;
    struct csv_record below = {.next = input->at};
    bool names = false;
    for (int line = 1; line < MOST_HEADER_LINES && !names && below.next < input->end; line++) {
        if (csv_split(below.next, input->end, input->ended, csv->layout.separator, &below) != CSV_WHOLE)
            break;
        names = holds_names(&csv->record, &below);
    }
    VEC_RELEASE(&below.fields);
    if (!names)
        return true;
    error_set(error, "%s:%zu: this seems to be a second line of the header: it has words above the numbers",
              input->name, csv->line);
    error_hint(error, "set header to a pattern for this line to use its names, or for line %zu if this is a row",
               csv->header_line);
    return false;
}

/* It may repeat the rows above, or be a measurement of its own with that name. */
static bool refuse_totals(const struct csv *csv, struct error *error)
{
    error_set(error, "%s:%zu: this seems to be a line of totals, which would count the rows above it twice",
              csv->input->name, csv->line);
    error_hint(error, "set totals to 'skip' to leave such lines out, or to 'keep' to read them as rows");
    return false;
}

static bool read_row(struct csv *csv, struct kept_column *kept, struct table *table, struct error *error)
{
    if (!next_record(csv, error))
        return false;
    const struct csv_record *record = &csv->record;
    if (is_blank(csv)) {
        csv->after_blank = true;
        return true;
    }
    if (is_comment(record, csv->header.len > 1) || csv_record_is_rule(record) || repeats_header(csv))
        return true;
    if (holds_totals(record)) {
        if (!csv->totals && table->row_count && count_form(record, true))
            return refuse_totals(csv, error);
        if (csv->totals && text_equal(csv->totals, "skip"))
            return true;
    }
    if (!check_row(csv, error))
        return false;
    if (!table->row_count && !csv->layout.header_is_first && !check_second_header(csv, error))
        return false;
    /* Where every row follows a blank line, one more means nothing. */
    if (!csv->after_numbers && table->row_count < CSV_SAMPLE_ROWS)
        csv->after_numbers = !csv->after_blank && count_form(record, true) > 0;
    csv->after_blank = false;
    struct value *row = table_add_row(csv->arena, table);
    for (size_t i = 0; i < table->columns.len && kept[i].field < record->extent; i++)
        row[i] = csv_number_take(csv->arena, record->fields.items[kept[i].field], csv->line, &kept[i].tally);
    return true;
}

static bool convert_numbers(struct csv *csv, const struct kept_column *kept, struct table *table, struct error *error)
{
    char *marks = ARENA_ARRAY(csv->arena, char, table->columns.len);
    for (size_t i = 0; i < table->columns.len; i++)
        if (!csv_number_choose_mark(&kept[i].tally, &csv->clues, csv->input->name, table->columns.items[i], &marks[i],
                                    error))
            return false;
    for (size_t row = 0; row < table->row_count; row++) {
        struct value *cells = (struct value *)table->rows[row];
        for (size_t i = 0; i < table->columns.len; i++)
            if (cells[i].text)
                cells[i] = csv_number_convert(csv->arena, cells[i], &kept[i].tally, marks[i]);
    }
    return true;
}

bool csv_read_rows(struct csv *csv, const bool *keep, struct table *table, struct error *error)
{
    struct kept_column *kept = xcalloc(table->columns.len + 1, sizeof *kept);
    for (size_t i = 0, count = 0; i < csv->fields.len; i++)
        if (keep[i])
            kept[count++].field = csv->fields.items[i];
    bool ok = true;
    while (ok && !(csv->input->ended && csv->input->at == csv->input->end))
        ok = read_row(csv, kept, table, error);
    ok = ok && convert_numbers(csv, kept, table, error);
    free(kept);
    return ok;
}
