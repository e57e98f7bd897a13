#include "expr/shell_lexer.h"

#include "base/text.h"
#include "expr/lexer.h"

#include <ctype.h>

enum { END = -1, HOLE = 0 };

struct lexer {
    struct arena *arena;
    const char *at, *end;
    struct shell_scan scan;
    /* What the constructs around allow at most; SHELL_BARE for no restriction. */
    struct restriction {
        enum shell_place place;
        const char *where;
    } limit;
    int depth;
    bool lost, past_program, has_regex, may_assign_items;
};

struct shell_word {
    struct buf text; /* without its quotes */
    const char *start;
    bool expands, quoted, in_pattern;
};

/* A list of commands: the script, or what is in $(...). */
struct shell_commands {
    VEC(struct shell_document) documents; /* those whose text starts on the next line */
    int parentheses, cases, subscripts;
    bool nested, at_command, in_array;
    enum { TARGET_NONE, TARGET_READ, TARGET_WRITTEN } target; /* what the next word is to a redirection */
};

static const char unsure[] = "in a script whose quoting is too hard to follow";

static void scan_commands(struct lexer *lexer, bool nested);
static bool scan_quoting(struct lexer *lexer, struct shell_word *word, bool in_double);

static bool is_one_of(int c, const char *choices)
{
    return c > 0 && strchr(choices, c);
}

static bool ends_word(int c)
{
    return c == END || is_one_of(c, " \t\n|&;()<>");
}

static int peek_raw(const struct lexer *lexer)
{
    return lexer->at < lexer->end ? (unsigned char)*lexer->at : END;
}

/* Passes over a backslash and line end, which bash removes before it does anything else. */
static int peek(struct lexer *lexer)
{
    while (lexer->at < lexer->end && lexer->at[0] == '\\' && lexer->at[1] == '\n')
        lexer->at += 2;
    return peek_raw(lexer);
}

static bool take(struct lexer *lexer, char c)
{
    bool there = peek(lexer) == c;
    lexer->at += there;
    return there;
}

static struct restriction restrict_to(struct lexer *lexer, enum shell_place place, const char *where)
{
    struct restriction before = lexer->limit;
    if (place > before.place)
        lexer->limit = (struct restriction){place, where};
    return before;
}

static struct shell_hole *add_hole(struct lexer *lexer, enum shell_place place, const char *where)
{
    struct shell_hole hole = {.place = place, .where = where};
    if (lexer->limit.place > place)
        hole = (struct shell_hole){.place = lexer->limit.place, .where = lexer->limit.where};
    VEC_ADD(lexer->arena, &lexer->scan.holes, hole);
    lexer->at++;
    return &lexer->scan.holes.items[lexer->scan.holes.len - 1];
}

/* Takes one byte, which may be a hole. */
static void take_any(struct lexer *lexer, struct shell_word *word, enum shell_place place, const char *where)
{
    int c = peek_raw(lexer);
    if (c == HOLE)
        add_hole(lexer, place, where);
    else if (c != END)
        lexer->at++;
    if (word && c > 0)
        buf_putc(&word->text, (char)c);
    if (word && c == HOLE)
        word->expands = true;
}

static void take_escaped(struct lexer *lexer, struct shell_word *word)
{
    lexer->at++;
    take_any(lexer, word, SHELL_NEVER, "after a backslash");
}

static void close_with(struct lexer *lexer, char closer)
{
    lexer->lost |= peek_raw(lexer) != closer;
    lexer->at += peek_raw(lexer) == closer;
}

static void scan_single(struct lexer *lexer, struct shell_word *word)
{
    while (peek_raw(lexer) != END && peek_raw(lexer) != '\'')
        take_any(lexer, word, SHELL_SINGLE, "");
    close_with(lexer, '\'');
}

