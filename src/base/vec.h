/* Arrays that grow. A zeroed vector is empty. A vector lives either on the heap (VEC_PUSH, VEC_RELEASE) or in one
 * arena (VEC_ADD), never both. Growing moves the items. The macros evaluate `vec` more than once. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define VEC_FIELDS(type) \
    type *items;         \
    size_t len, cap
#define VEC(type)         \
    struct {              \
        VEC_FIELDS(type); \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): `item` is declared, and may be a pointer. */
#define VEC_ADD(arena, vec, ...)                                                             \
    do {                                                                                     \
        __typeof__(*(vec)->items) item_ = __VA_ARGS__;                                       \
        if ((vec)->len == (vec)->cap)                                                        \
            (vec)->items = vec_grow(arena, (void *)(vec)->items, &(vec)->cap, sizeof item_); \
        (vec)->items[(vec)->len++] = item_;                                                  \
    } while (0)
#define VEC_PUSH(vec, ...) VEC_ADD(NULL, vec, __VA_ARGS__)
#define VEC_RELEASE(vec) (free((void *)(vec)->items), (vec)->items = NULL, (vec)->len = (vec)->cap = 0)
/* `item` points at each element in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->len; item++)
#define VEC_SORT(vec, compare) \
    ((vec)->len > 1 ? qsort((void *)(vec)->items, (vec)->len, sizeof *(vec)->items, compare) : (void)0)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

__attribute__((returns_nonnull)) void *vec_grow(struct arena *arena, void *items, size_t *cap, size_t size);

struct strings {
    VEC_FIELDS(const char *);
};

struct ids {
    VEC_FIELDS(uint32_t);
};

#define NO_ID UINT32_MAX

bool ids_contain(const struct ids *ids, uint32_t id);
bool strings_contain(const struct strings *strings, const char *text);
/* Sorts by bytes and drops repeats. */
void strings_sort_unique(struct strings *strings);
bool strings_sorted_contain(const struct strings *sorted, const char *text);
char *strings_join(struct arena *arena, const struct strings *strings, const char *separator);
