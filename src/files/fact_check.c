#include "files/fact_check.h"

#include "base/file.h"
#include "base/path.h"
#include "base/read_hook.h"
#include "base/text.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

static const char *const SEARCH_VARIABLES[] = {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH"};

/* Every job asks, and xbench never changes its own environment. */
static const char *inherited(size_t variable)
{
    static const char *values[COUNT_OF(SEARCH_VARIABLES)];
    if (!values[variable])
        values[variable] = getenv(SEARCH_VARIABLES[variable]);
    if (!values[variable])
        values[variable] = "";
    return values[variable];
}

struct search_paths search_paths_of(struct value env, const char *cwd, const char *dir, struct arena *arena)
{
    struct search_paths searches = {.cwd = cwd, .dir = dir};
    for (size_t i = 0; i < COUNT_OF(SEARCH_VARIABLES); i++) {
        const struct value *own = value_find(env, SEARCH_VARIABLES[i]);
        const char *value = own ? NULL : inherited(i);
        if (own && own->kind != VALUE_NULL)
            value = value_string(arena, *own);
        searches.values[i] = value ? value : "";
    }
    if (!searches.values[0][0])
        searches.values[0] = "/bin:/usr/bin";
    return searches;
}

struct strings search_paths_folders(const struct search_paths *searches, enum fact_kind kind, struct arena *arena)
{
    const char *value = searches->values[kind - FACT_PATH];
    struct strings all = path_list_folders(arena, searches->cwd, *value ? value : NULL), folders = {0};
    VEC_EACH (folder, &all)
        if (!path_below(searches->dir, *folder))
            VEC_ADD(arena, &folders, *folder);
    return folders;
}

struct hash fact_hash_of_presence(void)
{
    return (struct hash){{1}};
}

struct hash fact_hash_of_size_time(uint64_t size, int64_t modified)
{
    const uint64_t both[] = {size, (uint64_t)modified};
    return hash_bytes(both, sizeof both);
}

static struct hash content_now(struct files *files, uint32_t id)
{
    struct hash hash = {{0}};
    struct error ignored;
    if (files_observe(files, id)->kind == FILE_ABSENT)
        return hash;
    return file_is_regular(files_look(files, id)) && files_hash(files, id, &hash, &ignored) ? hash
                                                                                            : fact_hash_of_presence();
}

static struct hash size_time_now(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct hash){{0}};
    uint64_t modified = (uint64_t)status.st_mtim.tv_sec * 1000000000U + (uint64_t)status.st_mtim.tv_nsec;
    return fact_hash_of_size_time((uint64_t)status.st_size, (int64_t)modified);
}

static const char *destination_now(const struct paths *paths, const char *path, struct arena *arena)
{
    const char *real = file_real_path(arena, path, NULL);
    return real ? paths_name(paths, arena, paths_respell(paths, arena, paths_real_output(paths, arena), real)) : "";
}

static const struct file *observe_path(struct files *files, struct arena *arena, const char *path)
{
    return files_observe(files, files_id_of_path(files, arena, path));
}

/* Takes the first name off a list. */
static const char *next_name(const char **list, struct arena *arena)
{
    const char *start = *list, *end = strchr(start, '/');
    *list = end ? end + 1 : "";
    return end ? arena_strndup(arena, start, (size_t)(end - start)) : NULL;
}

static bool list_has(const char *list, const char *name, size_t len)
{
    for (const char *end; (end = strchr(list, '/')); list = end + 1)
        if ((size_t)(end - list) == len && memcmp(list, name, len) == 0)
            return true;
    return false;
}

bool fact_is_module(const char *name)
{
    return text_ends(name, ".py") || text_ends(name, ".so") || text_ends(name, ".pyc");
}

