/* Bytes that grow, on the heap. A zeroed struct is empty. Once anything was added, data[len] is a NUL. */
#pragma once

#include "base/arena.h"

#include <string.h>

struct buf {
    char *data;
    size_t len, cap;
};

/* Makes room for `more` bytes and a NUL after them. */
void buf_reserve(struct buf *buf, size_t more);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
/* Shortens the content to len bytes, keeping the memory. */
void buf_truncate(struct buf *buf, size_t len);
/* Copies the content into the arena, with a NUL after it, and releases the buffer. */
__attribute__((returns_nonnull)) char *buf_finish(struct buf *buf, struct arena *arena);
void buf_release(struct buf *buf);

static inline void buf_add(struct buf *buf, const void *data, size_t len)
{
    if (!buf->data || buf->cap - buf->len <= len)
        buf_reserve(buf, len);
    if (len)
        memcpy(buf->data + buf->len, data, len);
    buf->len += len;
    buf->data[buf->len] = '\0';
}

static inline void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

static inline void buf_putc(struct buf *buf, char c)
{
    buf_add(buf, &c, 1);
}

/* The content as a C string, valid until the next change. */
static inline const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}
