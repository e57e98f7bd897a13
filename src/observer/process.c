/* A process's start, and the objects that it loads. */

#include "observer/handover.h"
#include "observer/library.h"

#include <fcntl.h>
#include <string.h>

struct process process;

/* The loader calls no function that could be wrapped, and a wrapper of dlopen would change whose RUNPATH is searched.
 * So its list is read. `from` and all after it must stay loaded meanwhile. */
static void note_objects(const struct link_map *from)
{
    for (const struct link_map *object = from; object; object = object->l_next) {
        const char *name = observer_basename(object->l_name);
        if (name == object->l_name && (!*name || observer_starts(name, "linux-")))
            continue;
        observer_note(&process.observer, AT_FDCWD, object->l_name, ACCESS_LOAD);
        process.imports |= observer_starts(name, "libpython");
    }
}

/* The last object that the program started with. */
static const struct link_map *last_at_start;

static void note_new_objects(void)
{
    if (last_at_start)
        note_objects(last_at_start->l_next);
}

/* Each object calls this, for the profiler's sake, as it is initialised; dlopen holds its lock meanwhile. */
WRAPPER(void, __gmon_start__, void)
{
    note_new_objects();
    void (*next)(void) = NEXT(__gmon_start__);
    if ((void *)next != (void *)symbols_missing)
        next();
}

/* For objects that were linked without the usual start files. */
__attribute__((destructor)) static void finish(void)
{
    note_new_objects();
}

/* AddressSanitizer refuses to start if another library comes before its own. */
WRAPPER(const char *, __asan_default_options, void)
{
    return "verify_asan_link_order=0";
}

static const char *executed_name(void)
{
    const char *(*auxiliary)(unsigned long) = symbols_in_libc("getauxval");
    const char *name = auxiliary ? auxiliary(AT_EXECFN) : NULL;
    return name ? name : "";
}

static bool is_named(const char *name, const char *wanted)
{
    return observer_starts(name, wanted) && !name[strlen(wanted)];
}

/* Zero unless the word is NAME=TEXT. */
static uint32_t variable_kinds(const char *word)
{
    static const char endings[][10] = {"CFLAGS=", "CXXFLAGS=", "CPPFLAGS=", "FFLAGS=", "OPTFLAGS="};
    bool is_flags = observer_starts(word, "CC=") || observer_starts(word, "CXX=") || observer_starts(word, "FC=");
    const char *at = word;
    for (; *at && *at != '='; at++)
        for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
            is_flags |= observer_starts(at, endings[i]);
    if (!*at || *word == '-')
        return 0;
    return is_flags ? ACCESS_VARIABLE | ACCESS_FLAGS : ACCESS_VARIABLE;
}

static void note_variables(char **words, uint32_t wanted)
{
    for (; words && *words; words++)
        if (variable_kinds(*words) & wanted)
            observer_note_variable(&process.observer, *words, variable_kinds(*words));
}

static bool is_configuring(const char *program, char **argv)
{
    if (is_named(program, "cmake"))
        return argv[0] && argv[1] && !is_named(argv[1], "--build") && !is_named(argv[1], "-E");
    if (process.imports)
        return argv[1] && is_named(observer_basename(argv[1]), "setup.py");
    return is_named(program, "configure");
}

/* What make and CMake pass on is left out, since that depends on how much they have to do. */
static void note_build(const char *program, char **argv, char **environment)
{
    struct access_log *log = (struct access_log *)process.observer.views[0];
    bool below_make = environment_make_level(environment) != log->make_level;
    bool configures = is_configuring(program, argv);
    process.observer.below_make = below_make && !process.builds;
    if (below_make || (!process.builds && !configures))
        return;
    note_variables(argv, ACCESS_VARIABLE);
    if (!log->configured)
        note_variables(environment, ACCESS_FLAGS);
    log->configured |= configures;
}

/* The library is linked to be initialised before all others. */
__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
    const struct link_map *own = symbols_own_object();
    process.observer.file = own ? own->l_name : NULL;
    if (!own || !observer_attach(&process.observer))
        return;
    const char *name = argc > 0 ? observer_basename(argv[0]) : "", *executed = executed_name();
    process.builds = is_named(name, "make") || is_named(name, "gmake") || observer_starts(name, "ninja");
    process.links = is_named(name, "ld.lld") || is_named(name, "lld") || is_named(name, "rust-lld");
    process.imports = observer_starts(name, "python") || observer_starts(name, "pypy");
    note_build(observer_basename(executed), argv, environment);
    observer_count(&process.observer, executed, -1, 0);
    observer_note(&process.observer, AT_FDCWD, executed, ACCESS_RUN);
    note_objects(_r_debug.r_map);
    for (last_at_start = own; last_at_start->l_next;)
        last_at_start = last_at_start->l_next;
}
