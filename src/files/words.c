#include "files/words.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/read_hook.h"
#include "base/text.h"

#include <limits.h>

/* A few words are cheapest to look for one by one. A sweep with a new word in every cell is better off with one listing
 * of each folder. */
enum { WORDS_BEFORE_LISTING = 64 };

static const char DEFAULT_PATH[] = "/bin:/usr/bin";

struct folder {
    const char *path;
    uint32_t id;
    struct map names;
    struct file_stat listed; /* its stat when `names` was made */
    struct arena arena;
};

/* Where one command looks for a word without a slash: its own folder first, then each of its PATH. */
struct word_search {
    const char *cwd, *path;
    struct ids folders;
    struct map words;
    VEC(uint32_t *) paths; /* for each of `words`, a file for each folder */
};

struct words {
    struct arena *arena;
    struct files *files;
    const char *inherited_path;
    struct map folder_paths, search_keys;
    VEC(struct folder) folders;
    VEC(struct word_search) searches;
    uint32_t last_search;
};

static void release(void *object)
{
    struct words *words = object;
    VEC_EACH (folder, &words->folders) {
        map_release(&folder->names);
        arena_release(&folder->arena);
    }
    VEC_EACH (search, &words->searches)
        map_release(&search->words);
    map_release(&words->folder_paths);
    map_release(&words->search_keys);
}

struct words *words_new(struct arena *arena, struct files *files)
{
    struct words *words = ARENA_NEW(arena, struct words);
    const char *path = getenv("PATH");
    *words = (struct words){.arena = arena, .files = files, .inherited_path = path ? path : DEFAULT_PATH};
    arena_defer(arena, release, words);
    return words;
}

static uint32_t id_of(struct words *words, struct arena *arena, const char *path)
{
    return files_id(words->files, paths_name(&words->files->paths, arena, path));
}

static uint32_t folder_at(struct words *words, struct arena *arena, const char *path)
{
    uint32_t number = map_intern(&words->folder_paths, words->arena, path, strlen(path));
    if (number == words->folders.len)
        VEC_ADD(words->arena, &words->folders,
                {.path = words->folder_paths.keys.items[number].data, .id = id_of(words, arena, path)});
    return number;
}

static struct word_search *search_for(struct words *words, const struct word_query *query, struct arena *arena)
{
    const struct value *own = value_find(query->env, "PATH");
    const char *path = words->inherited_path;
    if (own)
        path = own->text ? own->text : DEFAULT_PATH;
    struct word_search *last = words->searches.len ? &words->searches.items[words->last_search] : NULL;
    if (last && text_equal(last->cwd, query->cwd) && text_equal(last->path, path))
        return last;
    const char *key = arena_printf(arena, "%zu %s %s", strlen(path), path, query->cwd);
    words->last_search = map_intern(&words->search_keys, words->arena, key, strlen(key));
    if (words->last_search == words->searches.len) {
        struct word_search search = {
            arena_strdup(words->arena, query->cwd), arena_strdup(words->arena, path), {0}, {{0}, 0, 0}, {0}};
        VEC_ADD(words->arena, &search.folders, folder_at(words, arena, query->cwd));
        struct strings folders = path_list_folders(arena, query->cwd, path);
        VEC_EACH (folder, &folders)
            VEC_ADD(words->arena, &search.folders, folder_at(words, arena, *folder));
        VEC_ADD(words->arena, &words->searches, search);
    }
    return &words->searches.items[words->last_search];
}

/* False if the folder is too new for its stat to vouch for a listing. */
static bool list(struct folder *folder)
{
    struct stat status;
    struct folder_entries entries;
    struct error ignored;
    if (stat(folder->path, &status) != 0 || !file_stat_is_settled(folder->path, &status))
        return false;
    map_release(&folder->names);
    arena_reset(&folder->arena);
    folder->listed = (struct file_stat){0};
    if (!folder_list(folder->path, &folder->arena, &entries, &ignored))
        return false;
    VEC_EACH (entry, &entries)
        map_add(&folder->names, entry->name, strlen(entry->name));
    folder->listed = file_stat_of(&status);
    return true;
}

static bool may_hold(struct words *words, struct folder *folder, const char *word)
{
    const struct file *file = files_observe(words->files, folder->id);
    if (file->kind != FILE_FOLDER)
        return false;
    if (!file_stat_equal(file->stat, folder->listed) && !list(folder))
        return true;
    return map_find(&folder->names, word, strlen(word)) != NO_ID;
}

/* For each folder of the search, the file that the word would be there, or NO_ID if it is known not to be. */
static const uint32_t *places_of(struct words *words, struct word_search *search, const char *word, struct arena *arena)
{
    uint32_t known = map_find(&search->words, word, strlen(word));
    if (known != NO_ID)
        return search->paths.items[known];
    bool remember = search->paths.len < WORDS_BEFORE_LISTING;
    if (!remember)
        read_hook_tell(READ_OF_WORD, word);
    uint32_t *paths = ARENA_ARRAY(remember ? words->arena : arena, uint32_t, search->folders.len);
    for (size_t i = 0; i < search->folders.len; i++) {
        struct folder *folder = &words->folders.items[search->folders.items[i]];
        bool possible = remember || may_hold(words, folder, word);
        paths[i] = possible ? id_of(words, arena, path_join(arena, folder->path, word)) : NO_ID;
    }
    if (remember) {
        map_intern(&search->words, words->arena, word, strlen(word));
        VEC_ADD(words->arena, &search->paths, paths);
    }
    return paths;
}

