/* Why a job is not fresh, in words. */

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/inputs.h"
#include "plan/keys.h"
#include "store/status.h"

enum { MOST_OF_A_KIND = 10, SHOWN_COLUMNS = 60, HASH_AND_SPACE = 33 };

struct explaining {
    struct plan *plan;
    struct arena *arena;
    struct strings *causes;
};

/* Adds the line, made printable, unless it is there already. */
static void say(const struct explaining *explaining, const char *line)
{
    struct buf printable = {0};
    text_add_printable(&printable, line, strlen(line));
    line = buf_finish(&printable, explaining->arena);
    if (!strings_contain(explaining->causes, line))
        VEC_ADD(explaining->arena, explaining->causes, line);
}

#define SAY(explaining, ...) say(explaining, arena_printf((explaining)->arena, __VA_ARGS__))

static const char *show_file(const struct explaining *explaining, const char *name)
{
    if (text_starts(name, "$PATH/"))
        return arena_printf(explaining->arena, "the program %s", path_basename(name));
    return paths_show(&explaining->plan->store->paths, explaining->arena, name);
}

static const char *brief(const struct explaining *explaining, struct value value)
{
    const struct paths short_names = {".", "$output", "$dir"};
    if (value.kind == VALUE_NULL)
        return "nothing";
    const char *text = paths_unfold(&short_names, explaining->arena, value_string(explaining->arena, value));
    size_t len = strlen(text), fits = text_fit(text, len, SHOWN_COLUMNS);
    return arena_printf(explaining->arena, "'%.*s%s'", (int)fits, text, fits < len ? "..." : "");
}

/* Says what became of one name; a side that lacks it is null. */
typedef void describe_change(const struct explaining *, const char *name, struct value before, struct value now);

static const char *verb_for(struct value before, struct value now, const char *added, const char *removed,
                            const char *changed)
{
    if (before.kind == VALUE_NULL)
        return added;
    return now.kind == VALUE_NULL ? removed : changed;
}

static void file_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    SAY(explaining, "%s %s", show_file(explaining, name),
        verb_for(before, now, "is a new input", "is no longer an input", "changed"));
}

static void variable_change(const struct explaining *explaining, const char *name, struct value before,
                            struct value now)
{
    SAY(explaining, "the variable %s changed from %s to %s", name, brief(explaining, before), brief(explaining, now));
}

static void option_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    const char *from = brief(explaining, before), *to = brief(explaining, now);
    /* A service's commands have a stand-in for the port, and are too long to show. */
    if (text_equal(from, to) || text_equal(name, "setup") || text_equal(name, "reset"))
        SAY(explaining, "`%s` changed", name);
    else
        SAY(explaining, "`%s` changed from %s to %s", name, from, to);
}

static void written_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    SAY(explaining, "%s %s `files`", name, verb_for(before, now, "is new in", "has gone from", "changed in"));
}

static struct value stamp_output(struct value part)
{
    return part.kind == VALUE_TEXT && part.len >= HASH_AND_SPACE ? value_text(part.text + HASH_AND_SPACE)
                                                                 : value_null();
}

static void stamp_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    const char *from = brief(explaining, stamp_output(before)), *to = brief(explaining, stamp_output(now));
    if (text_equal(from, to))
        SAY(explaining, "the stamp %s changed", name);
    else
        SAY(explaining, "the stamp %s changed from %s to %s", name, from, to);
}

static void need_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    const struct recipe *recipe = explaining->plan->graph->recipe;
    if (before.kind == VALUE_NULL || now.kind == VALUE_NULL)
        SAY(explaining, "it %s needs %s", now.kind == VALUE_NULL ? "no longer" : "now", name);
    else if (recipe->targets.items[recipe_find_target(recipe, name)].serves)
        SAY(explaining, "the command or an input of the service %s changed", name);
    else
        SAY(explaining, "what %s made changed", name);
}

static void log_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    if (before.kind != VALUE_NULL && now.kind != VALUE_NULL)
        SAY(explaining, "the log of %s changed", name);
}

