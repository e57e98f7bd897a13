#include "report/junit.h"

#include "base/map.h"
#include "base/text.h"
#include "report/check.h"
#include "report/steps.h"
#include "store/status.h"

struct suite {
    const struct evaluation *evaluation;
    const struct report *report;
    const struct made *made;
    struct table table;
    struct arena *arena;
    struct map names;
    struct buf cases;
    size_t tests, failures, skipped;
    double seconds;
};

/* XML 1.0 has no way at all to write most control characters, U+FFFE or U+FFFF. */
static void add_text(struct buf *out, const char *text)
{
    static const char *const entities[] = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};
    struct buf printable = {0};
    text_add_printable(&printable, text, strlen(text));
    for (const char *at = buf_text(&printable); *at; at++) {
        if (text_starts(at, "\xef\xbf\xbe") || text_starts(at, "\xef\xbf\xbf")) {
            buf_puts(out, UTF8_REPLACEMENT);
            at += 2;
        } else if (strchr("&<>\"", *at)) {
            buf_puts(out, entities[(unsigned char)*at]);
        } else {
            buf_putc(out, *at);
        }
    }
    buf_release(&printable);
}

static void add_attribute(struct buf *out, const char *name, const char *text)
{
    buf_printf(out, " %s=\"", name);
    add_text(out, text);
    buf_putc(out, '"');
}

static void open_case(struct suite *suite, const char *name, double seconds)
{
    suite->tests++;
    suite->seconds += seconds;
    buf_puts(&suite->cases, "    <testcase");
    add_attribute(&suite->cases, "classname", suite->report->name);
    add_attribute(&suite->cases, "name", name);
    buf_printf(&suite->cases, " time=\"%.6f\">\n", seconds);
}

static void add_failure(struct suite *suite, const char *type, const char *message)
{
    suite->failures++;
    buf_puts(&suite->cases, "      <failure");
    add_attribute(&suite->cases, "type", type);
    add_attribute(&suite->cases, "message", message);
    /* GitLab shows the text and not the message. */
    buf_putc(&suite->cases, '>');
    add_text(&suite->cases, message);
    buf_puts(&suite->cases, "</failure>\n");
}

static const char *reason_of(const struct suite *suite, size_t row)
{
    const struct sheet *sheet = &suite->made->sheet;
    const struct outcome *outcome = results_outcome(suite->evaluation->results, sheet->origins[row]);
    uint32_t column = sheet_find_role(sheet, COLUMN_REASON);
    if (outcome)
        return outcome->reason;
    return column != NO_ID && suite->table.rows[row][column].kind == VALUE_TEXT ? suite->table.rows[row][column].text
                                                                                : NULL;
}

/* What does not fail the run, and what did not run, is skipped. */
static void add_verdict(struct suite *suite, size_t row)
{
    const struct origin *origin = suite->made->sheet.origins[row];
    const char *status = origin_trouble(origin), *reason = reason_of(suite, row);
    const char *check = suite->made->verdicts ? suite->made->verdicts[row] : NULL;
    if (status && !origin->expected && !status_is(status, STATUS_PENDING) && !status_is(status, STATUS_SKIPPED)) {
        add_failure(suite, status, reason ? reason : status);
    } else if (check) {
        add_failure(suite, "check", check);
    } else if (status) {
        suite->skipped++;
        buf_puts(&suite->cases, "      <skipped");
        add_attribute(&suite->cases, "message", reason ? arena_printf(suite->arena, "%s: %s", status, reason) : status);
        buf_puts(&suite->cases, "/>\n");
    }
}

/* CI pages take two cases with one name for two tries of one test. */
static const char *name_case(struct suite *suite, size_t row)
{
    const char *name = check_row_name(suite->arena, suite->evaluation->reports->graph, &suite->made->sheet, row);
    if (map_find(&suite->names, name, strlen(name)) != NO_ID)
        name = arena_printf(suite->arena, "%s (row %zu)", name, row + 1);
    map_add(&suite->names, name, strlen(name));
    return name;
}

static void add_case(struct suite *suite, size_t row)
{
    uint32_t column = table_column(&suite->table, "seconds");
    struct value seconds = column == NO_ID ? value_null() : sheet_exact(&suite->made->sheet, row, column);
    bool is_time = value_is_number(seconds) && value_as_double(seconds) >= 0 && value_as_double(seconds) < 1e12;
    open_case(suite, name_case(suite, row), is_time ? value_as_double(seconds) : 0);
    add_verdict(suite, row);
    buf_puts(&suite->cases, "      <system-out>");
    for (size_t i = 0; i < suite->table.columns.len; i++) {
        struct value value = suite->table.rows[row][i];
        if (value.kind == VALUE_NULL)
            continue;
        add_text(&suite->cases, suite->table.columns.items[i]);
        buf_puts(&suite->cases, ": ");
        add_text(&suite->cases, value_string(suite->arena, value));
        buf_putc(&suite->cases, '\n');
    }
    buf_puts(&suite->cases, "</system-out>\n    </testcase>\n");
}

static void open_element(struct buf *out, const char *start, const struct suite *suite)
{
    buf_puts(out, start);
    add_attribute(out, "name", suite->report->name);
    buf_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.6f\">\n", suite->tests,
               suite->failures, suite->skipped, suite->seconds);
}

void junit_write(struct buf *out, const struct evaluation *evaluation, const struct report *report,
                 const struct made *made)
{
    struct suite suite = {.evaluation = evaluation,
                          .report = report,
                          .made = made,
                          .table = pivot_with_statuses(evaluation->arena, &made->sheet),
                          .arena = evaluation->arena};
    for (size_t row = 0; row < suite.table.row_count; row++)
        add_case(&suite, row);
    if (made->failures.len && !suite.failures) {
        open_case(&suite, "check", 0);
        add_failure(&suite, "check", made->failures.items[0]);
        buf_puts(&suite.cases, "    </testcase>\n");
    }
    buf_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_element(out, "<testsuites", &suite);
    open_element(out, "  <testsuite", &suite);
    buf_add(out, suite.cases.data, suite.cases.len);
    buf_puts(out, "  </testsuite>\n</testsuites>\n");
    buf_release(&suite.cases);
    map_release(&suite.names);
}
