/* The facts about what make or ninja built, or found up to date, and with which variables. They go by times alone, so a
 * job that only sets other flags gets the program of the job before it. */

#include "worker/footprint.h"

#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>

/* A partial rebuild shows in a sample of the objects, and each costs every later run a few look-ups. */
enum { MOST_OBJECTS = 32 };

struct product {
    const struct footprint_path *used;
    struct path_state state;
};

struct build {
    struct product object, program; /* the newest of each */
    VEC(struct product) objects;    /* the first that it came to */
    struct strings sources;         /* the base names of those that make looked at */
    struct strings compiled;        /* the extensions of the sources that the job read */
    bool ran_rules;                 /* something that make started used a file of the project's */
};

static void keep_newer(struct product *newest, const struct footprint_path *used, struct path_state state)
{
    if (!newest->used || state.modified > newest->state.modified)
        *newest = (struct product){used, state};
}

/* make also looks at the tools that it starts, and at the system's libraries. */
static bool is_installed(const struct strings *programs, const char *path, struct arena *arena)
{
    return strings_contain(programs, path_dirname(arena, path)) || path_below("/usr/lib", path) ||
           path_below("/usr/bin", path);
}

/* Without make or ninja, the build is that of setup.py. */
static bool may_be_product(const struct footprint_path *used, const struct accesses *accesses)
{
    if (accesses->builds)
        return used->kinds & ACCESS_BUILD_LOOK && !path_has_extension(used->path, ".sh.py.pl.");
    return used->kinds & ACCESS_LOOK && strstr(used->path, "/build/lib.") && path_has_extension(used->path, ".so.");
}

static void add_source(struct build *build, const struct footprint_path *used, struct arena *arena)
{
    const char *extension = path_extension(used->path);
    if (used->kinds & ACCESS_BUILD_LOOK)
        VEC_ADD(arena, &build->sources, path_basename(used->path));
    if (used->kinds & ACCESS_READ && used->use != USE_OWN && !strings_contain(&build->compiled, extension))
        VEC_ADD(arena, &build->compiled, extension);
}

/* Flags are not meant for a prebuilt object, nor for one of another language than the build compiled. */
static bool takes_flags(const struct build *build, const struct product *object)
{
    const char *name = path_basename(object->used->path);
    VEC_EACH (source, &build->sources)
        if (strncmp(*source, name, strcspn(name, ".") + 1) == 0 &&
            (!build->compiled.len || strings_contain(&build->compiled, path_extension(*source))))
            return true;
    return false;
}

static struct build find_build(const struct footprint *footprint, const struct accesses *accesses)
{
    struct strings programs = search_paths_folders(&footprint->searches, FACT_PATH, footprint->arena);
    struct build build = {.ran_rules = footprint->partly};
    VEC_EACH (used, &footprint->paths) {
        if (used->zone == ZONE_NONE)
            continue;
        bool was_there = used->first.type == S_IFREG;
        if (was_there && path_has_extension(used->path, COMPILED_EXTENSIONS))
            add_source(&build, used, footprint->arena);
        build.ran_rules |= used->kinds & ACCESS_BELOW_MAKE && (was_there || used->use == USE_OWN) &&
                           (used->zone == ZONE_ROOT || used->zone == ZONE_OUTPUT);
        if (!may_be_product(used, accesses) || is_installed(&programs, used->path, footprint->arena))
            continue;
        struct path_state now = path_state_take(AT_FDCWD, used->path);
        if (now.type == S_IFREG && path_has_extension(used->path, ".o.")) {
            keep_newer(&build.object, used, now);
            if (build.objects.len < MOST_OBJECTS && used->use != USE_IGNORED)
                VEC_ADD(footprint->arena, &build.objects, {used, now});
        } else if (now.type == S_IFREG && (now.executable || path_has_extension(used->path, ".a.so."))) {
            keep_newer(&build.program, used, now);
        }
    }
    return build;
}

/* `idle`: if the job did not write the product, these variables can have had no effect. Their values, which may be
 * secret, are kept as hashes. */
static void add(struct footprint *footprint, const struct product *product, const char *subject,
                const struct strings *variables, bool idle)
{
    const struct footprint_path *used = product->used;
    if (!used || used->zone == ZONE_OWN || (used->use != USE_OWN && !idle))
        return;
    struct strings lines = {0};
    VEC_EACH (variable, variables)
        if (!strstr(*variable, footprint->folder->paths.dir))
            VEC_ADD(footprint->arena, &lines,
                    arena_printf(footprint->arena, "%.*s=%s", (int)strcspn(*variable, "="), *variable,
                                 hash_format(hash_bytes(*variable, strlen(*variable))).text));
    strings_sort_unique(&lines);
    struct fact fact = footprint_fact(footprint, FACT_BUILT, used->path);
    fact.subject = used->use == USE_OWN ? subject : arena_printf(footprint->arena, "%s " FACT_LEFT, subject);
    fact.value = strings_join(footprint->arena, &lines, "\n");
    fact.hash = fact_hash_of_size_time(product->state.size, product->state.modified);
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

/* The compiler's flags are lost on a job that compiles nothing, and on each object that a build leaves. Any other
 * variable may be for a rule, as in `make run SIZE=9`, so it is lost only if make ran none. A job that skips a
 * configure step that was done lacks that step's flags, so the two are kept apart. */
void build_facts_add(struct footprint *footprint, const struct accesses *accesses)
{
    if (!accesses->builds && !accesses->configured)
        return;
    struct build build = find_build(footprint, accesses);
    build.ran_rules |= build.program.used && build.program.used->kinds & ACCESS_BELOW_MAKE;
    const char *sort = accesses->configured ? "configured" : "flags";
    size_t before = footprint->facts.len;
    add(footprint, build.object.used ? &build.object : &build.program, sort, &accesses->flags, !build.compiled.len);
    if (!accesses->configured)
        add(footprint, &build.program, "all", &accesses->variables, !build.compiled.len && !build.ran_rules);
    /* Only beside the newest product, which idle_builds_compare takes for the time of the build. */
    if (footprint->facts.len == before)
        return;
    const char *sample = arena_printf(footprint->arena, "%s " FACT_SAMPLE, sort);
    VEC_EACH (object, &build.objects)
        if (object->used != build.object.used && takes_flags(&build, object))
            add(footprint, object, sample, &accesses->flags, true);
}
