#include "extract/partial_number.h"

#include "base/number.h"
#include "extract/pick.h"
#include "table/units.h"

#include <ctype.h>
#include <math.h>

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
static bool is_one_number(const struct span *span, const char *decimal)
{
    struct value number;
    const char *text = span->line + span->start;
    size_t len = span->end - span->start;
    if (isalpha((unsigned char)at(span, span->start - 1)) ||
        (is_one_of(span, span->end, "abcdefABCDEF") && !memchr(text, '.', len)))
        return false;
    if (decimal && *decimal == ',')
        return true;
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

static bool is_letter(const struct span *span, size_t offset)
{
    return isalpha((unsigned char)at(span, offset)) || (unsigned char)at(span, offset) >= 0x80;
}

/* The word after a number, if it can be a unit. Not so in `avg 5.2 min 4.9` and `5.2 s=3`. */
static struct span find_unit(const struct span *taken)
{
    struct span word = {taken->line, taken->len, taken->end, 0};
    while (is_one_of(&word, word.start, " \t"))
        word.start++;
    for (word.end = word.start; is_letter(&word, word.end) || (word.end > word.start && at(&word, word.end) == '/');)
        word.end++;
    size_t len = word.end - word.start;
    bool is_doubtful = (len == 1 && is_one_of(&word, word.start, "mhkKMG")) ||
                       (len == 3 && memcmp(word.line + word.start, "min", 3) == 0);
    if (is_one_of(&word, word.end, "=:_") || (word.start > taken->end && (is_doubtful || is_digit(&word, word.end))))
        word.end = word.start;
    return word;
}

/* Whether the blank at this offset is that of `1m 43s` or `2h 5m`. Not so in `bs=4m 12s` and `64m 1.2s`. */
static bool is_in_duration(const struct span *span, size_t blank)
{
    size_t before = blank - 2 - is_digit(span, blank - 3), after = blank + 2 + is_digit(span, blank + 2);
    return at(span, blank) == ' ' && is_one_of(span, blank - 1, "mh") && is_digit(span, before) &&
           (!before || is_one_of(span, before - 1, " \t(")) && is_digit(span, blank + 1) &&
           at(span, after) == (at(span, blank - 1) == 'h' ? 'm' : 's') && !is_letter(span, after + 1);
}

/* Whether minutes or hours, other than 0, stand before the piece, as in 1:02.50 and 1m2.5s. */
static bool follows_minutes(const struct span *taken, bool has_unit)
{
    size_t start = taken->start - 1 - is_in_duration(taken, taken->start - 1);
    bool in_clock = at(taken, start) == ':' && !has_unit && is_digit(taken, start + 2) && !is_digit(taken, start + 3);
    bool any = false;
    if (!in_clock && !is_one_of(taken, start, "mh"))
        return false;
    for (; is_digit(taken, start - 1) || (is_one_of(taken, start - 1, ":h") && is_digit(taken, start - 2)); start--)
        any |= is_one_of(taken, start - 1, "123456789");
    return any && !is_letter(taken, start - 1);
}

static const char *unit_reason(struct arena *arena, const struct span *taken, const struct span *match,
                               const char *source, const char *unit)
{
    struct span word = find_unit(taken);
    const char *text = taken->line + taken->start, *other = word.line + word.start;
    int len = (int)(taken->end - taken->start), other_len = (int)(word.end - word.start);
    double ratio = other_len && is_digit(taken, taken->end - 1) ? units_ratio(other, (size_t)other_len, unit) : 0;
    bool goes_on = at(taken, taken->end) == ':'
                       ? is_digit(taken, taken->end + 1) && is_digit(taken, taken->end + 2)
                       : word.start == taken->end && is_one_of(&word, word.end - 1, "mh") && is_digit(&word, word.end);
    goes_on |= is_in_duration(taken, taken->end) || is_in_duration(taken, taken->end + 1);
    if (units_is_time(unit) &&
        ((taken->end == match->end && goes_on) || (taken->start == match->start && follows_minutes(taken, ratio != 0))))
        return arena_printf(
            arena, "the pattern takes only %.*s of a time with minutes: match all of it, as \\d[\\d.:hms ]* does", len,
            text);
    /* Many tools write kB for KiB. A pattern that spells that out may say what it means. */
    bool is_renamed = fabs(ratio - 1) < 0.1 && memmem(source, strlen(source), other, (size_t)other_len);
    if (ratio == 0 || ratio == 1 || is_renamed)
        return NULL;
    return arena_printf(
        arena, "the pattern takes only %.*s of %.*s: match the unit inside the group, and it is converted to %s", len,
        text, (int)(word.end - taken->start), text, unit);
}

static const char *digits_reason(struct arena *arena, const struct log_query *query, struct span taken,
                                 const struct span *match, const char *decimal)
{
    const char *source = pattern_text(query->pattern), *line = taken.line;
    size_t size = taken.end - taken.start;
    if (!is_in_number(&taken, taken.start - 1, true) && at(&taken, taken.start - 1) != '-' &&
        !is_in_number(&taken, taken.end, true))
        return NULL;
    bool greedy = strstr(source, ".*(") || strstr(source, ".+(");
    bool walks_a_list = query->wants == LOG_EVERY && size == match->end - match->start && !decimal;
    struct span whole = widen(taken, taken.start == match->start || greedy, taken.end == match->end, !walks_a_list);
    /* A unit at the end of the piece is no part of the number. */
    struct span number = whole;
    while (number.end > taken.start && !is_digit(&number, number.end - 1))
        number.end--;
    if ((adds_only_digits(&whole, &taken) && !(greedy && whole.start < taken.start)) ||
        !is_one_number(&number, decimal) || number.end == taken.start || strstr(source, "(?=") ||
        strstr(source, "(?<=") || strstr(source, "\\K"))
        return NULL;
    const char *remedy = "match all of it, as [-+.\\de]+ does";
    if (greedy && taken.start > match->start)
        remedy = "write .*? in place of .*";
    else if (memchr(line + whole.start, ',', whole.end - whole.start))
        remedy = "match all of it, and set decimal to '.' if commas set off thousands, or else to ','";
    return arena_printf(arena, "the pattern takes only %.*s of the number %.*s: %s", (int)size, line + taken.start,
                        (int)(whole.end - whole.start), line + whole.start, remedy);
}

const char *partial_number_reason(struct arena *arena, const struct log_query *query, size_t group, const char *line,
                                  size_t len, const char *unit, const char *decimal)
{
    struct span match = {line, len, 0, 0}, taken = match;
    if (!pattern_group(query->pattern, 0, &match.start, &match.end) ||
        !pattern_group(query->pattern, group, &taken.start, &taken.end))
        return NULL;
    bool is_number = value_is_number(picker_type_text(line + taken.start, taken.end, decimal));
    match.end += match.start;
    taken.end += taken.start;
    const char *reason = is_number || unit ? digits_reason(arena, query, taken, &match, decimal) : NULL;
    return reason || !unit ? reason : unit_reason(arena, &taken, &match, pattern_text(query->pattern), unit);
}
