#include "cli/cli.h"

#include "base/text.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/man_page.h"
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
    if (!named)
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

static int dispatch(struct arena *arena, struct console *console, struct arguments *arguments)
{
    struct error error;
    if (arguments_has(arguments, OPTION_VERSION)) {
        console_print(console, "%s\n", PACKAGE_STRING);
        return EXIT_OK;
    }
    if (!change_folder(arguments, &error))
        return console_fail(console, &error);
    arguments_find_recipe(arguments);
    find_command_after_recipe(arguments);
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
    bool parsed = arguments_parse(arena, argc, argv, &arguments, &error);
    console_init(&console, arguments.options[OPTION_COLOR]);
    console.quiet = arguments_has(&arguments, OPTION_QUIET);
    console.verbose = arguments_has(&arguments, OPTION_VERBOSE);
    status = parsed ? dispatch(arena, &console, &arguments) : console_fail(&console, &error);
    return console_finish(&console, status);
}
