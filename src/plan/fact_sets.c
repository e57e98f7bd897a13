#include "plan/fact_sets.h"

#include "base/text.h"

struct fact_sets {
    struct arena *arena;
    struct files *files;
    const struct writers *writers;
    struct map numbers;
    VEC(struct fact_set *) sets;
    struct strings variables; /* as they are now */
    struct arena scratch;
};

static void release(void *object)
{
    struct fact_sets *sets = object;
    VEC_EACH (set, &sets->sets) {
        VEC_RELEASE(&(*set)->of_files);
        VEC_RELEASE(&(*set)->of_searches);
        free((void *)(*set)->searches.cwd);
    }
    VEC_RELEASE(&sets->sets);
    map_release(&sets->numbers);
    arena_release(&sets->scratch);
}

static struct strings split_lines(const char *text, struct arena *arena)
{
    struct strings lines = {0};
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        VEC_ADD(arena, &lines, arena_strndup(arena, text, (size_t)(end - text)));
    return lines;
}

struct fact_sets *fact_sets_new(struct arena *arena, struct files *files, const struct writers *writers)
{
    struct fact_sets *sets = ARENA_NEW(arena, struct fact_sets);
    *sets = (struct fact_sets){.arena = arena, .files = files, .writers = writers};
    sets->variables = split_lines(fact_variables(arena), arena);
    arena_defer(arena, release, sets);
    return sets;
}

static void compare_variables(const struct fact_sets *sets, const char *recorded, struct strings *moved)
{
    struct strings before = split_lines(recorded, sets->arena);
    VEC_EACH (line, &before)
        if (!strings_contain(&sets->variables, *line))
            VEC_ADD(sets->arena, moved, *line);
    VEC_EACH (line, &sets->variables) {
        size_t len = strcspn(*line, "="), at = 0;
        while (at < before.len && strncmp(before.items[at], *line, len + 1) != 0)
            at++;
        if (at == before.len)
            VEC_ADD(sets->arena, moved, arena_strndup(sets->arena, *line, len));
    }
}

struct fact_set *fact_sets_get(struct fact_sets *sets, struct hash hash)
{
    uint32_t number = map_intern(&sets->numbers, sets->arena, (const char *)&hash, sizeof hash);
    if (number == sets->sets.len) {
        VEC_PUSH(&sets->sets, ARENA_NEW(sets->arena, struct fact_set));
        *sets->sets.items[number] = (struct fact_set){.hash = hash, .lost = true};
    }
    struct fact_set *set = sets->sets.items[number];
    /* The job that runs because a set is lost may well write it again. */
    if (!set->lost || !fact_set_load(sets->files->paths.output, hash, sets->arena, &set->facts))
        return set;
    set->lost = false;
    VEC_EACH (fact, &set->facts) {
        set->in_output |= text_starts(fact->name, "@/");
        if (fact->kind == FACT_VARIABLES)
            compare_variables(sets, fact->value, &set->moved_variables);
    }
    return set;
}

/* `arena` is where the list lives. */
static void check(struct fact_sets *sets, const struct fact *fact, const struct search_paths *searches,
                  struct arena *arena, struct suspects *suspects)
{
    struct ids culprits = {0};
    fact_check(sets->files, searches, fact, &sets->scratch, &culprits);
    VEC_EACH (file, &culprits)
        VEC_ADD(arena, suspects, {fact, *file, true});
    if (!culprits.len && (fact->kind == FACT_CONTENT || fact->kind == FACT_SIZE_TIME) &&
        writers_version(sets->writers)) {
        uint32_t file = files_id(sets->files, fact->name);
        if (writers_have(sets->writers, file))
            VEC_ADD(arena, suspects, {fact, file, false});
    }
    arena_reset(&sets->scratch);
}

void fact_sets_check_loose(struct fact_sets *sets, const struct facts *facts, const struct search_paths *searches,
                           struct arena *arena, struct suspects *suspects)
{
    VEC_EACH (fact, facts)
        if (fact_is_input(fact))
            check(sets, fact, searches, arena, suspects);
}

static void hash_ahead(struct fact_sets *sets, const struct fact_set *set)
{
    struct ids ids = {0};
    VEC_EACH (fact, &set->facts)
        if (fact->kind == FACT_CONTENT && !hash_is_zero(fact->hash))
            VEC_PUSH(&ids, files_id(sets->files, fact->name));
    files_hash_many(sets->files, &ids);
    VEC_RELEASE(&ids);
}

static bool any_fails(const struct suspects *suspects)
{
    VEC_EACH (suspect, suspects)
        if (suspect->fails)
            return true;
    return false;
}

static bool is_current(const struct files *files, const uint32_t epochs[2], bool in_output)
{
    return epochs[0] == files->epoch && (!in_output || epochs[1] == files->output_epoch);
}

static bool are_same(const struct search_paths *kept, const struct search_paths *searches)
{
    bool same = kept->cwd && text_equal(kept->cwd, searches->cwd);
    for (size_t i = 0; same && i < COUNT_OF(kept->values); i++)
        same = text_equal(kept->values[i], searches->values[i]);
    return same;
}

/* One block holds all the text, and starts with the folder. */
static void keep_searches(struct search_paths *kept, const struct search_paths *searches)
{
    size_t size = strlen(searches->cwd) + 1;
    for (size_t i = 0; i < COUNT_OF(kept->values); i++)
        size += strlen(searches->values[i]) + 1;
    char *text = xrealloc((void *)kept->cwd, size, 1);
    kept->cwd = text;
    text = stpcpy(text, searches->cwd) + 1;
    for (size_t i = 0; i < COUNT_OF(kept->values); i++) {
        kept->values[i] = text;
        text = stpcpy(text, searches->values[i]) + 1;
    }
}

static void check_some(struct fact_sets *sets, const struct fact_set *set, const struct search_paths *searches,
                       bool of_searches, struct suspects *suspects, uint32_t epochs[2])
{
    suspects->len = 0;
    VEC_EACH (fact, &set->facts)
        if (fact_is_input(fact) && fact_is_search(fact) == of_searches)
            check(sets, fact, searches, NULL, suspects);
    epochs[0] = sets->files->epoch;
    epochs[1] = sets->files->output_epoch;
}

void fact_sets_check(struct fact_sets *sets, struct fact_set *set, const struct search_paths *searches, bool lenient)
{
    bool will_do = lenient && set->epochs[0] && !any_fails(&set->of_files);
    if (set->writers_version != writers_version(sets->writers) ||
        (!will_do && !is_current(sets->files, set->epochs, set->in_output))) {
        if (!set->epochs[0])
            hash_ahead(sets, set);
        check_some(sets, set, searches, false, &set->of_files, set->epochs);
        set->writers_version = writers_version(sets->writers);
    }
    will_do = lenient && !set->of_searches.len;
    if (!are_same(&set->searches, searches) || (!will_do && !is_current(sets->files, set->search_epochs, true))) {
        check_some(sets, set, searches, true, &set->of_searches, set->search_epochs);
        keep_searches(&set->searches, searches);
    }
}
