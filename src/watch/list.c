#include "watch/list.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "files/inputs.h"
#include "plan/watched.h"
#include "watch/git_looks.h"

/* The times of a folder or a device say nothing about a result, so all of a kind look the same. */
enum { LOOK_ABSENT, LOOK_FOLDER, LOOK_OTHER };

static uint64_t look_of_mark(struct file_stat mark)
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
    const struct watch_list *list;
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
    struct file_stat mark = file_stat_of(&status);
    looking->newest = mark.changed > looking->newest ? mark.changed : looking->newest;
    return look_of_mark(mark);
}

static uint64_t look_at_pattern(struct looking *looking, const struct watch_item *item)
{
    const struct glob_options options = {.base = "/", .will_look = notify, .context = looking};
    struct strings paths = {0};
    struct error ignored;
    if (item->kind == WATCHED_INPUTS)
        inputs_glob(&looking->list->paths, item->path, options, &looking->arena, &paths, &ignored);
    else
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

static uint64_t look_at(const struct watch_list *list, const struct watch_item *item, struct notifier *notifier,
                        int64_t *newest)
{
    struct looking looking = {.list = list, .notifier = notifier};
    uint64_t look;
    if (item->kind == WATCHED_FILE)
        look = look_at_file(&looking, item->path);
    else if (item->kind == WATCHED_WORDS)
        look = look_at_words(&looking, item->path, &list->words);
    else if (item->kind == WATCHED_REFS)
        look = look_at_refs(item->path, notifier, &looking.arena);
    else if (item->kind == WATCHED_TREE)
        look = look_at_working_tree(item->path, &item->ignore, notifier, &looking.arena);
    else
        look = look_at_pattern(&looking, item);
    arena_release(&looking.arena);
    if (newest)
        *newest = looking.newest;
    return look;
}

/* Returns NULL if the list has it already. `variant` tells apart things that have one path. */
static struct watch_item *add(struct watch_list *list, enum watched_kind kind, const char *path, uint64_t variant)
{
    const uint64_t key[] = {kind, look_of_name(path), variant};
    if (map_intern(&list->keys, &list->arena, (const char *)key, sizeof key) < list->items.len)
        return NULL;
    VEC_PUSH(&list->items, {.kind = kind, .path = arena_strdup(&list->arena, path)});
    return &list->items.items[list->items.len - 1];
}

static void note_read(void *context, enum read_kind kind, const char *text)
{
    struct watch_list *list = context;
    if (kind == READ_OF_WORD) {
        map_intern(&list->words, &list->arena, text, strlen(text));
        return;
    }
    static const enum watched_kind kinds[] = {
        [READ_OF_FILE] = WATCHED_FILE, [READ_OF_GLOB] = WATCHED_GLOB, [READ_OF_REFS] = WATCHED_REFS};
    struct watch_item *item = add(list, kinds[kind], text, 0);
    if (item)
        item->look = look_at(list, item, NULL, NULL);
}

struct read_hook watch_list_hook(struct watch_list *list)
{
    return (struct read_hook){note_read, list};
}

static uint64_t look_of_file(const struct file *file)
{
    if (file_is_regular(file))
        return look_of_mark(file->stat);
    if (file->kind == FILE_ABSENT)
        return LOOK_ABSENT;
    return file->kind == FILE_FOLDER ? LOOK_FOLDER : LOOK_OTHER;
}

/* A file that an expression has read keeps that first look, which is the stricter test. */
static void add_file(void *context, const char *path, const struct file *file, bool is_output)
{
    struct watch_list *list = context;
    bool is_folder = file->kind == FILE_FOLDER;
    struct watch_item *item = add(list, is_folder ? WATCHED_WORDS : WATCHED_FILE, path, 0);
    if (!item)
        return;
    item->look = is_folder ? look_at(list, item, NULL, NULL) : look_of_file(file);
    item->is_output = is_output;
    item->is_planned = true;
    item->was_unsettled = file->changed && !is_folder;
}

static const struct strings none;

static struct watch_item *add_ignoring(struct watch_list *list, enum watched_kind kind, const char *path,
                                       const struct strings *ignore)
{
    struct watch_item *item = add(list, kind, path, look_of_paths(ignore, &none));
    for (size_t i = 0; item && i < ignore->len; i++)
        VEC_ADD(&list->arena, &item->ignore, arena_strdup(&list->arena, ignore->items[i]));
    return item;
}

static void add_set(void *context, const char *pattern, const struct strings *ignore, const struct strings *paths)
{
    struct watch_item *item = add_ignoring(context, WATCHED_INPUTS, pattern, ignore);
    if (item)
        item->look = look_of_paths(paths, &none);
}

static void add_tree(void *context, const struct tree *tree)
{
    struct watch_item *item = add_ignoring(context, WATCHED_TREE, tree->set.pattern, &tree->set.ignore);
    if (item)
        item->look = tree->listed;
}

void watch_list_add_plan(struct watch_list *list, const struct plan *plan)
{
    const struct paths *paths = &plan_store(plan)->paths;
    list->paths =
        (struct paths){arena_strdup(&list->arena, paths->root), arena_strdup(&list->arena, paths->output), NULL};
    plan_each_watched(plan,
                      &(struct watched_visitor){.context = list, .file = add_file, .set = add_set, .tree = add_tree});
}

void watch_list_close(struct watch_list *list, const struct watch_list *before, const struct watched_run *run)
{
    for (size_t i = 0; i < list->items.len; i++) {
        struct watch_item *item = &list->items.items[i];
        uint32_t same = map_find(&before->keys, list->keys.keys.items[i].data, list->keys.keys.items[i].len);
        const struct watch_item *earlier = same == NO_ID ? NULL : &before->items.items[same];
        int64_t newest;
        uint64_t now = look_at(list, item, NULL, &newest);
        /* Only its time can tell of a file that the run first learnt of after it was edited. */
        bool written = item->was_unsettled || (earlier ? earlier->look != now : newest >= run->started);
        bool is_own = item->is_output || (run->output && path_below(run->output, item->path));
        item->changed = !is_own && (now != item->look || (item->is_planned && written && !run->complete));
        item->changed_runs = (earlier ? earlier->changed_runs : 0) + item->changed;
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
