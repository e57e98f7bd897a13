/* Parses expressions, by Python's grammar. These return NULL on failure. */
#pragma once

#include "expr/tree.h"

/* Whether a $name or ${expression} starts at this offset. */
bool parser_at_substitution(const struct scalar *scalar, size_t offset);
/* Parses that substitution, and moves the offset past it. */
const struct expr *parser_substitution(const struct scalar *scalar, size_t *offset);
/* Parses all of the scalar as one expression. */
const struct expr *parser_condition(const struct scalar *scalar);
