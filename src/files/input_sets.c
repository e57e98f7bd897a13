#include "files/input_sets.h"

#include "base/clock.h"
#include "base/path.h"
#include "files/inputs.h"

#include <math.h>

enum { LARGE_SET = 1000 };

/* The time between two looks at the large sets, in units of what they take. */
static const double PAUSE = 5;

struct input_sets {
    struct arena *arena;
    struct files *files;
    struct map keys;
    VEC(struct input_set *) sets;
    struct buf key;
    bool changed;
    double due;
};

static void release(void *object)
{
    struct input_sets *sets = object;
    VEC_EACH (set, &sets->sets)
        VEC_RELEASE(&(*set)->files);
    map_release(&sets->keys);
    buf_release(&sets->key);
}

struct input_sets *input_sets_new(struct arena *arena, struct files *files)
{
    struct input_sets *sets = ARENA_NEW(arena, struct input_sets);
    *sets = (struct input_sets){.arena = arena, .files = files, .due = INFINITY};
    arena_defer(arena, release, sets);
    return sets;
}

static bool is_in_output(const struct input_sets *sets, const char *path)
{
    return path_below(sets->files->paths.output, path) != NULL;
}

/* Every job ignores its own folder. That must not keep jobs from sharing a set that cannot reach into it. */
static bool matters(const struct input_sets *sets, const char *pattern, const char *ignored)
{
    return is_in_output(sets, pattern) || !is_in_output(sets, ignored);
}

/* A new hard link changes a file's ctime and nothing else. */
static void sum_stats(const struct files *files, struct input_set *set)
{
    set->stat = (struct file_stat){0};
    set->last_written = NO_ID;
    set->written = 0;
    VEC_EACH (id, &set->files) {
        const struct file *file = &files->states.items[*id];
        set->stat.body += file->stat.body;
        set->stat.changed = file->stat.changed > set->stat.changed ? file->stat.changed : set->stat.changed;
        if (!file->linked && file->stat.changed > set->written) {
            set->last_written = *id;
            set->written = file->stat.changed;
        }
    }
}

static bool refresh(struct input_sets *sets, struct input_set *set, struct error *error)
{
    bool in_output = is_in_output(sets, set->pattern);
    uint32_t epoch = files_epoch(sets->files, in_output ? "@/" : "");
    if (set->epoch == epoch)
        return true;
    struct hash before = set->sum;
    double start = clock_steady();
    set->large = false;
    if (!inputs_expand(sets->files, set->pattern, &set->ignore, &set->files, &set->matched, error) ||
        !inputs_sum(sets->files, &set->files, &set->sum, error)) {
        sets->changed = true;
        return false;
    }
    if (set->epoch && !hash_equal(before, set->sum)) {
        sets->changed = true;
        set->explained = (struct hash){{0}};
    }
    set->large = set->files.len >= LARGE_SET && !in_output;
    if (set->large) {
        double now = clock_steady();
        /* The first look may have had to read every file. */
        sets->due = fmax(isfinite(sets->due) ? sets->due : now, now) + (set->epoch ? PAUSE * (now - start) : 0);
        sum_stats(sets->files, set);
    }
    set->epoch = epoch;
    return true;
}

double input_sets_due(const struct input_sets *sets)
{
    return sets->due;
}

void input_sets_look(struct input_sets *sets)
{
    struct error ignored;
    files_expire(sets->files);
    sets->due = INFINITY;
    VEC_EACH (set, &sets->sets)
        if ((*set)->large)
            refresh(sets, *set, &ignored);
}

struct input_set *input_sets_get(struct input_sets *sets, const char *pattern, const struct strings *ignore,
                                 struct error *error)
{
    buf_truncate(&sets->key, 0);
    pack_text(&sets->key, pattern);
    VEC_EACH (ignored, ignore)
        if (matters(sets, pattern, *ignored))
            pack_text(&sets->key, *ignored);
    uint32_t number = map_intern(&sets->keys, sets->arena, sets->key.data, sets->key.len);
    if (number == sets->sets.len) {
        struct input_set *set = ARENA_NEW(sets->arena, struct input_set);
        set->pattern = arena_strdup(sets->arena, pattern);
        VEC_EACH (ignored, ignore)
            if (matters(sets, pattern, *ignored))
                VEC_ADD(sets->arena, &set->ignore, arena_strdup(sets->arena, *ignored));
        VEC_ADD(sets->arena, &sets->sets, set);
    }
    struct input_set *set = sets->sets.items[number];
    if (set->large && set->epoch != files_epoch(sets->files, "") && clock_steady() >= sets->due)
        input_sets_look(sets);
    return set->large || refresh(sets, set, error) ? set : NULL;
}

bool input_sets_changed(struct input_sets *sets)
{
    struct error ignored;
    for (size_t i = 0; i < sets->sets.len && !sets->changed; i++)
        refresh(sets, sets->sets.items[i], &ignored);
    return sets->changed;
}

size_t input_sets_count(const struct input_sets *sets)
{
    return sets->sets.len;
}

const struct input_set *input_sets_at(const struct input_sets *sets, size_t index)
{
    return sets->sets.items[index];
}
