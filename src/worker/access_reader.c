#include "worker/access_reader.h"

#include <string.h>

static const struct access_entry *entry_at(const char *log, size_t size, uint32_t offset)
{
    if (offset < sizeof(struct access_log) || offset % _Alignof(struct access_entry) || offset > size ||
        size - offset <= sizeof(struct access_entry))
        return NULL;
    const struct access_entry *entry = (const struct access_entry *)(log + offset);
    size_t room = size - offset - sizeof *entry;
    bool whole = entry->len < room && entry->len < ACCESS_LOG_LONGEST_PATH &&
                 memchr(entry->path, '\0', entry->len + 1) == entry->path + entry->len;
    return whole ? entry : NULL;
}

static int compare_offsets(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Chains that loop or meet would give more entries than the log has room for. A service may be adding entries, so the
 * part in use is asked for after each chain's head. False if anything is wrong. */
static bool find_entries(const char *log, size_t size, struct arena *arena, struct ids *offsets)
{
    const struct access_log *header = (const struct access_log *)log;
    size_t taken = sizeof *header;
    bool whole = true;
    for (size_t i = 0; i < ACCESS_LOG_BUCKETS; i++) {
        uint32_t offset = atomic_load_explicit(&header->buckets[i], memory_order_acquire);
        size_t end = offset ? sizeof *header + atomic_load(&header->used) : 0;
        end = end < size ? end : size;
        while (offset) {
            const struct access_entry *entry = entry_at(log, end, offset);
            if (!entry || taken + sizeof *entry + entry->len > end) {
                whole = false;
                break;
            }
            taken += sizeof *entry + entry->len;
            VEC_ADD(arena, offsets, offset);
            offset = entry->next;
        }
    }
    VEC_SORT(offsets, compare_offsets);
    return whole;
}

struct accesses accesses_read(const void *log, size_t size, struct arena *arena)
{
    const struct access_log *header = log;
    struct accesses accesses = {.incomplete = true};
    struct ids offsets = {0};
    if (size < sizeof *header)
        return accesses;
    accesses.incomplete = !find_entries(log, size, arena, &offsets) || header->incomplete;
    accesses.configured = header->configured;
    VEC_EACH (offset, &offsets) {
        const struct access_entry *entry = (const struct access_entry *)((const char *)log + *offset);
        const char *text = arena_strndup(arena, entry->path, entry->len);
        accesses.builds |= (entry->kinds & ACCESS_BUILD_LOOK) != 0;
        if (entry->kinds & ACCESS_FLAGS)
            VEC_ADD(arena, &accesses.flags, text);
        if (entry->kinds & ACCESS_VARIABLE)
            VEC_ADD(arena, &accesses.variables, text);
        else if (text[0] == '/')
            VEC_ADD(arena, &accesses, {text, entry->kinds, entry->first});
        else if (!accesses.escaped && entry->len && (entry->unanswered > 0 || entry->kinds & ACCESS_ESCAPE))
            accesses.escaped = text;
    }
    return accesses;
}
