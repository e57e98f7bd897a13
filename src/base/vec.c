#include "base/vec.h"

#include "base/buf.h"

#include <string.h>

void *vec_grow(struct arena *arena, void *items, size_t *cap, size_t size)
{
    size_t old = *cap;
    *cap = old ? old * 2 : 4;
    if (!arena)
        return xrealloc(items, *cap, size);
    void *grown = arena_alloc(arena, *cap * size);
    return old ? memcpy(grown, items, old * size) : grown;
}

bool ids_contain(const struct ids *ids, uint32_t id)
{
    VEC_EACH (item, ids)
        if (*item == id)
            return true;
    return false;
}

bool strings_contain(const struct strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->len; i++)
        if (strcmp(strings->items[i], text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(struct strings *strings)
{
    VEC_SORT(strings, compare_strings);
    size_t kept = 0;
    for (size_t i = 0; i < strings->len; i++)
        if (kept == 0 || strcmp(strings->items[kept - 1], strings->items[i]) != 0)
            strings->items[kept++] = strings->items[i];
    strings->len = kept;
}

bool strings_sorted_contain(const struct strings *sorted, const char *text)
{
    return sorted->len &&
           bsearch((const void *)&text, (const void *)sorted->items, sorted->len, sizeof text, compare_strings);
}

char *strings_join(struct arena *arena, const struct strings *strings, const char *separator)
{
    struct buf joined = {0};
    for (size_t i = 0; i < strings->len; i++) {
        buf_puts(&joined, i ? separator : "");
        buf_puts(&joined, strings->items[i]);
    }
    return buf_finish(&joined, arena);
}
