#include "log/text.h"

#include "base/text.h"

enum { ESC = 0x1b, BEL = 0x07, QUOTE_MOST = 240, QUOTE_BEFORE = 80 };

/* Takes one byte inside a sequence, as ECMA-48 lays them out. False for a byte that cannot be part of it. */
static bool step(struct log_cleaner *cleaner, unsigned char byte)
{
    if (cleaner->state == CLEAN_AFTER_CR) {
        cleaner->state = CLEAN_TEXT;
        return byte == '\n';
    }
    if (cleaner->state == CLEAN_STRING) {
        bool inside = byte != '\n' && byte != '\r' && byte != ESC;
        if (!inside || byte == BEL)
            cleaner->state = CLEAN_TEXT;
        return inside;
    }
    if (byte < ' ' || byte > '~') {
        cleaner->state = CLEAN_TEXT;
        return false;
    }
    if (cleaner->state == CLEAN_CSI)
        cleaner->state = byte < '@' ? CLEAN_CSI : CLEAN_TEXT;
    else if (cleaner->state == CLEAN_ESCAPE && byte == '[')
        cleaner->state = CLEAN_CSI;
    else if (cleaner->state == CLEAN_ESCAPE && strchr("]PX^_", byte))
        cleaner->state = CLEAN_STRING;
    else
        cleaner->state = byte < '0' ? CLEAN_INTERMEDIATE : CLEAN_TEXT;
    return true;
}

const char *log_skip_escape(const char *at, const char *end)
{
    struct log_cleaner cleaner = {CLEAN_ESCAPE};
    for (at++; at < end && cleaner.state != CLEAN_TEXT;)
        at += step(&cleaner, (unsigned char)*at);
    return at;
}

static size_t find_byte(const char *data, size_t from, size_t len, int byte)
{
    const char *found = memchr(data + from, byte, len - from);
    return found ? (size_t)(found - data) : len;
}

size_t log_clean(struct log_cleaner *cleaner, char *data, size_t len)
{
    size_t in = 0, out = 0, escape = find_byte(data, 0, len, ESC), cr = find_byte(data, 0, len, '\r');
    while (in < len) {
        if (cleaner->state != CLEAN_TEXT) {
            in += step(cleaner, (unsigned char)data[in]);
            continue;
        }
        if (escape < in)
            escape = find_byte(data, in, len, ESC);
        if (cr < in)
            cr = find_byte(data, in, len, '\r');
        size_t stop = escape < cr ? escape : cr;
        if (out != in)
            memmove(data + out, data + in, stop - in);
        out += stop - in;
        if (stop == len)
            break;
        if (stop == cr)
            data[out++] = '\n';
        cleaner->state = stop == cr ? CLEAN_AFTER_CR : CLEAN_ESCAPE;
        in = stop + 1;
    }
    return out;
}

/* Steps back to the start of a UTF-8 character. */
static size_t character_start(const char *text, size_t at)
{
    for (int i = 0; i < 3 && at > 0 && ((unsigned char)text[at] & 0xc0) == 0x80; i++)
        at--;
    return at;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

const char *log_quote(struct arena *arena, const char *text, size_t len, size_t focus)
{
    size_t start = 0, end = len;
    if (len > QUOTE_MOST && focus > QUOTE_BEFORE)
        start = character_start(text, focus - QUOTE_BEFORE);
    if (end - start > QUOTE_MOST)
        end = character_start(text, start + QUOTE_MOST);
    struct buf quote = {0};
    buf_puts(&quote, start ? "..." : "");
    bool cut = end < len;
    while (start < end && is_blank(text[start]))
        start++;
    while (start < end && is_blank(text[end - 1]))
        end--;
    text_add_printable(&quote, text + start, end - start);
    buf_puts(&quote, cut ? "..." : "");
    return buf_finish(&quote, arena);
}

const char *log_quote_match(struct arena *arena, const struct pattern *pattern, const char *line, size_t len)
{
    size_t start = 0, size;
    pattern_group(pattern, 0, &start, &size);
    const char *quote = log_quote(arena, line, len, start);
    return *quote ? quote : "an empty line";
}
