#include "expr/lexer.h"

#include "base/number.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

size_t lexer_name_length(const char *text)
{
    size_t len = 0;
    while (!isdigit((unsigned char)*text) && text_is_name_character(text[len]))
        len++;
    return len;
}

static int base_of(const char *text)
{
    static const char marks[] = "xob";
    const char *mark = text[0] == '0' && text[1] ? strchr(marks, tolower((unsigned char)text[1])) : NULL;
    return mark ? (int[]){16, 8, 2}[mark - marks] : 10;
}

static size_t number_length(const char *text)
{
    size_t len = 0;
    while (
        text_is_name_character(text[len]) || text[len] == '.' ||
        ((text[len] == '+' || text[len] == '-') && tolower((unsigned char)text[len - 1]) == 'e' && base_of(text) == 10))
        len++;
    return len;
}

/* An underscore that is not between two digits stays, and spoils the number. */
static char *drop_underscores(struct arena *arena, const char *text, size_t len)
{
    int (*is_digit)(int) = base_of(text) == 16 ? isxdigit : isdigit;
    char *digits = arena_strndup(arena, text, len), *to = digits;
    for (size_t i = 0; i < len; i++)
        if (text[i] != '_' || !is_digit((unsigned char)text[i - 1]) || !is_digit((unsigned char)text[i + 1]))
            *to++ = text[i];
    *to = '\0';
    return digits;
}

static bool read_based(const char *digits, struct value *number)
{
    char *end;
    errno = 0;
    *number = value_int(strtoll(digits + 2, &end, base_of(digits)));
    return !errno && end > digits + 2 && !*end && base_of(digits + 2) != 16;
}

static bool read_number(const struct scalar *scalar, struct token *token)
{
    const char *text = scalar->text + token->start;
    size_t len = number_length(text);
    const char *digits = drop_underscores(scalar->arena, text, len);
    token->end = token->start + len;
    if (base_of(digits) != 10 && read_based(digits, &token->value))
        return true;
    struct decimal decimal = decimal_scan(digits, strlen(digits));
    bool whole = !digits[decimal.digits], padded = whole && decimal_is_padded(decimal);
    bool read = number_read(digits, strlen(digits), &token->value);
    if (read && !padded && isfinite(value_as_double(token->value))) {
        token->value.text = strlen(digits) == len ? digits : NULL;
        return true;
    }
    const char *fault = read || whole ? "is too large" : "is not a number";
    error_at(scalar->error, scalar_position(scalar, token->start), "'%.60s' %s", digits,
             padded ? "starts with a zero" : fault);
    if (strstr(digits, ".."))
        error_hint(scalar->error, "in an expression, 1..8 is written range(1, 9)");
    return false;
}

static bool read_code(const char *text, size_t digits, uint32_t *code)
{
    char copy[9] = "";
    for (size_t i = 0; i < digits; i++)
        if (!isxdigit((unsigned char)(copy[i] = text[i])))
            return false;
    *code = (uint32_t)strtoul(copy, NULL, 16);
    return *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff);
}

/* Reads what follows a backslash. As in Python, a backslash that starts no escape is itself. */
static bool read_escape(const struct scalar *scalar, size_t *at, struct buf *out)
{
    static const char letters[] = "abfnrtv\\'\"", meanings[] = "\a\b\f\n\r\t\v\\'\"";
    const char *text = scalar->text + *at, *letter = *text ? strchr(letters, *text) : NULL;
    size_t digits = text_escape_digits(*text);
    uint32_t code = 0;
    if (letter || *text == '\n') {
        buf_add(out, letter ? &meanings[letter - letters] : "", letter != NULL);
        ++*at;
    } else if (digits) {
        if (!read_code(text + 1, digits, &code))
            return FAIL_AT(scalar->error, scalar_position(scalar, *at - 1),
                           "\\%c needs %zu hexadecimal digits that give a character", *text, digits);
        utf8_encode(out, code);
        *at += 1 + digits;
    } else if (*text >= '0' && *text <= '7') {
        for (size_t i = 0; i < 3 && text[i] >= '0' && text[i] <= '7'; i++, ++*at)
            code = code * 8 + (uint32_t)(text[i] - '0');
        utf8_encode(out, code);
    } else {
        buf_putc(out, '\\');
    }
    return true;
}

static bool read_quoted(const struct scalar *scalar, struct token *token, struct buf *out)
{
    bool raw = scalar->text[token->start] == 'r';
    size_t at = token->start + raw;
    char quote = scalar->text[at++];
    while (at < scalar->len && scalar->text[at] != quote) {
        char c = scalar->text[at++];
        if (c != '\\' || at == scalar->len)
            buf_putc(out, c);
        else if (raw)
            buf_add(out, scalar->text + at++ - 1, 2);
        else if (!read_escape(scalar, &at, out))
            return false;
    }
    token->end = at + 1;
    return at < scalar->len ||
           FAIL_AT(scalar->error, scalar_position(scalar, token->start), "this quote is never closed");
}

static bool read_text(const struct scalar *scalar, struct token *token)
{
    struct buf text = {0};
    bool ok = read_quoted(scalar, token, &text);
    token->value = value_from_buf(scalar->arena, &text);
    return ok;
}

static size_t symbol_length(const char *text, size_t len)
{
    static const char *const pairs[] = {"**", "//", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "${"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_starts(text, pairs[i]))
            return 2;
    uint32_t character;
    return utf8_decode(text, len, &character);
}

bool lexer_next(const struct scalar *scalar, size_t from, struct token *token)
{
    size_t start = from + strspn(scalar->text + from, " \t\r\n");
    const char *text = scalar->text + start;
    *token = (struct token){.kind = TOKEN_END, .start = start, .end = start};
    if (start == scalar->len)
        return true;
    token->kind = TOKEN_LITERAL;
    if (isdigit((unsigned char)text[*text == '.']))
        return read_number(scalar, token);
    if (text[*text == 'r'] == '\'' || text[*text == 'r'] == '"')
        return read_text(scalar, token);
    size_t name = lexer_name_length(text);
    token->kind = name ? TOKEN_WORD : TOKEN_SYMBOL;
    token->end += name ? name : symbol_length(text, scalar->len - start);
    return true;
}
