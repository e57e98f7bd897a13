#include "log/tail.h"

#include "base/file.h"
#include "base/text.h"
#include "log/text.h"

#include <unistd.h>

enum { MOST_READ = 256 * 1024, MOST_COLUMNS = 400, MOST_LINE_BYTES = 4 * MOST_COLUMNS };

/* Reads the end of the file, and sets *cut if that is not all of it. */
static void read_end(const char *path, struct buf *text, bool *cut)
{
    struct stat status;
    struct error error;
    int fd = file_open(path, &status, &error);
    if (fd < 0)
        return;
    *cut = status.st_size > MOST_READ;
    size_t len = *cut ? MOST_READ : (size_t)status.st_size;
    buf_reserve(text, len);
    ssize_t got = pread(fd, text->data, len, status.st_size - (off_t)len);
    close(fd);
    text->len = got > 0 ? log_clean(&(struct log_cleaner){0}, text->data, (size_t)got) : 0;
}

static const char *show_line(struct arena *arena, const char *line, size_t len, bool cut_before)
{
    struct buf shown = {0};
    size_t skipped = cut_before && len > MOST_COLUMNS - 3 ? len - (MOST_COLUMNS - 3) : 0;
    buf_puts(&shown, cut_before ? "..." : "");
    text_add_printable(&shown, line + skipped, len - skipped < MOST_LINE_BYTES ? len - skipped : MOST_LINE_BYTES);
    size_t fitting = text_fit(shown.data, shown.len, MOST_COLUMNS);
    if (fitting < shown.len || len - skipped > MOST_LINE_BYTES) {
        buf_truncate(&shown, fitting);
        buf_puts(&shown, "...");
    }
    return buf_finish(&shown, arena);
}

struct strings log_tail(struct arena *arena, const char *path, size_t count)
{
    struct buf text = {0};
    struct strings lines = {0};
    bool cut = false;
    read_end(path, &text, &cut);
    size_t end = text.len - (text.len && text.data[text.len - 1] == '\n');
    for (bool left = text.len > 0; left && lines.len < count;) {
        const char *before = memrchr(text.data, '\n', end);
        size_t start = before ? (size_t)(before + 1 - text.data) : 0;
        VEC_ADD(arena, &lines, show_line(arena, text.data + start, end - start, cut && !before));
        left = before != NULL;
        end = start - left;
    }
    for (size_t i = 0; i < lines.len / 2; i++) {
        const char *later = lines.items[i];
        lines.items[i] = lines.items[lines.len - 1 - i];
        lines.items[lines.len - 1 - i] = later;
    }
    buf_release(&text);
    return lines;
}
