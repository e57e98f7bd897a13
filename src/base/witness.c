#include "base/witness.h"

static _Thread_local const struct witness *current;

void witness_set(const struct witness *witness)
{
    current = witness;
}

void witness_tell(enum witness_kind kind, const char *text)
{
    if (current)
        current->hear(current->context, kind, text);
}
