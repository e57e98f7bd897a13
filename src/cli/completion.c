#include "cli/completion.h"

#include "base/text.h"
#include "cli/examples.h"
#include "cli/settings.h"
#include "cli/subcommand.h"

#include <unistd.h>

struct completion {
    struct arena *arena;
    struct arguments arguments; /* the words before the cursor's */
    const struct subcommand *subcommand;
    const struct recipe *recipe; /* or NULL */
    const char *typed;
    const char *paths;
    struct buf lines;
};

/* The word is the first `kept` bytes of what was typed, and then `rest`. One that a line cannot carry is left out. */
static void offer(struct completion *completion, size_t kept, const char *rest, const char *description)
{
    if (!text_starts(rest, completion->typed + kept))
        return;
    struct buf *out = &completion->lines;
    const char *word = arena_printf(completion->arena, "%.*s%s", (int)kept, completion->typed, rest);
    size_t start = out->len;
    text_add_printable(out, word, strlen(word));
    if (!text_equal(buf_text(out) + start, word)) {
        buf_truncate(out, start);
        return;
    }
    buf_putc(out, '\t');
    if (description)
        text_add_printable(out, description, strlen(description));
    buf_putc(out, '\n');
}

static void offer_option_values(struct completion *completion, size_t kept, const struct option *option)
{
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        offer(completion, kept, *choice, NULL);
    if (option->value && text_equal(option->value, "DIR"))
        completion->paths = "folders";
}

static void offer_setting_values(struct completion *completion, size_t kept, const struct setting *setting)
{
    const char *comma = kept && setting->takes_many ? strrchr(completion->typed + kept, ',') : NULL;
    kept = comma ? (size_t)(comma + 1 - completion->typed) : kept;
    VEC_EACH (choice, &setting->choices)
        offer(completion, kept, *choice, NULL);
    if (setting->is_switch) {
        offer(completion, kept, "true", NULL);
        offer(completion, kept, "false", NULL);
    } else if (!setting->choices.len) {
        completion->paths = "files";
    }
}

/* `word` is --flag or NAME. */
static const struct setting *find_setting(const struct completion *completion, const char *word)
{
    if (!completion->recipe || !text_starts(word, "--"))
        return completion->recipe ? settings_find(completion->recipe, word) : NULL;
    VEC_EACH (setting, &completion->recipe->settings)
        if (text_equal(setting->flag, word + 2))
            return setting;
    return NULL;
}

/* `word` is --name, or letters that end with the option's. */
static const struct option *find_option(const char *word)
{
    size_t len = strlen(word);
    if (word[0] != '-' || len < 2)
        return NULL;
    enum option_id id = word[1] == '-' ? option_find(word + 2, len - 2, 0) : option_find_letter(word[len - 1], 0);
    return id == OPTION_COUNT ? NULL : option_get(id);
}

static void offer_after_equals(struct completion *completion)
{
    size_t len = strcspn(completion->typed, "=");
    const char *name = arena_strndup(completion->arena, completion->typed, len);
    const struct option *option = find_option(name);
    const struct setting *setting = find_setting(completion, name);
    if (option)
        offer_option_values(completion, len + 1, option);
    else if (setting)
        offer_setting_values(completion, len + 1, setting);
}

static void offer_options(struct completion *completion)
{
    struct arena *arena = completion->arena;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (subcommand_takes(completion->subcommand, id))
            offer(completion, 0, arena_printf(arena, "--%s", option_get(id)->name), option_get(id)->help);
    for (size_t i = 0; completion->recipe && i < completion->recipe->settings.len; i++) {
        const struct setting *setting = &completion->recipe->settings.items[i];
        if (option_find(setting->flag, strlen(setting->flag), 0) == OPTION_COUNT)
            offer(completion, 0, arena_printf(arena, "--%s", setting->flag), setting->help);
    }
}

static bool takes_recipe(const struct subcommand *subcommand)
{
    return strstr(subcommand->usage, "RECIPE") != NULL;
}

static void offer_operands(struct completion *completion)
{
    const struct arguments *arguments = &completion->arguments;
    const struct recipe *recipe = completion->recipe;
    bool is_first = !arguments->recipe && !arguments->words.len;
    for (const struct subcommand *const *each = subcommands; is_first && !arguments->subcommand && *each; each++)
        offer(completion, 0, (*each)->name, (*each)->summary);
    if (is_first && completion->subcommand == &cmd_init) {
        struct strings names = examples_list(completion->arena);
        VEC_EACH (name, &names)
            offer(completion, 0, *name, examples_describe(completion->arena, *name));
    }
    if (!arguments->recipe && takes_recipe(completion->subcommand))
        completion->paths = "recipes";
    if (completion->subcommand->operands == OPERANDS_COMMANDS)
        completion->paths = "files";
    if (recipe && strstr(completion->subcommand->usage, "TARGET"))
        VEC_EACH (target, &recipe->targets)
            offer(completion, 0, target->name, target->description);
    if (recipe && strstr(completion->subcommand->usage, "NAME=VALUE"))
        VEC_EACH (setting, &recipe->settings)
            offer(completion, 0, arena_printf(completion->arena, "%s=", setting->name), setting->help);
}

/* The recipe's option that the cursor's word would be a value of, or NULL. */
static const struct setting *open_setting(const struct completion *completion)
{
    const struct word *words = completion->arguments.words.items;
    size_t count = completion->arguments.words.len, at = count;
    while (at && words[at - 1].kind == WORD_PLAIN && words[at - 1].adjoins)
        at--;
    bool is_option = at && words[at - 1].kind == WORD_OPTION;
    const struct setting *setting = is_option ? find_setting(completion, words[at - 1].text) : NULL;
    return setting && !setting->is_switch && (at == count || setting->takes_many) ? setting : NULL;
}

static bool read_earlier_words(struct completion *completion, int argc, char **argv)
{
    struct arguments *arguments = &completion->arguments;
    struct error ignored;
    if (!arguments_parse(completion->arena, argc, argv, 0, arguments, &ignored))
        return false;
    VEC_EACH (folder, &arguments->folders)
        if (chdir(*folder) != 0)
            return false;
    arguments_find_recipe(arguments);
    completion->subcommand = arguments_subcommand(arguments);
    if (takes_recipe(completion->subcommand))
        completion->recipe =
            recipe_load(completion->arena, arguments->recipe ? arguments->recipe : DEFAULT_RECIPE, &ignored);
    return true;
}

static void offer_all(struct completion *completion, int argc, char **argv)
{
    if (!read_earlier_words(completion, argc, argv)) {
        const struct option *unfinished = find_option(argv[argc - 1]);
        if (unfinished)
            offer_option_values(completion, 0, unfinished);
        return;
    }
    const struct setting *setting = open_setting(completion);
    if (strchr(completion->typed, '='))
        offer_after_equals(completion);
    else if (completion->typed[0] == '-')
        offer_options(completion);
    else if (setting)
        offer_setting_values(completion, 0, setting);
    else
        offer_operands(completion);
}

void completion_write(struct arena *arena, int argc, char **argv, struct buf *out)
{
    struct completion completion = {.arena = arena, .typed = argc > 1 ? argv[argc - 1] : "", .paths = "none"};
    offer_all(&completion, argc > 1 ? argc - 1 : 1, argv);
    buf_printf(out, "%s\n%s", completion.paths, buf_text(&completion.lines));
    buf_release(&completion.lines);
}
