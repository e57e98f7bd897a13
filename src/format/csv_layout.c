#include "format/csv_layout.h"

#include "format/csv_number.h"

enum { SAMPLE_BYTES = 128 << 10, MOST_SAMPLE_BYTES = 16 << 20, LEAST_SAMPLE_LINES = 50 };

#define SEPARATORS ",;\t|"
#define HEADER_HINT "set header to a pattern that matches the header line"

/* What matters about a record that is not blank. */
struct shape {
    const char *start;
    size_t line, width, extent, filled, numbers;
    uint64_t number_at, text_at; /* a bit for each of the first columns */
    bool after_blank, broken, comment;
    bool prose;   /* a space follows each separator, as in a sentence */
    bool foreign; /* another separator stands in it, outside quotes and numbers */
};

/* The first rows, as one separator cuts them. */
struct sample {
    char separator;
    VEC(struct shape) rows;
    size_t header, rival; /* `rival` is a later row that could be the header just as well, or 0 */
    long score;
};

static bool holds_separator(struct csv_field field)
{
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (memchr(field.text, *separator, field.len))
            return true;
    return false;
}

static void measure(const struct csv_record *record, struct shape *shape)
{
    const struct csv_field *fields = record->fields.items;
    shape->width = record->fields.len;
    shape->extent = record->extent;
    shape->comment = *shape->start == '#' && (fields[0].len > 1 || record->extent == 1);
    shape->prose = record->extent > 1;
    for (size_t i = 0; i < record->extent; i++) {
        enum cell_form form = csv_number_form(fields[i]);
        bool number = cell_form_is_number(form);
        shape->filled += fields[i].len > 0;
        shape->numbers += number;
        if (i < 64 && form != CELL_NULL)
            *(number ? &shape->number_at : &shape->text_at) |= UINT64_C(1) << i;
        shape->foreign |= !number && !fields[i].quoted && holds_separator(fields[i]);
        shape->prose &= !i || fields[i].text[-1] == ' ';
    }
}

static void take_sample(const struct text_input *input, struct sample *sample)
{
    struct csv_record record = {0};
    struct shape shape = {.start = input->at, .line = input->line};
    while (shape.start < input->end && sample->rows.len < CSV_SAMPLE_ROWS) {
        enum csv_split_result result = csv_split(shape.start, input->end, input->ended, sample->separator, &record);
        if (result == CSV_NEEDS_MORE)
            break;
        shape.broken = result != CSV_WHOLE;
        if (shape.broken) {
            record.next = shape.start + strcspn(shape.start, "\r\n");
            record.next += text_input_line_end(record.next);
            record.lines = shape.width = shape.extent = shape.filled = 1;
        } else if (!csv_record_is_rule(&record)) {
            measure(&record, &shape);
        }
        if (shape.filled)
            VEC_PUSH(&sample->rows, shape);
        shape = (struct shape){.start = record.next, .line = shape.line + record.lines};
        shape.after_blank = result == CSV_WHOLE && !record.extent;
    }
    VEC_RELEASE(&record.fields);
}

static const struct shape *row_at(const struct sample *sample, size_t index)
{
    return index < sample->rows.len ? &sample->rows.items[index] : NULL;
}

/* Whether a row has text in a column where the next has a number. */
static bool names_numbers(const struct shape *row, const struct shape *next)
{
    return next && (row->text_at & next->number_at);
}

static bool is_preamble(const struct shape *row, const struct shape *next)
{
    if (row->comment)
        return !next || next->comment || next->width != row->width || !next->numbers;
    /* The one name of ",ms" heads a column beside an unnamed index. */
    bool beside_index = row->extent == 2 && row->width == 2 && next && next->filled == 2 && next->numbers;
    if (row->filled < 2)
        return !beside_index;
    return row->prose && next && !next->prose && !next->numbers && next->filled > 1;
}

