#include "report/markdown.h"

#include "base/map.h"
#include "base/path.h"
#include "plan/plan.h"
#include "report/job_tail.h"
#include "report/view.h"
#include "store/status.h"

/* In bytes before escaping, which can make a text five times as long. */
enum { LONGEST_TEXT = 300 };
/* In bytes of Markdown. The tables get what the verdict and the failures leave. */
enum { LIST_ROOM = 4000, FAILURES_ROOM = 16000, CLOSING_ROOM = 100, LEAST_REPORT_ROOM = 2000 };
enum { TAIL_LINES = 15, MOST_CHANGES = 10, MOST_NAMED_JOBS = 3, MOST_REVISIONS = 10 };

/* Nobody gets a notification for an @ in a result. */
static void add_text(struct buf *out, const char *text)
{
    size_t len = strnlen(text, LONGEST_TEXT);
    while (len && (text[len] & 0xc0) == 0x80)
        len--;
    const char *end = text + len;
    for (const char *at; (at = memchr(text, '@', (size_t)(end - text))); text = at + 1) {
        markdown_add_text(out, text, (size_t)(at - text));
        buf_puts(out, "@&#8203;");
    }
    markdown_add_text(out, text, (size_t)(end - text));
    buf_puts(out, *end ? "…" : "");
}

static void add_line(struct buf *out, const char *before, const char *text, const char *after)
{
    buf_puts(out, before);
    add_text(out, text);
    buf_puts(out, after);
}

/* Takes back what was added since `start`, if it goes past `limit`. */
static bool fits(struct buf *out, size_t start, size_t limit)
{
    if (out->len <= limit)
        return true;
    buf_truncate(out, start);
    return false;
}

static void add_left_out(struct buf *out, size_t count, const char *what)
{
    if (count)
        buf_printf(out, "\n*Left out: %zu more %s%s.*\n", count, what, count == 1 ? "" : "s");
}

/* Indented, so that no line of it can end the block. */
static void add_code(struct buf *out, const char *text, size_t limit)
{
    size_t left_out = 0;
    buf_putc(out, '\n');
    for (size_t len; *text; text += len + (text[len] != '\0')) {
        size_t start = out->len;
        len = strcspn(text, "\n");
        if (!left_out) {
            buf_puts(out, "    ");
            text_add_printable(out, text, len);
            buf_putc(out, '\n');
        }
        left_out += left_out || !fits(out, start, limit);
    }
    add_left_out(out, left_out, "line");
}

/* Returns whether the row has a best value, a failure or a verdict. */
static bool add_row(struct buf *out, const struct grid *grid, size_t row)
{
    bool is_marked = false;
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_entry *entry = &grid->rows.items[row].entries[i];
        const char *text = entry->text ? entry->text : "";
        bool is_bold =
            *text && *text != ' ' && !text_ends(text, " ") && (entry->color == COLOR_GOOD || entry->color == COLOR_BAD);
        add_line(out, is_bold ? "| **" : "| ", text, is_bold ? "** " : " ");
        if (entry->note)
            add_line(out, "", entry->note, " ");
        is_marked |= entry->color == COLOR_GOOD || entry->color == COLOR_BAD;
    }
    buf_puts(out, "|\n");
    return is_marked;
}

/* Of too many rows, those that are marked get half of the room, and the first get the rest. */
static bool *choose_rows(struct arena *arena, const struct grid *grid, size_t room)
{
    bool *chosen = ARENA_ARRAY(arena, bool, grid->rows.len);
    struct buf line = {0};
    size_t used = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 1; row < grid->rows.len; row++, buf_truncate(&line, 0)) {
            if (chosen[row] || (!add_row(&line, grid, row) && !pass))
                continue;
            if (used + line.len > (pass ? room : room / 2))
                break;
            chosen[row] = true;
            used += line.len;
        }
        buf_truncate(&line, 0);
    }
    buf_release(&line);
    return chosen;
}

static void add_table(struct buf *out, struct arena *arena, const struct grid *grid, size_t limit)
{
    size_t start = out->len, left_out = 0;
    buf_putc(out, '\n');
    add_row(out, grid, 0);
    for (size_t i = 0; i < grid->column_count; i++)
        buf_puts(out, grid->is_numeric[i] ? "| ---: " : "| --- ");
    buf_puts(out, "|\n");
    const bool *chosen = choose_rows(arena, grid, fits(out, start, limit) ? limit - out->len : 0);
    for (size_t row = 1; row < grid->rows.len; row++) {
        if (chosen[row])
            add_row(out, grid, row);
        left_out += !chosen[row];
    }
    add_left_out(out, left_out, "row");
}

static void add_view(struct buf *out, struct arena *arena, const struct report *report, const struct view *view,
                     size_t room)
{
    size_t limit = out->len + room - CLOSING_ROOM;
    struct buf notes = {0};
    VEC_EACH (note, &view->notes) {
        size_t start = notes.len;
        add_line(&notes, "\n<sub>", note->text, "</sub>\n");
        fits(&notes, start, room / 2);
    }
    limit -= notes.len;
    add_line(out, "\n#### ", view->title ? view->title : report->name, "\n");
    if (view->text.kind == VALUE_TEXT)
        add_code(out, view->text.text, limit);
    else if (view->grid.column_count)
        add_table(out, arena, &view->grid, limit);
    buf_puts(out, buf_text(&notes));
    buf_release(&notes);
}

