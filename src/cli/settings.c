#include "cli/settings.h"

#include "base/path.h"
#include "base/text.h"

#include <limits.h>
#include <unistd.h>

struct word_reader {
    struct arena *arena;
    const struct arguments *arguments;
    const struct recipe *recipe;
    size_t next;
};

const struct setting *settings_find(const struct recipe *recipe, const char *name)
{
    VEC_EACH (setting, &recipe->settings)
        if (text_equal(setting->name, name))
            return setting;
    return NULL;
}

static const char *before_equals(struct arena *arena, const char *word)
{
    return arena_strndup(arena, word, strcspn(word, "="));
}

static const struct setting *find_flag(struct word_reader *reader, const char *word, struct error *error)
{
    const char *flag = before_equals(reader->arena, word);
    struct strings flags = {0};
    VEC_EACH (setting, &reader->recipe->settings) {
        VEC_ADD(reader->arena, &flags, arena_printf(reader->arena, "--%s", setting->flag));
        if (text_equal(flags.items[flags.len - 1], flag))
            return setting;
    }
    arguments_refuse_option(reader->arena, reader->arguments, word, flags, error);
    return NULL;
}

/* An option's first value may look like anything but a long option. Further ones end where a setting starts. */
static bool next_is_value(struct word_reader *reader, bool first)
{
    if (reader->next == reader->arguments->words.len)
        return false;
    const struct word *word = &reader->arguments->words.items[reader->next];
    if (!word->adjoins || text_starts(word->text, "--"))
        return false;
    if (first || word->kind == WORD_PLAIN)
        return true;
    return word->kind == WORD_ASSIGNMENT && !settings_find(reader->recipe, before_equals(reader->arena, word->text));
}

static bool read_option(struct word_reader *reader, const char *word, struct assignment *assignment,
                        struct error *error)
{
    const struct setting *setting = find_flag(reader, word, error);
    if (!setting)
        return false;
    *assignment = (struct assignment){.name = setting->name, .as_option = true};
    struct strings *values = &assignment->values;
    const char *equals = strchr(word, '=');
    if (equals)
        VEC_ADD(reader->arena, values, equals + 1);
    if (equals || setting->is_switch)
        return true;
    while ((setting->takes_many || !values->len) && next_is_value(reader, !values->len))
        VEC_ADD(reader->arena, values, reader->arguments->words.items[reader->next++].text);
    if (values->len)
        return true;
    error_set(error, "--%s needs a value", setting->flag);
    error_hint(error, "write one that starts with a dash as --%s=VALUE", setting->flag);
    return false;
}

bool settings_parse(struct arena *arena, const struct arguments *arguments, const struct recipe *recipe,
                    struct settings *settings, struct strings *operands, struct error *error)
{
    *settings =
        (struct settings){.output = arguments->options[OPTION_OUTPUT], .executor = arguments->options[OPTION_EXECUTOR]};
    for (struct word_reader reader = {arena, arguments, recipe, 0}; reader.next < arguments->words.len;) {
        const struct word *word = &arguments->words.items[reader.next++];
        struct assignment assignment = {0};
        if (word->kind == WORD_ASSIGNMENT) {
            assignment.name = before_equals(arena, word->text);
            VEC_ADD(arena, &assignment.values, word->text + strlen(assignment.name) + 1);
        } else if (word->kind != WORD_OPTION) {
            VEC_ADD(arena, operands, word->text);
            continue;
        } else if (!read_option(&reader, word->text, &assignment, error)) {
            return false;
        }
        VEC_ADD(arena, &settings->assignments, assignment);
    }
    return true;
}

bool settings_are_empty(const struct settings *settings)
{
    return !settings->assignments.len && !settings->output && !settings->executor;
}

