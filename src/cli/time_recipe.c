#include "cli/time_recipe.h"

#include "base/number.h"
#include "base/text.h"
#include "format/json.h"
#include "table/stats.h"

#include <ctype.h>

enum { USUAL_PERCENT = 2, MOST_RUNS = 1000, MOST_ASKED_RUNS = 1000 * 1000 };

/* The axis that the text after a dollar sign names, as NAME or {NAME...}; or NULL. */
static const char *named_axis(const struct time_request *request, const char *text)
{
    text += *text == '{';
    VEC_EACH (axis, &request->settings.assignments) {
        size_t len = strlen(axis->name);
        if (text_starts(text, axis->name) && !isalnum((unsigned char)text[len]) && text[len] != '_')
            return axis->name;
    }
    return NULL;
}

static bool uses_axis(const struct time_request *request, const char *command, const char *name)
{
    for (const char *at = command; at && (at = strchr(at, '$'));) {
        const char *named = named_axis(request, ++at);
        if (named && text_equal(named, name))
            return true;
    }
    return false;
}

static bool check_axes(struct arena *arena, const struct time_request *request, struct error *error)
{
    VEC_EACH (axis, &request->settings.assignments) {
        if (strstr(" command preparation wall_time " TIME_TARGET " ", arena_printf(arena, " %s ", axis->name)))
            return FAIL(error, "an axis cannot be called '%s': 'time' has its own use for that name", axis->name);
        for (const struct assignment *earlier = request->settings.assignments.items; earlier < axis; earlier++)
            if (text_equal(earlier->name, axis->name))
                return FAIL(error, "the axis '%s' is given twice", axis->name);
        if (uses_axis(request, request->prepare, axis->name))
            return FAIL(error, "--prepare is the same for all cells, and cannot use $%s", axis->name);
        bool is_used = false;
        VEC_EACH (command, &request->commands)
            is_used |= uses_axis(request, *command, axis->name);
        if (!is_used) {
            error_set(error, "%s=%s makes an axis, but no command uses $%s", axis->name, axis->values.items[0],
                      axis->name);
            error_hint(error, "write $%s, with the command in single quotes so that your shell leaves it alone",
                       axis->name);
            return false;
        }
    }
    return true;
}

static bool check_command(const char *command, struct error *error)
{
    uint32_t character = 0;
    for (size_t at = 0, len = strlen(command); at < len && character != UTF8_INVALID;)
        at += utf8_decode(command + at, len - at, &character);
    if (character == UTF8_INVALID)
        return FAIL(error, "the command '%s' is not UTF-8", command);
    return command[strspn(command, " \t\n")] || FAIL(error, "a command is empty");
}

/* What to do in place of an option of hyperfine's; or NULL. */
static const char *advice_for(struct arena *arena, const char *word)
{
    static const char *const advice[][2] = {
        {" -N -S ", "there is no shell unless you add --shell, which is bash"},
        {" -i --ignore-failure ", "to let a command fail, add --shell and end it with `|| true`"},
        {" -P -L --parameter-scan --parameter-list ", "write n=1..8 or n=a,b, and $n in the commands"},
        {" -m -M --min-runs --max-runs ", "use --runs N, or --within P%"},
        {" --export-json --export-csv --export-markdown ", "use --format json, csv or md, and > FILE"},
        {" --input --show-output ", "add --shell, and use < FILE or > FILE in the command"},
    };
    const char *name = arena_printf(arena, " %.*s ", (int)strcspn(word, "="), word);
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (strstr(advice[i][0], name))
            return advice[i][1];
    return NULL;
}

static bool refuse_option(struct arena *arena, const struct arguments *arguments, const struct strings *commands,
                          const char *word, struct error *error)
{
    bool seems_unquoted = commands->len && !strchr(commands->items[0], ' ');
    arguments_refuse_option(arena, arguments, word, (struct strings){0}, error);
    if (advice_for(arena, word) && (word[1] == '-' || !seems_unquoted))
        error_hint(error, "%s", advice_for(arena, word));
    else if (!text_starts(error->hint, "did you mean"))
        error_hint(error, seems_unquoted ? "put each command in quotes, with its arguments"
                                         : "'xbench time --help' lists the options");
    return false;
}

