#include "format/yaml_error.h"

#include "base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static struct position position_of_byte(const struct source *source, size_t offset)
{
    struct position at = {source, 1, 1};
    for (size_t i = 0; i < offset && i < source->len; i++) {
        char c = source->text[i];
        at.line += c == '\n';
        at.column = c == '\n' ? 1 : at.column + ((c & 0xc0) != 0x80);
    }
    return at;
}

/* libyaml's marks count characters. */
static size_t byte_of_mark(const struct source *source, yaml_mark_t mark)
{
    size_t offset = 0;
    uint32_t character;
    for (size_t i = 0; i < mark.index && offset < source->len; i++)
        offset += utf8_decode(source->text + offset, source->len - offset, &character);
    return offset;
}

static void explain_bytes(const yaml_parser_t *parser, const struct source *source, struct error *error)
{
    struct position at = position_of_byte(source, parser->problem_offset);
    if (strstr(parser->problem, "control characters")) {
        error_at(error, at, "YAML does not allow the control character U+%04X", (unsigned)parser->problem_value);
        error_hint(error, "inside double quotes, write it as an escape such as \\x1b");
    } else {
        error_at(error, at, "this is not UTF-8");
        error_hint(error, "save the file as UTF-8");
    }
}

static bool tab_indents(const struct source *source, size_t offset)
{
    while (offset && source->text[offset - 1] != '\n')
        offset--;
    while (offset < source->len && source->text[offset] == ' ')
        offset++;
    return offset < source->len && source->text[offset] == '\t';
}

static const char *line_start(const struct source *source, const char *at)
{
    const char *end = memrchr(source->text, '\n', (size_t)(at - source->text));
    return end ? end + 1 : source->text;
}

/* The first no-break space where YAML needs a space, or NULL. After a key, it makes the line run on into the next one
 * that is filled, and that is where libyaml stops. */
static const char *find_stray_space(const struct source *source, size_t offset)
{
    const char *line = line_start(source, source->text + offset), *at = line;
    const char *end = memchr(line, '\n', source->len - (size_t)(line - source->text));
    end = end ? end : source->text + source->len;
    while (at > source->text && strchr(" \r\n", at[-1]))
        at--;
    for (at = line_start(source, at); (at = memmem(at, (size_t)(end - at), NO_BREAK_SPACE, 2)); at += 2)
        if (at == source->text || strchr(":-,'\"]} \n", at[-1]))
            return at;
    return NULL;
}

static void refuse_space(const struct source *source, const char *space, struct error *error)
{
    error_at(error, position_of_byte(source, (size_t)(space - source->text)),
             "this is a no-break space (U+00A0), which is no space to YAML");
    error_hint(error, "type an ordinary space in its place; if it is meant, quote the value");
}

bool yaml_error_check_plain(const struct source *source, size_t offset, const char *text, struct error *error)
{
    bool stray = text_starts(text + (*text == '-'), NO_BREAK_SPACE) || text_ends(text, NO_BREAK_SPACE) ||
                 strstr(text, ":" NO_BREAK_SPACE);
    const char *space = stray ? memmem(source->text + offset, source->len - offset, NO_BREAK_SPACE, 2) : NULL;
    if (space)
        refuse_space(source, space, error);
    return !space;
}

/* `c` is the character that libyaml stopped at. */
static const char *remedy(const char *problem, const char *context, char c)
{
    bool in_flow = strstr(context, "flow") != NULL;
    if (c == '\t')
        return "use spaces here, not a tab";
    if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        return "in double quotes a backslash starts an escape: use single quotes";
    if (strstr(context, "quoted scalar"))
        return "its closing quote is missing";
    if (strstr(problem, "mapping values are not allowed"))
        return "quote a value that holds ': ', or else check this line's indentation";
    if (strstr(problem, "cannot start any token") || strstr(context, "alias") || strstr(context, "anchor") ||
        strstr(context, "tag"))
        return "quote a value that starts with one of * & ! % @ `";
    if (in_flow && c && strchr("[]{}", c))
        return "inside [...] or {...}, quote a value that holds brackets or braces";
    if (in_flow)
        return "check for a missing comma or closing bracket, and quote a value that holds ': ' or ' #'";
    if (strstr(problem, "expected ':'"))
        return "a key needs a colon and a space after it";
    if (strstr(context, "block"))
        return "check the indentation; if a value starts with a quote or a bracket and goes on after it, quote all of "
               "it";
    return "";
}

static void explain_syntax(const yaml_parser_t *parser, const struct source *source, struct error *error)
{
    const char *context = parser->context ? parser->context : "";
    size_t offset = byte_of_mark(source, parser->problem_mark);
    size_t start = parser->context ? byte_of_mark(source, parser->context_mark) : offset;
    char c = offset < source->len ? source->text[offset] : '\0';
    if (c == '{' && offset && source->text[offset - 1] == '$') {
        error_at(error, position_of_byte(source, offset - 1), "YAML does not allow a bare ${ inside [...] or {...}");
        error_hint(error, "quote the whole value, as in ['${n + 1}']");
        return;
    }
    if (tab_indents(source, offset) && (c == '\t' || strstr(parser->problem, "tab"))) {
        error_at(error, position_of_byte(source, offset), "YAML does not allow a tab in indentation");
        error_hint(error, "indent with spaces");
        return;
    }
    /* What was never closed is best shown where it was opened. */
    bool at_start = offset >= source->len || strstr(parser->problem, "expected ':'");
    const char *space = find_stray_space(source, at_start ? start : offset);
    if (space) {
        refuse_space(source, space, error);
        return;
    }
    struct position at = position_of_byte(source, at_start ? start : offset);
    uint32_t start_line = position_of_byte(source, start).line;
    if (start_line != at.line)
        error_at(error, at, "bad YAML: %s %s that starts on line %u", parser->problem, context, start_line);
    else
        error_at(error, at, "bad YAML: %s%s%s", parser->problem, *context ? " " : "", context);
    if (source->len - offset >= 3 && memcmp(source->text + offset, "```", 3) == 0)
        error_hint(error, "this is a Markdown code fence: remove it, and the one at the end");
    else
        error_hint(error, "%s", remedy(parser->problem, context, c));
}

void yaml_error_explain(const yaml_parser_t *parser, const struct source *source, struct error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        out_of_memory();
    if (parser->error == YAML_READER_ERROR)
        explain_bytes(parser, source, error);
    else
        explain_syntax(parser, source, error);
}