static bool is_folder(const char *folder, const struct folder_entry *entry, struct arena *arena)
{
    struct stat status;
    if (entry->type != DT_LNK)
        return entry->type == DT_DIR;
    return stat(path_join(arena, folder, entry->name), &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_importable(struct files *files, const char *folder, const char *name, struct arena *arena)
{
    if (strchr(name, '.'))
        return fact_is_module(name);
    return file_is_regular(observe_path(files, arena, arena_printf(arena, "%s/%s/__init__.py", folder, name)));
}

static bool is_listed(const struct fact *fact, const char *folder, const struct folder_entry *entry,
                      struct arena *arena)
{
    if (entry->name[0] == '.' || text_equal(entry->name, "__pycache__"))
        return false;
    if (text_equal(fact->subject, "*"))
        return true;
    if (fact->subject[0] == '/')
        return is_folder(folder, entry, arena);
    return text_equal(path_extension(entry->name), fact->subject) && !is_folder(folder, entry, arena);
}

/* For --watch, which knows files and patterns. */
static void tell_what_would_count(const struct fact *fact, const char *folder, struct arena *arena)
{
    if (fact->kind == FACT_LISTING) {
        read_hook_tell(READ_OF_GLOB,
                       arena_printf(arena, "%s/*%s", folder, fact->subject[0] == '.' ? fact->subject : ""));
        return;
    }
    const char *rest = fact->name[0] == '/' ? "" : fact->subject;
    for (const char *module; (module = next_name(&rest, arena));)
        read_hook_tell(READ_OF_WORD, arena_printf(arena, "%s.py", module));
}

static const char *names_now(struct files *files, const struct fact *fact, const char *folder, struct arena *arena)
{
    struct folder_entries entries = {0};
    struct error ignored;
    struct buf names = {0};
    tell_what_would_count(fact, folder, arena);
    if (!folder_list(folder, arena, &entries, &ignored))
        return "";
    VEC_EACH (entry, &entries) {
        bool wanted = fact->kind == FACT_LISTING ? is_listed(fact, folder, entry, arena)
                                                 : list_has(fact->subject, entry->name, strcspn(entry->name, ".")) &&
                                                       is_importable(files, folder, entry->name, arena);
        if (wanted)
            buf_printf(&names, "%s/", entry->name);
    }
    return buf_finish(&names, arena);
}

/* The file in the folder that a search would end at, or NULL. */
static const char *search_folder(struct files *files, const struct fact *fact, const char *folder, struct arena *arena)
{
    if (fact->kind != FACT_PYTHON_PATH) {
        const char *path = path_join(arena, folder, fact->subject);
        const struct file *file = observe_path(files, arena, path);
        return file_is_regular(file) && (file->executable || fact->kind != FACT_PATH) ? path : NULL;
    }
    /* What the job imported stands for the forms that cannot be guessed: a compiled module, a package of no code. */
    const char *const names[] = {arena_printf(arena, "%s/__init__.py", fact->subject),
                                 arena_printf(arena, "%s.so", fact->subject),
                                 arena_printf(arena, "%s.py", fact->subject), path_basename(fact->name)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = path_join(arena, folder, names[i]);
        const struct file *file = observe_path(files, arena, path);
        if (strchr(names[i], '.') ? file_is_regular(file) : !hash_is_zero(fact->hash) && file->kind == FILE_FOLDER)
            return path;
    }
    return NULL;
}

/* Returns the file, and sets *folder to its folder's name; or NULL and "". */
static const char *search_now(struct files *files, const struct search_paths *searches, const struct fact *fact,
                              struct arena *arena, const char **folder)
{
    struct strings folders = search_paths_folders(searches, fact->kind, arena);
    *folder = "";
    VEC_EACH (candidate, &folders) {
        const char *found = search_folder(files, fact, *candidate, arena);
        if (found) {
            *folder = paths_name(&files->paths, arena, *candidate);
            return found;
        }
    }
    return NULL;
}

void fact_renew(struct files *files, const struct search_paths *searches, struct fact *fact, struct arena *arena)
{
    if (fact_is_search(fact)) {
        search_now(files, searches, fact, arena, &fact->value);
        return;
    }
    uint32_t id = files_id(files, fact->name);
    if (fact->kind == FACT_CONTENT || fact->kind == FACT_SPOILED) {
        fact->kind = FACT_CONTENT;
        fact->hash = content_now(files, id);
        return;
    }
    const char *path = paths_absolute(&files->paths, arena, fact->name);
    files_observe(files, id);
    if (fact->kind == FACT_SIZE_TIME)
        fact->hash = size_time_now(path);
    else if (fact->kind == FACT_LINK)
        fact->value = destination_now(&files->paths, path, arena);
    else if (fact->kind == FACT_LISTING || fact->kind == FACT_IMPORTS)
        fact->value = names_now(files, fact, path, arena);
}

/* /bin and /usr/bin are often one folder. */
static bool is_same_folder(const struct paths *paths, const char *one, const char *other, struct arena *arena)
{
    struct stat a, b;
    if (text_equal(one, other))
        return true;
    return *one && *other && stat(paths_absolute(paths, arena, one), &a) == 0 &&
           stat(paths_absolute(paths, arena, other), &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A search that now ends at the file which the job found in another way is nothing to the job. */
static void check_search(struct files *files, const struct search_paths *searches, const struct fact *fact,
                         struct arena *arena, struct ids *culprits)
{
    const char *folder, *found = search_now(files, searches, fact, arena, &folder);
    const char *used = path_dirname(arena, paths_absolute(&files->paths, arena, fact->name));
    if (is_same_folder(&files->paths, folder, fact->value, arena) ||
        (!*fact->value && is_same_folder(&files->paths, folder, used, arena)))
        return;
    VEC_ADD(arena, culprits, found ? files_id_of_path(files, arena, found) : files_id(files, fact->name));
}

/* A name that has gone needs no word here: if the job used that file, it has a fact of its own. */
static void add_new_names(struct files *files, const struct fact *fact, const char *now, struct arena *arena,
                          struct ids *culprits)
{
    const char *folder = paths_absolute(&files->paths, arena, fact->name), *rest = fact->value;
    const char *known = next_name(&rest, arena);
    for (const char *name; (name = next_name(&now, arena));) {
        while (known && strcmp(known, name) < 0)
            known = next_name(&rest, arena);
        if (!known || !text_equal(known, name))
            VEC_ADD(arena, culprits, files_id_of_path(files, arena, path_join(arena, folder, name)));
    }
}

void fact_check(struct files *files, const struct search_paths *searches, const struct fact *fact, struct arena *arena,
                struct ids *culprits)
{
    if (fact_is_search(fact)) {
        check_search(files, searches, fact, arena, culprits);
        return;
    }
    struct fact now = *fact;
    bool can_hold = fact->kind != FACT_SPOILED && fact->kind != FACT_IGNORED;
    if (can_hold)
        fact_renew(files, searches, &now, arena);
    if (can_hold && hash_equal(now.hash, fact->hash) && text_equal(now.value, fact->value))
        return;
    if (fact->kind == FACT_LISTING || fact->kind == FACT_IMPORTS)
        add_new_names(files, fact, now.value, arena, culprits);
    else
        VEC_ADD(arena, culprits, files_id(files, fact->name));
    if (fact->kind == FACT_SPOILED)
        files_observe(files, files_id(files, fact->name));
}

const char *fact_variables(struct arena *arena)
{
    static const char *const patterns[] = {
        "OMP_*",
        "GOMP_*",
        "KMP_*",
        "MKL_*",
        "OPENBLAS_*",
        "BLIS_*",
        "NUMBA_*",
        "XLA_FLAGS",
        "NCCL_*",
        "MALLOC_*",
        "GLIBC_TUNABLES",
        "LD_PRELOAD",
        "CC",
        "CXX",
        "CFLAGS",
        "CXXFLAGS",
        "CPPFLAGS",
        "LDFLAGS",
        "RUSTFLAGS",
        "GOMAXPROCS",
        "GOGC",
        "NODE_OPTIONS",
        "JAVA_TOOL_OPTIONS",
        "RAYON_NUM_THREADS",
        "PYTHONOPTIMIZE",
        "CUDA_LAUNCH_BLOCKING",
    };
    struct strings lines = {0};
    for (char **variable = environ; *variable; variable++) {
        const char *name = arena_strndup(arena, *variable, strcspn(*variable, "="));
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            if (name[0] == patterns[i][0] && fnmatch(patterns[i], name, 0) == 0)
                VEC_ADD(arena, &lines, *variable);
    }
    strings_sort_unique(&lines);
    struct buf text = {0};
    VEC_EACH (line, &lines) {
        text_add_printable(&text, *line, strlen(*line));
        buf_putc(&text, '\n');
    }
    return buf_finish(&text, arena);
}
