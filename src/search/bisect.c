#include "search/bisect.h"

#include <math.h>

/* After so many places that say nothing, those between them are taken to say nothing either. */
enum { MOST_SILENT = 32 };

static const struct probe *find(const struct probe *probes, size_t count, uint32_t place)
{
    for (size_t i = 0; i < count; i++)
        if (probes[i].place == place)
            return &probes[i];
    return NULL;
}

static bool offer(struct bisection *bisection, const struct probe *probes, size_t count, uint32_t place)
{
    if (place < bisection->low || place >= bisection->high || find(probes, count, place))
        return false;
    bisection->next[bisection->next_count++] = place;
    return true;
}

static uint32_t next_tried(const struct probe *probes, size_t count, uint32_t from, uint32_t end)
{
    for (size_t i = 0; i < count; i++)
        if (probes[i].place >= from && probes[i].place < end)
            end = probes[i].place;
    return end;
}

/* Halves the widest gap between the open places that were tried, none of which says anything. Those tend to lie
 * together, so the two outer gaps go first. */
static void choose_next(struct bisection *bisection, const struct probe *probes, size_t count)
{
    struct gap {
        uint32_t start, width;
    } outer = {0}, inner = {0};
    size_t gaps = 0;
    for (uint32_t start = bisection->low, end; start <= bisection->high; start = end + 1, gaps++) {
        end = next_tried(probes, count, start, bisection->high);
        struct gap *widest = start == bisection->low || end == bisection->high ? &outer : &inner;
        if (end - start > widest->width)
            *widest = (struct gap){start, end - start};
    }
    struct gap gap = outer.width || gaps > MOST_SILENT ? outer : inner;
    if (gap.width)
        offer(bisection, probes, count, gap.start + gap.width / 2);
}

static void narrow(struct bisection *bisection, uint32_t place, bool is_past)
{
    if (place < bisection->low || place >= bisection->high)
        return;
    if (is_past)
        bisection->high = place;
    else
        bisection->low = place + 1;
}

struct bisection bisect_edge(uint32_t length, const struct probe *probes, size_t count)
{
    struct bisection bisection = {.high = length};
    for (size_t i = 0; i < count; i++)
        if (!isnan(probes[i].value))
            narrow(&bisection, probes[i].place, probes[i].value != 0);
    choose_next(&bisection, probes, count);
    return bisection;
}

static bool says_nothing(const struct probe *probe)
{
    return probe && isnan(probe->value);
}

struct bisection bisect_step(uint32_t length, const struct probe *probes, size_t count)
{
    struct bisection bisection = {.high = length};
    uint32_t first = 0, end = length;
    while (first < end && says_nothing(find(probes, count, first)))
        first++;
    while (first < end && says_nothing(find(probes, count, end - 1)))
        end--;
    bool has_ends = end - first >= 2 && first + (length - end) < MOST_SILENT;
    if (has_ends) {
        offer(&bisection, probes, count, first);
        offer(&bisection, probes, count, end - 1);
    }
    if (bisection.next_count)
        return bisection;
    if (!has_ends)
        return (struct bisection){.low = length, .high = length};
    const struct probe *near = find(probes, count, first), *far = find(probes, count, end - 1);
    if (near->value == far->value || isinf(near->value))
        return (struct bisection){.low = length, .high = length, .ends = {near, far}};
    bisection = (struct bisection){.low = first + 1, .high = end - 1, .ends = {near, far}};
    double middle = near->value / 2 + far->value / 2;
    for (size_t i = 0; i < count; i++) {
        double value = probes[i].value;
        if (!isnan(value))
            narrow(&bisection, probes[i].place,
                   isinf(value) || (far->value > near->value ? value > middle : value < middle));
    }
    choose_next(&bisection, probes, count);
    return bisection;
}