/* Whether most rows below this one are wider than `extent`. */
static bool widens(const struct sample *sample, size_t index, size_t extent)
{
    size_t wider = 0, below = sample->rows.len - index - 1;
    for (size_t i = index + 1; i < sample->rows.len; i++)
        wider += sample->rows.items[i].extent > extent;
    return wider * 2 > below;
}

/* Lines such as "Device,A100" may stand above a wider table. */
static size_t pass_narrow_lines(const struct sample *sample, size_t header)
{
    size_t extent = sample->rows.items[header].extent;
    for (size_t i = header + 1; i < sample->rows.len; i++) {
        const struct shape *row = row_at(sample, i);
        if (row->extent <= extent || row->comment)
            continue;
        if (row->numbers || !widens(sample, i, extent))
            break;
        header = i;
        extent = row->extent;
    }
    return header;
}

/* A title that has as many fields as the table, and a blank line after it, looks like a header too. */
static size_t find_rival(const struct sample *sample)
{
    const struct shape *header = row_at(sample, sample->header);
    for (size_t i = sample->header + 1; i < sample->rows.len; i++) {
        const struct shape *row = row_at(sample, i), *next = row_at(sample, i + 1);
        if (row->after_blank)
            return !row->numbers && row->filled >= header->extent && names_numbers(row, next) && !next->after_blank ? i
                                                                                                                    : 0;
        if (!header->numbers && row->numbers)
            break;
    }
    return 0;
}

static void score(struct sample *sample)
{
    const struct shape *header = row_at(sample, sample->header);
    size_t fitting = 0, single = 0;
    for (const struct shape *row = header; row < sample->rows.items + sample->rows.len; row++) {
        single += row->width == 1 && !row->comment && !row->broken;
        if (row->width == 1)
            continue;
        fitting++;
        if (row->extent <= header->width)
            sample->score += (row->width == header->width ? 4 : 3) - (row->foreign ? 2 : 0);
    }
    /* Then this is one column, in which the separator happens to occur. */
    if (fitting <= single && (fitting == 1 || header->numbers))
        sample->score = 0;
}

/* Where there is no header, a first line may as well be a failed run's row, so it takes two signs to make a title. */
static bool is_title(const struct sample *sample, size_t index)
{
    const struct shape *row = row_at(sample, index), *next = row + 1, *third = row_at(sample, index + 2);
    bool is_narrow = widens(sample, index, row->extent);
    bool is_unlike = !row->numbers && names_numbers(row, next) && (row->filled == 1 || next->after_blank);
    bool is_apart = next->after_blank && !(third && third->after_blank);
    bool is_sentence = !row->numbers && (row->width == 1 ? is_narrow : row->prose && !next->prose);
    return is_narrow + is_unlike + is_apart + is_sentence >= 2;
}

static size_t pass_titles(const struct sample *sample)
{
    size_t first = 0;
    while (first + 1 < sample->rows.len && is_title(sample, first))
        first++;
    return first;
}

static void judge(const struct text_input *input, const struct csv_layout *layout, struct sample *sample)
{
    bool header_is_first = layout->header_is_first;
    take_sample(input, sample);
    sample->header = layout->no_header ? pass_titles(sample) : 0;
    while (!header_is_first && sample->header < sample->rows.len &&
           is_preamble(row_at(sample, sample->header), row_at(sample, sample->header + 1)))
        sample->header++;
    if (sample->header == sample->rows.len || row_at(sample, sample->header)->width < 2)
        return;
    if (!header_is_first) {
        sample->header = pass_narrow_lines(sample, sample->header);
        sample->rival = find_rival(sample);
    }
    score(sample);
}

/* In a table of one column, a title can be told from the header only by the blank line and the numbers below. */
static size_t find_single_header(const struct sample *sample)
{
    size_t first = 0;
    while (first + 1 < sample->rows.len && row_at(sample, first)->comment && !row_at(sample, first + 1)->numbers)
        first++;
    size_t last = first;
    while (last + 1 < sample->rows.len && !row_at(sample, last + 1)->numbers)
        last++;
    const struct shape *next = row_at(sample, last + 1);
    return next && row_at(sample, last)->after_blank && !next->after_blank ? last : first;
}

