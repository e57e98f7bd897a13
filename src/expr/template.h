/* Text with substitutions in it. */
#pragma once

#include "expr/eval.h"

/* Collects literal text and substitutions, in turn. A zeroed struct is empty. */
struct template_builder {
    struct buf literal;
    struct exprs parts;
};

/* Takes a substitution, $$ or one byte of the scalar, and moves the offset past it. */
bool template_take(struct template_builder *builder, const struct scalar *scalar, size_t *offset);
/* Leaves the builder empty. Gives a constant, a substitution or a template. */
const struct expr *template_finish(struct template_builder *builder, const struct scalar *scalar, struct position at);
/* Appends all the scalar's parts: constant text, which is never empty, and substitutions. */
bool template_parts(const struct scalar *scalar, struct exprs *parts);
const struct expr *template_compile(const struct scalar *scalar);

/* The text that a part's value puts into longer text. A null, list or mapping is an error. */
bool template_text_of(struct eval *eval, const struct expr *part, struct value value, struct value *text);
bool template_eval(struct eval *eval, const struct expr *expr, struct value *out);
