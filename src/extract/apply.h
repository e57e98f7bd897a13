/* From what a job left to its status, reason, values and rows. Knows nothing of records, and reads logs of any size in
 * bounded memory. */
#pragma once

#include "extract/rules.h"
#include "table/table.h"

struct reading {
    const struct rules *rules;
    const char *root, *dir, *cwd; /* absolute */
    struct strings logs;          /* the job's output: absolute paths, in order. One that is absent is empty */

    /* Outside names. One that is used with a field (T.dir, env.HOME) is found under "T.dir", or else as a field of "T".
     */
    struct value bindings;
    /* `let` names that depend on what reading gives, each mapped to its uncompiled value. */
    struct value lets;

    bool ran;       /* false for a target with no command: then returncode and seconds are null */
    int returncode; /* negative: a signal */
    double seconds;
    /* If xbench ended the job: "timeout" or a kill rule's name, and why. */
    const char *ended_status, *ended_reason;
    /* Faults that the caller found, or NULL. They take their turn in the verdict: a missing output after the patterns
     * (status failed), a mismatch after the values and rows (status mismatch). */
    const char *missing_output, *mismatch;

    void *context;
    /* Called with its absolute path before any file but the logs is opened, also one that turns out to be absent. */
    bool (*admit)(void *context, const char *path, struct error *error);
    /* Optional. Called after `admit` for a file that an expression looks at. */
    void (*consult)(void *context, const char *path);
    /* For `type: file`: sees that `source` has been copied into the job's folder as `name`. An ERROR_INPUT from this
     * means that the value cannot be read. */
    bool (*copy)(void *context, const char *source, const char *name, struct error *error);
};

struct verdict {
    const char *status;
    const char *reason;              /* one printable line; NULL for a pass */
    const struct failure_rule *rule; /* the one that holds this status's policy, or NULL */
    bool rule_names_returncode;      /* that rule fitted by listing the job's exit status */
    struct value values;             /* a mapping with each of the rules' values, in order */
    struct table rows;               /* empty unless the job passed */
};

/* Whatever is wrong with the job or its files is a verdict. This fails only when `admit` does, when `copy` does with
 * another kind than ERROR_INPUT, or when a log cannot be read. */
bool apply_rules(const struct reading *reading, struct arena *arena, struct verdict *verdict, struct error *error);