static void scan_escapes(struct lexer *lexer, struct shell_word *word)
{
    for (int c; (c = peek_raw(lexer)) != END && c != '\'';) {
        if (c != '\\') {
            take_any(lexer, word, SHELL_ESCAPES, "");
            continue;
        }
        word->expands = true;
        take_escaped(lexer, word);
    }
    close_with(lexer, '\'');
}

static void scan_double(struct lexer *lexer, struct shell_word *word)
{
    for (int c; (c = peek(lexer)) != END && c != '"';) {
        if (c == '\\' && !is_one_of((unsigned char)lexer->at[1], "$`\"\\"))
            buf_putc(&word->text, '\\');
        if (!scan_quoting(lexer, word, true))
            take_any(lexer, word, SHELL_DOUBLE, "");
    }
    close_with(lexer, '"');
}

/* For text that is expanded later, and not followed in detail. */
static void take_unfollowed(struct lexer *lexer, const char *where)
{
    if (peek_raw(lexer) == '\\') {
        take_escaped(lexer, NULL);
    } else if (peek_raw(lexer) == '$') {
        lexer->at++;
        while (peek(lexer) > 0 && (isalnum(peek_raw(lexer)) || peek_raw(lexer) == '_'))
            lexer->at++;
        if (peek_raw(lexer) == HOLE)
            add_hole(lexer, SHELL_NEVER, "right after a $ or a shell variable");
    } else {
        take_any(lexer, NULL, SHELL_PLAIN, where);
    }
}

static void scan_backquotes(struct lexer *lexer)
{
    while (peek_raw(lexer) != END && peek_raw(lexer) != '`')
        take_unfollowed(lexer, "in backquotes");
    close_with(lexer, '`');
}

/* Reads past the closer that matches an opener just taken. `opener` is 0 if those do not nest. */
static void scan_bracketed(struct lexer *lexer, char opener, char closer, enum shell_place place, const char *where)
{
    struct restriction before = restrict_to(lexer, place, where);
    struct shell_word inner = {0};
    size_t open = 0;
    for (int c; (c = peek(lexer)) != END && (c != closer || open);) {
        open += opener && c == opener;
        open -= c == closer;
        if (!scan_quoting(lexer, &inner, false))
            take_any(lexer, NULL, place, where);
    }
    close_with(lexer, closer);
    buf_release(&inner.text);
    lexer->limit = before;
}

/* After "((". If it does not end in "))" it was two subshells, which were not followed as such. */
static void scan_arithmetic(struct lexer *lexer)
{
    scan_bracketed(lexer, '(', ')', SHELL_NUMBER, "in arithmetic");
    lexer->lost |= !take(lexer, ')');
}

static void scan_variable(struct lexer *lexer, bool in_double)
{
    int c = peek(lexer);
    if (c == HOLE) {
        add_hole(lexer, SHELL_NEVER, "right after a $");
    } else if (is_one_of(c, "0123456789$?!#*@-")) {
        lexer->at++;
    } else if (c != END && lexer_name_length(lexer->at)) {
        while ((c = peek(lexer)) > 0 && (isalnum(c) || c == '_'))
            lexer->at++;
        if (c == HOLE && lexer->limit.place != SHELL_BARE)
            add_hole(lexer, SHELL_NEVER, "right after a shell variable");
        else if (c == HOLE)
            add_hole(lexer, in_double ? SHELL_DOUBLE : SHELL_BARE, "")->joins = true;
    }
}

static void scan_dollar(struct lexer *lexer, struct shell_word *word, bool in_double)
{
    if (!in_double && take(lexer, '\'')) {
        word->quoted = true;
        scan_escapes(lexer, word);
        return;
    }
    word->expands = true;
    if (take(lexer, '{'))
        scan_bracketed(lexer, 0, '}', SHELL_PLAIN, "in the shell's ${...}");
    else if (take(lexer, '['))
        scan_bracketed(lexer, '[', ']', SHELL_NUMBER, "in arithmetic");
    else if (!take(lexer, '('))
        scan_variable(lexer, in_double);
    else if (take(lexer, '('))
        scan_arithmetic(lexer);
    else
        scan_commands(lexer, true);
}

