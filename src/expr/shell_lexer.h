/* Follows a script as bash would read it, far enough to know how each place in it is quoted and which words are plain.
 * Where it cannot be sure, it allows only values that mean the same everywhere. */
#pragma once

#include "base/vec.h"

enum shell_place {
    SHELL_BARE,
    SHELL_SINGLE,  /* in '...' */
    SHELL_DOUBLE,  /* in "..." */
    SHELL_ESCAPES, /* in $'...' */
    SHELL_PLAIN,   /* no quoting is safe here, so only a value without special characters is */
    SHELL_NUMBER,  /* arithmetic, where even a name would be evaluated */
    SHELL_NEVER,   /* no value would be text here */
};

/* Where a value goes. */
struct shell_hole {
    enum shell_place place;
    const char *where; /* for messages: "in a comment" */
    bool whole_word;   /* bare, and no other character touches it */
    bool joins;        /* unquoted, it could become part of a variable's name, a ~user or a file descriptor */
    bool in_pattern;   /* unquoted, punctuation could matter: in braces, brackets or a regular expression */
    const struct shell_document *document; /* the here-document that it is in, or NULL */
};

struct shell_document {
    const char *delimiter;
    bool quoted, strips_tabs, nested;
};

struct shell_scan {
    VEC(struct shell_hole) holes;
    struct strings words; /* as expr_script_words */
    const char *program;
};

/* Each NUL among the len bytes of the script is a hole. Another must follow them. */
struct shell_scan shell_scan(struct arena *arena, const char *script, size_t len);

enum shell_line { SHELL_LINE_TEXT, SHELL_LINE_ENDS, SHELL_LINE_UNSURE };
/* Whether the line that starts at *at ends the here-document. Moves *at to the next line. */
enum shell_line shell_document_line(const struct shell_document *document, const char **at, const char *end);

bool shell_is_reserved(const char *word);
