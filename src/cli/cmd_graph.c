#include "base/text.h"
#include "cli/sweep.h"
#include "recipe/link.h"

/* For the inside of a quoted Graphviz string. */
static void add_escaped(struct buf *out, const char *text)
{
    struct buf printable = {0};
    text_add_printable(&printable, text, strlen(text));
    for (const char *at = buf_text(&printable); *at; at++) {
        if (*at == '"' || *at == '\\')
            buf_putc(out, '\\');
        buf_putc(out, *at);
    }
    buf_release(&printable);
}

static void add_name(struct buf *out, const char *before, const char *name)
{
    buf_printf(out, "%s\"", before);
    add_escaped(out, name);
    buf_putc(out, '"');
}

static void add_node(struct buf *out, const struct recipe *recipe, const struct target *target)
{
    add_name(out, "  ", target->name);
    buf_puts(out, " [label=\"");
    add_escaped(out, target->name);
    const char *separator = "\\n";
    for (size_t axis = 0; axis < recipe->axes.len; axis++) {
        if (target->axes >> axis & 1) {
            buf_puts(out, separator);
            add_escaped(out, recipe->axes.items[axis].name);
            separator = ", ";
        }
    }
    buf_puts(out, "\"];\n");
}

static void add_edges(struct buf *out, const struct recipe *recipe, const struct target *target)
{
    VEC_EACH (need, &target->needs) {
        add_name(out, "  ", recipe->targets.items[need->target].name);
        add_name(out, " -> ", target->name);
        buf_printf(out, "%s%s;\n", need->gathers ? " [label=\"gathers\"]" : "",
                   need->in_run_key ? "" : " [style=dashed]");
    }
}

/* For each target, whether it was named or is needed by one that was. */
static const bool *find_wanted(struct sweep *sweep)
{
    const struct recipe *recipe = sweep->recipe;
    bool *wanted = ARENA_ARRAY(sweep->arena, bool, recipe->targets.len);
    sweep_select_all(sweep);
    VEC_EACH (target, &sweep->selection.targets)
        wanted[*target] = true;
    link_mark_needs(recipe, wanted);
    return wanted;
}

static int perform(struct arena *arena, struct console *console, const struct arguments *arguments)
{
    struct sweep sweep;
    struct error error;
    if (!sweep_load(&sweep, arena, console, arguments, &error))
        return console_fail(console, &error);
    sweep_recall(&sweep);
    /* With no settings at all, a required parameter need not keep anyone from seeing the graph. */
    if (!sweep_finish(&sweep, &error) && !settings_are_empty(&sweep.settings))
        return console_fail(console, &error);
    const struct recipe *recipe = sweep.recipe;
    const bool *wanted = find_wanted(&sweep);
    add_name(&console->pending, "digraph ", recipe->shown_path);
    buf_puts(&console->pending, " {\n  rankdir=LR;\n  node [shape=box];\n");
    VEC_EACH (target, &recipe->target_order) {
        if (wanted[*target]) {
            add_node(&console->pending, recipe, &recipe->targets.items[*target]);
            add_edges(&console->pending, recipe, &recipe->targets.items[*target]);
        }
    }
    buf_puts(&console->pending, "}\n");
    return EXIT_OK;
}

const struct subcommand cmd_graph = {
    .name = "graph",
    .usage = "[RECIPE] [TARGET...] [NAME=VALUE...]",
    .summary = "print the targets and their edges for Graphviz",
    .details = "Prints the targets, with their axes and what each needs, in the DOT language. To draw them, pipe that "
               "into 'dot -Tsvg'.",
    .options = OPTIONS_SETTINGS,
    .perform = perform,
};
