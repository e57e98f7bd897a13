/* Lets --watch hear what a run reads besides its jobs' inputs. That happens deep inside the loader and inside any
 * expression, also in runs that then fail, so the witness belongs to the thread and is not handed down. */
#pragma once

enum witness_kind {
    WITNESS_FILE, /* an absolute path, which is about to be read or looked for */
    WITNESS_GLOB, /* an absolute pattern, which is about to be expanded */
    WITNESS_WORD, /* a name, which is about to be looked for in the listings of folders */
};

struct witness {
    void (*hear)(void *context, enum witness_kind kind, const char *text);
    void *context;
};

/* NULL: nobody listens, as at the start. The witness is not copied. */
void witness_set(const struct witness *witness);
void witness_tell(enum witness_kind kind, const char *text);