/* With white space in it, NAME=TEXT may be a script, or a command that wants a shell. */
static bool makes_axis(const struct arguments *arguments, const char *text, struct assignment *axis)
{
    const struct time_request with_axis = {.settings.assignments = {axis, 1, 1}};
    bool is_used = false;
    VEC_EACH (word, &arguments->words)
        is_used |= word->kind == WORD_PLAIN && uses_axis(&with_axis, word->text, axis->name);
    return !strpbrk(text, " \t\n") || (is_used && !arguments_has(arguments, OPTION_SHELL));
}

static bool read_words(struct arena *arena, const struct arguments *arguments, struct time_request *request,
                       struct error *error)
{
    VEC_EACH (word, &arguments->words) {
        if (word->kind == WORD_OPTION)
            return refuse_option(arena, arguments, &request->commands, word->text, error);
        if (request->shell && !word->adjoins &&
            strstr(" bash sh dash zsh fish none ", arena_printf(arena, " %s ", word->text)))
            return FAIL(error, "--shell is always bash and takes no value, so '%s' would be timed", word->text);
        struct assignment axis = {.name = arena_strndup(arena, word->text, strcspn(word->text, "="))};
        if (word->kind == WORD_ASSIGNMENT && makes_axis(arguments, word->text, &axis)) {
            VEC_ADD(arena, &axis.values, strchr(word->text, '=') + 1);
            VEC_ADD(arena, &request->settings.assignments, axis);
        } else if (check_command(word->text, error)) {
            VEC_ADD(arena, &request->commands, word->text);
        } else {
            return false;
        }
    }
    if (request->commands.len > TIME_MOST_COMMANDS)
        return FAIL(error, "'time' takes at most %d commands; an axis can vary one further", TIME_MOST_COMMANDS);
    if (request->commands.len)
        return check_axes(arena, request, error);
    error_set(error, "'time' needs a command");
    error_hint(error, "for example: xbench time 'sleep 0.1' 'sleep 0.2'");
    return false;
}

static bool read_count(const struct arguments *arguments, enum option_id id, int least, int64_t *count,
                       struct error *error)
{
    const char *text = arguments->options[id];
    struct value number = text ? number_type_scalar(text, strlen(text)) : value_int(*count);
    if (text && (number.kind != VALUE_INT || number.integer < least || number.integer > MOST_ASKED_RUNS))
        return FAIL(error, "--%s takes a whole number from %d to %d, not '%s'", option_get(id)->name, least,
                    MOST_ASKED_RUNS, text);
    *count = number.integer;
    return true;
}

bool time_request_read(struct arena *arena, const struct arguments *arguments, struct time_request *request,
                       struct error *error)
{
    *request = (struct time_request){.prepare = arguments->options[OPTION_PREPARE],
                                     .shell = arguments_has(arguments, OPTION_SHELL),
                                     .within = USUAL_PERCENT,
                                     .warmup = 1};
    return read_words(arena, arguments, request, error) &&
           (!request->prepare || check_command(request->prepare, error)) &&
           read_count(arguments, OPTION_RUNS, 1, &request->runs, error) &&
           read_count(arguments, OPTION_WARMUP, 0, &request->warmup, error) &&
           arguments_within(arguments, &request->within, error);
}

char time_request_unexpanded(const struct time_request *request, const char *command)
{
    char quote = 0;
    for (const char *at = command; *at && !request->shell; at++) {
        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote ^= *at;
        else if (*at == '$' ? quote != '\'' && !named_axis(request, at + 1)
                            : !quote && (*at == '*' || (*at == '~' && (at == command || at[-1] == ' '))))
            return *at;
    }
    return 0;
}

/* As a quoted template in which only the request's axes, if it is given, stand for anything. */
static void add_template(struct buf *out, const struct time_request *request, const char *text)
{
    struct buf template = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '$' && !(request && named_axis(request, at + 1)))
            buf_putc(&template, '$');
        buf_putc(&template, *at);
    }
    json_write_text(out, buf_text(&template), template.len);
    buf_release(&template);
}

