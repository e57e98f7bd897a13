#include "fuzz.h"

#include "base/file.h"
#include "store/index.h"
#include "store/journal.h"
#include "store/published.h"

#include <sys/mman.h>
#include <unistd.h>

/* No fuzzer would find a checksum. So the input is entries, each a byte of length and that many bytes, which are given
 * their frames here; a zero byte passes the rest on as it is. */
static void frame(struct buf *file, const char *header, const uint8_t *data, size_t size)
{
    buf_puts(file, header);
    size_t at = 0;
    for (size_t len; at < size && data[at]; at += len + 1) {
        len = data[at] < size - at ? data[at] : size - at - 1;
        size_t start = journal_begin(file);
        buf_add(file, data + at + 1, len);
        journal_end(file, start);
    }
    if (at < size)
        buf_add(file, data + at + 1, size - at - 1);
}

static void close_file(void *fd)
{
    close(*(int *)fd);
}

static const char *as_file(struct arena *arena, const char *header, const uint8_t *data, size_t size)
{
    struct buf file = {0};
    frame(&file, header, data, size);
    int fd = memfd_create("journal", MFD_CLOEXEC);
    if (fd < 0 || !file_write_all(fd, file.data, file.len))
        abort();
    buf_release(&file);
    arena_defer(arena, close_file, arena_copy(arena, &fd, sizeof fd));
    return arena_printf(arena, "/proc/self/fd/%d", fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct files *files = files_new(&arena, &(struct paths){"/absent", "/absent/out", NULL});
    struct index *index = index_load(&arena, as_file(&arena, "xbench index 2\n", data, size), files);
    struct index_entry entry;
    if (index_get(index, "j", &arena, &entry)) {
        VEC_EACH (file, &entry.files)
            if (strlen(files_name(files, file->id)) > size)
                abort();
        value_string(&arena, entry.result.values);
        index_put(index, "k", &entry);
        if (!index_get(index, "k", &arena, &entry))
            abort();
    }
    index_memo(index, "m");
    const struct published *published = published_load(&arena, as_file(&arena, "xbench ledger 1\n", data, size));
    for (size_t i = 0; i < published_owner_count(published); i++) {
        struct holding holding = published_holding(published, published_owner_at(published, i));
        VEC_EACH (file, &holding.files)
            published_owner(published, *file);
    }
    arena_release(&arena);
    return 0;
}
