/* Turns text files into UTF-8, however they were saved. Not through iconv, which loads its converters from files that a
 * static program cannot count on. */
#pragma once

#include "base/buf.h"

#include <stdbool.h>

enum encoding { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG };

/* Judges by the start of a file, and sets *mark_len to the length of its byte order mark. */
enum encoding encoding_detect(const char *data, size_t len, size_t *mark_len);
/* Appends UTF-16 as UTF-8 and returns the bytes used: all but a last character that is not whole. */
size_t encoding_add_utf16(struct buf *out, const char *data, size_t len, enum encoding encoding);

bool encoding_is_utf8(const char *text, size_t len);
/* Appends text, reading each byte that is not UTF-8 as Windows-1252. */
void encoding_add_repaired(struct buf *out, const char *text, size_t len);

/* What the data is if it starts like a common kind of file that is not text, such as "compressed with gzip"; or NULL.
 */
const char *encoding_foreign_kind(const char *data, size_t len);
