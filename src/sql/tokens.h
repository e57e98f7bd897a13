/* Cuts SQL that SQLite has accepted into tokens, leaving out white space and comments. */
#pragma once

#include "base/vec.h"

enum sql_token_kind {
    SQL_WORD,    /* a keyword or a bare name */
    SQL_NAME,    /* in quotes */
    SQL_LITERAL, /* a number, text or :parameter */
    SQL_MARK,    /* an operator or punctuation */
};

struct sql_token {
    enum sql_token_kind kind;
    const char *text;
    size_t len;
};

struct sql_tokens {
    VEC_FIELDS(struct sql_token);
};

struct sql_tokens sql_tokens_cut(struct arena *arena, const char *sql);
/* Whether there is such a token and it is one of the words or marks, which spaces part. Case does not matter. */
bool sql_token_is(const struct sql_tokens *tokens, size_t at, const char *choices);
