/* Copies a log that may still grow, be replaced, or not exist yet. Set the first fields and zero the rest. */
#pragma once

#include "base/buf.h"

#include <stdbool.h>

struct log_copy {
    const char *path;
    /* Otherwise it goes line by line, made printable: of the escape sequences only colours stay, and only if `color`.
     */
    bool raw;
    bool color;
    const char *prefix; /* for each line, or NULL */

    bool is_open;
    int fd;
    struct buf line; /* what has come since the last line end */
};

/* Appends some of what is new, and returns false if nothing was. */
bool log_copy_step(struct log_copy *copy, struct buf *out);
/* Appends an unfinished last line, and releases the copy. */
void log_copy_finish(struct log_copy *copy, struct buf *out);
