#include "fuzz.h"

#include "files/depfile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    depfile_parse(&arena, (const char *)data, size, &paths, &error);
    VEC_EACH (path, &paths)
        if (!**path || strchr(*path, '\n') || strlen(*path) > size)
            abort();
    arena_release(&arena);
    return 0;
}
