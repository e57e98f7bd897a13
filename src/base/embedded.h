/* A file that m4/embed has built into the program. An array of them ends with a NULL name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct embedded {
    const char *name; /* its path, as it was given to m4/embed */
    const char *data; /* with a NUL after it */
    size_t len;
    bool executable;
};
