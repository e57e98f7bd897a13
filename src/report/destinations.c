#include "report/destinations.h"

#include "base/path.h"
#include "base/text.h"
#include "store/project.h"

#include <sys/stat.h>

static bool choose_format(const char *name, const struct report *report, struct report_file *file, struct error *error)
{
    const char *extension = path_extension(name);
    if (text_equal(extension, ".html")) {
        file->kind = FILE_HTML;
        return true;
    } else if (text_equal(extension, ".xml")) {
        file->kind = FILE_JUNIT;
        return report->kind != REPORT_VALUE || FAIL_AT(error, file->at, "JUnit XML needs a table, not a 'value'");
    } else if (extension[0] && table_format_named(extension + 1, &file->format)) {
        return true;
    } else if (report->may_be_text) {
        file->kind = FILE_TEXT;
        return true;
    } else {
        error_at(error, file->at, "the name '%s' tells no format that a report can have", name);
    }
    error_hint(
        error,
        "end it with .json, .jsonl, .csv, .tsv, .md, .html or .xml; any other name needs a 'value' that is text");
    return false;
}

/* Good enough to find a clash; the file itself is written by the path that was given. */
static const char *without_parents(struct arena *arena, const char *path)
{
    char folded[PATH_MAX];
    return arena_strdup(arena, path_fold(path, folded));
}

bool destinations_add(struct arena *arena, const struct recipe *recipe, struct mention name, struct report *report,
                      struct error *error)
{
    const char *path = path_resolve(arena, recipe->output, name.text), *inside = path_below(recipe->output, path);
    struct report_file file = {.path = inside && path_stays_inside(inside) ? inside : path,
                               .absolute = without_parents(arena, path),
                               .at = name.at};
    if (!choose_format(name.text, report, &file, error))
        return false;
    const char *in_page =
        path_below(without_parents(arena, path_join(arena, recipe->output, REPORT_PAGE)), file.absolute);
    if (in_page && in_page[0])
        return FAIL_AT(error, file.at, "%s cannot be a folder: xbench writes a page of that name", REPORT_PAGE);
    if (in_page)
        file.kind = FILE_PAGE;
    VEC_ADD(arena, &report->files, file);
    return true;
}

static bool check_other_reports(const struct reports *reports, const struct report_file *file, struct error *error)
{
    VEC_EACH (report, reports) {
        VEC_EACH (other, &report->files) {
            if (other == file)
                return true;
            if (path_below(other->absolute, file->absolute) || path_below(file->absolute, other->absolute))
                return FAIL_AT(error, file->at, "the report '%s' already writes %s", report->name, other->path);
        }
    }
    return true;
}

static bool check_jobs(const struct graph *graph, const struct cell *cell, const struct report_file *file,
                       const char *inside, struct arena *scratch, struct error *error)
{
    struct ids jobs = graph_group(graph, cell->jobs);
    VEC_EACH (job, &jobs) {
        const char *name = graph_job_name(graph, *job, scratch), *rest = path_below(name, inside);
        if (!rest)
            continue;
        error_at(error, file->at.source ? file->at : graph_target(graph, *job)->at,
                 rest[0] ? "the report file %s is inside the folder of the job %s"
                         : "the report file %s is named like the folder of the job %s",
                 inside, name);
        error_hint(error, "a job's folder is replaced whenever it runs; give the file another place");
        return false;
    }
    return true;
}

static bool check_cell(const struct graph *graph, const struct cell *cell, const struct report_file *file,
                       const char *inside, struct arena *scratch, struct error *error)
{
    const char *rest = cell->name[0] ? path_below(cell->name, inside) : inside;
    struct ids jobs = graph_group(graph, cell->jobs);
    if (!rest || !jobs.items)
        return true;
    if (!rest[0]) {
        error_at(error, file->at.source ? file->at : graph_target(graph, jobs.items[0])->at,
                 "the cell '%s' is named like a report's file", cell->name);
        error_hint(error, "change the 'cell' template or the report's 'file'");
        return false;
    }
    if (cell->name[0] && path_below("result.json", rest))
        return FAIL_AT(error, file->at, "xbench writes the row of the cell '%s' to %s", cell->name, inside);
    return check_jobs(graph, cell, file, inside, scratch, error);
}

static bool check_place(const struct graph *graph, const struct report_file *file, struct arena *scratch,
                        struct error *error)
{
    const struct recipe *recipe = graph->recipe;
    const char *inside = path_below(without_parents(scratch, recipe->output), file->absolute);
    if ((inside && path_below(PROJECT_FOLDER, inside)) ||
        path_below(path_join(scratch, recipe->root, PROJECT_FOLDER), file->absolute))
        return FAIL_AT(error, file->at, "the report file %s is inside %s, which is xbench's own", file->path,
                       PROJECT_FOLDER);
    if (strings_contain(&recipe->files, file->absolute))
        return FAIL_AT(error, file->at, "the report would replace the recipe %s", file->absolute);
    struct stat status;
    if (path_below(file->absolute, without_parents(scratch, recipe->output)) ||
        (!inside && lstat(file->absolute, &status) == 0 && S_ISDIR(status.st_mode)))
        return FAIL_AT(error, file->at, "the report file %s is a folder", file->absolute);
    if (!inside)
        return true;
    VEC_EACH (cell, &graph->cells)
        if ((!cell->name[0] || cell->name[0] == inside[0]) && !check_cell(graph, cell, file, inside, scratch, error))
            return false;
    return true;
}

bool destinations_check(const struct reports *reports, struct arena *scratch, struct error *error)
{
    VEC_EACH (report, reports)
        VEC_EACH (file, &report->files)
            if (!check_place(reports->graph, file, scratch, error) || !check_other_reports(reports, file, error))
                return false;
    return true;
}