bool settings_apply(const struct settings *settings, struct recipe *recipe, struct error *error)
{
    if (settings->folder)
        recipe_set_typed_in(recipe, settings->folder);
    VEC_EACH (assignment, &settings->assignments) {
        const struct setting *setting = assignment->as_option ? settings_find(recipe, assignment->name) : NULL;
        const char *text = assignment->values.len ? assignment->values.items[0] : "";
        if (setting ? !recipe_set_option(recipe, setting, &assignment->values, error)
                    : !recipe_set(recipe, assignment->name, text, error))
            return false;
    }
    if (!recipe_finish(recipe, settings->output, error))
        return false;
    if (settings->executor)
        recipe->executor = text_equal(settings->executor, "slurm") ? EXECUTOR_SLURM : EXECUTOR_LOCAL;
    return true;
}

struct value settings_to_value(struct arena *arena, const struct settings *settings, const struct recipe *recipe)
{
    struct values assignments = {0};
    VEC_EACH (assignment, &settings->assignments) {
        struct fields fields = {0};
        VEC_ADD(arena, &fields, {"name", value_text(assignment->name)});
        VEC_ADD(arena, &fields, {"as_option", value_bool(assignment->as_option)});
        VEC_ADD(arena, &fields, {"values", value_from_strings(arena, &assignment->values)});
        VEC_ADD(arena, &assignments, value_map(fields.items, fields.len));
    }
    char folder[PATH_MAX];
    struct fields fields = {0};
    VEC_ADD(arena, &fields, {"assignments", value_list(assignments.items, assignments.len)});
    if (settings->output)
        VEC_ADD(arena, &fields, {"output", value_text(recipe->output)});
    if (settings->executor)
        VEC_ADD(arena, &fields, {"executor", value_text(settings->executor)});
    if (assignments.len && getcwd(folder, sizeof folder))
        VEC_ADD(arena, &fields, {"folder", value_text(arena_strdup(arena, folder))});
    return value_map(fields.items, fields.len);
}

static const char *text_field(struct value map, const char *name)
{
    struct value value = value_get(map, name);
    return value.kind == VALUE_TEXT ? value.text : NULL;
}

struct settings settings_from_value(struct arena *arena, struct value value)
{
    struct settings settings = {.output = text_field(value, "output"),
                                .executor = text_field(value, "executor"),
                                .folder = text_field(value, "folder")};
    struct value list = value_get(value, "assignments");
    for (size_t i = 0; list.kind == VALUE_LIST && i < list.len; i++) {
        struct value item = list.items[i], values = value_get(item, "values");
        struct assignment assignment = {.name = text_field(item, "name"),
                                        .as_option = value_is_true(value_get(item, "as_option"))};
        for (size_t j = 0; values.kind == VALUE_LIST && j < values.len; j++)
            VEC_ADD(arena, &assignment.values, value_string(arena, values.items[j]));
        if (assignment.name)
            VEC_ADD(arena, &settings.assignments, assignment);
    }
    return settings;
}

static void add_word(struct buf *out, const char *word)
{
    if (out->len)
        buf_putc(out, ' ');
    text_add_shell_word(out, word);
}

const char *settings_describe(struct arena *arena, const struct settings *settings, const struct recipe *recipe)
{
    struct buf out = {0};
    VEC_EACH (assignment, &settings->assignments) {
        const struct setting *setting = assignment->as_option ? settings_find(recipe, assignment->name) : NULL;
        const char *name = setting ? arena_printf(arena, "--%s", setting->flag) : assignment->name;
        if (assignment->values.len == 1) {
            add_word(&out, arena_printf(arena, "%s=%s", name, assignment->values.items[0]));
            continue;
        }
        add_word(&out, name);
        VEC_EACH (value, &assignment->values)
            add_word(&out, *value);
    }
    if (settings->output) {
        const char *inside = path_below(recipe->root, settings->output);
        add_word(&out, "--output");
        add_word(&out, inside ? inside : settings->output);
    }
    if (settings->executor) {
        add_word(&out, "--executor");
        add_word(&out, settings->executor);
    }
    return buf_finish(&out, arena);
}