/* Takes an escape, a quoted part or an expansion, if one starts here. */
static bool scan_quoting(struct lexer *lexer, struct shell_word *word, bool in_double)
{
    int c = peek(lexer);
    if (!is_one_of(c, in_double ? "\\`$" : "\\`$'\""))
        return false;
    if (lexer->depth >= EXPR_MOST_NESTING) {
        lexer->lost = true;
        return false;
    }
    lexer->depth++;
    word->quoted |= c != '$' && c != '`';
    word->expands |= c == '`';
    lexer->at += c != '\\';
    if (c == '\\')
        take_escaped(lexer, word);
    else if (c == '\'')
        scan_single(lexer, word);
    else if (c == '"')
        scan_double(lexer, word);
    else if (c == '`')
        scan_backquotes(lexer);
    else
        scan_dollar(lexer, word, in_double);
    lexer->depth--;
    return true;
}

static void add_bare_hole(struct lexer *lexer, struct shell_word *word)
{
    bool first = lexer->at == word->start;
    struct shell_hole *hole = add_hole(lexer, SHELL_BARE, "");
    int next = peek(lexer);
    hole->whole_word = first && ends_word(next) && hole->place == SHELL_BARE;
    hole->in_pattern = word->in_pattern || lexer->has_regex;
    hole->joins = *word->start == '~' || (word->text.len && word->text.data[word->text.len - 1] == '~') ||
                  next == HOLE || next == '=' || is_one_of(lexer->at[strspn(lexer->at, "0123456789")], "<>");
    word->expands = true;
}

/* In name[...]=value and ([...]=value), bash evaluates what is in the brackets even if it is quoted. */
static void follow_subscripts(struct lexer *lexer, struct shell_commands *commands, const struct shell_word *word,
                              int c)
{
    const char *text = buf_text(&word->text);
    if (c == ']' && commands->subscripts)
        commands->subscripts--;
    if (c != '[')
        return;
    bool is_test =
        text[strspn(text, "[")] == '\0' && !word->expands && !commands->in_array && is_one_of(lexer->at[1], "[ \t\n");
    commands->subscripts += commands->subscripts || (!is_test && !word->quoted && !text[lexer_name_length(text)]);
}

static void scan_word(struct lexer *lexer, struct shell_commands *commands, struct shell_word *word)
{
    *word = (struct shell_word){.start = lexer->at, .expands = peek(lexer) == '~'};
    for (int c; !ends_word(c = peek(lexer));) {
        bool in_subscript = commands->subscripts && lexer->may_assign_items;
        struct restriction before = restrict_to(lexer, in_subscript ? SHELL_PLAIN : SHELL_BARE, "in [...]");
        if (c == HOLE) {
            add_bare_hole(lexer, word);
        } else if (!scan_quoting(lexer, word, false)) {
            follow_subscripts(lexer, commands, word, c);
            word->expands |= c == '*' || c == '?' || (word->in_pattern && (c == ']' || c == '}'));
            word->in_pattern |= c == '[' || c == '{';
            take_any(lexer, word, SHELL_BARE, "");
        }
        lexer->limit = before;
    }
}

static bool is_listed(const char *word, const char *list)
{
    size_t len = strlen(word);
    for (const char *at = list; *at; at += strcspn(at, " ") + 1)
        if (strcspn(at, " ") == len && strncmp(at, word, len) == 0)
            return true;
    return false;
}

static bool precedes_command(const char *word)
{
    return is_listed(word, "if then elif else while until do time ! { ");
}

bool shell_is_reserved(const char *word)
{
    return precedes_command(word) || is_listed(word, "fi done for in case esac select function coproc } [[ ]] ");
}

