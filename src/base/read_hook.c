#include "base/read_hook.h"

static _Thread_local const struct read_hook *current;

void read_hook_set(const struct read_hook *hook)
{
    current = hook;
}

void read_hook_tell(enum read_kind kind, const char *text)
{
    if (current)
        current->hear(current->context, kind, text);
}