static void compare(const struct explaining *explaining, struct value before, struct value now,
                    describe_change *describe)
{
    size_t count = before.kind == VALUE_MAP ? before.len : 0, first = explaining->causes->len;
    struct map names = {0};
    for (size_t i = 0; i < count; i++)
        map_add(&names, before.fields[i].name, strlen(before.fields[i].name));
    bool *kept = ARENA_ARRAY(explaining->arena, bool, count);
    for (size_t i = 0; now.kind == VALUE_MAP && i < now.len; i++) {
        uint32_t at = map_find(&names, now.fields[i].name, strlen(now.fields[i].name));
        struct value old = at == NO_ID ? value_null() : before.fields[at].value;
        if (at != NO_ID)
            kept[at] = true;
        if ((at == NO_ID || !value_equal(old, now.fields[i].value)) && explaining->causes->len - first < MOST_OF_A_KIND)
            describe(explaining, now.fields[i].name, old, now.fields[i].value);
    }
    for (size_t i = 0; i < count && explaining->causes->len - first < MOST_OF_A_KIND; i++)
        if (!kept[i])
            describe(explaining, before.fields[i].name, before.fields[i].value, value_null());
    map_release(&names);
}

static struct value join_words(const struct explaining *explaining, const struct value *words, size_t count)
{
    struct strings texts = {0};
    for (size_t i = 0; i < count; i++)
        VEC_ADD(explaining->arena, &texts, value_string(explaining->arena, words[i]));
    return value_text(strings_join(explaining->arena, &texts, " "));
}

/* Shows only the words between the start and the end that the two share. */
static void argv_change(const struct explaining *explaining, struct value before, struct value now)
{
    size_t old_len = before.kind == VALUE_LIST ? before.len : 0, new_len = now.kind == VALUE_LIST ? now.len : 0,
           same = 0;
    while (same < old_len && same < new_len && value_equal(before.items[same], now.items[same]))
        same++;
    while (old_len > same && new_len > same && value_equal(before.items[old_len - 1], now.items[new_len - 1]))
        old_len--, new_len--;
    const char *from =
        old_len > same ? brief(explaining, join_words(explaining, before.items + same, old_len - same)) : NULL;
    const char *to =
        new_len > same ? brief(explaining, join_words(explaining, now.items + same, new_len - same)) : NULL;
    if (from && to && !text_equal(from, to))
        SAY(explaining, "the command changed from %s to %s", from, to);
    else if (!from != !to)
        SAY(explaining, "the command %s %s", to ? "gained" : "lost", to ? to : from);
    else
        say(explaining, "the command changed");
}

static void command_change(const struct explaining *explaining, const char *name, struct value before, struct value now)
{
    if (text_equal(name, "argv"))
        argv_change(explaining, before, now);
    else if (text_equal(name, "env") || text_equal(name, "files"))
        compare(explaining, before, now, text_equal(name, "env") ? variable_change : written_change);
    else
        option_change(explaining, name, before, now);
}

/* A large set is compared once, however many jobs share it. */
static void set_change(const struct explaining *explaining, struct input_set *set, struct value old)
{
    struct plan *plan = explaining->plan;
    const char *name = paths_name(&plan->store->paths, explaining->arena, set->pattern);
    struct hash sum;
    if (old.kind != VALUE_TEXT || !hash_parse(old.text, &sum)) {
        if (set->files.len > INPUT_SET_SMALL)
            SAY(explaining, "the files of %s changed", show_file(explaining, name));
        return;
    }
    if (hash_equal(sum, set->sum))
        return;
    if (!hash_equal(sum, set->explained)) {
        struct explaining own = {plan, explaining->arena, &(struct strings){0}};
        struct value listing = store_load_listing(plan->store, sum, own.arena);
        if (listing.kind == VALUE_MAP)
            compare(&own, listing, inputs_listing(plan->store->files, &set->files, own.arena), file_change);
        else
            SAY(&own, "the files of %s changed", show_file(explaining, name));
        set->explained = sum;
        set->changes = (struct strings){0};
        VEC_EACH (line, own.causes)
            VEC_ADD(plan->arena, &set->changes, arena_strdup(plan->arena, *line));
    }
    VEC_EACH (line, &set->changes)
        say(explaining, *line);
}

