/* Small things about text: comparing, UTF-8, width on a terminal, quoting for a shell. */
#pragma once

#include "base/buf.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>

#define UTF8_INVALID UINT32_MAX
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix);

static inline bool text_is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Reads one character from len > 0 bytes, and returns how many it took. A wrong byte is UTF8_INVALID, and takes one. */
size_t utf8_decode(const char *text, size_t len, uint32_t *character);
void utf8_encode(struct buf *out, uint32_t character);

/* Appends text that cannot steer a terminal: a tab or line end becomes a space, and other control characters and
 * wrong bytes become escapes such as \x1b. */
void text_add_printable(struct buf *out, const char *text, size_t len);
/* The same in an arena. NULL stays NULL. */
const char *text_printable(struct arena *arena, const char *text);
/* The columns that printable text takes on a terminal, whatever the locale. */
size_t text_width(const char *text, size_t len);
/* How many bytes of printable text fit in so many columns. */
size_t text_fit(const char *text, size_t len, size_t columns);

/* How many hexadecimal digits follow a backslash and this letter, in Python and in YAML; or 0. */
static inline size_t text_escape_digits(char letter)
{
    return (letter == 'x') * 2U + (letter == 'u') * 4U + (letter == 'U') * 8U;
}

/* Appends one word for bash, quoted only if it must be. The result is printable. */
void text_add_shell_word(struct buf *out, const char *word);

/* The candidate that `wrong` is most likely a slip for, or NULL. */
const char *text_nearest(const char *wrong, const char *const *candidates, size_t count);
