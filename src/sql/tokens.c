#include "sql/tokens.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\f\r");
        if (text_starts(at, "--")) {
            at += strcspn(at, "\n");
        } else if (text_starts(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static const char *word_end(const char *at)
{
    while (is_word_part(*at))
        at++;
    return at;
}

static const char *quote_end(const char *at)
{
    int close = *at == '[' ? ']' : *at;
    const char *end = strchr(at + 1, close);
    while (end && close != ']' && end[1] == close)
        end = strchr(end + 2, close);
    return end ? end + 1 : at + strlen(at);
}

static const char *number_end(const char *start)
{
    const char *at = word_end(start);
    if (*at == '.')
        at = word_end(at + 1);
    bool exponent = (*at == '+' || *at == '-') && (at[-1] == 'e' || at[-1] == 'E') && strncasecmp(start, "0x", 2) != 0;
    return exponent ? word_end(at + 1) : at;
}

static const char *mark_end(const char *at)
{
    static const char *const long_marks[] = {"->>", "->", "||", "<=", ">=", "<>", "<<", ">>", "==", "!="};
    for (size_t i = 0; i < COUNT_OF(long_marks); i++)
        if (text_starts(at, long_marks[i]))
            return at + strlen(long_marks[i]);
    return at + 1;
}

static const char *token_end(const char *at, enum sql_token_kind *kind)
{
    *kind = SQL_LITERAL;
    if (isdigit((unsigned char)at[*at == '.']))
        return number_end(at);
    if (*at == ':')
        return word_end(at + 1);
    if (*at == '\'')
        return quote_end(at);
    if ((*at == 'x' || *at == 'X') && at[1] == '\'')
        return quote_end(at + 1);
    *kind = SQL_NAME;
    if (strchr("\"`[", *at))
        return quote_end(at);
    *kind = is_word_part(*at) ? SQL_WORD : SQL_MARK;
    return *kind == SQL_WORD ? word_end(at) : mark_end(at);
}

struct sql_tokens sql_tokens_cut(struct arena *arena, const char *sql)
{
    struct sql_tokens tokens = {0};
    for (const char *at = skip_blanks(sql); *at;) {
        enum sql_token_kind kind;
        const char *end = token_end(at, &kind);
        VEC_ADD(arena, &tokens, {kind, at, (size_t)(end - at)});
        at = skip_blanks(end);
    }
    return tokens;
}

bool sql_token_is(const struct sql_tokens *tokens, size_t at, const char *choices)
{
    while (at < tokens->len && *choices) {
        size_t len = strcspn(choices, " ");
        if (len == tokens->items[at].len && strncasecmp(choices, tokens->items[at].text, len) == 0)
            return true;
        choices += len + (choices[len] == ' ');
    }
    return false;
}
