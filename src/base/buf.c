#include "base/buf.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void buf_reserve(struct buf *buf, size_t more)
{
    if (buf->data && buf->cap - buf->len > more)
        return;
    if (more > SIZE_MAX / 4)
        out_of_memory();
    size_t needed = buf->len + more + 1;
    size_t doubled = buf->cap ? buf->cap * 2 : 128;
    buf->cap = needed > doubled ? needed : doubled;
    buf->data = xrealloc(buf->data, buf->cap, 1);
    buf->data[buf->len] = '\0';
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    for (size_t room = 64;;) {
        buf_reserve(buf, room);
        va_list arguments;
        va_start(arguments, format);
        int len = vsnprintf(buf->data + buf->len, buf->cap - buf->len, format, arguments);
        va_end(arguments);
        if (len < 0)
            out_of_memory();
        room = (size_t)len;
        if (room < buf->cap - buf->len) {
            buf->len += room;
            return;
        }
    }
}

void buf_truncate(struct buf *buf, size_t len)
{
    buf->len = len;
    if (buf->data)
        buf->data[len] = '\0';
}

char *buf_finish(struct buf *buf, struct arena *arena)
{
    char *copy = arena_strndup(arena, buf_text(buf), buf->len);
    buf_release(buf);
    return copy;
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
