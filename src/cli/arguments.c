#include "cli/arguments.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/subcommand.h"

#include <ctype.h>
#include <math.h>

struct option_parser {
    struct arena *arena;
    struct arguments *arguments;
    char **next, **end;
    option_set unreserved; /* those that count */
    struct error *error;
};

static bool check_choice(const struct option *option, const char *value, struct error *error)
{
    size_t count = 0;
    for (; option->choices[count]; count++)
        if (text_equal(option->choices[count], value))
            return true;
    error_set(error, "--%s cannot be '%s'", option->name, value);
    if (text_equal(option->name, "format") && text_equal(value, "html"))
        error_hint(error, "'xbench report' writes report.html without any option");
    else
        error_suggest(error, value, option->choices, count);
    return false;
}

/* `value` is what was attached to the option, or NULL. */
static bool take_option(struct option_parser *parser, enum option_id id, const char *value)
{
    const struct option *option = option_get(id);
    if (value && !option->value)
        return FAIL(parser->error, "--%s takes no value", option->name);
    bool needs_value = option->value && (value || !option->value_is_optional);
    if (needs_value && !value && parser->next < parser->end)
        value = *parser->next++;
    if (needs_value && (!value || !*value))
        return FAIL(parser->error, "--%s needs a value: %s", option->name, option->value);
    if (value && option->choices && !check_choice(option, value, parser->error))
        return false;
    if (id == OPTION_PREPARE && arguments_has(parser->arguments, id))
        return FAIL(parser->error, "--prepare is given twice, but all commands share one");
    if (id == OPTION_DIRECTORY)
        VEC_ADD(parser->arena, &parser->arguments->folders, value);
    parser->arguments->options[id] = value ? value : "";
    return true;
}

/* Whether all of -nBj8 is xbench's. What is not, such as -fPIC, may be the value of a recipe's option. */
static bool letters_are_known(const struct option_parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        enum option_id id = option_find_letter(*letters, parser->unreserved);
        if (id == OPTION_COUNT || option_get(id)->value)
            return id != OPTION_COUNT;
    }
    return true;
}

static bool take_letters(struct option_parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        enum option_id id = option_find_letter(*letters, parser->unreserved);
        if (option_get(id)->value)
            return take_option(parser, id, letters[1] ? letters + 1 : NULL);
        if (!take_option(parser, id, NULL))
            return false;
    }
    return true;
}

static enum word_kind classify(const char *text)
{
    if (text[0] == '-' && text[1] && !isdigit((unsigned char)text[1]) && text[1] != '.')
        return WORD_OPTION;
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '-' || (unsigned char)*end >= 0x80)
        end++;
    return end > text && *end == '=' ? WORD_ASSIGNMENT : WORD_PLAIN;
}

/* Sets *taken if the option is one of xbench's. */
static bool try_option(struct option_parser *parser, const char *text, bool *taken)
{
    if (text[1] != '-') {
        *taken = letters_are_known(parser, text + 1);
        return !*taken || take_letters(parser, text + 1);
    }
    const char *equals = strchrnul(text, '=');
    enum option_id id = option_find(text + 2, (size_t)(equals - text - 2), parser->unreserved);
    *taken = id != OPTION_COUNT;
    return !*taken || take_option(parser, id, *equals ? equals + 1 : NULL);
}

static void find_subcommand(struct arguments *arguments)
{
    size_t at = 0;
    while (at < arguments->words.len && arguments->words.items[at].kind == WORD_ASSIGNMENT)
        at++;
    if (at == arguments->words.len || arguments->words.items[at].kind != WORD_PLAIN)
        return;
    arguments->subcommand = subcommand_find(arguments->words.items[at].text);
    if (arguments->subcommand)
        arguments_drop_word(arguments, at);
}

bool arguments_parse(struct arena *arena, int argc, char **argv, option_set unreserved, struct arguments *arguments,
                     struct error *error)
{
    *arguments = (struct arguments){0};
    struct option_parser parser = {arena, arguments, argv + (argc > 0), argv + argc, unreserved, error};
    for (bool literal = false, adjoins = false; parser.next < parser.end;) {
        const char *text = *parser.next++;
        enum word_kind kind = literal ? WORD_LITERAL : classify(text);
        bool taken = false;
        if (kind == WORD_OPTION && text_equal(text, "--"))
            literal = taken = true;
        else if (kind == WORD_OPTION && !try_option(&parser, text, &taken))
            return false;
        if (!taken)
            VEC_ADD(arena, &arguments->words, {text, kind, adjoins});
        adjoins = !taken;
    }
    find_subcommand(arguments);
    return true;
}

