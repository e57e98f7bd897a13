#include "watch/list.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "plan/watched.h"
#include "files/inputs.h"

/* The times of a folder or a device say nothing about a result, so all of a kind look the same. */
enum { LOOK_ABSENT, LOOK_FOLDER, LOOK_OTHER };

static uint64_t look_of_mark(struct mark mark)
{
    return hash_short(&mark, sizeof mark);
}

static uint64_t look_of_name(const char *name)
{
    return hash_short(name, strlen(name));
}

static uint64_t look_of_paths(const struct strings *paths, const struct strings *ignore)
{
    uint64_t sum = 0;
    VEC_EACH (path, paths)
        sum += glob_any_covers(ignore, *path) ? 0 : look_of_name(*path);
    return sum;
}

struct looking {
    struct notifier *notifier; /* or NULL */
    struct arena arena;
    int64_t newest; /* the latest ctime of the files that were seen */
};

static void notify(void *context, const char *path, bool entries)
{
    const struct looking *looking = context;
    if (looking->notifier)
        notifier_add(looking->notifier, path, entries);
}

static uint64_t look_at_file(struct looking *looking, const char *path)
{
    struct stat status;
    notify(looking, path, false);
    if (stat(path, &status) != 0)
        return LOOK_ABSENT;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? LOOK_FOLDER : LOOK_OTHER;
    struct mark mark = mark_of(&status);
    looking->newest = mark.changed > looking->newest ? mark.changed : looking->newest;
    return look_of_mark(mark);
}

static uint64_t look_at_pattern(struct looking *looking, const struct watched *item)
{
    bool inputs = item->kind == WATCHED_INPUTS;
    const struct glob_options options = {.base = "/",
                                         .files_below = inputs,
                                         .skip_folder = inputs ? inputs_skip_folder : NULL,
                                         .will_look = notify,
                                         .context = looking};
    struct strings paths = {0};
    struct error ignored;
    glob_expand(item->path, &options, &looking->arena, &paths, &ignored);
    strings_sort_unique(&paths);
    return look_of_paths(&paths, &item->ignore);
}

static uint64_t look_at_words(struct looking *looking, const char *folder, const struct map *words)
{
    struct folder_entries entries = {0};
    struct error ignored;
    uint64_t sum = 0;
    notify(looking, folder, true);
    folder_list(folder, &looking->arena, &entries, &ignored);
    VEC_EACH (entry, &entries)
        if (map_find(words, entry->name, strlen(entry->name)) != NO_ID &&
            look_at_file(looking, path_join(&looking->arena, folder, entry->name)) > LOOK_OTHER)
            sum += look_of_name(entry->name);
    return sum;
}

static uint64_t look_at(const struct watch_list *list, const struct watched *item, struct notifier *notifier,
                        int64_t *newest)
{
    struct looking looking = {.notifier = notifier};
    uint64_t look = item->kind == WATCHED_FILE    ? look_at_file(&looking, item->path)
                    : item->kind == WATCHED_WORDS ? look_at_words(&looking, item->path, &list->words)
                                                  : look_at_pattern(&looking, item);
    arena_release(&looking.arena);
    if (newest)
        *newest = looking.newest;
    return look;
}

/* Returns NULL if the list has it already. `variant` tells apart things that have one path. */
static struct watched *add(struct watch_list *list, enum watched_kind kind, const char *path, uint64_t variant)
{
    const uint64_t key[] = {kind, look_of_name(path), variant};
    if (map_intern(&list->keys, &list->arena, (const char *)key, sizeof key) < list->items.len)
        return NULL;
    VEC_PUSH(&list->items, {.kind = kind, .path = arena_strdup(&list->arena, path)});
    return &list->items.items[list->items.len - 1];
}

static void hear(void *context, enum witness_kind kind, const char *text)
{
    struct watch_list *list = context;
    if (kind == WITNESS_WORD) {
        map_intern(&list->words, &list->arena, text, strlen(text));
        return;
    }
    struct watched *item = add(list, kind == WITNESS_FILE ? WATCHED_FILE : WATCHED_GLOB, text, 0);
    if (item)
        item->look = look_at(list, item, NULL, NULL);
}

struct witness watch_list_witness(struct watch_list *list)
{
    return (struct witness){hear, list};
}

static uint64_t look_of_file(const struct file *file)
{
    if (file_is_regular(file))
        return look_of_mark(file->mark);
    return file->kind == FILE_ABSENT ? LOOK_ABSENT : file->kind == FILE_FOLDER ? LOOK_FOLDER : LOOK_OTHER;
}

/* A file that an expression has read keeps that first look, which is the stricter test. */
static void add_file(void *context, const char *path, const struct file *file, bool is_output)
{
    struct watch_list *list = context;
    bool is_folder = file->kind == FILE_FOLDER;
    struct watched *item = add(list, is_folder ? WATCHED_WORDS : WATCHED_FILE, path, 0);
    if (!item)
        return;
    item->look = is_folder ? look_at(list, item, NULL, NULL) : look_of_file(file);
    item->is_output = is_output;
    item->is_planned = true;
    item->was_unsettled = file->changed && !is_folder;
}

static void add_set(void *context, const char *pattern, const struct strings *ignore, const struct strings *paths)
{
    struct watch_list *list = context;
    const struct strings none = {0};
    struct watched *item = add(list, WATCHED_INPUTS, pattern, look_of_paths(ignore, &none));
    if (!item)
        return;
    VEC_EACH (ignored, ignore)
        VEC_ADD(&list->arena, &item->ignore, arena_strdup(&list->arena, *ignored));
    item->look = look_of_paths(paths, &none);
}

void watch_list_add_plan(struct watch_list *list, const struct plan *plan)
{
    plan_each_watched(plan, &(struct watched_visitor){.context = list, .file = add_file, .set = add_set});
}

static const struct watched *find_same(const struct watch_list *list, const struct map_key *key)
{
    uint32_t number = map_find(&list->keys, key->data, key->len);
    return number == NO_ID ? NULL : &list->items.items[number];
}

void watch_list_close(struct watch_list *list, const struct watch_list *before, const struct watched_run *run)
{
    for (size_t i = 0; i < list->items.len; i++) {
        struct watched *item = &list->items.items[i];
        const struct watched *earlier = find_same(before, &list->keys.keys.items[i]);
        int64_t newest;
        uint64_t now = look_at(list, item, NULL, &newest);
        /* Only its time can tell of a file that the run first learnt of after it was edited. */
        bool written = item->was_unsettled || (earlier ? earlier->look != now : newest >= run->started);
        bool is_own = item->is_output || (run->output && path_below(run->output, item->path));
        item->changed = !is_own && (now != item->look || (item->is_planned && written && !run->complete));
        item->strikes = (earlier ? earlier->strikes : 0) + item->changed;
        item->look = now;
    }
}

size_t watch_list_look(struct watch_list *list, struct notifier *notifier)
{
    size_t count = 0;
    VEC_EACH (item, &list->items) {
        uint64_t now = look_at(list, item, notifier, NULL);
        item->changed = now != item->look;
        item->look = now;
        count += item->changed;
    }
    return count;
}

void watch_list_release(struct watch_list *list)
{
    map_release(&list->keys);
    map_release(&list->words);
    VEC_RELEASE(&list->items);
    arena_release(&list->arena);
}