/* A pattern of a case ends in a parenthesis that closes nothing. */
static void follow_keyword(struct lexer *lexer, struct shell_commands *commands, const char *keyword)
{
    if (commands->nested && (text_equal(keyword, "case") || text_equal(keyword, "esac"))) {
        lexer->lost |= !commands->at_command && (*keyword == 'c' || commands->cases);
        commands->cases += *keyword == 'c' ? 1 : -(commands->cases > 0);
    }
    commands->at_command = commands->at_command && precedes_command(keyword);
}

static void note_word(struct lexer *lexer, struct shell_commands *commands, const struct shell_word *word)
{
    const char *text = word->expands ? NULL : arena_strndup(lexer->arena, buf_text(&word->text), word->text.len);
    const char *keyword = text && !word->quoted ? text : "";
    if (*keyword && !keyword[strspn(keyword, "0123456789")] && is_one_of(peek(lexer), "<>"))
        return;
    if (text && commands->target != TARGET_WRITTEN)
        VEC_ADD(lexer->arena, &lexer->scan.words, text);
    if (commands->target != TARGET_NONE) {
        commands->target = TARGET_NONE;
        return;
    }
    commands->in_array |= peek(lexer) == '(' && text_ends(buf_text(&word->text), "=");
    size_t name = lexer_name_length(word->start);
    bool assigns = name && (word->start[name] == '=' || text_starts(word->start + name, "+="));
    if (!lexer->past_program && !commands->nested && !assigns && !precedes_command(keyword)) {
        lexer->past_program = true;
        lexer->scan.program = shell_is_reserved(keyword) ? NULL : text;
    }
    follow_keyword(lexer, commands, keyword);
}

enum shell_line shell_document_line(const struct shell_document *document, const char **at, const char *end)
{
    struct buf line = {0};
    while (*at < end && **at != '\n') {
        bool escapes = **at == '\\' && !document->quoted && *at + 1 < end;
        if (escapes ? (*at)[1] != '\n' : **at != '\t' || line.len || !document->strips_tabs)
            buf_add(&line, *at, 1 + escapes);
        *at += 1 + escapes;
    }
    *at += *at < end;
    size_t len = strlen(document->delimiter);
    bool starts = text_starts(buf_text(&line), document->delimiter);
    enum shell_line kind = SHELL_LINE_TEXT;
    if (starts && line.len == len)
        kind = SHELL_LINE_ENDS;
    else if (starts && document->nested && memchr(buf_text(&line), ')', line.len))
        kind = SHELL_LINE_UNSURE; /* inside $(...), bash also takes "EOF)" for the end */
    buf_release(&line);
    return kind;
}

static void scan_document(struct lexer *lexer, const struct shell_document *document)
{
    const char *where = "in a here-document", *script_end = lexer->end;
    size_t first_hole = lexer->scan.holes.len;
    for (enum shell_line kind = SHELL_LINE_TEXT; kind != SHELL_LINE_ENDS && lexer->at < script_end;) {
        const char *next = lexer->at;
        kind = shell_document_line(document, &next, script_end);
        lexer->lost |= kind == SHELL_LINE_UNSURE;
        for (lexer->end = next; lexer->at < next;)
            document->quoted ? take_any(lexer, NULL, SHELL_PLAIN, where) : take_unfollowed(lexer, where);
    }
    lexer->end = script_end;
    for (size_t i = first_hole; i < lexer->scan.holes.len; i++)
        lexer->scan.holes.items[i].document = document;
}

static void scan_delimiter(struct lexer *lexer, struct shell_commands *commands)
{
    struct shell_document document = {.strips_tabs = take(lexer, '-'), .nested = commands->nested};
    while (take(lexer, ' ') || take(lexer, '\t'))
        continue;
    struct restriction before = restrict_to(lexer, SHELL_NEVER, "in the word that ends a here-document");
    struct shell_word word;
    scan_word(lexer, commands, &word);
    lexer->limit = before;
    lexer->lost |= word.expands || commands->subscripts;
    document.quoted = word.quoted;
    document.delimiter = buf_finish(&word.text, lexer->arena);
    VEC_ADD(lexer->arena, &commands->documents, document);
}