struct shown_report {
    const struct report *report;
    struct view view;
    size_t wanted; /* bytes */
};

struct shown_reports {
    VEC_FIELDS(struct shown_report);
};

/* The most room that a report can have, if those that need less leave theirs to the others. */
static size_t fair_share(const struct shown_reports *shown, size_t room)
{
    for (size_t share = room; share > LEAST_REPORT_ROOM; share -= share / 100) {
        size_t total = 0;
        VEC_EACH (each, shown)
            total += each->wanted < share ? each->wanted : share;
        if (total <= room)
            return share;
    }
    return LEAST_REPORT_ROOM;
}

static void add_reports(struct buf *out, struct evaluation *evaluation, size_t limit)
{
    struct arena *arena = evaluation->arena;
    struct shown_reports shown = {0};
    size_t start = out->len, left_out = 0;
    for (size_t i = 0; i < evaluation->reports->len; i++) {
        const struct report *report = &evaluation->reports->items[i];
        const struct made *made = report->show ? evaluation_report(evaluation, i) : NULL;
        if (!made || made->error || (report->kind == REPORT_VALUE && made->value.kind == VALUE_NULL))
            continue;
        struct view view = view_of_report(arena, evaluation, report, made, false);
        add_view(out, arena, report, &view, MARKDOWN_MOST_BYTES);
        VEC_ADD(arena, &shown, {report, view, out->len - start});
        buf_truncate(out, start);
    }
    limit -= CLOSING_ROOM;
    size_t share = fair_share(&shown, limit - start);
    VEC_EACH (each, &shown) {
        start = out->len;
        add_view(out, arena, each->report, &each->view, each->wanted <= share ? MARKDOWN_MOST_BYTES : share);
        left_out += !fits(out, start, limit);
    }
    add_left_out(out, left_out, "report");
}

/* Jobs in groups that have one text, in the order of their first jobs. */
struct job_groups {
    struct map texts;
    VEC(struct ids) jobs;
};

static void group_job(struct job_groups *groups, struct arena *arena, const char *text, uint32_t job)
{
    uint32_t number = map_intern(&groups->texts, arena, text, strlen(text));
    if (number == groups->jobs.len)
        VEC_ADD(arena, &groups->jobs, (struct ids){0});
    VEC_ADD(arena, &groups->jobs.items[number], job);
}

static bool is_failure(const struct outcome *outcome)
{
    return !outcome->passed && (outcome->result || status_is(outcome->status, STATUS_BLOCKED));
}

static void add_counts(struct buf *out, const struct evaluation *evaluation, bool checks_hold)
{
    const struct outcome *outcomes = plan_outcomes(evaluation->plan);
    struct job_groups statuses = {0};
    bool failed = !checks_hold, incomplete = false, stale = false;
    for (uint32_t job = 0; job < evaluation->reports->graph->jobs.len; job++) {
        const struct outcome *outcome = &outcomes[job];
        if (!outcome->selected)
            continue;
        bool is_outdated = !outcome->result && !outcome->reason && plan_has_record(evaluation->plan, job);
        const char *word = is_outdated ? "stale and left out" : outcome->status;
        if (outcome->expected)
            word = arena_printf(evaluation->arena, "%s as expected", word);
        group_job(&statuses, evaluation->arena, word, job);
        failed |= is_failure(outcome) && !outcome->expected;
        incomplete |= !outcome->passed && !outcome->expected;
        stale |= outcome->stale;
    }
    const char *verdict = incomplete ? "Incomplete" : "Passed";
    buf_printf(out, "### %s%s: ", failed ? "Failed" : verdict, stale ? ", on stale results" : "");
    add_line(out, "", path_basename(evaluation->reports->graph->recipe->path), "\n\nJobs: ");
    for (size_t i = 0; i < statuses.jobs.len && out->len < LIST_ROOM; i++) {
        buf_printf(out, "%s%zu ", i ? ", " : "", statuses.jobs.items[i].len);
        add_text(out, statuses.texts.keys.items[i].data);
    }
    buf_puts(out, ".\n");
    map_release(&statuses.texts);
}

static void add_revisions(struct buf *out, const struct evaluation *evaluation)
{
    struct strings revisions = plan_revisions(evaluation->plan, evaluation->arena);
    size_t start = out->len, listed = 0;
    for (; listed < revisions.len && listed < MOST_REVISIONS && out->len < start + LIST_ROOM; listed++)
        add_line(out, listed ? "; " : "\nRevisions: ", revisions.items[listed], "");
    if (listed < revisions.len)
        buf_printf(out, "; and %zu more", revisions.len - listed);
    buf_puts(out, listed ? ".\n" : "");
}

