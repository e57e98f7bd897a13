/* The input is a log whose header has only a few buckets. It is read as it is, and then as the library would have left
 * it, had its paths been used by a job. */

#include "fuzz.h"

#include "base/buf.h"
#include "worker/access_reader.h"

#include <fcntl.h>

enum { SHORT_HEADER = offsetof(struct access_log, buckets) + 4 * sizeof(uint32_t), MOST_PATHS = 50 };

static void read_as_it_is(const uint8_t *data, size_t size, struct arena *arena)
{
    size_t head = size < SHORT_HEADER ? size : SHORT_HEADER, len = sizeof(struct access_log) + size - head, text = 0;
    char *log = xcalloc(len, 1);
    memcpy(log, data, head);
    memcpy(log + sizeof(struct access_log), data + head, size - head);
    struct accesses accesses = accesses_read(log, len, arena);
    VEC_EACH (access, &accesses) {
        text += strlen(access->path);
        if (access->path[0] != '/' || text > size)
            abort();
    }
    free(log);
}

/* Each line is a path. All are found again, and an entry that was never linked in hides none. */
static void write_and_read(const uint8_t *data, size_t size, struct arena *arena)
{
    static _Alignas(struct access_log) char log[ACCESS_LOG_SIZE];
    struct observer observer = {.file = "", .views = {log, log, log}};
    struct access_log *header = (struct access_log *)log;
    memset(header, 0, sizeof *header);
    struct strings paths = {0};
    char *text = arena_strndup(arena, (const char *)data, size), *rest;
    for (char *line = strtok_r(text, "\n", &rest); line && paths.len < MOST_PATHS; line = strtok_r(NULL, "\n", &rest)) {
        const char *path = arena_printf(arena, "/dev/null/%.1000s", line);
        if (!strings_contain(&paths, path))
            VEC_ADD(arena, &paths, path);
        observer_note(&observer, AT_FDCWD, path, ACCESS_READ);
        size_t abandoned = strlen(path) & ~7U;
        memcpy(log + sizeof *header + header->used, path, abandoned); /* NOLINT(bugprone-not-null-terminated-result) */
        header->used += (uint32_t)abandoned;
    }
    struct accesses accesses = accesses_read(log, sizeof log, arena);
    if (accesses.incomplete || accesses.len != paths.len)
        abort();
    for (size_t i = 0; i < paths.len; i++)
        if (strcmp(accesses.items[i].path, paths.items[i]) != 0)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    read_as_it_is(data, size, &arena);
    write_and_read(data, size, &arena);
    arena_release(&arena);
    return 0;
}
