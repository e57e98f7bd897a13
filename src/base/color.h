/* The colours of text on a terminal, by what they mean. */
#pragma once

#include "base/buf.h"

enum color { COLOR_NONE, COLOR_BOLD, COLOR_FAINT, COLOR_GOOD, COLOR_WARNING, COLOR_BAD };

#define COLOR_RESET "\033[m"

/* Appends text made printable, in that colour. */
void color_add(struct buf *out, enum color color, const char *text, size_t len);
