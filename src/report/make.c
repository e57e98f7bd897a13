#include "base/path.h"
#include "base/text.h"
#include "files/inputs.h"
#include "format/json.h"
#include "report/html.h"
#include "report/html_upkeep.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/steps.h"
#include "report/terminal.h"
#include "store/output.h"

#include <errno.h>
#include <unistd.h>

struct report_maker {
    struct evaluation evaluation;
    const struct report_request *request;
    struct hash digest;
    size_t shown_from; /* where this call's part of request->shown starts */
    struct error *error;
};

static void note_error(const struct report_maker *maker, const struct report *report, const struct error *error)
{
    if (!maker->request->failures)
        return;
    struct error named = *error;
    error_prefix(&named, "report '%s'", report->name);
    buf_printf(maker->request->failures, "%s\n", error_line(&named, maker->evaluation.arena));
}

/* What an earlier run wrote must not pass for this one's. */
static bool withdraw(const struct report_maker *maker, const struct report_file *file)
{
    const char *path = path_join(maker->evaluation.arena, maker->evaluation.reports->graph->recipe->output, file->path);
    return unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
           FAIL_SYSTEM(maker->error, "cannot remove the outdated report %s", path);
}

/* At any depth. A null item of a list stays, since the places of the others count. */
static struct value without_null_fields(struct arena *arena, struct value value)
{
    struct values items = {0};
    struct fields fields = {0};
    for (size_t i = 0; value.kind == VALUE_LIST && i < value.len; i++)
        VEC_ADD(arena, &items, without_null_fields(arena, value.items[i]));
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.len; i++)
        if (value.fields[i].value.kind != VALUE_NULL)
            VEC_ADD(arena, &fields, {value.fields[i].name, without_null_fields(arena, value.fields[i].value)});
    if (value.kind == VALUE_LIST)
        return value_list(items.items, items.len);
    return value.kind == VALUE_MAP ? value_map(fields.items, fields.len) : value;
}

static void write_json(struct buf *out, struct arena *arena, const struct report *report, struct value value,
                       enum table_format format)
{
    json_write(out, report->sparse ? without_null_fields(arena, value) : value,
               JSON_POINTED | (format == TABLE_JSON ? JSON_INDENTED : JSON_LINE));
    buf_putc(out, '\n');
}

static void write_table(struct buf *out, struct arena *arena, const struct report *report, const struct table *table,
                        enum table_format format)
{
    if (report->sparse && format == TABLE_JSON)
        write_json(out, arena, report, table_to_mappings(arena, table), format);
    else if (report->sparse && format == TABLE_JSONL)
        for (size_t row = 0; row < table->row_count; row++)
            write_json(out, arena, report, table_row_mapping(arena, table, row), format);
    else
        table_write(out, table, format, report->raw);
}

/* False for a value that the file's format cannot hold. */
static bool render(const struct report_maker *maker, const struct report *report, const struct made *made,
                   const struct report_file *file, struct buf *out)
{
    bool is_value = report->kind == REPORT_VALUE;
    if (file->kind == FILE_TEXT) {
        if (made->value.kind == VALUE_NULL || made->value.kind >= VALUE_LIST)
            return false;
        value_print(out, made->value);
    } else if (file->kind == FILE_JUNIT) {
        junit_write(out, &maker->evaluation, report, made);
    } else if (file->kind == FILE_HTML) {
        html_write_one(out, &maker->evaluation, report, made);
    } else if (is_value && file->format == TABLE_JSON) {
        write_json(out, maker->evaluation.arena, report, made->value, TABLE_JSON);
    } else if (is_value && file->format == TABLE_MARKDOWN && made->value.kind == VALUE_TEXT) {
        buf_add(out, made->value.text, made->value.len);
        buf_puts(out, text_ends(made->value.text, "\n") ? "" : "\n");
    } else if (is_value && !made->sheet.columns.len && !made->sheet.open) {
        return false;
    } else {
        struct table table = pivot_with_statuses(maker->evaluation.arena, &made->sheet);
        write_table(out, maker->evaluation.arena, report, &table, file->format);
    }
    return true;
}

