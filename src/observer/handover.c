#include "observer/handover.h"

#include "observer/program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_INTERPRETERS = 4 };

static const char PRELOAD[] = "LD_PRELOAD=", SANITIZER[] = "ASAN_OPTIONS=", ANY_ORDER[] = "verify_asan_link_order=0";

/* These take the environment to where the library is not, or must be alone in a process. */
static const char KEPT_APART[] = "srun sbatch salloc ssh mpirun mpiexec mpiexec.hydra docker podman apptainer "
                                 "singularity enroot nsys ncu nvprof compute-sanitizer";

/* Whether `word` is among the parts of `list`, which spaces or colons separate. Returns where, or NULL. */
static const char *find_word(const char *list, const char *word)
{
    size_t len = strlen(word);
    for (const char *at = list; len && *at; at++) {
        bool starts = at == list || at[-1] == ' ' || at[-1] == ':';
        if (starts && observer_starts(at, word) && (!at[len] || at[len] == ' ' || at[len] == ':'))
            return at;
    }
    return NULL;
}

static bool is_number(const char *word)
{
    while (*word >= '0' && *word <= '9')
        word++;
    return !*word;
}

/* HEAD~1 is, and HEAD~1:bench.c, which is a file's content, is not. */
static bool is_head(const char *word)
{
    if (!observer_starts(word, "HEAD") || (word[4] && word[4] != '^' && word[4] != '~'))
        return false;
    while (*word && *word != ':')
        word++;
    return !*word;
}

/* An option that has git read the user's own files. */
static bool names_files(const char *word)
{
    return observer_starts(word, "-f") || observer_starts(word, "--file") || observer_starts(word, "--blob") ||
           observer_starts(word, "--no-index");
}

/* Whether git is only asked which commit is checked out, what has changed since, or for a setting. */
static bool only_logs_commit(char *const *argv)
{
    size_t at = 1;
    for (; argv[at] && argv[at][0] == '-'; at++)
        if (find_word("-C -c --git-dir --work-tree", argv[at]) && argv[at + 1])
            at++;
    if (!argv[at] ||
        !find_word("config describe status diff diff-index log show branch rev-parse rev-list symbolic-ref", argv[at]))
        return false;
    bool is_config = find_word("config", argv[at]);
    for (at++; argv[at] && !find_word("--", argv[at]); at++) {
        bool is_count = find_word("-n --max-count --abbrev", argv[at - 1]) && is_number(argv[at]);
        if (argv[at][0] == '-' ? names_files(argv[at]) : !is_config && !is_count && !is_head(argv[at]))
            return false;
    }
    return true;
}

/* ldd would list the library. ldconfig, which Python and Triton ask for libraries, is static and reads only /etc. */
static bool is_passed_over(const char *name, char *const *argv)
{
    return find_word("ldd ldconfig ldconfig.real", name) ||
           (find_word("git", name) && argv && argv[0] && only_logs_commit(argv));
}

static bool has_slash(const char *word)
{
    return observer_basename(word) != word;
}

static void inspect(struct handover *handover, char *const *argv)
{
    struct observer *observer = handover->observer;
    bool by_name = argv && argv[0] && !has_slash(argv[0]);
    observer_note(observer, AT_FDCWD, handover->program, by_name ? ACCESS_RUN | ACCESS_RUN_BY_NAME : ACCESS_RUN);
    struct program program;
    program_inspect(handover->program, &program);
    /* The shell that takes over a file of no known format reports in under its own name. */
    handover->counted = program.format != PROGRAM_UNKNOWN;
    for (int depth = 0; program.format == PROGRAM_SCRIPT && depth < MOST_INTERPRETERS; depth++) {
        observer_note(observer, AT_FDCWD, program.interpreter, ACCESS_RUN);
        program_inspect(program.interpreter, &program);
    }
    /* The library is out of reach for another user, and from another root or namespace. */
    handover->preload = program.format != PROGRAM_FOREIGN &&
                        !find_word(KEPT_APART, observer_basename(handover->program)) &&
                        SYSCALL(SYS_faccessat, AT_FDCWD, observer->file, R_OK | W_OK) == 0;
    handover->sanitized = handover->preload && program.sanitized;
    if (handover->counted)
        observer_count(observer, handover->program, 1, program.bypasses_libc ? ACCESS_ESCAPE : 0);
}

const char *environment_value(char *const *environment, const char *prefix)
{
    for (; environment && *environment; environment++)
        if (observer_starts(*environment, prefix))
            return *environment + strlen(prefix);
    return NULL;
}

uint16_t environment_make_level(char *const *environment)
{
    const char *level = environment_value(environment, "MAKELEVEL=");
    return level ? (unsigned char)*level : '0';
}

static size_t count_variables(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

void handover_plan(struct handover *handover, struct observer *observer, const char *program, char *const *argv,
                   char *const *environment)
{
    int saved = errno;
    *handover = (struct handover){.observer = observer, .program = program};
    if (program && observer->file && !is_passed_over(observer_basename(program), argv))
        inspect(handover, argv);
    const char *preload = environment_value(environment, PRELOAD), *options = environment_value(environment, SANITIZER);
    handover->room = (count_variables(environment) + 3) * sizeof(char *) + sizeof PRELOAD + sizeof SANITIZER +
                     sizeof ANY_ORDER + 2 + (observer->file ? strlen(observer->file) : 0) +
                     (preload ? strlen(preload) : 0) + (options ? strlen(options) : 0);
    errno = saved;
}

static char *put(char *end, const char *text, size_t len)
{
    memcpy(end, text, len);
    end[len] = '\0';
    return end + len;
}

/* Writes the variable with `word` as its last part, and returns where its NUL is. */
static char *put_with(char *end, const char *prefix, const char *value, const char *word)
{
    end = put(end, prefix, strlen(prefix));
    if (value && *value)
        end = put(put(end, value, strlen(value)), ":", 1);
    return put(end, word, strlen(word));
}

/* Writes LD_PRELOAD without the part at `own` and one separator. Returns false if no other part is left. */
static bool put_without(char *end, const char *value, const char *own, size_t len)
{
    const char *rest = own + len;
    if (own > value)
        own--;
    else if (*rest)
        rest++;
    put(put(put(end, PRELOAD, sizeof PRELOAD - 1), value, (size_t)(own - value)), rest, strlen(rest));
    return own > value || *rest;
}

char *const *handover_environment(const struct handover *handover, char *const *environment, void *room)
{
    const char *file = handover->observer->file, *preload = environment_value(environment, PRELOAD);
    const char *own = preload && file ? find_word(preload, file) : NULL;
    bool mend_preload = handover->preload != (own != NULL);
    if (!mend_preload && !handover->sanitized)
        return environment;
    size_t count = count_variables(environment), kept = 0;
    char **variables = room, *text = (char *)(variables + count + 3);
    for (size_t i = 0; i < count; i++)
        if (!(mend_preload && observer_starts(environment[i], PRELOAD)) &&
            !(handover->sanitized && observer_starts(environment[i], SANITIZER)))
            variables[kept++] = environment[i];
    if (handover->sanitized) {
        variables[kept++] = text;
        text = put_with(text, SANITIZER, environment_value(environment, SANITIZER), ANY_ORDER) + 1;
    }
    if (mend_preload && !own)
        put_with(text, PRELOAD, preload, file);
    if (mend_preload && (!own || put_without(text, preload, own, strlen(file))))
        variables[kept++] = text;
    variables[kept] = NULL;
    return variables;
}

void handover_undo(const struct handover *handover)
{
    if (handover->counted)
        observer_count(handover->observer, handover->program, -1, 0);
}
