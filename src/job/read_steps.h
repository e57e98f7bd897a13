/* The inside of a read plan: what the compilers of its keys make, and what reading follows. */
#pragma once

#include "job/read_plan.h"
#include "format/read_table.h"

enum pick { PICK_FIRST, PICK_LAST, PICK_MIN, PICK_MAX, PICK_SUM, PICK_MEAN, PICK_MEDIAN, PICK_ALL, PICK_UNSAID };
enum wanted_type { TYPE_NUMBER, TYPE_TEXT, TYPE_FILE, TYPE_UNSAID };

/* One of: `value`; `file` and `json`; `match`, in a `file` or else the logs; or all of a `file`. */
struct extraction {
    struct pattern *match;
    const struct expr *file, *json, *value;
    enum pick pick;
    enum wanted_type type;
    bool optional, on_failure;
    struct name_uses names;
};

struct named_rows {
    const char *name;
    const struct row_source *source;
};

/* One of: `sql` over `tables`; `match`, in a `file` or else the logs; a table in a `file`; or `given`. */
struct row_source {
    const char *sql;
    struct strings parameters;
    VEC(struct named_rows) tables;
    struct pattern *match;
    const struct expr *file, *json;
    struct table_options options;
    const struct expr *given; /* a file's name, or a list of mappings */
};

struct check {
    const struct expr *that, *message; /* the message may be NULL */
    const char *text;                  /* `that`, as it was written */
};

struct patterns {
    VEC_FIELDS(struct pattern *);
};

struct read_steps {
    bool any_returncode;
    struct value returncodes; /* a list of integers */
    struct patterns expect, reject;
    const struct row_source *rows; /* or NULL */
    struct name_uses row_names;
    VEC(struct check) checks;
};

/* Each of these compiles one key, which may be NULL, into the plan. *source becomes its part of the plan's source. */
bool failure_rules_compile(struct arena *arena, const struct node *own, const struct node *shared,
                           struct read_plan *plan, struct value *source, struct error *error);
bool extractions_compile(struct arena *arena, const struct node *extract, struct read_plan *plan, struct value *source,
                         struct error *error);
/* Appends the names that it uses. Returns NULL on failure. */
const struct row_source *row_source_compile(struct arena *arena, const struct node *node, struct name_uses *names,
                                            struct error *error);

const char *pick_name(enum pick pick);

static inline bool pick_needs_numbers(enum pick pick)
{
    return pick >= PICK_MIN && pick <= PICK_MEDIAN;
}

/* The place of a value in the plan, or NO_ID. */
uint32_t read_plan_value(const struct read_plan *plan, const char *name);
