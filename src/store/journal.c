#include "store/journal.h"

#include "base/file.h"
#include "base/hash.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct frame {
    uint32_t len, checksum;
};

struct mapped_file {
    void *start;
    size_t len;
};

size_t journal_begin(struct buf *pending)
{
    buf_add(pending, &(struct frame){0}, sizeof(struct frame));
    return pending->len;
}

void journal_end(struct buf *pending, size_t start)
{
    size_t len = pending->len - start;
    struct frame frame = {htole32((uint32_t)len), htole32((uint32_t)hash_short(pending->data + start, len))};
    memcpy(pending->data + start - sizeof frame, &frame, sizeof frame);
}

static void unmap(void *object)
{
    const struct mapped_file *mapping = object;
    munmap(mapping->start, mapping->len);
}

/* A mapping is safe because xbench never shortens a journal: it replaces one by rename. */
bool journal_open(struct arena *arena, const char *path, const char *header, struct journal *journal)
{
    *journal = (struct journal){header, header, NULL};
    struct stat status;
    struct error ignored;
    int fd = file_open(path, &status, &ignored);
    if (fd < 0)
        return false;
    struct mapped_file mapping = {.len = (size_t)status.st_size};
    mapping.start = mmap(NULL, mapping.len, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (mapping.start == MAP_FAILED)
        return false;
    if (mapping.len < strlen(header) || memcmp(mapping.start, header, strlen(header)) != 0) {
        unmap(&mapping);
        return false;
    }
    arena_defer(arena, unmap, arena_copy(arena, &mapping, sizeof mapping));
    const char *start = mapping.start;
    *journal = (struct journal){start + strlen(header), start + mapping.len, mapping.start};
    return true;
}

bool journal_next(struct journal *journal, const char **entry, size_t *len)
{
    struct frame frame;
    size_t left = (size_t)(journal->end - journal->at);
    if (left < sizeof frame)
        return false;
    memcpy(&frame, journal->at, sizeof frame);
    *entry = journal->at + sizeof frame;
    *len = le32toh(frame.len);
    if (*len > left - sizeof frame || (uint32_t)hash_short(*entry, *len) != le32toh(frame.checksum))
        return false;
    journal->at = *entry + *len;
    return true;
}

void journal_evict(const struct journal *journal)
{
    if (journal->mapping)
        madvise(journal->mapping, (size_t)(journal->end - (const char *)journal->mapping), MADV_DONTNEED);
}

/* The addresses stay taken until the arena ends. */
void journal_close(const struct journal *journal)
{
    if (journal->mapping)
        (void)mmap(journal->mapping, (size_t)(journal->end - (const char *)journal->mapping), PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

bool journal_append(const char *path, const struct buf *pending, struct error *error)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool ok =
        (fd >= 0 && file_write_all(fd, pending->data, pending->len)) || FAIL_SYSTEM(error, "cannot write %s", path);
    if (fd >= 0 && close(fd) != 0 && ok)
        return FAIL_SYSTEM(error, "cannot write %s", path);
    return ok;
}