void arguments_take_as_target(struct arena *arena, struct arguments *arguments)
{
    struct word target = {arguments->subcommand->name, WORD_PLAIN, false};
    VEC_ADD(arena, &arguments->words, target);
    memmove(arguments->words.items + 1, arguments->words.items, (arguments->words.len - 1) * sizeof target);
    arguments->words.items[0] = target;
    arguments->subcommand = NULL;
}

void arguments_drop_word(struct arguments *arguments, size_t index)
{
    struct word *word = &arguments->words.items[index];
    memmove(word, word + 1, (--arguments->words.len - index) * sizeof *word);
}

/* A target may well be named like a program in the same folder, and a job's name has a slash. */
static bool looks_like_recipe(const char *word, bool first, enum operands operands)
{
    if (text_ends(word, ".yaml") || text_ends(word, ".yml"))
        return true;
    struct stat status;
    bool is_file = first && stat(word, &status) == 0 && S_ISREG(status.st_mode);
    if (strchr(word, '/') || text_ends(word, ".json"))
        return is_file || (first && operands == OPERANDS_TARGETS);
    return is_file && !file_exists(DEFAULT_RECIPE);
}

void arguments_find_recipe(struct arguments *arguments)
{
    bool first = true;
    if (arguments_subcommand(arguments)->operands == OPERANDS_COMMANDS)
        return;
    for (size_t i = 0; i < arguments->words.len && arguments->words.items[i].kind != WORD_OPTION; i++) {
        const struct word *word = &arguments->words.items[i];
        if (word->kind == WORD_ASSIGNMENT)
            continue;
        if (looks_like_recipe(word->text, first, arguments_subcommand(arguments)->operands)) {
            arguments->recipe = word->text;
            arguments_drop_word(arguments, i);
            return;
        }
        first = false;
    }
}

const struct subcommand *arguments_subcommand(const struct arguments *arguments)
{
    return arguments->subcommand ? arguments->subcommand : &cmd_run;
}

static bool refuse_for_command(struct arena *arena, const struct subcommand *subcommand, enum option_id id,
                               struct error *error)
{
    struct strings takers = {0};
    for (const struct subcommand *const *other = subcommands; *other; other++)
        if (subcommand_takes(*other, id))
            VEC_ADD(arena, &takers, (*other)->name);
    error_set(error, "'%s' does not take --%s", subcommand->name, option_get(id)->name);
    error_hint(error, "it is an option of: %s", strings_join(arena, &takers, ", "));
    if (subcommand->operands == OPERANDS_COMMANDS)
        error_hint(error, "put each command in quotes, with its arguments");
    return false;
}

bool arguments_check(struct arena *arena, const struct arguments *arguments, struct error *error)
{
    const struct subcommand *subcommand = arguments_subcommand(arguments);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (arguments_has(arguments, id) && !subcommand_takes(subcommand, id))
            return refuse_for_command(arena, subcommand, id, error);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        for (enum option_id other = 0; arguments_has(arguments, id) && other < OPTION_COUNT; other++)
            if (arguments_has(arguments, other) && option_set_has(option_get(id)->excludes, other))
                return FAIL(error, "--%s and --%s cannot be used together", option_get(id)->name,
                            option_get(other)->name);
    return true;
}

void arguments_refuse_option(struct arena *arena, const struct arguments *arguments, const char *word,
                             struct strings flags, struct error *error)
{
    const struct subcommand *subcommand = arguments_subcommand(arguments);
    const char *wrong = arena_strndup(arena, word, strcspn(word, "=")), *own = strings_join(arena, &flags, ", ");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(subcommand, id))
            VEC_ADD(arena, &flags, arena_printf(arena, "--%s", option_get(id)->name));
    const char *nearest = text_nearest(wrong, flags.items, flags.len);
    error_set(error, "unknown option %s", wrong);
    if (nearest)
        error_hint(error, "did you mean %s?", nearest);
    else if (*own)
        error_hint(error, "the recipe's options are %s; 'xbench %s --help' lists xbench's", own, subcommand->name);
    else
        error_hint(error, "'xbench %s --help' lists the options; a recipe's own go after its path", subcommand->name);
}

bool arguments_within(const struct arguments *arguments, double *percent, struct error *error)
{
    const char *text = arguments->options[OPTION_WITHIN];
    struct value number;
    if (!text)
        return true;
    *percent = text_ends(text, "%") && number_read(text, strlen(text) - 1, &number) ? value_as_double(number) : NAN;
    return (*percent > 0 && *percent < 100) ||
           FAIL(error, "--within takes a percentage such as 2%%, below 100%%, not '%s'", text);
}
