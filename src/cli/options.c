#include "cli/options.h"

#include <string.h>

static const char *const colors[] = {"auto", "always", "never", NULL};
static const char *const executors[] = {"local", "slurm", NULL};
static const char *const formats[] = {"table", "csv", "tsv", "json", "jsonl", "md", NULL};

static const struct option options[OPTION_COUNT] = {
    [OPTION_JOBS] = {"jobs", 'j', "N", .help = "run N jobs at once; auto is one for each CPU"},
    [OPTION_DRY_RUN] = {"dry-run", 'n', .help = "show what would be done, and change nothing",
                        .excludes = OPTION_BIT(JSON)},
    [OPTION_FORCE] = {"force", 'B', .help = "run the named targets' jobs even if they are fresh"},
    [OPTION_RETRY_FAILED] = {"retry-failed", 0, "STATUS,...",
                             .help = "rerun unexpected failures, or jobs with these statuses",
                             .value_is_optional = true},
    [OPTION_WHERE] = {"where", 0, "EXPR", .help = "work only on the cells for which EXPR holds"},
    [OPTION_OUTPUT] = {"output", 'o', "DIR", .help = "use DIR as the output folder"},
    [OPTION_EXECUTOR] = {"executor", 0, "NAME", .help = "where jobs run: local or slurm", .choices = executors},
    [OPTION_DETACH] = {"detach", .help = "submit what is ready to Slurm, and leave",
                       .excludes = OPTION_BIT(WATCH) | OPTION_BIT(DRY_RUN)},
    [OPTION_FAIL_FAST] = {"fail-fast", .help = "start no job after an unexpected failure",
                          .excludes = OPTION_BIT(KEEP_GOING)},
    [OPTION_KEEP_GOING] = {"keep-going", 'k', .help = "go on after a failure (the default)"},
    [OPTION_LABEL] = {"label", 0, "TEXT", .help = "name this run in the history", .excludes = OPTION_BIT(DRY_RUN)},
    [OPTION_JSON] = {"json", .help = "print JSON, for other programs"},
    [OPTION_WATCH] = {"watch", .help = "stay, and run again whenever an input or the recipe changes",
                      .excludes = OPTION_BIT(DRY_RUN)},
    [OPTION_FOLLOW] = {"follow", 'f', .help = "keep printing until the job has ended",
                       .excludes = OPTION_BIT(FAILED) | OPTION_BIT(INPUTS)},
    [OPTION_FAILED] = {"failed", .help = "only the jobs that failed"},
    [OPTION_INPUTS] = {"inputs", .help = "list the files that the job depends on"},
    [OPTION_RUNS] = {"runs", 'r', "N", .help = "run each command exactly N times", .excludes = OPTION_BIT(WITHIN)},
    [OPTION_WITHIN] = {"within", 0, "P%", .help = "the least difference that matters, such as 2%"},
    [OPTION_WARMUP] = {"warmup", 'w', "N", .help = "first run each command N times, untimed; 1 by default"},
    [OPTION_SHELL] = {"shell", .help = "the commands are scripts for bash"},
    [OPTION_PREPARE] = {"prepare", 'p', "COMMAND", .help = "a script to run before each run, untimed"},
    [OPTION_SAVE] = {"save", 0, "FILE", .help = "also write the recipe, to go on from"},
    [OPTION_FORMAT] = {"format", 0, "FORMAT",
                       .help = "table (the default) or md; for one table also csv, tsv, json or jsonl",
                       .choices = formats},
    [OPTION_STALE] = {"stale", .help = "use each job's last result, even a stale one"},
    [OPTION_ALL] = {"all", .help = "also the cells that earlier runs had, with other values of the axes",
                    .excludes = OPTION_BIT(RUN)},
    [OPTION_RUN] = {"run", 0, "RUN", .help = "ask a run of the history, by its label or number",
                    .excludes = OPTION_BIT(STALE)},
    [OPTION_OLD] = {"old", .help = "only earlier results, and jobs that the last run lacked"},
    [OPTION_HISTORY] = {"history", .help = "also remove the root's .xbench, with the history",
                        .excludes = OPTION_BIT(FAILED) | OPTION_BIT(OLD) | OPTION_BIT(WHERE) | OPTION_BIT(OUTPUT)},
    [OPTION_YES] = {"yes", 'y', .help = "do not ask before removing long work"},
    [OPTION_DIRECTORY] = {"directory", 'C', "DIR", .help = "change to DIR first"},
    [OPTION_VERBOSE] = {"verbose", 'v', .help = "say more, and shorten no list", .excludes = OPTION_BIT(QUIET)},
    [OPTION_QUIET] = {"quiet", .help = "print only results, warnings and failures"},
    [OPTION_COLOR] = {"color", 0, "WHEN", .help = "auto (the default), always or never", .choices = colors},
    [OPTION_HELP] = {"help", 'h', .help = "describe xbench, a command or a recipe"},
    [OPTION_VERSION] = {"version", .help = "print xbench's version"},
};

const struct option *option_get(enum option_id id)
{
    return &options[id];
}

enum option_id option_find(const char *name, size_t len, option_set unreserved)
{
    enum option_id id = 0;
    while (id < OPTION_COUNT && (strlen(options[id].name) != len || memcmp(options[id].name, name, len) != 0))
        id++;
    return option_set_has(OPTIONS_UNRESERVED & ~unreserved, id) ? OPTION_COUNT : id;
}

enum option_id option_find_letter(char letter, option_set unreserved)
{
    enum option_id id = 0;
    while (id < OPTION_COUNT && options[id].letter != letter)
        id++;
    return option_set_has(OPTIONS_UNRESERVED & ~unreserved, id) ? OPTION_COUNT : id;
}