static bool write_file(const struct report_maker *maker, const struct report *report, const struct made *made,
                       const struct report_file *file)
{
    struct buf content = {0};
    if (made->error)
        return withdraw(maker, file);
    if (!render(maker, report, made, file, &content)) {
        struct error wrong;
        error_at(&wrong, file->at, "%s needs %s, and the value is %s", file->path,
                 file->kind == FILE_TEXT ? "text" : "a list of mappings", value_kind_name(made->value.kind));
        note_error(maker, report, &wrong);
        return withdraw(maker, file);
    }
    struct hash digest = report->is_volatile ? (struct hash){{0}} : maker->digest;
    bool ok = output_write(plan_store(maker->request->plan), file->path, digest, buf_text(&content), content.len,
                           maker->error);
    buf_release(&content);
    return ok;
}

static void show(const struct report_maker *maker, const struct report *report, const struct made *made)
{
    struct buf *out = maker->request->shown;
    if (maker->request->as_markdown || (report->kind == REPORT_VALUE && made->value.kind == VALUE_NULL))
        return;
    if (out->len > maker->shown_from)
        buf_putc(out, '\n');
    terminal_print_report(out, &maker->evaluation, report, made, maker->request->style);
}

static bool make_report(struct report_maker *maker, size_t number)
{
    const struct report_request *request = maker->request;
    const struct report *report = &maker->evaluation.reports->items[number];
    bool *outdated = ARENA_ARRAY(maker->evaluation.arena, bool, report->files.len);
    bool is_shown = report->show && request->shown, needed = is_shown || (report->checks.len && request->failures);
    for (size_t i = 0; i < report->files.len && request->write_files; i++)
        if (report->files.items[i].kind != FILE_PAGE)
            needed |= outdated[i] =
                report->is_volatile ||
                !output_is_current(plan_store(request->plan), report->files.items[i].path, maker->digest);
    if (!needed)
        return true;
    const struct made *made = evaluation_report(&maker->evaluation, number);
    if (maker->evaluation.broken) {
        *maker->error = *maker->evaluation.broken;
        return false;
    }
    if (made->error)
        note_error(maker, report, made->error);
    else if (is_shown)
        show(maker, report, made);
    for (size_t i = 0; i < made->warnings.len && request->warnings; i++)
        buf_printf(request->warnings, "%s\n", made->warnings.items[i]);
    for (size_t i = 0; i < made->remarks.len && request->warnings && !is_shown; i++)
        buf_printf(request->warnings, "report '%s': %s\n", report->name, made->remarks.items[i]);
    for (size_t i = 0; i < made->failures.len && request->failures; i++)
        buf_printf(request->failures, "%s\n", made->failures.items[i]);
    for (size_t i = 0; i < report->files.len; i++)
        if (outdated[i] && !write_file(maker, report, made, &report->files.items[i]))
            return false;
    return true;
}

static bool make_reports(struct report_maker *maker, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (!make_report(maker, i))
            return false;
    return true;
}

bool reports_make(const struct reports *reports, const struct report_request *request, struct error *error)
{
    struct arena arena = {0};
    struct report_maker maker = {
        .request = request, .shown_from = request->shown ? request->shown->len : 0, .error = error};
    if (request->write_files) {
        struct hash parts[] = {plan_digest(request->plan), reports->digest};
        maker.digest = hash_bytes(parts, sizeof parts);
        /* A page names the commits, which can change while no result does. */
        struct strings revisions = plan_revisions(request->plan, &arena);
        VEC_EACH (revision, &revisions)
            inputs_add(&maker.digest, *revision, maker.digest);
    }
    evaluation_start(&maker.evaluation, reports, request->plan, request->results, &arena);
    /* The history must have this run before a report shows it. */
    size_t early = 0;
    while (early < reports->len && !reports->items[early].uses_history)
        early++;
    bool ok = make_reports(&maker, 0, early);
    if (ok && request->afterwards.call)
        request->afterwards.call(request->afterwards.context, &maker.evaluation);
    ok = ok && make_reports(&maker, early, reports->len);
    if (ok && request->as_markdown)
        markdown_write(request->shown, &maker.evaluation, buf_text(request->failures));
    /* Another file's failure must not leave an outdated page behind. */
    struct error second;
    ok = html_keep_up(&maker.evaluation, request->page, maker.digest, ok ? error : &second) && ok;
    arena_release(&arena);
    return ok;
}