/* Whether most lines hold several numbers with blanks between them. */
static bool is_aligned(const struct text_input *input)
{
    struct sample sample = {.separator = ' '};
    take_sample(input, &sample);
    size_t aligned = 0, lines = 0;
    VEC_EACH (row, &sample.rows) {
        aligned += row->numbers > 1 && row->extent > 2 && !row->comment;
        lines += !row->comment;
    }
    VEC_RELEASE(&sample.rows);
    return aligned * 2 > lines;
}

static bool check_header(const struct text_input *input, const struct sample *sample, struct error *error)
{
    const struct shape *header = row_at(sample, sample->header), *next = row_at(sample, sample->header + 1);
    if (sample->rival)
        error_set(error, "%s:%zu: the header may be this line or line %zu", input->name, header->line,
                  row_at(sample, sample->rival)->line);
    else if (header->numbers && !names_numbers(header, next))
        error_set(error, "%s:%zu: there seems to be no header: the first row holds numbers where names should be",
                  input->name, header->line);
    else
        return true;
    error_hint(error, HEADER_HINT ", or to false if there is none; or set separator, if it is not '%s'",
               sample->separator == '\t' ? "tab" : (char[]){sample->separator, '\0'});
    return false;
}

static bool fill_sample(struct text_input *input, struct error *error)
{
    while (!input->ended) {
        size_t lines = 0, len = (size_t)(input->end - input->at);
        for (const char *c = input->at; c < input->end && lines < LEAST_SAMPLE_LINES; c++)
            lines += text_input_line_end(c) == 1;
        if (len >= MOST_SAMPLE_BYTES || (len >= SAMPLE_BYTES && lines >= LEAST_SAMPLE_LINES))
            break;
        if (!text_input_more(input, error))
            return false;
    }
    return true;
}

/* The first sample is that of the usual separator. */
static bool choose(struct text_input *input, struct csv_layout *layout, struct sample *samples, size_t count,
                   struct error *error)
{
    struct sample *best = samples;
    for (size_t i = 1; i < count; i++)
        if (samples[i].score > best->score)
            best = &samples[i];
    if (!best->rows.len && input->ended)
        return FAIL(error, "%s:%zu: the file is empty: it has no header", input->name, input->line);
    if (!best->score && !layout->separator && is_aligned(input)) {
        error_set(error, "%s:%zu: the columns seem to be set off by spaces", input->name, input->line);
        error_hint(error, "set separator to ' ', or read the rows with match");
        return false;
    }
    layout->separator = best->separator;
    if ((layout->header_is_first && !layout->no_header) || !best->rows.len)
        return true;
    if (!best->score && !layout->no_header) {
        best->header = find_single_header(best);
        best->rival = 0;
    }
    if (!layout->no_header && !check_header(input, best, error))
        return false;
    input->at = row_at(best, best->header)->start;
    input->line = row_at(best, best->header)->line;
    return true;
}

bool csv_layout_find(struct text_input *input, struct csv_layout *layout, struct error *error)
{
    if (!fill_sample(input, error))
        return false;
    struct sample samples[sizeof SEPARATORS] = {
        {.separator = layout->separator ? layout->separator : layout->usual_separator}};
    size_t count = 1;
    for (const char *separator = SEPARATORS; *separator && !layout->separator; separator++)
        if (*separator != layout->usual_separator)
            samples[count++].separator = *separator;
    for (size_t i = 0; i < count; i++)
        judge(input, layout, &samples[i]);
    bool ok = choose(input, layout, samples, count, error);
    for (size_t i = 0; i < count; i++)
        VEC_RELEASE(&samples[i].rows);
    return ok;
}