static void add_failed_checks(struct buf *out, struct arena *arena, const char *lines)
{
    size_t limit = out->len + LIST_ROOM, left_out = 0;
    buf_puts(out, *lines ? "\n" : "");
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        size_t start = out->len;
        add_line(out, "- **Failed:** ", arena_strndup(arena, lines, (size_t)(end - lines)), "\n");
        left_out += !fits(out, start, limit);
    }
    add_left_out(out, left_out, "failed check");
}

/* Lists the rows of a comparison whose verdicts have one colour, and returns how many it left out. Of several rows,
 * those without a clear change are left to the table. */
static size_t add_changes(struct buf *out, const struct report *report, const struct sheet *sheet, enum color kind,
                          size_t limit)
{
    size_t count = 0, listed = 0, rows = sheet->table.row_count;
    bool only_counts = kind == COLOR_NONE && rows > 1;
    for (size_t row = 0; row < rows; row++) {
        const struct comparison_words *words = sheet->origins[row]->comparison;
        if (!words || words->color != kind || ++count > MOST_CHANGES || only_counts)
            continue;
        size_t start = out->len;
        add_line(out, "- **", words->text, sheet->origins[row]->stale ? "** (stale): " : "**: ");
        add_line(out, "", words->subject, " (");
        add_line(out, "", report->name, ")\n");
        listed += fits(out, start, limit);
    }
    if (!only_counts || !count)
        return count - listed;
    size_t start = out->len;
    buf_printf(out, "- neither better nor worse, as far as can be told: %zu of %zu", count, rows);
    add_line(out, " (", report->name, ")\n");
    return fits(out, start, limit) ? 0 : count;
}

static void add_comparisons(struct buf *out, struct evaluation *evaluation)
{
    static const enum color kinds[] = {COLOR_BAD, COLOR_GOOD, COLOR_NONE};
    size_t limit = out->len + LIST_ROOM, start = out->len, left_out = 0;
    buf_putc(out, '\n');
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < evaluation->reports->len; i++) {
            const struct report *report = &evaluation->reports->items[i];
            if (report->kind == REPORT_COMPARE && report->show && !evaluation_report(evaluation, i)->error)
                left_out += add_changes(out, report, &evaluation_report(evaluation, i)->sheet, kinds[kind], limit);
        }
    }
    if (out->len == start + 1)
        buf_truncate(out, start);
    add_left_out(out, left_out, "comparison");
}

static void add_failure(struct buf *out, const struct evaluation *evaluation, const char *cause, const struct ids *jobs)
{
    struct arena *arena = evaluation->arena;
    const struct graph *graph = evaluation->reports->graph;
    add_line(out, "\n**", graph_job_name(graph, jobs->items[0], arena), "**");
    for (size_t i = 1; i < jobs->len && i < MOST_NAMED_JOBS; i++)
        add_line(out, ", ", graph_job_name(graph, jobs->items[i], arena), "");
    if (jobs->len > MOST_NAMED_JOBS)
        buf_printf(out, " and %zu more", jobs->len - MOST_NAMED_JOBS);
    add_line(out, ": ", cause, "\n");
    const char *tail = job_tail(evaluation->plan, jobs->items[0], TAIL_LINES, arena);
    if (*tail)
        add_code(out, tail, out->len + LIST_ROOM);
}

/* The unexpected ones come first, and one log stands for all the jobs with its reason. */
static void add_failures(struct buf *out, const struct evaluation *evaluation)
{
    const struct outcome *outcomes = plan_outcomes(evaluation->plan);
    struct job_groups causes = {0};
    size_t count = 0, left_out = 0;
    for (int expected = 0; expected < 2; expected++) {
        for (uint32_t job = 0; job < evaluation->reports->graph->jobs.len; job++) {
            const struct outcome *outcome = &outcomes[job];
            if (!outcome->selected || !is_failure(outcome) || outcome->expected != expected)
                continue;
            count++;
            group_job(&causes, evaluation->arena,
                      arena_printf(evaluation->arena, "%s%s: %s", outcome->status, expected ? " as expected" : "",
                                   outcome->reason ? outcome->reason : ""),
                      job);
        }
    }
    if (count)
        buf_printf(out, "\n<details>\n<summary>%zu job%s did not pass</summary>\n", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < causes.jobs.len; i++) {
        size_t start = out->len;
        if (!left_out)
            add_failure(out, evaluation, causes.texts.keys.items[i].data, &causes.jobs.items[i]);
        if (left_out || !fits(out, start, FAILURES_ROOM))
            left_out += causes.jobs.items[i].len;
    }
    add_left_out(out, left_out, "job");
    buf_puts(out, count ? "\n</details>\n" : "");
    map_release(&causes.texts);
}

void markdown_write(struct buf *out, struct evaluation *evaluation, const char *failures)
{
    struct buf text = {0}, folded = {0};
    add_counts(&text, evaluation, !*failures);
    add_revisions(&text, evaluation);
    add_failed_checks(&text, evaluation->arena, failures);
    add_comparisons(&text, evaluation);
    add_failures(&folded, evaluation);
    add_reports(&text, evaluation, MARKDOWN_MOST_BYTES - folded.len);
    buf_printf(out, "%s%s", buf_text(&text), buf_text(&folded));
    buf_release(&text);
    buf_release(&folded);
}
