#include "cli/help.h"

#include "base/file.h"
#include "base/text.h"
#include "recipe/recipe.h"

enum { TERM_COLUMNS = 22, LINE_COLUMNS = 80 };

static void add_heading(struct console *console, const char *heading)
{
    buf_putc(&console->pending, '\n');
    console_print_line(console, COLOR_BOLD, heading);
}

/* Appends words from column `indent` on, in as many lines as they need. */
static void add_wrapped(struct buf *out, const char *text, size_t indent)
{
    struct buf printable = {0};
    text_add_printable(&printable, text, strlen(text));
    size_t column = indent;
    for (const char *word = buf_text(&printable); *(word += strspn(word, " "));) {
        size_t len = strcspn(word, " "), width = text_width(word, len);
        if (column > indent && column + 1 + width > LINE_COLUMNS) {
            buf_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        buf_printf(out, "%s%.*s", column > indent ? " " : "", (int)len, word);
        column += width + (column > indent);
        word += len;
    }
    buf_putc(out, '\n');
    buf_release(&printable);
}

static void add_entry(struct buf *out, const char *term, const char *meaning)
{
    size_t start = out->len;
    buf_puts(out, "  ");
    text_add_printable(out, term, strlen(term));
    size_t width = text_width(out->data + start, out->len - start);
    if (*meaning && width + 2 > TERM_COLUMNS)
        buf_printf(out, "\n%*s", TERM_COLUMNS, "");
    else if (*meaning)
        buf_printf(out, "%*s", (int)(TERM_COLUMNS - width), "");
    add_wrapped(out, meaning, TERM_COLUMNS);
}

static void add_options(struct arena *arena, struct console *console, const char *heading, option_set set)
{
    add_heading(console, heading);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option *option = option_get(id);
        if (!option_set_has(set, id))
            continue;
        struct buf term = {0};
        buf_puts(&term, option->letter ? arena_printf(arena, "-%c, --", option->letter) : "    --");
        buf_puts(&term, option->name);
        if (option->value)
            buf_printf(&term, option->value_is_optional ? "[=%s]" : " %s", option->value);
        add_entry(&console->pending, buf_finish(&term, arena), option->help);
    }
}

static void show_general(struct arena *arena, struct console *console)
{
    console_print(console, "Usage: xbench [COMMAND] [OPTION...] [RECIPE] [TARGET...] [NAME=VALUE...]\n\n"
                           "Runs a benchmark sweep, and after a change reruns only what is stale.\n"
                           "RECIPE is " DEFAULT_RECIPE " unless you name another.\n");
    add_heading(console, "Commands:");
    for (const struct subcommand *const *each = subcommands; *each; each++)
        add_entry(&console->pending, (*each)->name, (*each)->summary);
    add_options(arena, console, "Options of run:", cmd_run.options);
    add_options(arena, console, "Options of every command:", OPTIONS_COMMON);
    console_print(console, "\n'xbench COMMAND --help' describes a command.\n"
                           "'xbench RECIPE --help' lists a recipe's own options and targets.\n");
}

static void show_subcommand(struct arena *arena, struct console *console, const struct subcommand *subcommand)
{
    console_print(console, "Usage: xbench %s [OPTION...] %s\n\n", subcommand->name, subcommand->usage);
    add_wrapped(&console->pending, subcommand->details, 0);
    add_options(arena, console, "Options:", subcommand->options | OPTIONS_COMMON);
}

static const char *setting_term(struct arena *arena, const struct setting *setting)
{
    /* xbench's own option of that name wins. */
    if (option_find(setting->flag, strlen(setting->flag), 0) != OPTION_COUNT)
        return arena_printf(arena, "%s=VALUE%s", setting->name, setting->takes_many ? ",..." : "");
    return arena_printf(arena, "--%s%s%s", setting->flag, setting->is_switch ? "" : " VALUE",
                        setting->takes_many ? "..." : "");
}

static const char *setting_meaning(struct arena *arena, const struct setting *setting)
{
    struct strings notes = {0};
    if (setting->is_axis)
        VEC_ADD(arena, &notes, arena_printf(arena, "the axis %s", setting->name));
    if (setting->required)
        VEC_ADD(arena, &notes, "required");
    else if (setting->shown_default && *setting->shown_default)
        VEC_ADD(arena, &notes, arena_printf(arena, "default: %s", setting->shown_default));
    if (setting->choices.len)
        VEC_ADD(arena, &notes, arena_printf(arena, "choices: %s", strings_join(arena, &setting->choices, ", ")));
    const char *joined = strings_join(arena, &notes, "; ");
    if (!setting->help)
        return joined;
    return notes.len ? arena_printf(arena, "%s (%s)", setting->help, joined) : setting->help;
}

static void add_recipe(struct arena *arena, struct console *console, const struct recipe *recipe)
{
    if (recipe->settings.len)
        add_heading(console, arena_printf(arena, "Options of %s, also as NAME=VALUE:", recipe->shown_path));
    VEC_EACH (setting, &recipe->settings)
        add_entry(&console->pending, setting_term(arena, setting), setting_meaning(arena, setting));
    add_heading(console, arena_printf(arena, "Targets of %s:", recipe->shown_path));
    VEC_EACH (target, &recipe->targets)
        add_entry(&console->pending, target->name, target->description ? target->description : "");
}

static void show_recipe(struct arena *arena, struct console *console, const struct recipe *recipe)
{
    buf_puts(&console->pending, "Usage: xbench [COMMAND] [OPTION...] ");
    text_add_shell_word(&console->pending, recipe->shown_path);
    buf_puts(&console->pending, " [TARGET...] [NAME=VALUE...]\n");
    if (recipe->description) {
        buf_putc(&console->pending, '\n');
        add_wrapped(&console->pending, recipe->description, 0);
    }
    add_recipe(arena, console, recipe);
    console_print(console, "\n'xbench --help' lists xbench's commands and options.\n");
}

int help_show(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct error error;
    const struct recipe *recipe = NULL;
    if (arguments->recipe && !(recipe = recipe_load(arena, arguments->recipe, &error))) {
        console_fail(console, &error);
        return EXIT_USAGE;
    }
    if (recipe && !arguments->subcommand) {
        show_recipe(arena, console, recipe);
        return EXIT_OK;
    }
    if (arguments->subcommand)
        show_subcommand(arena, console, arguments->subcommand);
    else
        show_general(arena, console);
    /* A broken default recipe must not stand in the way of xbench's own help. */
    if (!recipe && !arguments->subcommand && file_exists(DEFAULT_RECIPE))
        recipe = recipe_load(arena, DEFAULT_RECIPE, &error);
    if (recipe)
        add_recipe(arena, console, recipe);
    return EXIT_OK;
}
