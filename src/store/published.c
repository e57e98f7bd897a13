#include "store/published.h"

#include "base/file.h"
#include "base/pack.h"
#include "store/journal.h"

static const char HEADER[] = "xbench ledger 1\n";

enum { TOLERATED_WASTE = 1000 };

struct published {
    struct arena *arena;
    const char *path;
    struct map owners, files;
    VEC(struct holding) holdings;
    struct ids file_owners;
    size_t entries;
    bool whole;
};

static void release(void *object)
{
    struct published *published = object;
    map_release(&published->owners);
    map_release(&published->files);
    VEC_RELEASE(&published->holdings);
    VEC_RELEASE(&published->file_owners);
}

static uint32_t *owner_of(struct published *published, const char *file)
{
    uint32_t id = map_add(&published->files, file, strlen(file));
    if (id == published->file_owners.len)
        VEC_PUSH(&published->file_owners, NO_ID);
    return &published->file_owners.items[id];
}

/* The bytes must last. */
static void apply(struct published *published, const char *data, size_t size)
{
    struct unpacker in = unpack_start(data, size);
    size_t len;
    const char *owner = unpack_bytes(&in, &len);
    struct holding holding = {.digest = unpack_hash(&in)};
    holding.files = unpack_strings(&in, published->arena);
    if (in.failed)
        return;
    uint32_t id = map_add(&published->owners, owner, len);
    if (id == published->holdings.len)
        VEC_PUSH(&published->holdings, (struct holding){0});
    VEC_EACH (file, &published->holdings.items[id].files)
        if (*owner_of(published, *file) == id)
            *owner_of(published, *file) = NO_ID;
    VEC_EACH (file, &holding.files)
        *owner_of(published, *file) = id;
    published->holdings.items[id] = holding;
    published->entries++;
}

struct published *published_load(struct arena *arena, const char *path)
{
    struct published *published = ARENA_NEW(arena, struct published);
    *published = (struct published){.arena = arena, .path = arena_strdup(arena, path)};
    arena_defer(arena, release, published);
    struct journal journal;
    published->whole = journal_open(arena, path, HEADER, &journal);
    const char *entry;
    for (size_t len; journal_next(&journal, &entry, &len);)
        apply(published, arena_copy(arena, entry, len), len);
    published->whole = published->whole && journal.at == journal.end;
    journal_close(&journal);
    return published;
}

struct holding published_holding(const struct published *published, const char *owner)
{
    uint32_t id = map_find(&published->owners, owner, strlen(owner));
    return id == NO_ID ? (struct holding){0} : published->holdings.items[id];
}

const char *published_owner(const struct published *published, const char *file)
{
    uint32_t id = map_find(&published->files, file, strlen(file));
    uint32_t owner = id == NO_ID ? NO_ID : published->file_owners.items[id];
    return owner == NO_ID ? NULL : published_owner_at(published, owner);
}

size_t published_owner_count(const struct published *published)
{
    return published->holdings.len;
}

const char *published_owner_at(const struct published *published, size_t index)
{
    return published->owners.keys.items[index].data;
}

static size_t add_entry(struct buf *out, const char *owner, const struct holding *holding)
{
    size_t start = journal_begin(out);
    pack_text(out, owner);
    pack_hash(out, holding->digest);
    pack_strings(out, &holding->files);
    journal_end(out, start);
    return start;
}

/* A file that has passed to another owner is left out, since the order of the entries no longer says who has it. */
static bool write_afresh(struct published *published, struct error *error)
{
    struct buf out = {0};
    buf_puts(&out, HEADER);
    published->entries = 0;
    for (uint32_t id = 0; id < published->holdings.len; id++) {
        struct holding held = {.digest = published->holdings.items[id].digest};
        VEC_EACH (file, &published->holdings.items[id].files)
            if (*owner_of(published, *file) == id)
                VEC_PUSH(&held.files, *file);
        if (held.files.len != published->holdings.items[id].files.len)
            held.digest = (struct hash){{0}};
        add_entry(&out, published_owner_at(published, id), &held);
        published->entries++;
        VEC_RELEASE(&held.files);
    }
    bool ok = file_replace(published->path, out.data, out.len, FILE_NO_SYNC, error);
    buf_release(&out);
    return ok;
}

bool published_enter(struct published *published, const char *owner, const struct holding *holding, struct error *error)
{
    struct buf out = {0};
    size_t start = add_entry(&out, owner, holding);
    apply(published, arena_copy(published->arena, out.data + start, out.len - start), out.len - start);
    if (published->whole && published->entries < 4 * published->holdings.len + TOLERATED_WASTE)
        published->whole = journal_append(published->path, &out, error);
    else
        published->whole = write_afresh(published, error);
    buf_release(&out);
    return published->whole;
}