struct word_finder {
    struct words *words;
    struct word_search *search;
    const struct word_query *query;
    struct arena *arena;
    struct named_files *named;
};

static bool is_replaced(const struct word_finder *finder, uint32_t id, struct hash *hash)
{
    return id != NO_ID && finder->query->counts_as && finder->query->counts_as(finder->query->context, id, hash);
}

/* A file that cannot be read counts by its name alone: the command cannot read it either. */
static void track(struct word_finder *finder, const char *label, uint32_t id)
{
    struct word_file file = {.label = label, .id = id};
    struct error ignored;
    if (!is_replaced(finder, id, &file.hash) && !files_hash(finder->words->files, id, &file.hash, &ignored))
        file.hash = (struct hash){{0}};
    VEC_ADD(finder->arena, &finder->named->found, file);
}

static bool is_program(const struct word_finder *finder, uint32_t id)
{
    const struct file *file = id == NO_ID ? NULL : files_observe(finder->words->files, id);
    if (file && file->kind == FILE_ABSENT)
        return is_replaced(finder, id, &(struct hash){{0}});
    return file && file_is_regular(file) && file->executable;
}

static bool is_in_tree(const struct word_finder *finder, const char *path)
{
    return finder->query->tree && glob_covers(finder->query->tree, path);
}

/* Returns the program's path, or NULL if the PATH has none of that name; or the word, if a checkout may have it. */
static const char *find_on_path(struct word_finder *finder, const char *word, bool counts)
{
    struct words *words = finder->words;
    const uint32_t *paths = places_of(words, finder->search, word, finder->arena);
    const char *maybe = NULL;
    for (size_t i = 1; i < finder->search->folders.len; i++) {
        if (is_in_tree(finder, words->folders.items[finder->search->folders.items[i]].path)) {
            maybe = word;
            continue;
        }
        if (!is_program(finder, paths[i]))
            continue;
        const char *path = path_join(finder->arena, words->folders.items[finder->search->folders.items[i]].path, word);
        if (counts && !glob_any_covers(&finder->query->ignore, path))
            track(finder, path_join(finder->arena, "$PATH", word), paths[i]);
        return maybe ? maybe : path;
    }
    return maybe;
}

static void try_word(struct word_finder *finder, const char *word)
{
    struct files *files = finder->words->files;
    if (!word[0] || strnlen(word, PATH_MAX) == PATH_MAX || strings_contain(&finder->query->uncounted, word))
        return;
    bool bare = !strchr(word, '/');
    if (bare)
        find_on_path(finder, word, true);
    const char *path = paths_resolve(finder->query->paths, finder->arena, finder->query->cwd, word);
    if (glob_any_covers(&finder->query->ignore, path))
        return;
    uint32_t id = bare ? places_of(finder->words, finder->search, word, finder->arena)[0]
                       : id_of(finder->words, finder->arena, path);
    enum file_kind kind = id == NO_ID ? FILE_ABSENT : files_look(files, id)->kind;
    struct hash hash;
    if (is_replaced(finder, id, &hash))
        kind = hash_equal(hash, hash_bytes("", 0)) ? FILE_EMPTY : FILE_REGULAR;
    if (kind == FILE_FOLDER || kind == FILE_OTHER)
        return;
    if (id != NO_ID)
        files_observe(files, id);
    if (kind == FILE_REGULAR)
        track(finder, files_name(files, id), id);
    else
        VEC_ADD(finder->arena, &finder->named->absent, word);
}

/* The word, what follows each = in it, and what comes before a :: in those. */
static void try_parts(struct word_finder *finder, const char *word)
{
    enum { MOST_PARTS = 8 };
    for (int parts = 0; word && parts < MOST_PARTS; parts++) {
        const char *colons = strstr(word, "::"), *equals = strchr(word, '=');
        try_word(finder, word);
        if (colons)
            try_word(finder, arena_strndup(finder->arena, word, (size_t)(colons - word)));
        word = equals ? equals + 1 : NULL;
    }
}

static void block(struct word_finder *finder, const char *word, const char *why)
{
    struct buf line = {0};
    buf_puts(&line, "the program ");
    text_add_printable(&line, word, strlen(word));
    buf_puts(&line, why);
    finder->named->blocked = buf_finish(&line, finder->arena);
}

static void find_program(struct word_finder *finder, const char *word, bool counts)
{
    if (!strchr(word, '/')) {
        finder->named->program = find_on_path(finder, word, counts);
        if (!finder->named->program)
            block(finder, word, " is not on the PATH");
        return;
    }
    const char *path = finder->named->program =
        paths_resolve(finder->query->paths, finder->arena, finder->query->cwd, word);
    if (is_in_tree(finder, path))
        return;
    struct files *files = finder->words->files;
    uint32_t id = id_of(finder->words, finder->arena, path);
    if (!is_program(finder, id))
        block(finder, word, files_look(files, id)->kind == FILE_ABSENT ? " does not exist" : " is not executable");
    else if (counts && !glob_any_covers(&finder->query->ignore, path))
        track(finder, files_name(files, id), id);
}

void words_find(struct words *words, const struct word_query *query, struct arena *arena, struct named_files *named)
{
    struct word_finder finder = {words, search_for(words, query, arena), query, arena, named};
    *named = (struct named_files){0};
    find_program(&finder, query->program, query->program_counts && !strings_contain(&query->uncounted, query->program));
    VEC_EACH (word, &query->words)
        try_parts(&finder, *word);
}
