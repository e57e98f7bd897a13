#include "plan/words.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/witness.h"

#include <limits.h>

/* A few words are cheapest to look for one by one. A sweep with a new word in every cell is better off with one listing
 * of each folder. */
enum { WORDS_BEFORE_LISTING = 64 };

static const char DEFAULT_PATH[] = "/bin:/usr/bin";

struct folder {
    const char *path;
    uint32_t id;
    struct map names;
    struct mark listed; /* its mark when `names` was made */
    struct arena arena;
};

/* Where one command looks for a word without a slash: its own folder first, then each of its PATH. */
struct search {
    const char *cwd, *path;
    struct ids folders;
    struct map words;
    VEC(uint32_t *) places; /* for each of `words`, a file for each folder */
};

struct words {
    struct arena *arena;
    struct files *files;
    const char *inherited_path;
    struct map folder_paths, search_keys;
    VEC(struct folder) folders;
    VEC(struct search) searches;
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
    return files_id(words->files, places_name(&words->files->places, arena, path));
}

static uint32_t folder_at(struct words *words, struct arena *arena, const char *path)
{
    uint32_t number = map_intern(&words->folder_paths, words->arena, path, strlen(path));
    if (number == words->folders.len)
        VEC_ADD(words->arena, &words->folders,
                {.path = words->folder_paths.keys.items[number].data, .id = id_of(words, arena, path)});
    return number;
}

static struct search *search_for(struct words *words, const struct command *command, struct arena *arena)
{
    const struct value *own = value_find(command->env, "PATH");
    const char *path = !own ? words->inherited_path : own->text ? own->text : DEFAULT_PATH;
    struct search *last = words->searches.len ? &words->searches.items[words->last_search] : NULL;
    if (last && text_equal(last->cwd, command->cwd) && text_equal(last->path, path))
        return last;
    const char *key = arena_printf(arena, "%zu %s %s", strlen(path), path, command->cwd);
    words->last_search = map_intern(&words->search_keys, words->arena, key, strlen(key));
    if (words->last_search == words->searches.len) {
        struct search search = {
            arena_strdup(words->arena, command->cwd), arena_strdup(words->arena, path), {0}, {{0}, 0, 0}, {0}};
        VEC_ADD(words->arena, &search.folders, folder_at(words, arena, command->cwd));
        for (const char *at = path, *end; at; at = *end ? end + 1 : NULL) {
            end = strchrnul(at, ':');
            const char *folder = path_resolve(arena, command->cwd, arena_strndup(arena, at, (size_t)(end - at)));
            VEC_ADD(words->arena, &search.folders, folder_at(words, arena, folder));
        }
        VEC_ADD(words->arena, &words->searches, search);
    }
    return &words->searches.items[words->last_search];
}

/* False if the folder is too new for its mark to vouch for a listing. */
static bool list(struct folder *folder)
{
    struct stat status;
    struct folder_entries entries;
    struct error ignored;
    if (stat(folder->path, &status) != 0 || !mark_is_settled(folder->path, &status))
        return false;
    map_release(&folder->names);
    arena_reset(&folder->arena);
    folder->listed = (struct mark){0};
    if (!folder_list(folder->path, &folder->arena, &entries, &ignored))
        return false;
    VEC_EACH (entry, &entries)
        map_add(&folder->names, entry->name, strlen(entry->name));
    folder->listed = mark_of(&status);
    return true;
}

static bool may_hold(struct words *words, struct folder *folder, const char *word)
{
    const struct file *file = files_observe(words->files, folder->id);
    if (file->kind != FILE_FOLDER)
        return false;
    if (!mark_equal(file->mark, folder->listed) && !list(folder))
        return true;
    return map_find(&folder->names, word, strlen(word)) != NO_ID;
}

/* For each folder of the search, the file that the word would be there, or NO_ID if it is known not to be. */
static const uint32_t *places_of(struct words *words, struct search *search, const char *word, struct arena *arena)
{
    uint32_t known = map_find(&search->words, word, strlen(word));
    if (known != NO_ID)
        return search->places.items[known];
    bool remember = search->places.len < WORDS_BEFORE_LISTING;
    if (!remember)
        witness_tell(WITNESS_WORD, word);
    uint32_t *places = ARENA_ARRAY(remember ? words->arena : arena, uint32_t, search->folders.len);
    for (size_t i = 0; i < search->folders.len; i++) {
        struct folder *folder = &words->folders.items[search->folders.items[i]];
        bool possible = remember || may_hold(words, folder, word);
        places[i] = possible ? id_of(words, arena, path_join(arena, folder->path, word)) : NO_ID;
    }
    if (remember) {
        map_intern(&search->words, words->arena, word, strlen(word));
        VEC_ADD(words->arena, &search->places, places);
    }
    return places;
}

struct finding {
    struct words *words;
    struct search *search;
    const struct places *places;
    const struct command *command;
    struct value key;
    const struct strings *ignore;
    struct arena *arena;
    struct named_files *named;
};