static void tree_change(const struct explaining *explaining, struct tree *tree, struct value old)
{
    size_t said = explaining->causes->len;
    if (!tree || old.kind != VALUE_TEXT || text_equal(old.text, hash_format(tree->set.sum).text))
        return;
    if (tree->revision)
        SAY(explaining, "the revision %s has other files now, those of %s", tree->name, tree->revision->id);
    else
        set_change(explaining, &tree->set, old);
    if (explaining->causes->len == said)
        say(explaining, "a mode or a link in the working tree changed");
}

/* A word that changed takes its file with it, which is not worth a line of its own. */
static void changed_word_file(const struct explaining *explaining, const char *name, struct value before,
                              struct value now)
{
    if (before.kind != VALUE_NULL && now.kind != VALUE_NULL)
        file_change(explaining, name, before, now);
}

static void word_file_change(const struct explaining *explaining, const char *name, struct value before,
                             struct value now)
{
    if (before.kind != VALUE_NULL && now.kind != VALUE_NULL && text_starts(name, "@/") && explaining->causes->len)
        return;
    file_change(explaining, name, before, now);
}

static bool explain_key(const struct explaining *explaining, const struct resolved *resolved, struct error *error)
{
    struct record record;
    enum record_state state = record_load(explaining->arena, resolved->scope->paths.dir, &record, error);
    if (state != RECORD_WHOLE)
        return state != RECORD_REFUSED;
    struct value before = record.parts, now = keys_parts(explaining->plan, explaining->arena, resolved);
    bool same_command = hash_equal(record.command_key, resolved->command_hash);
    const struct {
        const char *kind;
        describe_change *describe;
    } kinds[] = {
        {"command", command_change},
        {"executor", option_change},
        {"needs", need_change},
        {"logs", log_change},
        {"files", same_command ? word_file_change : changed_word_file},
        {"inputs", file_change},
        {"stamps", stamp_change},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        compare(explaining, value_get(before, kinds[i].kind), value_get(now, kinds[i].kind), kinds[i].describe);
    VEC_EACH (set, &resolved->sets)
        set_change(explaining, *set,
                   value_get(value_get(before, "sets"),
                             paths_name(&explaining->plan->store->paths, explaining->arena, (*set)->pattern)));
    tree_change(explaining, resolved->tree, value_get(value_get(before, "checkout"), JOB_TREE));
    return true;
}

static void explain_file(const struct explaining *explaining, const struct member *member)
{
    struct files *files = explaining->plan->store->files;
    const char *name = files_name(files, member->cause.file), *shown = show_file(explaining, name);
    const char *inside =
        path_below(member->resolved.scope->paths.dir, paths_absolute(&files->paths, explaining->arena, name));
    const char *fate = files_look(files, member->cause.file)->kind == FILE_ABSENT ? "was deleted" : "changed";
    if (member->cause.kind == CAUSE_APPEARED)
        SAY(explaining, "%s is new", shown);
    else if (member->cause.kind == CAUSE_SEARCH && files_look(files, member->cause.file)->kind != FILE_ABSENT)
        SAY(explaining, "a search path leads to another %s", path_basename(shown));
    else if (member->cause.kind == CAUSE_SEARCH)
        SAY(explaining, "a search path no longer leads to %s", shown);
    else if (member->cause.kind == CAUSE_UNIGNORED)
        SAY(explaining, "`ignore` no longer covers %s", shown);
    else if (member->cause.kind == CAUSE_CLASH)
        SAY(explaining, "another job overwrote %s", shown);
    else if (member->cause.kind == CAUSE_NOT_AS_MADE)
        SAY(explaining, "%s changed", shown);
    else if (member->cause.kind == CAUSE_SPOILED &&
             files_look(explaining->plan->store->files, member->cause.file)->kind == FILE_ABSENT)
        SAY(explaining, "its input %s was not there when it ended", shown);
    else if (member->cause.kind == CAUSE_SPOILED || member->cause.kind == CAUSE_OBSERVED_SPOILED)
        SAY(explaining, "%s was written while the job ran", shown);
    else if (member->cause.kind == CAUSE_MADE)
        SAY(explaining, "its output %s %s", inside ? inside : shown, fate);
    else
        SAY(explaining, "%s %s", shown, fate);
}

static const char *simple_cause(const struct explaining *explaining, const struct member *member)
{
    static const char *const lines[] = {
        [CAUSE_NONE] = "it is current, but not yet what it is paired with",
        [CAUSE_READ_KEY] = "how its result is read changed",
        [CAUSE_NO_RECORD] = "it has not run",
        [CAUSE_RUN_KEY] = "its inputs changed",
        [CAUSE_FACTS_LOST] = "the list of what it read is missing or damaged",
        [CAUSE_LIMIT] = "the limit or rule that ended it changed",
        [CAUSE_UNREADABLE] = "how its result is read changed",
        [CAUSE_PAIR] = "it must run together with what it is paired with",
        [CAUSE_CELL_DELETED] = "its cell's result.json was deleted",
        [CAUSE_PUT_BACK] = "a job needs the files that it wrote",
        [CAUSE_FORCED] = "--force asks for it",
        [CAUSE_RETRY] = "--retry-failed asks for it",
        [CAUSE_ALWAYS] = "it runs always",
        [CAUSE_NO_DEPFILE] = "it wrote no depfile",
        [CAUSE_TRANSIENT] = "its failure is transient",
    };
    const char *dir = member->resolved.scope->paths.dir;
    if (member->cause.kind != CAUSE_NO_RECORD || !file_exists(dir))
        return lines[member->cause.kind];
    return file_exists(path_join(explaining->arena, dir, JOB_RECORD)) ? "its record is damaged" : "it did not finish";
}

static void explain_waiting(const struct explaining *explaining, uint32_t job)
{
    const struct plan *plan = explaining->plan;
    const struct target *target = graph_target(plan->graph, job);
    for (size_t i = 0; i < target->needs.len; i++) {
        struct ids jobs = graph_group(plan->graph, graph_needed(plan->graph, job, i));
        size_t done = 0;
        while (done < jobs.len && (plan_state(plan, jobs.items[done]) == JOB_UNCHOSEN ||
                                   !status_is(plan->outcomes[jobs.items[done]].status, STATUS_PENDING)))
            done++;
        if (done < jobs.len)
            SAY(explaining, "it waits for %s", plan->graph->recipe->targets.items[target->needs.items[i].target].name);
    }
    if (!explaining->causes->len)
        say(explaining, plan_ruling(plan, job).kind == RULING_PENDING ? "it waits for the results that choose it"
                                                                      : "it waits for what it is paired with");
}

bool plan_explain_member(struct plan *plan, const struct member *member, struct arena *arena, struct strings *causes,
                         struct error *error)
{
    const struct explaining explaining = {plan, arena, causes};
    if (member->state == JOB_FRESH)
        return true;
    if (member->state == JOB_WAITING)
        explain_waiting(&explaining, member->job);
    else if (member->state == JOB_SKIPPED)
        SAY(&explaining, "%s did not pass", graph_target(plan->graph, member->blamed)->name);
    else if (member->state == JOB_BLOCKED)
        say(&explaining, member->resolved.blocked);
    else if (member->cause.file != NO_ID)
        explain_file(&explaining, member);
    else if (member->cause.kind == CAUSE_RUN_KEY && !explain_key(&explaining, &member->resolved, error))
        return false;
    if (!causes->len)
        say(&explaining, simple_cause(&explaining, member));
    return true;
}

bool plan_explain(struct plan *plan, uint32_t job, struct arena *arena, struct strings *causes, struct error *error)
{
    struct decision decision;
    *causes = (struct strings){0};
    const char *folder = plan->jobs[job].folder;
    if (plan->jobs[job].state == JOB_REREAD && folder)
        VEC_ADD(arena, causes, "how its result is read changed");
    else if (plan->jobs[job].state == JOB_RESTORE && !text_starts(folder, ARCHIVE_FOLDER "/"))
        VEC_ADD(arena, causes, "its result is there under an earlier name");
    else if (plan->jobs[job].state == JOB_RESTORE)
        VEC_ADD(arena, causes, "an earlier result is current again");
    if (causes->len || !plan_decide(plan, job, arena, &decision, error))
        return causes->len;
    VEC_EACH (member, &decision)
        if (member->job == job)
            return plan_explain_member(plan, member, arena, causes, error);
    return true;
}
