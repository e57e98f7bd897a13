#include "plan/idle_builds.h"

#include "base/path.h"
#include "base/text.h"

static uint64_t mix(uint64_t key, const char *text, size_t len)
{
    const uint64_t both[] = {key, hash_short(text, len)};
    return hash_short(both, sizeof both);
}

static uint64_t key_of(const struct fact *built)
{
    uint64_t key = mix(hash_short(&built->hash, sizeof built->hash), built->name, strlen(built->name));
    return mix(key, built->subject, strcspn(built->subject, " "));
}

/* Whether the scope has had two settings. The first of them may be that of a record that has since been replaced. */
static bool has_several(struct notes *notes, uint64_t scope, const char *variables)
{
    uint64_t these = mix(scope, variables, strlen(variables) + 1), several = mix(scope, "", 0);
    if (!notes_have(notes, these)) {
        notes_add(notes, notes_have(notes, scope) ? several : scope);
        notes_add(notes, these);
    }
    return notes_have(notes, several);
}

/* Another target may well leave the variables out, as `make install` does. So between targets only the values of the
 * same variables are compared. */
bool idle_builds_meet(struct notes *notes, const char *target, const struct fact *built, bool is_new)
{
    uint64_t file = key_of(built), names = mix(file, "=", 1);
    for (const char *line = built->value; *line; line += *line == '\n') {
        names = mix(names, line, strcspn(line, "=\n"));
        line += strcspn(line, "\n");
    }
    bool in_target = has_several(notes, mix(file, target, strlen(target)), built->value);
    bool in_recipe = has_several(notes, names, built->value);
    bool left = text_ends(built->subject, FACT_LEFT);
    uint64_t made_so = mix(mix(file, "", 0), built->value, strlen(built->value));
    if (!left)
        notes_add(notes, made_so);
    return (in_target || in_recipe) && (left ? !notes_have(notes, made_so) : is_new);
}

static uint64_t edit_key(struct hash run_key, const struct fact *built)
{
    return mix(key_of(built), (const char *)&run_key, sizeof run_key);
}

bool idle_builds_missed_edit(struct notes *notes, struct hash run_key, const struct fact *built)
{
    return text_ends(built->subject, FACT_LEFT) && notes_have(notes, edit_key(run_key, built));
}

/* Few Makefiles rebuild for the system's headers. */
static bool is_for_building(const char *name)
{
    const char *base = path_basename(name);
    return !text_starts(name, "/usr/") &&
           (path_has_extension(name, COMPILED_EXTENSIONS "h.hh.hpp.hxx.cuh.inc.inl.mk.") || text_ends(base, "akefile"));
}

static bool was_edited_after(struct files *files, const struct fact *fact, int64_t time)
{
    if (fact->kind != FACT_CONTENT || hash_is_zero(fact->hash) || !is_for_building(fact->name))
        return false;
    uint32_t id = files_id(files, fact->name);
    struct error ignored;
    bool same;
    return files_look(files, id)->stat.changed > time && files_has_hash(files, id, fact->hash, &same, &ignored) &&
           !same;
}

void idle_builds_compare(struct store *store, const struct observation *before, const struct observation *now,
                         struct hash run_key, struct arena *arena)
{
    struct facts used = {0}, facts = {0};
    const struct fact *newest = NULL;
    int64_t built_at = 0;
    if (!observation_load(store->paths.output, now, arena, &facts, NULL))
        return;
    VEC_EACH (fact, &facts) {
        if (fact->kind != FACT_BUILT)
            continue;
        int64_t changed = files_look(store->files, files_id(store->files, fact->name))->stat.changed;
        newest = changed > built_at ? fact : newest;
        built_at = changed > built_at ? changed : built_at;
    }
    if (!newest || !observation_load(store->paths.output, before, arena, &used, NULL))
        return;
    VEC_EACH (fact, &used)
        if (was_edited_after(store->files, fact, built_at))
            notes_add(store->notes, edit_key(run_key, newest));
}