static void add_list(struct buf *out, struct arena *arena, struct value list)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < list.len; i++) {
        buf_puts(out, i ? ", " : "");
        if (list.items[i].kind == VALUE_TEXT)
            add_template(out, NULL, list.items[i].text);
        else
            buf_puts(out, value_string(arena, list.items[i]));
    }
    buf_puts(out, "]\n");
}

static void add_axes(struct buf *out, struct arena *arena, const struct time_request *request,
                     const struct graph *graph)
{
    if (request->settings.assignments.len || request->commands.len > 1)
        buf_puts(out, "axes:\n");
    for (size_t i = 0; i < request->settings.assignments.len; i++) {
        buf_printf(out, "  %s: ", request->settings.assignments.items[i].name);
        add_list(out, arena,
                 graph ? value_list(graph->axis_values[i].items, graph->axis_values[i].len) : value_list(NULL, 0));
    }
    if (request->commands.len == 1)
        return;
    for (size_t i = 0; i < request->commands.len; i++)
        buf_printf(out, "%s%c", i ? ", " : "  command: [", (int)('a' + i));
    buf_puts(out, "]\n");
}

static void add_prepare(struct buf *out, const struct time_request *request)
{
    buf_puts(out, "resources:\n  preparation:\n    prepare: [bash, -eo, pipefail, -c, ");
    add_template(out, NULL, request->prepare);
    buf_puts(out, "]\n");
}

static void add_commands(struct buf *out, const struct time_request *request)
{
    buf_puts(out, request->shell ? "    shell:" : "    run:");
    for (int i = 0; i < (int)request->commands.len; i++) {
        int indent = 6 + 2 * i;
        bool is_last = i + 1 == (int)request->commands.len;
        if (!is_last)
            buf_printf(out, "\n%*sif: command == '%c'\n%*sthen:", indent, "", 'a' + i, indent, "");
        buf_putc(out, ' ');
        add_template(out, request, request->commands.items[i]);
        if (!is_last)
            buf_printf(out, "\n%*selse:", indent, "");
    }
    buf_putc(out, '\n');
}

static void add_target(struct buf *out, const struct time_request *request)
{
    buf_puts(out, "targets:\n  " TIME_TARGET ":\n");
    add_commands(out, request);
    buf_printf(out, "    stdout: /dev/null\n    exclusive: true\n    warmup: %d\n", (int)request->warmup);
    if (request->runs)
        buf_printf(out, "    repeat: %d\n", (int)request->runs);
    else
        buf_printf(out, "    repeat: {min: %d, max: %d, within: %g%%}\n", STATS_LEAST_FOR_INTERVAL, MOST_RUNS,
                   request->within);
    buf_puts(out, request->commands.len > 1 ? "    paired: command\n" : "");
    buf_puts(out, request->prepare ? "    uses: preparation\n" : "");
    buf_puts(out, "    extract:\n      wall_time: {value: '${seconds}s', unit: s, better: lower}\n");
}

/* `ignore` is NULL for the recipe that is run. */
static const char *write_recipe(struct arena *arena, const struct time_request *request, const struct graph *graph,
                                const struct strings *ignore)
{
    struct buf out = {0};
    add_axes(&out, arena, request, graph);
    if (request->prepare)
        add_prepare(&out, request);
    add_target(&out, request);
    if (!ignore) {
        buf_puts(&out, "    ignore: /\n    observe: false\n");
    } else if (ignore->len) {
        buf_puts(&out, "    ignore: ");
        add_list(&out, arena, value_from_strings(arena, ignore));
    }
    buf_puts(&out, "reports:\n  times:\n    columns: [");
    VEC_EACH (axis, &request->settings.assignments)
        buf_printf(&out, "'%s', ", axis->name);
    buf_printf(&out, "%swall_time]\n    show: true\n", request->commands.len > 1 ? "command, " : "");
    if (request->commands.len > 1)
        buf_puts(&out, "  ratios:\n    compare: {value: wall_time, across: command, baseline: a}\n    show: true\n");
    return buf_finish(&out, arena);
}

const char *time_recipe_to_run(struct arena *arena, const struct time_request *request)
{
    return write_recipe(arena, request, NULL, NULL);
}

const char *time_recipe_to_save(struct arena *arena, const struct time_request *request, const struct graph *graph,
                                const struct strings *ignore)
{
    return write_recipe(arena, request, graph, ignore);
}
