/* A log's bytes as patterns see them: without terminal escape sequences, and with every line end (LF, CR or CRLF) as
 * LF. No escape sequence reaches past a line end, so a log can be cleaned from the start of any line. */
#pragma once

#include "base/pattern.h"

/* Where the bytes so far have left off. A zeroed struct is the start of a line. */
struct log_cleaner {
    enum { CLEAN_TEXT, CLEAN_AFTER_CR, CLEAN_ESCAPE, CLEAN_INTERMEDIATE, CLEAN_CSI, CLEAN_STRING } state;
};

/* Cleans the next bytes in place, and returns how many are left. */
size_t log_clean(struct log_cleaner *cleaner, char *data, size_t len);
/* The end of the escape sequence that starts at `at`. */
const char *log_skip_escape(const char *at, const char *end);

/* Text made short and printable for a reason. If it is long, the part around the byte at `focus` is kept. */
const char *log_quote(struct arena *arena, const char *text, size_t len, size_t focus);
/* The same for the line that the pattern has just matched. */
const char *log_quote_match(struct arena *arena, const struct pattern *pattern, const char *line, size_t len);
