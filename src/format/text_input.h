/* A text file, read piece by piece: without its byte order mark, and with UTF-16 turned into UTF-8. */
#pragma once

#include "base/error.h"
#include "format/encoding.h"

struct text_input {
    const char *name;     /* for messages */
    const char *at, *end; /* what was read and is not used yet; *end is a NUL */
    size_t line;          /* of `at` */
    bool ended;           /* nothing follows `end` */

    int fd;
    enum encoding encoding;
    struct buf text, raw;
};

/* Reads the first piece. Call text_input_close whether or not this fails. */
bool text_input_open(struct text_input *input, const char *path, const char *name, struct error *error);
/* Reads on until the file ends or there is much more to use. This moves the text. A NUL byte is an error. */
bool text_input_more(struct text_input *input, struct error *error);
bool text_input_all(struct text_input *input, struct error *error);
/* Reads on until the line at input->at is whole, and gives its length without the line end. */
bool text_input_peek_line(struct text_input *input, size_t *len, struct error *error);
/* Uses up the line that text_input_peek_line measured. */
void text_input_skip_line(struct text_input *input, size_t len);
/* May be called again. */
void text_input_close(struct text_input *input);

/* The length of the line end at `at`, which is LF, CRLF or CR; or 0. */
static inline size_t text_input_line_end(const char *at)
{
    return *at == '\r' ? 1 + (at[1] == '\n') : *at == '\n';
}
