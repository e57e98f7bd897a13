/* The facts about the job's searches: for programs, libraries and Python's modules. The loader and Python make no call
 * that shows a miss, so these say where each search ends, and are asked again with today's variables and folders. */

#include "worker/footprint.h"

#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "log/tail.h"

enum { LINES_OF_TRACEBACK = 20 };

static void add_search(struct footprint *footprint, struct fact fact, const char *subject)
{
    fact.subject = subject;
    fact_renew(footprint->files, &footprint->searches, &fact, footprint->arena);
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

static bool is_in(const struct strings *folders, const char *path)
{
    size_t len = (size_t)(strrchr(path, '/') - path);
    VEC_EACH (folder, folders)
        if (strncmp(*folder, path, len) == 0 && !(*folder)[len])
            return true;
    return false;
}

/* A program that was started by its bare name was searched for, and so was any name that the job missed on the PATH. */
static void add_programs(struct footprint *footprint)
{
    struct strings folders = search_paths_folders(&footprint->searches, FACT_PATH, footprint->arena);
    const struct spec *spec = footprint->folder->spec;
    struct map names = {0};
    /* The plan has just made this search. */
    if (spec->program && !strchr(spec->argv.items[0], '/') && is_in(&folders, spec->program)) {
        struct fact fact = footprint_fact(footprint, FACT_PATH, spec->program);
        fact.subject = spec->argv.items[0];
        fact.value = footprint_fact(footprint, FACT_PATH, path_dirname(footprint->arena, spec->program)).name;
        VEC_ADD(footprint->arena, &footprint->facts, fact);
        map_add(&names, fact.subject, strlen(fact.subject));
    }
    VEC_EACH (used, &footprint->paths) {
        const char *name = path_basename(used->path);
        bool searched = used->first.type ? used->kinds & ACCESS_RUN_BY_NAME : used->use == USE_NONE;
        size_t known = names.keys.len;
        if (searched && is_in(&folders, used->path) && map_add(&names, name, strlen(name)) == known)
            add_search(footprint, fact_of(FACT_PATH, name), name);
    }
    map_release(&names);
}

static void add_libraries(struct footprint *footprint)
{
    VEC_EACH (used, &footprint->paths)
        if (used->kinds & ACCESS_LOAD && used->use == USE_INPUT)
            add_search(footprint, footprint_fact(footprint, FACT_LIBRARY_PATH, used->path), path_basename(used->path));
}

/* Python looks for this file in each folder that it takes for a package, and in none of sys.path. */
static const struct footprint_path *package_file(const struct footprint *footprint, const char *folder)
{
    const char *path = path_join(footprint->arena, folder, "__init__.py");
    return footprint_find(footprint, path, strlen(path));
}

struct import_folder {
    const struct footprint_path *used;
    struct strings modules; /* the names of what the job found there, up to their first dots */
    bool is_package;
    bool is_early; /* it may come before any other on sys.path */
};

struct imports {
    struct footprint *footprint;
    struct map paths;
    VEC(struct import_folder) folders;
};

/* `path` is a module's file, or a package's folder. */
static void add_module(struct imports *imports, const char *path, bool is_bare_package)
{
    struct footprint *footprint = imports->footprint;
    const char *name = path_basename(path);
    uint32_t number = name == path + 1 ? NO_ID : map_find(&imports->paths, path, (size_t)(name - 1 - path));
    if (number == NO_ID)
        return;
    struct import_folder *folder = &imports->folders.items[number];
    const char *module = arena_strndup(footprint->arena, name, strcspn(name, "."));
    VEC_ADD(footprint->arena, &folder->modules, module);
    struct fact fact = footprint_fact(footprint, FACT_PYTHON_PATH, path);
    fact.hash = is_bare_package ? fact_hash_of_presence() : fact.hash;
    if (!folder->is_package)
        add_search(footprint, fact, module);
}

static void find_modules(struct imports *imports)
{
    struct footprint *footprint = imports->footprint;
    VEC_EACH (used, &footprint->paths) {
        const struct footprint_path *file = used->kinds & ACCESS_IMPORT ? package_file(footprint, used->path) : NULL;
        if (file && !file->first.type)
            add_module(imports, used->path, true);
        if (used->use != USE_INPUT || !fact_is_module(used->path))
            continue;
        add_module(imports, used->path, false);
        if (text_starts(path_basename(used->path), "__init__."))
            add_module(imports, path_dirname(footprint->arena, used->path), false);
    }
}

static const char *join_names(struct strings names, struct arena *arena)
{
    strings_sort_unique(&names);
    return names.len ? arena_printf(arena, "%s/", strings_join(arena, &names, "/")) : "";
}

/* No call shows that an import failed, but the message does. For `a.b`, either name may be what is missing. */
static struct strings find_missing_modules(const struct footprint *footprint)
{
    static const char mark[] = "No module named ";
    struct strings names = {0};
    VEC_EACH (log, &footprint->folder->logs) {
        struct strings lines = log_tail(footprint->arena, *log, LINES_OF_TRACEBACK);
        VEC_EACH (line, &lines) {
            const char *at = strstr(*line, mark);
            char *rest =
                at ? arena_strndup(footprint->arena, at + strlen(mark), strcspn(at + strlen(mark), " ")) : NULL;
            for (const char *name; (name = strsep(&rest, "./'"));)
                if (*name)
                    VEC_ADD(footprint->arena, &names, name);
        }
    }
    return names;
}

/* The order of sys.path cannot be seen. The script's folder and those of PYTHONPATH come first, so a folder in the root
 * or on that path can hide any module, and any other only those from outside the root. */
static void add_import_folders(struct imports *imports)
{
    struct footprint *footprint = imports->footprint;
    struct arena *arena = footprint->arena;
    struct strings all = {0}, late = {0}, missing = find_missing_modules(footprint);
    VEC_EACH (name, &missing)
        VEC_EACH (folder, &imports->folders)
            VEC_ADD(arena, &folder->modules, *name);
    VEC_EACH (folder, &imports->folders) {
        for (size_t i = 0; !folder->is_package && i < folder->modules.len; i++) {
            VEC_ADD(arena, &all, folder->modules.items[i]);
            if (!folder->is_early)
                VEC_ADD(arena, &late, folder->modules.items[i]);
        }
    }
    const char *all_names = join_names(all, arena), *late_names = join_names(late, arena);
    VEC_EACH (folder, &imports->folders) {
        if (folder->used->zone < ZONE_SYSTEM || folder->used->use != USE_NONE ||
            glob_any_covers(&footprint->folder->spec->ignore, folder->used->path))
            continue;
        struct fact fact = footprint_fact(footprint, FACT_IMPORTS, folder->used->path);
        fact.subject = folder->is_early ? all_names : late_names;
        if (folder->is_package)
            fact.subject = join_names(folder->modules, arena);
        fact_renew(footprint->files, &footprint->searches, &fact, arena);
        VEC_ADD(arena, &footprint->facts, fact);
    }
}

static void add_imports(struct footprint *footprint)
{
    struct imports imports = {footprint, .folders = {0}};
    struct strings python_path = search_paths_folders(&footprint->searches, FACT_PYTHON_PATH, footprint->arena);
    VEC_EACH (used, &footprint->paths) {
        if (!(used->kinds & ACCESS_IMPORT))
            continue;
        bool is_early = strings_contain(&python_path, used->path) ||
                        (used->zone == ZONE_ROOT && !text_ends(used->path, "/site-packages"));
        map_add(&imports.paths, used->path, strlen(used->path));
        VEC_ADD(footprint->arena, &imports.folders, {used, {0}, package_file(footprint, used->path) != NULL, is_early});
    }
    if (imports.folders.len) {
        find_modules(&imports);
        add_import_folders(&imports);
    }
    map_release(&imports.paths);
}

void search_facts_add(struct footprint *footprint)
{
    add_programs(footprint);
    add_libraries(footprint);
    add_imports(footprint);
}
