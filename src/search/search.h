/* A search while a command lasts: the cells that each group has chosen, and how far it is. Each group has its own
 * rounds. Call search_recall, which gives the graph; then plan_new and search_begin; and in a run, search_advance
 * whenever jobs have ended. */
#pragma once

#include "plan/chooser.h"
#include "plan/plan.h"
#include "search/next_round.h"

struct search_group {
    struct chosen_list tried; /* the cells that the graph has, those of the round in progress too */
    bool is_selected;         /* a run with the command's selection lets it go on */

    /* The rest is for search/ alone. */
    struct chosen_file file;
    struct chosen_list waiting; /* of the last search; only a run of what they need can tell if their results hold */
    size_t round_start;         /* in `tried`, of the last round that came from `waiting` */
    size_t settled;             /* how many of `tried` are known to be */
    bool is_running, is_unsaved;
    const struct next_round *standing; /* once asked for */
};

struct search {
    struct arena *arena;
    struct graph *graph;
    struct plan *plan;
    struct stamps *stamps;       /* of that plan, and of the survey before it */
    struct search_group *groups; /* as the graph's */
    size_t running;              /* groups that may yet get cells in this run */
    bool has_warned;             /* that its goal is no number */
    bool *ran;                   /* for each job */
    struct arena standings;
};

/* Adds each group's first round to a graph without points: enough to find the recipe's mistakes. */
bool search_add_first_rounds(struct graph *graph, struct error *error);

/* Builds a graph with the cells that were chosen before. With `ahead`, each group that the selection lets go on has
 * only those whose results may be current, and its next round. Changes nothing on disk. Returns NULL on failure. */
struct search *search_recall(struct arena *arena, const struct recipe *recipe, const struct selection *selection,
                             bool ahead, struct error *error);
/* Unless the plan is for a run, no group goes on. */
void search_begin(struct search *search, struct plan *plan, bool for_run);

/* Gives each group whose round has ended its next one, in the graph and on disk; with `stop`, lets none go on. Appends
 * warnings. Sets *grew if the plan must follow the graph. */
bool search_advance(struct search *search, bool stop, struct arena *arena, struct strings *warnings, bool *grew,
                    struct error *error);

/* What a group's cells come to as they are now, or NULL if they are not all current. */
const struct next_round *search_standing(struct search *search, uint32_t number);
/* Whether the search has ended in each group that agrees with the cell on these axes. */
bool search_has_ended(struct search *search, const struct cell *cell, axis_set axes);
/* Settled jobs have changed. */
void search_forget(struct search *search);

/* For search/ alone: appends the points as a round of the group's last search, and of `tried`. */
void search_note_round(struct search *search, uint32_t number, struct group_space *space,
                       const struct proposal *points);
/* Likewise: moves the first round of `waiting` to `tried`. */
void search_take_waiting(struct search *search, struct search_group *group);
/* Likewise: has the graph take in the tried cells that it lacks. */
bool search_grow_graph(struct search *search, struct error *error);
