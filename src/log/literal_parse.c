/* Reads a pattern for the literals that it needs. It knows the common part of PCRE2's syntax, and on meeting anything
 * else it gives up, which is always safe. */
#include "log/literal.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_DEPTH = 16, LONG_ENOUGH = 6, NO_BYTE = -1, LINE_END = -2 };

struct parser {
    const char *at;
    bool unicode; /* then k and s have a third case that is not ASCII */
    bool lost;
    int depth;
};

enum quantity { ONCE, REPEATED, OPTIONAL };

static void parse_branches(struct parser *parser, struct literals *needed);

static bool take(struct parser *parser, const char *text)
{
    size_t len = strlen(text);
    if (strncmp(parser->at, text, len) != 0)
        return false;
    parser->at += len;
    return true;
}

static void take_span(struct parser *parser, const char *accepted)
{
    parser->at += strspn(parser->at, accepted);
}

static size_t merit(const struct literals *literals)
{
    size_t shortest = literals->count ? LONG_ENOUGH : 0;
    for (size_t i = 0; i < literals->count; i++)
        shortest = literals->items[i].len < shortest ? literals->items[i].len : shortest;
    return shortest ? shortest * (LITERALS_MOST + 1) - literals->count : 0;
}

static void keep_better(struct literals *best, const struct literals *other)
{
    if (merit(other) > merit(best))
        *best = *other;
}

static void end_run(struct literal *run, struct literals *best)
{
    if (!run->len)
        return;
    run->probes[1] = (uint8_t)(run->len - 1);
    keep_better(best, &(struct literals){.items = {*run}, .count = 1});
    run->len = 0;
}

/* Versions of PCRE2 differ on whether {,3} and { 3 } repeat. */
static bool may_start_count(const char *text)
{
    return text[0] == '{' && text[1] && strchr("0123456789, \t", text[1]);
}

static enum quantity parse_quantity(struct parser *parser)
{
    enum quantity quantity = ONCE;
    if (take(parser, "?") || take(parser, "*")) {
        quantity = OPTIONAL;
    } else if (take(parser, "+")) {
        quantity = REPEATED;
    } else if (may_start_count(parser->at)) {
        parser->at++;
        parser->lost |= !isdigit((unsigned char)*parser->at);
        quantity = *parser->at == '0' ? OPTIONAL : REPEATED;
        take_span(parser, "0123456789");
        take(parser, ",");
        take_span(parser, "0123456789");
        parser->lost |= !take(parser, "}");
    }
    if (quantity != ONCE && !take(parser, "?"))
        take(parser, "+");
    return quantity;
}

static void skip_class(struct parser *parser)
{
    take(parser, "^");
    take(parser, "]");
    while (!parser->lost && !take(parser, "]")) {
        if (take(parser, "[:")) {
            take_span(parser, "^abcdefghijklmnopqrstuvwxyz");
            parser->lost = !take(parser, ":]");
        } else if (take(parser, "\\")) {
            parser->lost = strchr("QEc", *parser->at++) != NULL;
        } else {
            parser->lost = take(parser, "[.") || take(parser, "[=") || !*parser->at++;
        }
    }
}

/* After the opening bracket. What a look-around needs is left out: it may be a negative one. */
static void parse_group(struct parser *parser, struct literals *needed)
{
    bool looks = take(parser, "?=") || take(parser, "?!") || take(parser, "?<=") || take(parser, "?<!");
    if (looks || take(parser, "?>") || take(parser, "?|")) {
        /* The branches follow at once. */
    } else if (take(parser, "?<") || take(parser, "?P<")) {
        while (text_is_name_character(*parser->at))
            parser->at++;
        parser->lost |= !take(parser, ">");
    } else if (take(parser, "?")) {
        take_span(parser, "imnsU-");
        if (take(parser, ")"))
            return;
        parser->lost |= !take(parser, ":");
    }
    parser->lost |= ++parser->depth > MOST_DEPTH;
    parse_branches(parser, needed);
    parser->depth--;
    parser->lost = parser->lost || !take(parser, ")");
    if (looks)
        *needed = (struct literals){0};
}

static int parse_escape(struct parser *parser)
{
    unsigned char c = (unsigned char)*parser->at++;
    if (c == 't')
        return '\t';
    if (c >= ' ' && c <= '~' && !isalnum(c))
        return c;
    parser->lost = !c || !strchr("dDsSwWhHvVRXbBAzZGKnrefa", c);
    return c == 'n' || c == 'r' || c == 'R' ? LINE_END : NO_BYTE;
}

/* Returns the byte that the atom stands for, or else fills `needed` as far as is known. */
static int parse_atom(struct parser *parser, struct literals *needed)
{
    parser->lost = may_start_count(parser->at);
    unsigned char c = (unsigned char)*parser->at++;
    if (c == '\\')
        return parse_escape(parser);
    if (c == '\n' || (c == '[' && (take(parser, "\\n]") || take(parser, "\\r\\n]") || take(parser, "\\n\\r]"))))
        return LINE_END;
    if (c == '(')
        parse_group(parser, needed);
    else if (c == '[')
        skip_class(parser);
    else if (strchr("*+?", c))
        parser->lost = true;
    else if (c < 0x80 && !strchr(".^$", c) && !(parser->unicode && strchr("kKsS", c)))
        return c;
    return NO_BYTE;
}

static void parse_sequence(struct parser *parser, struct literals *best)
{
    struct literal run = {0};
    bool line_end = false;
    *best = (struct literals){0};
    while (!parser->lost && !strchr("|)", *parser->at)) {
        struct literals inner = {0};
        int byte = parse_atom(parser, &inner);
        if (parser->lost)
            return;
        enum quantity quantity = parse_quantity(parser);
        line_end |= quantity != OPTIONAL && (byte == LINE_END || inner.line_end);
        if (byte >= 0 && quantity != OPTIONAL && run.len < LITERAL_MOST_BYTES)
            run.bytes[run.len++] = (unsigned char)(byte | LITERAL_FOLD);
        if (byte < 0 || quantity != ONCE)
            end_run(&run, best);
        if (quantity != OPTIONAL)
            keep_better(best, &inner);
    }
    end_run(&run, best);
    best->line_end = line_end;
}

static void parse_branches(struct parser *parser, struct literals *needed)
{
    bool known = true;
    *needed = (struct literals){.line_end = true};
    do {
        struct literals branch;
        parse_sequence(parser, &branch);
        needed->line_end &= branch.line_end;
        known = known && branch.count && needed->count + branch.count <= LITERALS_MOST;
        for (size_t i = 0; known && i < branch.count; i++)
            needed->items[needed->count++] = branch.items[i];
    } while (!parser->lost && take(parser, "|"));
    if (!known)
        needed->count = 0;
}

void literals_of_pattern(const char *pattern, struct literals *literals)
{
    struct parser parser = {.at = pattern};
    for (const char *at = pattern; *at; at++)
        parser.unicode |= (unsigned char)*at >= 0x80;
    parse_branches(&parser, literals);
    if (parser.lost || *parser.at)
        *literals = (struct literals){0};
}
