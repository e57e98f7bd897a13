#include "format/text_input.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum { PIECE = 256 << 10, MOST_UNUSED = 512 << 20 };

static bool read_piece(struct text_input *input, struct buf *out, size_t size, struct error *error)
{
    buf_reserve(out, size);
    while (size && !input->ended) {
        ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, out->data + out->len, size));
        if (got < 0)
            return FAIL_SYSTEM(error, "cannot read %s", input->name);
        out->len += (size_t)got;
        size -= (size_t)got;
        input->ended = !got;
    }
    out->data[out->len] = '\0';
    return true;
}

static void drop_start(struct buf *buf, size_t len)
{
    memmove(buf->data, buf->data + len, buf->len - len);
    buf_truncate(buf, buf->len - len);
}

/* Makes what was just read ready for use. */
static bool decode(struct text_input *input, struct error *error)
{
    struct buf *text = &input->text, *raw = &input->raw;
    if (input->encoding != ENCODING_BYTES)
        drop_start(raw, encoding_add_utf16(text, raw->data, raw->len, input->encoding));
    buf_add(text, "", 0);
    input->at = text->data;
    input->end = text->data + text->len;
    if (input->ended && raw->len)
        return FAIL(error, "%s is UTF-16 that ends in the middle of a character", input->name);
    const char *nul = memchr(text->data, '\0', text->len);
    if (!nul)
        return true;
    size_t line = input->line;
    for (const char *c = text->data; c < nul; c++)
        line += text_input_line_end(c) == 1;
    return FAIL(error, "%s:%zu: a NUL byte: the file is damaged, or is not text", input->name, line);
}

bool text_input_open(struct text_input *input, const char *path, const char *name, struct error *error)
{
    struct stat status;
    *input = (struct text_input){.name = name, .line = 1, .fd = file_open(path, &status, error)};
    if (input->fd < 0 || !read_piece(input, &input->raw, PIECE, error))
        return false;
    const char *kind = encoding_foreign_kind(input->raw.data, input->raw.len);
    if (kind)
        return FAIL(error, "%s is %s, not a table in CSV, TSV or JSON", name, kind);
    size_t mark_len;
    input->encoding = encoding_detect(input->raw.data, input->raw.len, &mark_len);
    drop_start(&input->raw, mark_len);
    if (input->encoding == ENCODING_BYTES) {
        input->text = input->raw;
        input->raw = (struct buf){0};
    }
    return decode(input, error);
}

bool text_input_more(struct text_input *input, struct error *error)
{
    drop_start(&input->text, (size_t)(input->at - input->text.data));
    size_t unused = input->text.len;
    if (unused >= MOST_UNUSED)
        return FAIL(error, "%s:%zu: a row or document is larger than the limit of %d MiB", input->name, input->line,
                    MOST_UNUSED >> 20);
    /* Doubling keeps the work linear for a caller that scans a long row again from its start. */
    struct buf *out = input->encoding == ENCODING_BYTES ? &input->text : &input->raw;
    return read_piece(input, out, unused > PIECE ? unused : PIECE, error) && decode(input, error);
}

bool text_input_all(struct text_input *input, struct error *error)
{
    return input->ended || (text_input_more(input, error) && text_input_all(input, error));
}

bool text_input_peek_line(struct text_input *input, size_t *len, struct error *error)
{
    for (;;) {
        *len = strcspn(input->at, "\r\n");
        if (input->ended || *len + 1 < (size_t)(input->end - input->at))
            return true;
        if (!text_input_more(input, error))
            return false;
    }
}

void text_input_skip_line(struct text_input *input, size_t len)
{
    input->at += len + text_input_line_end(input->at + len);
    input->line++;
}

void text_input_close(struct text_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
    buf_release(&input->text);
    buf_release(&input->raw);
}
