/* Memory that is handed out piece by piece and freed all at once. A zeroed struct is an empty arena.
 * One arena belongs to one thread. */
#pragma once

#include "base/alloc.h"

#include <stdarg.h>
#include <stdbool.h>

struct arena {
    struct arena_block *block;
    struct arena_block *spare;
    struct arena_cleanup *cleanups;
    size_t used;
    size_t held; /* the bytes of all blocks in use */
};

/* A moment in an arena's life, to go back to. */
struct arena_mark {
    struct arena_block *block;
    struct arena_cleanup *cleanups;
    size_t used;
};

#define ARENA_NEW(arena, type) ((type *)arena_array(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_array(arena, count, sizeof(type)))

/* Zeroed memory, aligned for pointers, integers and doubles. */
__attribute__((returns_nonnull)) void *arena_array(struct arena *arena, size_t count, size_t size);
/* Memory with any content, aligned likewise. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *data, size_t size);
__attribute__((returns_nonnull)) char *arena_strndup(struct arena *arena, const char *text, size_t len);
__attribute__((returns_nonnull)) char *arena_strdup(struct arena *arena, const char *text);
__attribute__((returns_nonnull)) PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);

/* Calls release(object) when the arena is released, or rewound past this point. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);

struct arena_mark arena_mark(const struct arena *arena);
/* Frees what was allocated since the mark. */
void arena_rewind(struct arena *arena, struct arena_mark mark);
/* Frees everything but one block, which is kept for the next use. */
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

/* While it is withheld, a forked child gets next to none of the arena's pages, and must not touch it. Nothing of it may
 * be freed meanwhile. */
void arena_withhold(const struct arena *arena, bool withheld);
