#include "worker/capture.h"

#include <fcntl.h>
#include <unistd.h>

/* One read empties a pipe of the usual size, and this many the largest. */
enum { MOST_KEPT = 1024 * 1024, READ_BYTES = 64 * 1024, LAST_READS = 16 };

void capture_open(struct capture *capture)
{
    *capture = (struct capture){.ends = {-1, -1}, .hasher = hasher_start()};
    if (pipe2(capture->ends, O_CLOEXEC) == 0)
        fcntl(capture->ends[0], F_SETFL, O_NONBLOCK);
}

bool capture_read(struct capture *capture)
{
    char data[READ_BYTES];
    ssize_t got = read(capture->ends[0], data, sizeof data);
    if (got <= 0)
        return false;
    hasher_add(capture->hasher, data, (size_t)got);
    if (capture->start.len < MOST_KEPT)
        buf_add(&capture->start, data, (size_t)got);
    return true;
}

const char *capture_finish(struct capture *capture, struct arena *arena, struct hash *hash)
{
    for (int i = 0; i < LAST_READS && capture_read(capture); i++)
        continue;
    for (int end = 0; end < 2 && capture->ends[end] >= 0; end++)
        close(capture->ends[end]);
    *hash = hasher_finish(capture->hasher);
    return buf_finish(&capture->start, arena);
}
