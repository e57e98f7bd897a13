#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistr.h>
#include <uniwidth.h>

enum { LONGEST_COMPARED = 64 };

bool text_ends(const char *text, const char *suffix)
{
    size_t len = strlen(text), suffix_len = strlen(suffix);
    return len >= suffix_len && text_equal(text + len - suffix_len, suffix);
}

size_t utf8_decode(const char *text, size_t len, uint32_t *character)
{
    int count = u8_mbtoucr(character, (const uint8_t *)text, len);
    if (count > 0)
        return (size_t)count;
    *character = UTF8_INVALID;
    return 1;
}

void utf8_encode(struct buf *out, uint32_t character)
{
    uint8_t bytes[4];
    int count = u8_uctomb(bytes, character, sizeof bytes);
    if (count > 0)
        buf_add(out, bytes, (size_t)count);
    else
        buf_puts(out, UTF8_REPLACEMENT);
}

/* Overrides of the writing direction count too: they can reorder the rest of a line. */
static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == UTF8_INVALID ||
           (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

static void add_escaped(struct buf *out, const char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buf_printf(out, "\\x%02x", (unsigned char)bytes[i]);
}

void text_add_printable(struct buf *out, const char *text, size_t len)
{
    buf_reserve(out, len);
    for (size_t at = 0, count; at < len; at += count) {
        uint32_t character;
        count = utf8_decode(text + at, len - at, &character);
        if (!is_control(character))
            buf_add(out, text + at, count);
        else if (character == '\t' || character == '\n' || character == '\r')
            buf_putc(out, ' ');
        else
            add_escaped(out, text + at, count);
    }
}

static size_t measure(const char *text, size_t len, size_t most, size_t *width)
{
    size_t at = 0;
    for (*width = 0; at < len;) {
        uint32_t character;
        size_t count = utf8_decode(text + at, len - at, &character);
        /* A wrong byte or a control character, whose width is given as -1, is shown as one column. */
        size_t more = character < 0x80 ? 1 : (size_t)abs(uc_width(character, "UTF-8"));
        if (*width + more > most)
            break;
        *width += more;
        at += count;
    }
    return at;
}

const char *text_printable(struct arena *arena, const char *text)
{
    struct buf out = {0};
    if (!text)
        return NULL;
    text_add_printable(&out, text, strlen(text));
    return buf_finish(&out, arena);
}

size_t text_width(const char *text, size_t len)
{
    size_t width;
    measure(text, len, SIZE_MAX, &width);
    return width;
}

size_t text_fit(const char *text, size_t len, size_t columns)
{
    size_t width;
    return measure(text, len, columns, &width);
}

static bool has_control(const char *text, size_t len)
{
    uint32_t character = ' ';
    for (size_t at = 0; at < len && !is_control(character);)
        at += utf8_decode(text + at, len - at, &character);
    return is_control(character);
}

static void add_dollar_quoted(struct buf *out, const char *word, size_t len)
{
    buf_puts(out, "$'");
    for (size_t at = 0, count; at < len; at += count) {
        uint32_t character;
        count = utf8_decode(word + at, len - at, &character);
        if (character == '\n')
            buf_puts(out, "\\n");
        else if (character == '\'' || character == '\\')
            buf_printf(out, "\\%c", word[at]);
        else if (is_control(character))
            add_escaped(out, word + at, count);
        else
            buf_add(out, word + at, count);
    }
    buf_putc(out, '\'');
}

void text_add_shell_word(struct buf *out, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_@%+=:,./-";
    size_t len = strlen(word);
    if (len && strspn(word, plain) == len) {
        buf_add(out, word, len);
    } else if (has_control(word, len)) {
        add_dollar_quoted(out, word, len);
    } else {
        buf_putc(out, '\'');
        for (; *word; word++)
            buf_add(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
        buf_putc(out, '\'');
    }
}

/* Edits that turn a into b, ignoring case; swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
    size_t a_len = strnlen(a, LONGEST_COMPARED), b_len = strnlen(b, LONGEST_COMPARED);
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1U;
                best = MIN(best, cost[i - 1][j - 1] + (size_t)differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_len][b_len];
}

const char *text_nearest(const char *wrong, const char *const *candidates, size_t count)
{
    const char *nearest = NULL;
    size_t least = (strnlen(wrong, LONGEST_COMPARED) + 1) / 3 + 1;
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(wrong, candidates[i]);
        if (edits < least) {
            least = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}
