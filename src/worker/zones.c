#include "worker/zones.h"

#include "base/path.h"
#include "base/text.h"
#include "observer/handover.h"
#include "store/store.h"

/* The folder that a variable names, or else the one of that name in the home folder. NULL if there is neither. */
static const char *folder_from(char *const *environment, const char *variable, const char *in_home, struct arena *arena)
{
    const char *value = variable ? environment_value(environment, variable) : NULL;
    const char *home = environment_value(environment, "HOME=");
    if (value && value[0] == '/' && value[1])
        return path_tidy(arena, value);
    return in_home && home && home[0] == '/' ? path_resolve(arena, home, in_home) : NULL;
}

struct zones zones_new(const struct paths *paths, char *const *environment, const struct search_paths *searches,
                       struct arena *arena)
{
    static const char *const caches[][2] = {
        {NULL, ".cache"},
        {"XDG_CACHE_HOME=", NULL},
        {"CUDA_CACHE_PATH=", ".nv"},
        {"TRITON_CACHE_DIR=", ".triton"},
        {"CCACHE_DIR=", ".ccache"},
        {"PYTHONPYCACHEPREFIX=", NULL},
    };
    struct zones zones = {.paths = *paths};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *folder = folder_from(environment, caches[i][0], caches[i][1], arena);
        if (folder)
            VEC_ADD(arena, &zones.caches, folder);
    }
    VEC_ADD(arena, &zones.caches, "/var");
    const char *cargo = folder_from(environment, "CARGO_HOME=", ".cargo", arena);
    zones.cargo_prefix = cargo ? path_join(arena, cargo, ".") : NULL;
    const char *const temporary[] = {"/tmp", "/var/tmp", folder_from(environment, "TMPDIR=", NULL, arena)};
    for (size_t i = 0; i < COUNT_OF(temporary) && temporary[i]; i++)
        VEC_ADD(arena, &zones.temporary, temporary[i]);
    for (enum fact_kind kind = FACT_PATH; kind <= FACT_PYTHON_PATH; kind++) {
        struct strings folders = search_paths_folders(searches, kind, arena);
        VEC_EACH (folder, &folders)
            VEC_ADD(arena, &zones.searched, *folder);
    }
    return zones;
}

/* What follows the first part of the path that has this name, or NULL. */
static const char *after_part(const char *path, const char *name)
{
    size_t len = strlen(name);
    for (const char *at = path; (at = strstr(at, name)); at++)
        if ((at == path || at[-1] == '/') && (!at[len] || at[len] == '/'))
            return at + len + (at[len] == '/');
    return NULL;
}

static bool names_a_commit(const char *in_git)
{
    const char *name = path_basename(in_git);
    return !after_part(in_git, "logs") && !text_ends(name, ".lock") &&
           (text_equal(name, "HEAD") || text_equal(name, "packed-refs") || after_part(in_git, "refs"));
}

/* `rest` is the part of a path that is below the root or the output folder, if it is in one. */
static bool is_left_out_by_name(const char *rest)
{
    const char *in_git = after_part(rest, ".git");
    return (in_git && !names_a_commit(in_git)) || after_part(rest, STORE_FOLDER) || after_part(rest, "__pycache__") ||
           after_part(rest, ".pytest_cache") || after_part(rest, ".rustc_info.json");
}

/* A search path that is the whole of /tmp, or more, does not make all of that count. */
static bool is_searched(const struct zones *zones, const char *top, const char *path)
{
    VEC_EACH (folder, &zones->searched) {
        const char *rest = path_below(*folder, path);
        if (rest && (!path_below(*folder, top) || (!strchr(rest, '/') && fact_is_module(rest))))
            return true;
    }
    return after_part(path, "site-packages") != NULL;
}

/* For a path in the root, only the folders inside the root are heeded. */
static bool is_hidden_in(const struct zones *zones, const struct strings *folders, const char *path, bool in_root)
{
    VEC_EACH (folder, folders)
        if (path_below(*folder, path) && !(in_root && path_below(*folder, zones->paths.root)))
            return !is_searched(zones, *folder, path);
    return false;
}

static bool is_in_any(const struct strings *folders, const char *path)
{
    VEC_EACH (folder, folders)
        if (path_below(*folder, path))
            return true;
    return false;
}

static bool is_record(const char *rest)
{
    const char *name = path_basename(rest), *slash = strchr(rest, '/');
    bool in_cell = slash && slash + 1 == name;
    return text_equal(name, JOB_RECORD) || text_equal(name, JOB_COMMAND) || (in_cell && text_equal(name, CELL_RESULT));
}

enum zone zone_of(const struct zones *zones, const char *path)
{
    static const char *volatile_folders[] = {"/proc", "/sys", "/dev", "/run", "/etc"};
    if (path_below(zones->paths.dir, path))
        return ZONE_OWN;
    const char *rest = path_below(zones->paths.output, path);
    if (strings_contain(&zones->unseen, path) || (rest && (is_record(rest) || is_left_out_by_name(rest))))
        return ZONE_NONE;
    if (rest)
        return ZONE_OUTPUT;
    rest = path_below(zones->paths.root, path);
    if (is_left_out_by_name(rest ? rest : path) || (zones->cargo_prefix && text_starts(path, zones->cargo_prefix) &&
                                                    !text_starts(zones->paths.root, zones->cargo_prefix)))
        return ZONE_NONE;
    if (!rest && is_in_any(&zones->temporary, path))
        return is_hidden_in(zones, &zones->temporary, path, false) ? ZONE_TEMPORARY : ZONE_SYSTEM;
    if (is_hidden_in(zones, &zones->caches, path, rest != NULL))
        return ZONE_NONE;
    if (rest)
        return ZONE_ROOT;
    return is_in_any(&(struct strings){volatile_folders, COUNT_OF(volatile_folders), 0}, path) ? ZONE_NONE
                                                                                               : ZONE_SYSTEM;
}
