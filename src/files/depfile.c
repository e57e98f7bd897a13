#include "files/depfile.h"

#include "base/text.h"

/* Tools agree on little. A space is escaped by a backslash, and backslashes before a space by doubling. cc writes \#
 * and $$, where cargo leaves #, $ and : as they are. So # starts a comment only at the start of a line, and only the
 * first colon that ends a word ends the targets. */

struct depfile_parser {
    const char *at, *end;
    unsigned line;
    bool after_colon;
    struct buf word;
};

static char peek(const struct depfile_parser *parser, size_t ahead)
{
    return ahead < (size_t)(parser->end - parser->at) ? parser->at[ahead] : '\n';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* The length of a backslash and line end this far ahead, or 0. */
static size_t continuation(const struct depfile_parser *parser, size_t ahead)
{
    size_t len = peek(parser, ahead + 1) == '\r' ? 3 : 2;
    bool fits = ahead + len <= (size_t)(parser->end - parser->at);
    return fits && peek(parser, ahead) == '\\' && peek(parser, ahead + len - 1) == '\n' ? len : 0;
}

static bool ends_word(const struct depfile_parser *parser, size_t ahead)
{
    return is_blank(peek(parser, ahead)) || peek(parser, ahead) == '\n' || continuation(parser, ahead);
}

static void read_backslashes(struct depfile_parser *parser)
{
    size_t count = 1;
    while (peek(parser, count) == '\\' && !continuation(parser, count))
        count++;
    char next = peek(parser, count);
    bool before_space = next == ' ' || next == '\t';
    bool escapes = before_space ? count % 2 == 1 : next == '#' || next == ':';
    buf_add(&parser->word, parser->at, before_space ? count / 2 : count - escapes);
    parser->at += count;
    if (escapes)
        buf_putc(&parser->word, *parser->at++);
}

static void read_word(struct depfile_parser *parser)
{
    buf_truncate(&parser->word, 0);
    while (!ends_word(parser, 0)) {
        if (*parser->at == '\\') {
            read_backslashes(parser);
            continue;
        }
        char c = *parser->at++;
        if (c == ':' && !parser->after_colon && (ends_word(parser, 0) || peek(parser, 0) == '|')) {
            parser->after_colon = true;
            return;
        }
        parser->at += c == '$' && peek(parser, 0) == '$';
        buf_putc(&parser->word, c);
    }
}

static void skip_blanks(struct depfile_parser *parser)
{
    for (size_t len; (len = is_blank(peek(parser, 0)) ? 1 : continuation(parser, 0)); parser->at += len)
        parser->line += len > 1;
}

/* g++ has a phony target for each module, which leads to a file that the command has just written. */
static bool is_phony(const char *word)
{
    return text_equal(word, ".PHONY") || text_ends(word, ".c++m") || text_ends(word, ".c++-module");
}

static bool read_rule(struct depfile_parser *parser, struct arena *arena, struct strings *paths, struct error *error)
{
    parser->after_colon = false;
    skip_blanks(parser);
    if (peek(parser, 0) == '#')
        while (peek(parser, 0) != '\n')
            parser->at++;
    if (peek(parser, 0) == '\n')
        return true;
    bool counts = true, assigns = false;
    size_t before = paths->len;
    for (; peek(parser, 0) != '\n'; skip_blanks(parser)) {
        bool is_target = !parser->after_colon;
        read_word(parser);
        const char *word = buf_text(&parser->word);
        assigns |= is_target && text_equal(word, "+=");
        if (is_target)
            counts &= !assigns && !is_phony(word);
        else if (text_equal(word, "|"))
            counts &= paths->len > before;
        else if (counts && *word && !is_phony(word))
            VEC_ADD(arena, paths, arena_strdup(arena, word));
    }
    return parser->after_colon || assigns ||
           FAIL(error, "line %u is no rule: it lacks a colon and a space", parser->line);
}

bool depfile_parse(struct arena *arena, const char *text, size_t len, struct strings *paths, struct error *error)
{
    if (len && memchr(text, '\0', len))
        return FAIL(error, "it is not text");
    struct depfile_parser parser = {.at = text, .end = text + len, .line = 1};
    bool ok = true;
    for (; ok && parser.at < parser.end; parser.line++) {
        ok = read_rule(&parser, arena, paths, error);
        parser.at += parser.at < parser.end;
    }
    buf_release(&parser.word);
    return ok;
}
