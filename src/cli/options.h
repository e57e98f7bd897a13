/* The one table of xbench's own options, from which the parser and --help work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the order in which --help lists them. */
enum option_id {
    OPTION_JOBS,
    OPTION_DRY_RUN,
    OPTION_FORCE,
    OPTION_RETRY_FAILED,
    OPTION_WHERE,
    OPTION_OUTPUT,
    OPTION_EXECUTOR,
    OPTION_DETACH,
    OPTION_FAIL_FAST,
    OPTION_KEEP_GOING,
    OPTION_LABEL,
    OPTION_JSON,
    OPTION_WATCH,
    OPTION_FOLLOW,
    OPTION_FAILED,
    OPTION_INPUTS,
    OPTION_RUNS,
    OPTION_WITHIN,
    OPTION_WARMUP,
    OPTION_SHELL,
    OPTION_PREPARE,
    OPTION_SAVE,
    OPTION_FORMAT,
    OPTION_STALE,
    OPTION_ALL,
    OPTION_RUN,
    OPTION_OLD,
    OPTION_HISTORY,
    OPTION_YES,
    OPTION_DIRECTORY,
    OPTION_VERBOSE,
    OPTION_QUIET,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
};

typedef uint64_t option_set;
#define OPTION_BIT(name) ((option_set)1 << OPTION_##name)

/* Those that every command takes. */
#define OPTIONS_COMMON                                                                                        \
    (OPTION_BIT(DIRECTORY) | OPTION_BIT(VERBOSE) | OPTION_BIT(QUIET) | OPTION_BIT(COLOR) | OPTION_BIT(HELP) | \
     OPTION_BIT(VERSION))
/* Those that count as settings: every command that takes a recipe's settings takes these too. */
#define OPTIONS_SETTINGS (OPTION_BIT(OUTPUT) | OPTION_BIT(EXECUTOR))

/* Those that are xbench's only after a command that takes them, so that elsewhere a recipe can have their names. */
#define OPTIONS_UNRESERVED                                                                                  \
    (OPTION_BIT(RUNS) | OPTION_BIT(WITHIN) | OPTION_BIT(WARMUP) | OPTION_BIT(SHELL) | OPTION_BIT(PREPARE) | \
     OPTION_BIT(SAVE) | OPTION_BIT(ALL))

struct option {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;
    bool value_is_optional;     /* then it can only be given after an = */
    const char *const *choices; /* all the values that it takes, ending with NULL; or NULL for any */
    option_set excludes;        /* options that make no sense beside it */
};

const struct option *option_get(enum option_id id);
/* These give OPTION_COUNT if there is none. Of the unreserved options, only those in the given set count. */
enum option_id option_find(const char *name, size_t len, option_set unreserved);
enum option_id option_find_letter(char letter, option_set unreserved);

static inline bool option_set_has(option_set set, enum option_id id)
{
    return set >> id & 1;
}
