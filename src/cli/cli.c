#include "cli/cli.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/settings.h"
#include "cli/subcommand.h"
#include "recipe/recipe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* Otherwise the next file to be opened would get the number of a closed stream, and with it xbench's messages. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && errno == EBADF && open("/dev/null", O_RDWR) < 0)
            return;
}

static bool change_folder(const struct arguments *arguments, struct error *error)
{
    VEC_EACH (folder, &arguments->folders)
        if (chdir(*folder) != 0)
            return FAIL(error, "cannot change to the folder %s: %s", *folder, strerror(errno));
    return true;
}

/* A recipe that is run as a program can only be given a command after its own path. A target of that name wins. */
static void find_command_after_recipe(struct arguments *arguments)
{
    if (arguments->subcommand || !arguments->recipe || !arguments->words.len)
        return;
    const struct word *first = arguments->words.items;
    const struct subcommand *named = first->kind == WORD_PLAIN ? subcommand_find(first->text) : NULL;
    if (!named || named->operands == OPERANDS_COMMANDS)
        return;
    struct arena arena = {0};
    struct error ignored;
    const struct recipe *recipe = recipe_load(&arena, arguments->recipe, &ignored);
    if (recipe && recipe_find_target(recipe, first->text) == NO_ID) {
        arguments->subcommand = named;
        arguments_drop_word(arguments, 0);
    }
    arena_release(&arena);
}

/* `time` is a good name for a target too. It is one if the rest of the line makes sense to a recipe that has it; or if
 * the line has nothing but a recipe that cannot be loaded, so that its mistake is shown. */
static bool names_a_target(struct arena *arena, const struct arguments *as_run, const char *name)
{
    const char *path = as_run->recipe ? as_run->recipe : DEFAULT_RECIPE;
    struct error ignored;
    struct settings settings;
    struct strings operands = {0};
    const struct recipe *recipe = file_exists(path) ? recipe_load(arena, path, &ignored) : NULL;
    if (!recipe) {
        size_t plain = 0;
        VEC_EACH (word, &as_run->words)
            plain += word->kind != WORD_ASSIGNMENT || strchr(word->text, ' ');
        return plain == 1 && file_exists(path) && (text_ends(path, ".yaml") || text_ends(path, ".yml"));
    }
    bool fits = recipe_find_target(recipe, name) != NO_ID &&
                settings_parse(arena, as_run, recipe, &settings, &operands, &ignored);
    VEC_EACH (operand, &operands)
        fits = fits && recipe_find_target(recipe, *operand) != NO_ID;
    for (size_t i = 0; fits && i < settings.assignments.len; i++)
        fits = settings_find(recipe, settings.assignments.items[i].name) != NULL;
    return fits;
}

/* The unreserved options of the command, less the recipe's own if it takes settings. */
static option_set options_left_by_recipe(struct arena *arena, const struct arguments *arguments)
{
    option_set options = arguments_subcommand(arguments)->options & OPTIONS_UNRESERVED;
    struct error ignored;
    if (!(arguments_subcommand(arguments)->options & OPTIONS_SETTINGS))
        return options;
    const struct recipe *recipe = recipe_load(arena, arguments->recipe ? arguments->recipe : DEFAULT_RECIPE, &ignored);
    for (size_t i = 0; recipe && i < recipe->settings.len; i++) {
        const char *flag = recipe->settings.items[i].flag;
        options &= ~((option_set)1 << option_find(flag, strlen(flag), options));
    }
    return options;
}

static bool read_line(struct arena *arena, int argc, char **argv, option_set unreserved, struct arguments *arguments,
                      struct error *error)
{
    if (!arguments_parse(arena, argc, argv, unreserved, arguments, error))
        return false;
    arguments_find_recipe(arguments);
    find_command_after_recipe(arguments);
    return true;
}

static bool has_unreserved_option(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (text_starts(argv[i], "--") &&
            option_set_has(OPTIONS_UNRESERVED, option_find(argv[i] + 2, strcspn(argv[i] + 2, "="), OPTIONS_UNRESERVED)))
            return true;
    return false;
}

/* Reads the line again, as `run` or with the options that only this command has. */
static bool settle_command(struct arena *arena, int argc, char **argv, struct arguments *arguments, struct error *error)
{
    const struct subcommand *named = arguments_subcommand(arguments);
    if (named->operands == OPERANDS_COMMANDS) {
        arguments_take_as_target(arena, arguments);
        arguments_find_recipe(arguments);
        if (names_a_target(arena, arguments, named->name))
            return true;
    }
    if (named->operands == OPERANDS_COMMANDS || !has_unreserved_option(argc, argv))
        return read_line(arena, argc, argv, named->options, arguments, error);
    /* A first reading finds the recipe, also after such an option; it may trip over one of the recipe's. */
    return (read_line(arena, argc, argv, named->options, arguments, error) ||
            read_line(arena, argc, argv, 0, arguments, error)) &&
           read_line(arena, argc, argv, options_left_by_recipe(arena, arguments), arguments, error);
}

static int dispatch(struct arena *arena, struct console *console, int argc, char **argv, struct arguments *arguments)
{
    struct error error;
    if (arguments_has(arguments, OPTION_VERSION)) {
        console_print(console, "%s\n", PACKAGE_STRING);
        return EXIT_OK;
    }
    if (!change_folder(arguments, &error) || !settle_command(arena, argc, argv, arguments, &error))
        return console_fail(console, &error);
    if (arguments_has(arguments, OPTION_HELP))
        return help_show(arena, console, arguments);
    if (!arguments_check(arena, arguments, &error))
        return console_fail(console, &error);
    return arguments_subcommand(arguments)->perform(arena, console, arguments);
}

/* Answers what only the build and the shells' completions ask. Returns false for any other command line. */
static bool answer_tool(struct arena *arena, int argc, char **argv, int *status)
{
    bool completes = argc > 1 && text_equal(argv[1], COMPLETION_OPTION);
    if (!completes && !(argc == 2 && text_equal(argv[1], MAN_PAGE_OPTION)))
        return false;
    struct console console;
    console_init(&console, "never");
    if (completes)
        completion_write(arena, argc - 1, argv + 1, &console.pending);
    else
        man_page_write(&console.pending);
    *status = console_finish(&console, EXIT_OK);
    return true;
}

int cli_main(struct arena *arena, int argc, char **argv)
{
    occupy_standard_descriptors();
    /* A write that fails is handled where it is made. To die of it could leave a change half done. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Were it ignored, as a parent may leave it, no child's exit status could be had. */
    signal(SIGCHLD, SIG_DFL);

    int status;
    if (answer_tool(arena, argc, argv, &status))
        return status;
    struct arguments arguments;
    struct console console;
    struct error error;
    bool parsed = arguments_parse(arena, argc, argv, 0, &arguments, &error);
    console_init(&console, arguments.options[OPTION_COLOR]);
    console.quiet = arguments_has(&arguments, OPTION_QUIET);
    console.verbose = arguments_has(&arguments, OPTION_VERBOSE);
    status = parsed ? dispatch(arena, &console, argc, argv, &arguments) : console_fail(&console, &error);
    return console_finish(&console, status);
}
