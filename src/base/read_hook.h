/* Lets --watch hear what a run reads besides its jobs' inputs. That happens deep inside the loader and inside any
 * expression, also in runs that then fail, so the hook belongs to the thread and is not handed down. */
#pragma once

enum read_kind {
    READ_OF_FILE, /* an absolute path, which is about to be read or looked for */
    READ_OF_GLOB, /* an absolute pattern, which is about to be expanded */
    READ_OF_WORD, /* a name, which is about to be looked for in the listings of folders */
    READ_OF_REFS, /* an absolute folder in a git repository, one of whose revisions is about to be resolved */
};

struct read_hook {
    void (*hear)(void *context, enum read_kind kind, const char *text);
    void *context;
};

/* NULL: nobody listens, as at the start. The hook is not copied. */
void read_hook_set(const struct read_hook *hook);
void read_hook_tell(enum read_kind kind, const char *text);
