#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/examples.h"
#include "cli/subcommand.h"
#include "recipe/recipe.h"

#include <fcntl.h>
#include <unistd.h>

static const char STARTER[] = "starter";

static bool read_name(struct arena *arena, const struct arguments *arguments, const char **name, struct error *error)
{
    VEC_EACH (word, &arguments->words) {
        if (word->kind == WORD_OPTION) {
            arguments_refuse_option(arena, arguments, word->text, (struct strings){0}, error);
            return false;
        }
    }
    if (arguments->words.len + (arguments->recipe != NULL) > 1)
        return FAIL(error, "'init' takes the name of one example, or none");
    *name = arguments->words.len ? arguments->words.items[0].text : arguments->recipe;
    if (*name && text_ends(*name, ".yaml"))
        *name = arena_strndup(arena, *name, strlen(*name) - strlen(".yaml"));
    return true;
}

static int refuse_name(struct arena *arena, struct console *console, const char *name, const struct strings *names)
{
    struct error error;
    const char *nearest = text_nearest(name, names->items, names->len);
    error_set(&error, "there is no example '%s'", name);
    if (nearest)
        error_hint(&error, "did you mean '%s'?", nearest);
    int status = console_fail(console, &error), width = 0;
    VEC_EACH (each, names)
        width = (int)strlen(*each) > width ? (int)strlen(*each) : width;
    struct buf list = {0};
    buf_puts(&list, "The examples are:\n");
    VEC_EACH (each, names)
        buf_printf(&list, "  %-*s  %s\n", width, *each, text_printable(arena, examples_describe(arena, *each)));
    console_tell(console, &list);
    buf_release(&list);
    return status;
}

static bool has_content(const struct embedded *file)
{
    struct buf content = {0};
    struct error ignored;
    bool same = file_read(file->name, file->len, &content, &ignored) && content.len == file->len &&
                memcmp(buf_text(&content), file->data, file->len) == 0;
    buf_release(&content);
    return same;
}

/* Examples may share sources, so one that is there already, unchanged, is not in the way. */
static bool choose_new(struct arena *arena, const struct example_files *files, struct example_files *absent,
                       struct error *error)
{
    VEC_EACH (file, files) {
        struct stat status;
        if (lstat((*file)->name, &status) != 0) {
            VEC_ADD(arena, absent, *file);
        } else if (file == files->items || !has_content(*file)) {
            error_set(error, "%s already exists, so nothing was written", (*file)->name);
            error_hint(error, "move it away, or start in an empty folder");
            return false;
        }
    }
    return true;
}

static bool create(struct arena *arena, const struct embedded *file, struct error *error)
{
    const char *folder = path_dirname(arena, file->name);
    if (*folder && !folder_make(folder, error))
        return false;
    int fd = open(file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->executable ? 0777 : 0666);
    if (fd < 0)
        return FAIL_SYSTEM(error, "cannot create %s", file->name);
    bool written = file_write_all(fd, file->data, file->len);
    if (close(fd) == 0 && written)
        return true;
    error_system(error, "cannot write %s", file->name);
    unlink(file->name);
    return false;
}

/* The recipe comes last, so that after a failure `init` can simply be tried again. */
static bool create_all(struct arena *arena, const struct example_files *files, struct error *error)
{
    for (size_t i = files->len; i--;)
        if (!create(arena, files->items[i], error))
            return false;
    return true;
}

/* The shortest command that runs the recipe, with a blank for each parameter that it requires. */
static const char *run_command(struct arena *arena, const char *start, const char *path)
{
    struct buf command = {0};
    struct error ignored;
    buf_puts(&command, start);
    const struct recipe *recipe = recipe_load(arena, path, &ignored);
    for (size_t i = 0; recipe && i < recipe->settings.len; i++)
        if (recipe->settings.items[i].required)
            buf_printf(&command, " %s=...", recipe->settings.items[i].name);
    return buf_finish(&command, arena);
}

static void tell_next(struct arena *arena, struct console *console, const struct arguments *arguments, const char *path)
{
    struct buf words = {0};
    buf_puts(&words, "xbench");
    VEC_EACH (folder, &arguments->folders) {
        buf_puts(&words, " -C ");
        text_add_shell_word(&words, *folder);
    }
    if (!text_equal(path, DEFAULT_RECIPE))
        buf_printf(&words, " %s", path);
    const char *start = buf_finish(&words, arena);
    console_print(console, "To run it:        %s\nFor its options:  %s --help\n", run_command(arena, start, path),
                  start);
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct error error;
    const char *name;
    if (!read_name(arena, arguments, &name, &error))
        return console_fail(console, &error);
    struct strings names = examples_list(arena);
    if (name && !strings_contain(&names, name))
        return refuse_name(arena, console, name, &names);
    struct example_files files = examples_files(arena, name ? name : STARTER), absent = {0};
    struct embedded recipe = *files.items[0];
    recipe.name = name ? recipe.name : DEFAULT_RECIPE;
    files.items[0] = &recipe;
    if (!choose_new(arena, &files, &absent, &error) || !create_all(arena, &absent, &error))
        return console_fail(console, &error);
    if (console->quiet)
        return EXIT_OK;
    console_print(console, "Wrote %s", recipe.name);
    if (absent.len > 1)
        console_print(console, " and %zu file%s that it uses", absent.len - 1, plural(absent.len - 1));
    console_print(console, ".\n");
    tell_next(arena, console, arguments, recipe.name);
    return EXIT_OK;
}

const struct subcommand cmd_init = {
    .name = "init",
    .usage = "[EXAMPLE]",
    .summary = "write a recipe to start from",
    .details = "Writes " DEFAULT_RECIPE ", a commented recipe that runs as it is. Given the name of an example, such "
               "as repeat-sweep, it copies that recipe with its sources; any other name lists the examples. It never "
               "overwrites a file.",
    .operands = OPERANDS_OTHER,
    .perform = perform,
};