static bool only_unkeyed_names(const struct finding *finding, const char *word)
{
    if (!strings_contain(&finding->command->unkeyed, word))
        return false;
    struct value keyed = value_get(finding->key, "argv");
    const char *folded = places_fold(&finding->words->files->places, finding->arena, word);
    for (size_t i = 0; i < keyed.len; i++)
        if (value_equal(keyed.items[i], value_text(folded)))
            return false;
    return true;
}

/* A file that cannot be read counts by its name alone: the command cannot read it either. */
static void track(struct finding *finding, const char *label, uint32_t id)
{
    struct word_file file = {.label = label, .id = id};
    struct error ignored;
    if (!files_hash(finding->words->files, id, &file.hash, &ignored))
        file.hash = (struct hash){{0}};
    VEC_ADD(finding->arena, &finding->named->found, file);
}

static bool is_program(struct files *files, uint32_t id)
{
    const struct file *file = id == NO_ID ? NULL : files_observe(files, id);
    return file && file_is_regular(file) && file->executable;
}

/* Returns the program's path, or NULL if the PATH has none of that name. */
static const char *find_on_path(struct finding *finding, const char *word, bool counts)
{
    struct words *words = finding->words;
    const uint32_t *places = places_of(words, finding->search, word, finding->arena);
    for (size_t i = 1; i < finding->search->folders.len; i++) {
        if (!is_program(words->files, places[i]))
            continue;
        const char *path =
            path_join(finding->arena, words->folders.items[finding->search->folders.items[i]].path, word);
        if (counts && !glob_any_covers(finding->ignore, path))
            track(finding, path_join(finding->arena, "$PATH", word), places[i]);
        return path;
    }
    return NULL;
}

static void try_word(struct finding *finding, const char *word)
{
    struct files *files = finding->words->files;
    if (!word[0] || strnlen(word, PATH_MAX) == PATH_MAX || only_unkeyed_names(finding, word))
        return;
    bool bare = !strchr(word, '/');
    if (bare)
        find_on_path(finding, word, true);
    const char *path = places_resolve(finding->places, finding->arena, finding->command->cwd, word);
    if (glob_any_covers(finding->ignore, path))
        return;
    uint32_t id = bare ? places_of(finding->words, finding->search, word, finding->arena)[0]
                       : id_of(finding->words, finding->arena, path);
    enum file_kind kind = id == NO_ID ? FILE_ABSENT : files_look(files, id)->kind;
    if (kind == FILE_FOLDER || kind == FILE_OTHER)
        return;
    if (id != NO_ID)
        files_observe(files, id);
    if (kind == FILE_REGULAR)
        track(finding, files_name(files, id), id);
    else
        VEC_ADD(finding->arena, &finding->named->absent, word);
}

/* The word, what follows each = in it, and what comes before a :: in those. */
static void try_parts(struct finding *finding, const char *word)
{
    enum { MOST_PARTS = 8 };
    for (int parts = 0; word && parts < MOST_PARTS; parts++) {
        const char *colons = strstr(word, "::"), *equals = strchr(word, '=');
        try_word(finding, word);
        if (colons)
            try_word(finding, arena_strndup(finding->arena, word, (size_t)(colons - word)));
        word = equals ? equals + 1 : NULL;
    }
}

static void block(struct finding *finding, const char *word, const char *why)
{
    struct buf line = {0};
    buf_puts(&line, "the program ");
    text_add_printable(&line, word, strlen(word));
    buf_puts(&line, why);
    finding->named->blocked = buf_finish(&line, finding->arena);
}

static void find_program(struct finding *finding, const char *word, bool counts)
{
    if (!strchr(word, '/')) {
        finding->named->program = find_on_path(finding, word, counts);
        if (!finding->named->program)
            block(finding, word, " is not on the PATH");
        return;
    }
    const char *path = finding->named->program =
        places_resolve(finding->places, finding->arena, finding->command->cwd, word);
    struct files *files = finding->words->files;
    uint32_t id = id_of(finding->words, finding->arena, path);
    if (!is_program(files, id))
        block(finding, word, files_look(files, id)->kind == FILE_ABSENT ? " does not exist" : " is not executable");
    else if (counts && !glob_any_covers(finding->ignore, path))
        track(finding, files_name(files, id), id);
}

/* The shell that runs a script is no more its input than the kernel is. */
void words_find(struct words *words, const struct places *places, const struct command *command, struct value key,
                const struct strings *ignore, struct arena *arena, struct named_files *named)
{
    *named = (struct named_files){0};
    if (!command->argv.len)
        return;
    struct finding finding = {words, search_for(words, command, arena), places, command, key, ignore, arena, named};
    const char *program = command->argv.items[0], *first;
    find_program(&finding, program, !command->script && !only_unkeyed_names(&finding, program));
    struct strings plain = {command->argv.items + 1, command->argv.len - 1, 0};
    if (command->script) {
        plain = (struct strings){0};
        expr_script_words(arena, command->script, &plain, &first);
    }
    VEC_EACH (word, &plain)
        try_parts(&finding, *word);
}