static void scan_redirection(struct lexer *lexer, struct shell_commands *commands)
{
    bool writes = *lexer->at++ == '>';
    if (lexer->depth < EXPR_MOST_NESTING && take(lexer, '(')) {
        lexer->depth++;
        scan_commands(lexer, true);
        lexer->depth--;
        lexer->lost |= peek(lexer) == '#';
        commands->target = TARGET_NONE;
    } else if (!writes && take(lexer, '<') && !take(lexer, '<')) {
        scan_delimiter(lexer, commands);
    } else {
        /* After >& comes a descriptor, or a file's name that bash expands a second time. */
        bool duplicates = take(lexer, '&');
        writes |= take(lexer, '>') || (writes && take(lexer, '|'));
        commands->target = writes || duplicates ? TARGET_WRITTEN : TARGET_READ;
        while (take(lexer, ' ') || take(lexer, '\t'))
            continue;
        if (duplicates) {
            struct restriction before = restrict_to(lexer, SHELL_PLAIN, "after >& or <&");
            struct shell_word word;
            scan_word(lexer, commands, &word);
            buf_release(&word.text);
            lexer->limit = before;
            commands->target = TARGET_NONE;
        }
    }
}

/* Takes a line end, a parenthesis, or a character that separates commands. */
static void scan_separator(struct lexer *lexer, struct shell_commands *commands)
{
    char c = *lexer->at++;
    commands->at_command = true;
    if (c == '(' && take(lexer, '(')) {
        scan_arithmetic(lexer);
    } else if (c == '(') {
        commands->parentheses++;
    } else if (c == ')') {
        commands->parentheses -= commands->parentheses > 0;
        commands->in_array = false;
    } else if (c == '\n') {
        VEC_EACH (document, &commands->documents)
            scan_document(lexer, arena_copy(lexer->arena, document, sizeof *document));
        commands->documents.len = 0;
    }
    /* In a pattern or after an array, this is no comment. */
    lexer->lost |= is_one_of(c, "()|") && peek(lexer) == '#';
}

static void scan_commands(struct lexer *lexer, bool nested)
{
    struct shell_commands commands = {.nested = nested, .at_command = true};
    for (int c; (c = peek(lexer)) != END && !(nested && c == ')' && !commands.parentheses && !commands.cases);) {
        if (c == ' ' || c == '\t') {
            lexer->at++;
        } else if (c == '#') {
            lexer->lost |= commands.subscripts > 0;
            while (peek_raw(lexer) != END && peek_raw(lexer) != '\n')
                take_any(lexer, NULL, SHELL_PLAIN, "in a comment");
        } else if (c == '<' || c == '>') {
            scan_redirection(lexer, &commands);
        } else if (ends_word(c)) {
            scan_separator(lexer, &commands);
        } else {
            struct shell_word word;
            scan_word(lexer, &commands, &word);
            note_word(lexer, &commands, &word);
            buf_release(&word.text);
        }
    }
    if (nested) {
        lexer->lost |= commands.documents.len > 0;
        close_with(lexer, ')');
    }
}

static bool holds(const char *script, size_t len, const char *part)
{
    return memmem(script, len, part, strlen(part)) != NULL;
}

struct shell_scan shell_scan(struct arena *arena, const char *script, size_t len)
{
    struct lexer lexer = {arena, script, script + len, .has_regex = holds(script, len, "=~")};
    lexer.may_assign_items = holds(script, len, "]=") || holds(script, len, "]+") || holds(script, len, "]\\\n");
    scan_commands(&lexer, false);
    VEC_EACH (hole, &lexer.scan.holes)
        if (lexer.lost && hole->place < SHELL_PLAIN)
            *hole = (struct shell_hole){.place = hole->joins ? SHELL_NEVER : SHELL_PLAIN, .where = unsure};
    return lexer.scan;
}
