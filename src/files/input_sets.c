#include "files/input_sets.h"

#include "base/path.h"
#include "files/inputs.h"

struct input_sets {
    struct arena *arena;
    struct files *files;
    struct map keys;
    VEC(struct input_set *) sets;
    struct buf key;
    bool changed;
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
    *sets = (struct input_sets){.arena = arena, .files = files};
    arena_defer(arena, release, sets);
    return sets;
}

static bool is_in_output(const struct input_sets *sets, const char *path)
{
    return path_below(sets->files->places.output, path) != NULL;
}

/* Every job ignores its own folder. That must not keep jobs from sharing a set that cannot reach into it. */
static bool matters(const struct input_sets *sets, const char *pattern, const char *ignored)
{
    return is_in_output(sets, pattern) || !is_in_output(sets, ignored);
}

static bool refresh(struct input_sets *sets, struct input_set *set, struct error *error)
{
    uint32_t epoch = files_epoch(sets->files, is_in_output(sets, set->pattern) ? "@/" : "");
    if (set->epoch == epoch)
        return true;
    struct hash before = set->sum;
    if (!inputs_expand(sets->files, set->pattern, &set->ignore, &set->files, &set->matched, error) ||
        !inputs_sum(sets->files, &set->files, &set->sum, error)) {
        sets->changed = true;
        return false;
    }
    if (set->epoch && !hash_equal(before, set->sum)) {
        sets->changed = true;
        set->explained = (struct hash){{0}};
    }
    set->epoch = epoch;
    return true;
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
    return refresh(sets, sets->sets.items[number], error) ? sets->sets.items[number] : NULL;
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
