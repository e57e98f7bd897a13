#include "extract/partial_number.h"

#include "base/number.h"

#include <ctype.h>

enum { LONGEST_REST = 64 };

struct span {
    const char *line;
    size_t len, start, end;
};

/* NUL outside the line, on either side. */
static char at(const struct span *span, size_t offset)
{
    return offset < span->len ? span->line[offset] : '\0';
}

static bool is_digit(const struct span *span, size_t offset)
{
    return isdigit((unsigned char)at(span, offset));
}

static bool is_one_of(const struct span *span, size_t offset, const char *choices)
{
    return at(span, offset) && strchr(choices, at(span, offset));
}

static bool starts_exponent(const struct span *span, size_t offset)
{
    return is_one_of(span, offset, "eE") && is_digit(span, offset - 1) &&
           is_digit(span, offset + 1 + is_one_of(span, offset + 1, "+-"));
}

static bool is_in_number(const struct span *span, size_t offset, bool commas)
{
    if (is_one_of(span, offset, commas ? ".," : "."))
        return is_digit(span, offset - 1) && is_digit(span, offset + 1);
    return is_digit(span, offset) || starts_exponent(span, offset - is_one_of(span, offset, "+-"));
}

/* As in 1,234,567.5. */
static bool is_grouped(const struct span *span)
{
    size_t offset = span->start + is_one_of(span, span->start, "-"), first = offset;
    while (is_digit(span, offset))
        offset++;
    if (offset - first > 3 || is_one_of(span, span->start - 1, ","))
        return false;
    for (; offset < span->end && at(span, offset) == ','; offset += 4)
        if (!is_digit(span, offset + 2) || !is_digit(span, offset + 3))
            return false;
    return offset == span->end || (at(span, offset) == '.' && !memchr(span->line + offset, ',', span->end - offset));
}

/* Not so the digits in v1.2, 1.2.3, 4e2f or a list such as 1,2. */
static bool is_one_number(const struct span *span)
{
    struct value number;
    const char *text = span->line + span->start;
    size_t len = span->end - span->start;
    if (isalpha((unsigned char)at(span, span->start - 1)) ||
        (is_one_of(span, span->end, "abcdefABCDEF") && !memchr(text, '.', len)))
        return false;
    return memchr(text, ',', len) ? is_grouped(span) : number_read(text, len, &number);
}

static bool adds_only_digits(const struct span *whole, const struct span *taken)
{
    for (size_t offset = whole->start; offset < whole->end; offset++)
        if ((offset < taken->start || offset >= taken->end) && !is_digit(whole, offset))
            return false;
    return true;
}

static struct span widen(struct span taken, bool left, bool right, bool commas)
{
    struct span whole = taken;
    while (left && taken.start - whole.start < LONGEST_REST && is_in_number(&whole, whole.start - 1, commas))
        whole.start--;
    while (right && whole.end - taken.end < LONGEST_REST && is_in_number(&whole, whole.end, commas))
        whole.end++;
    if (left && at(&whole, whole.start - 1) == '-' &&
        (whole.start == 1 || is_one_of(&whole, whole.start - 2, " \t=:(")))
        whole.start--;
    return whole;
}

const char *cut_number_reason(struct arena *arena, const struct log_query *query, size_t group, const char *line,
                              size_t len)
{
    size_t match_start, match_size, start, size;
    if (!pattern_group(query->pattern, 0, &match_start, &match_size) ||
        !pattern_group(query->pattern, group, &start, &size))
        return NULL;
    struct span taken = {line, len, start, start + size};
    if (!is_in_number(&taken, start - 1, true) && at(&taken, start - 1) != '-' &&
        !is_in_number(&taken, taken.end, true))
        return NULL;
    const char *source = pattern_text(query->pattern);
    bool greedy = strstr(source, ".*(") || strstr(source, ".+(");
    bool walks_a_list = query->wants == LOG_EVERY && size == match_size;
    struct span whole =
        widen(taken, start == match_start || greedy, taken.end == match_start + match_size, !walks_a_list);
    struct value number;
    if ((adds_only_digits(&whole, &taken) && !(greedy && whole.start < start)) || !is_one_number(&whole) ||
        !number_read(line + start, size, &number) || strstr(source, "(?=") || strstr(source, "(?<=") ||
        strstr(source, "\\K"))
        return NULL;
    const char *remedy = greedy && start > match_start ? "write .*? in place of .*"
                         : memchr(line + whole.start, ',', whole.end - whole.start)
                             ? "match all of it, and remove its commas with replace()"
                             : "match all of it, as [-+.\\de]+ does";
    return arena_printf(arena, "the pattern takes only %.*s of the number %.*s: %s", (int)size, line + start,
                        (int)(whole.end - whole.start), line + whole.start, remedy);
}
