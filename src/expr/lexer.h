/* Cuts the text of an expression into tokens. */
#pragma once

#include "expr/tree.h"

enum token_kind { TOKEN_END, TOKEN_LITERAL, TOKEN_WORD, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    size_t start, end;  /* offsets in the scalar */
    struct value value; /* of a literal */
};

/* Reads the token that follows an offset. Any character that starts nothing else is a symbol. */
bool lexer_next(const struct scalar *scalar, size_t from, struct token *token);
/* The length of the name at the start of the text, or 0. */
size_t lexer_name_length(const char *text);
