#include "console/causes.h"

#include "base/text.h"

enum { SHOWN_CAUSES = 12, SHOWN_JOBS = 3 };

struct ranked {
    uint32_t cause;
    size_t count;
};

size_t causes_add(struct causes *causes, const char *line, uint32_t job)
{
    uint32_t cause = map_intern(&causes->lines, &causes->arena, line, strlen(line));
    if (cause == causes->jobs.len)
        VEC_ADD(&causes->arena, &causes->jobs, (struct ids){0});
    struct ids *jobs = &causes->jobs.items[cause];
    VEC_ADD(&causes->arena, jobs, job);
    return jobs->len;
}

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return first->cause < second->cause ? -1 : 1;
}

static void add_jobs(const struct ids *jobs, const struct graph *graph, bool whole, struct buf *out)
{
    struct arena scratch = {0};
    const char *separator = whole ? "\n    " : ", ";
    size_t shown = whole || jobs->len <= SHOWN_JOBS + 1 ? jobs->len : SHOWN_JOBS;
    for (size_t i = 0; i < shown; i++) {
        buf_puts(out, i ? separator : "    ");
        buf_puts(out, graph_job_name(graph, jobs->items[i], &scratch));
        arena_reset(&scratch);
    }
    if (shown < jobs->len)
        buf_printf(out, " and %zu more", jobs->len - shown);
    buf_putc(out, '\n');
    arena_release(&scratch);
}

void causes_print(const struct causes *causes, const struct graph *graph, bool whole, struct buf *out)
{
    VEC(struct ranked) order = {0};
    for (uint32_t cause = 0; cause < causes->jobs.len; cause++)
        VEC_PUSH(&order, {cause, causes->jobs.items[cause].len});
    VEC_SORT(&order, compare_ranked);
    size_t shown = whole || order.len <= SHOWN_CAUSES + 1 ? order.len : SHOWN_CAUSES;
    for (size_t i = 0; i < shown; i++) {
        const struct map_key *line = &causes->lines.keys.items[order.items[i].cause];
        buf_puts(out, "  ");
        text_add_printable(out, line->data, line->len);
        buf_putc(out, '\n');
        add_jobs(&causes->jobs.items[order.items[i].cause], graph, whole, out);
    }
    if (shown < order.len)
        buf_printf(out, "  and %zu more causes; -v lists them all\n", order.len - shown);
    VEC_RELEASE(&order);
}

void causes_release(struct causes *causes)
{
    map_release(&causes->lines);
    arena_release(&causes->arena);
    *causes = (struct causes){0};
}
