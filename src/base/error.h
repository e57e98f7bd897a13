/* What went wrong, and where. A function that can fail returns false and fills the caller's struct error. */
#pragma once

#include "base/buf.h"

#include <stdbool.h>
#include <stdint.h>

/* A text that positions point into. It must outlive every error that mentions it. */
struct source {
    const char *path;   /* as shown in messages */
    const char *folder; /* absolute */
    const char *text;
    size_t len;
};

/* Lines and columns count from 1, columns in characters. With no source there is no position; with line 0, only a file.
 */
struct position {
    const struct source *source;
    uint32_t line, column;
};

enum error_kind {
    ERROR_INPUT,   /* the user's recipe, command line or data is wrong */
    ERROR_SYSTEM,  /* a system call failed; `number` is its errno */
    ERROR_NULL,    /* an expression ordered, or computed with, a null */
    ERROR_NOT_YET, /* an expression needs a value of a job that has not run */
    ERROR_STALE,   /* reading a kept result again needs a file that has changed */
};

struct error {
    enum error_kind kind;
    int number;
    struct position at;
    char message[1024];
    char hint[1024]; /* the remedy, or empty */
};

/* These replace all of the error. An argument may point into the error itself. */
#define error_set(error, ...) error_at(error, (struct position){0}, __VA_ARGS__)
PRINTF_LIKE(3, 4) void error_at(struct error *error, struct position at, const char *format, ...);
/* Appends ": " and the text of errno. */
PRINTF_LIKE(2, 3) void error_system(struct error *error, const char *format, ...);

/* For `return FAIL(error, ...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_AT(...) (error_at(__VA_ARGS__), false)
#define FAIL_LOCATED(...) (error_locate(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (error_system(__VA_ARGS__), false)

PRINTF_LIKE(2, 3) void error_hint(struct error *error, const char *format, ...);
/* Sets the hint to the nearest of the valid names, if one is near, and lists them. */
void error_suggest(struct error *error, const char *wrong, const char *const *valid, size_t count);
/* Puts the text and ": " before the message. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *error, const char *format, ...);
/* Gives the error this position, unless it has one. */
void error_locate(struct error *error, struct position at);

/* Appends lines that are safe for a terminal: the place and message, the source line, a caret, the hint. */
void error_render(const struct error *error, struct buf *out);
/* The place, message and hint on one line, as a job's reason. */
char *error_line(const struct error *error, struct arena *arena);
