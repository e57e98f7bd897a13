#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Lets AddressSanitizer see a read past a piece's end, or after a rewind. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { BLOCK_SIZE = 64 * 1024 - 64, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *previous;
    size_t size;
    char data[];
};

struct arena_cleanup {
    struct arena_cleanup *previous;
    void (*release)(void *);
    void *object;
};

static void add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = arena->spare;
    if (block && size <= block->size) {
        arena->spare = NULL;
    } else {
        size = size < BLOCK_SIZE ? BLOCK_SIZE : size;
        block = xmalloc(sizeof *block + size);
        block->size = size;
    }
    ASAN_POISON_MEMORY_REGION(block->data, block->size);
    block->previous = arena->block;
    arena->block = block;
    arena->used = 0;
    arena->held += block->size;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        out_of_memory();
    size_t padded = (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || padded > arena->block->size - arena->used)
        add_block(arena, padded);
    void *piece = arena->block->data + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return memset(arena_alloc(arena, total), 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t len)
{
    char *copy = arena_alloc(arena, len + 1);
    if (len)
        memcpy(copy, text, len);
    copy[len] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int len = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (len < 0)
        out_of_memory();
    char *copy = arena_strndup(arena, text, (size_t)len);
    free(text);
    return copy;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->block, arena->cleanups, arena->used};
}

void arena_rewind(struct arena *arena, struct arena_mark mark)
{
    for (; arena->cleanups != mark.cleanups; arena->cleanups = arena->cleanups->previous)
        arena->cleanups->release(arena->cleanups->object);
    while (arena->block != mark.block) {
        struct arena_block *block = arena->block;
        arena->block = block->previous;
        arena->held -= block->size;
        ASAN_POISON_MEMORY_REGION(block->data, block->size);
        if (!arena->spare && block->size == BLOCK_SIZE)
            arena->spare = block;
        else
            free(block);
    }
    arena->used = mark.used;
    if (arena->block)
        ASAN_POISON_MEMORY_REGION(arena->block->data + mark.used, arena->block->size - mark.used);
}

void arena_reset(struct arena *arena)
{
    arena_rewind(arena, (struct arena_mark){0});
}

void arena_release(struct arena *arena)
{
    arena_reset(arena);
    free(arena->spare);
    arena->spare = NULL;
}

void arena_withhold(const struct arena *arena, bool withheld)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (struct arena_block *block = arena->block; block; block = block->previous) {
        size_t before = -(uintptr_t)block->data % page;
        if (block->size >= before + page)
            madvise(block->data + before, (block->size - before) / page * page, withheld ? MADV_DONTFORK : MADV_DOFORK);
    }
}
