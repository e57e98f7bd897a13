/* What a program's file says about how it will run. */
#pragma once

#include <stdbool.h>

enum program_format {
    PROGRAM_UNKNOWN,
    PROGRAM_UNREADABLE,
    PROGRAM_SCRIPT,
    PROGRAM_NATIVE,
    PROGRAM_FOREIGN, /* for another processor or C library, whose loader would complain of the library */
};

struct program {
    enum program_format format;
    bool sanitized;        /* its first library is AddressSanitizer's */
    bool bypasses_libc;    /* it is written in Go */
    char interpreter[256]; /* of a script */
};

/* `path` may be program->interpreter. */
void program_inspect(const char *path, struct program *program);
