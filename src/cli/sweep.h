/* The steps from a command line to a plan, which nearly every command takes. A command stops at the step that it needs:
 *
 *   sweep_load; sweep_recall, unless it is `run` or `check`; sweep_finish; sweep_build; sweep_open; sweep_plan.
 *
 * sweep_prepare is the first four. */
#pragma once

#include "cli/settings.h"
#include "cli/subcommand.h"
#include "plan/plan.h"
#include "report/reports.h"

struct sweep {
    struct arena *arena;
    struct console *console;
    const struct arguments *arguments;

    struct recipe *recipe;
    struct settings settings;
    bool recalled;           /* the settings are those of an earlier run */
    struct strings operands; /* the plain words; where they are targets, they are in `selection` too */
    struct selection selection;
    bool looks_ahead; /* a search has the cells that a run would start with, as it has for a run */

    const struct graph *graph;
    const struct reports *reports;
    struct store *store;
    struct plan *plan;
    struct report_hook after_reports; /* for sweep_report */
};

/* Loads the recipe, and reads the rest of the command line by its light. */
bool sweep_load(struct sweep *sweep, struct arena *arena, struct console *console, const struct arguments *arguments,
                struct error *error);
/* If no settings were given, takes those of the recipe's last run, and says so. */
void sweep_recall(struct sweep *sweep);
/* Takes these, from store/project.h, in place of the settings that were given. */
void sweep_adopt(struct sweep *sweep, struct value settings);
/* Finishes the recipe, after which the output folder is known. */
bool sweep_finish(struct sweep *sweep, struct error *error);
/* Builds the graph, and checks the reports. */
bool sweep_build_graph(struct sweep *sweep, struct error *error);
/* The same, and then compiles --where. */
bool sweep_build(struct sweep *sweep, struct error *error);
/* After sweep_build: tells of what the recipe allows but hardly means. */
void sweep_warn(const struct sweep *sweep);
bool sweep_prepare(struct sweep *sweep, struct arena *arena, struct console *console, const struct arguments *arguments,
                   struct error *error);

/* The store and the plan last as long as the arena that is given here. */
bool sweep_open(struct sweep *sweep, struct arena *arena, enum store_mode mode, struct error *error);
/* With a search, this replaces the graph, which had only the first round, and the reports. */
bool sweep_plan(struct sweep *sweep, struct error *error);
/* sweep_open in the sweep's own arena, sweep_plan and plan_survey. */
bool sweep_survey(struct sweep *sweep, enum store_mode mode, struct error *error);
/* Makes the selection cover every target, and not just the default ones, unless some were named. */
void sweep_select_all(struct sweep *sweep);

/* After a survey: the jobs that have a result, but no current one. */
size_t sweep_count_stale(const struct sweep *sweep);
/* After a survey: the files that any of these jobs depends on, sorted. */
bool sweep_tracked(struct sweep *sweep, const struct ids *jobs, struct strings *files, struct error *error);
/* After a survey of a writable store that was changed without a run: rewrites what depends on results, and saves. */
bool sweep_refresh(struct sweep *sweep, struct error *error);
/* Makes the reports, prints those to be shown if `show`, and says which checks failed. Sets *failed if one did. */
bool sweep_report(struct sweep *sweep, const struct results *results, bool write_files, enum page_wish page, bool show,
                  bool *failed, struct error *error);

/* "xbench status RECIPE", for advice. */
const char *sweep_advice(const struct sweep *sweep, const char *subcommand);
