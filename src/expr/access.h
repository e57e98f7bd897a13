/* The parts of lists, mappings and text. Text is counted in characters, and a wrong byte is one character. */
#pragma once

#include "expr/eval.h"

size_t access_character_count(const char *text, size_t len);
/* The bytes that the first so many characters take; all, if there are fewer. */
size_t access_character_offset(const char *text, size_t len, size_t count);

/* What a loop goes over, as a list: a list's items, a mapping's names or a text's characters. */
bool access_items(struct eval *eval, const char *what, struct value value, struct value *list);
bool access_index(struct eval *eval, struct value subject, struct value index, struct value *out);
/* The three bounds are the start, the stop and the step, each an integer or null. */
bool access_slice(struct eval *eval, struct value subject, const struct value *bounds, struct value *out);
