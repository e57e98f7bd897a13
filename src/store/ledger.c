#include "store/published.h"

#include "base/file.h"
#include "base/pack.h"
#include "store/journal.h"

static const char HEADER[] = "xbench ledger 1\n";

enum { TOLERATED_WASTE = 1000 };

struct ledger {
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
    struct ledger *ledger = object;
    map_release(&ledger->owners);
    map_release(&ledger->files);
    VEC_RELEASE(&ledger->holdings);
    VEC_RELEASE(&ledger->file_owners);
}

static uint32_t *owner_of(struct ledger *ledger, const char *file)
{
    uint32_t id = map_add(&ledger->files, file, strlen(file));
    if (id == ledger->file_owners.len)
        VEC_PUSH(&ledger->file_owners, NO_ID);
    return &ledger->file_owners.items[id];
}

/* The bytes must last. */
static void apply(struct ledger *ledger, const char *data, size_t size)
{
    struct unpacker in = unpack_start(data, size);
    size_t len;
    const char *owner = unpack_bytes(&in, &len);
    struct holding holding = {.digest = unpack_hash(&in)};
    holding.files = unpack_strings(&in, ledger->arena);
    if (in.failed)
        return;
    uint32_t id = map_add(&ledger->owners, owner, len);
    if (id == ledger->holdings.len)
        VEC_PUSH(&ledger->holdings, (struct holding){0});
    VEC_EACH (file, &ledger->holdings.items[id].files)
        if (*owner_of(ledger, *file) == id)
            *owner_of(ledger, *file) = NO_ID;
    VEC_EACH (file, &holding.files)
        *owner_of(ledger, *file) = id;
    ledger->holdings.items[id] = holding;
    ledger->entries++;
}

struct ledger *ledger_load(struct arena *arena, const char *path)
{
    struct ledger *ledger = ARENA_NEW(arena, struct ledger);
    *ledger = (struct ledger){.arena = arena, .path = arena_strdup(arena, path)};
    arena_defer(arena, release, ledger);
    struct journal journal;
    ledger->whole = journal_open(arena, path, HEADER, &journal);
    const char *entry;
    for (size_t len; journal_next(&journal, &entry, &len);)
        apply(ledger, entry, len);
    ledger->whole = ledger->whole && journal.at == journal.end;
    return ledger;
}

struct holding ledger_holding(const struct ledger *ledger, const char *owner)
{
    uint32_t id = map_find(&ledger->owners, owner, strlen(owner));
    return id == NO_ID ? (struct holding){0} : ledger->holdings.items[id];
}

const char *ledger_owner(const struct ledger *ledger, const char *file)
{
    uint32_t id = map_find(&ledger->files, file, strlen(file));
    uint32_t owner = id == NO_ID ? NO_ID : ledger->file_owners.items[id];
    return owner == NO_ID ? NULL : ledger_owner_at(ledger, owner);
}

size_t ledger_owner_count(const struct ledger *ledger)
{
    return ledger->holdings.len;
}

const char *ledger_owner_at(const struct ledger *ledger, size_t index)
{
    return ledger->owners.keys.items[index].data;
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
static bool write_afresh(struct ledger *ledger, struct error *error)
{
    struct buf out = {0};
    buf_puts(&out, HEADER);
    ledger->entries = 0;
    for (uint32_t id = 0; id < ledger->holdings.len; id++) {
        struct holding held = {.digest = ledger->holdings.items[id].digest};
        VEC_EACH (file, &ledger->holdings.items[id].files)
            if (*owner_of(ledger, *file) == id)
                VEC_PUSH(&held.files, *file);
        if (held.files.len != ledger->holdings.items[id].files.len)
            held.digest = (struct hash){{0}};
        add_entry(&out, ledger_owner_at(ledger, id), &held);
        ledger->entries++;
        VEC_RELEASE(&held.files);
    }
    bool ok = file_replace(ledger->path, out.data, out.len, FILE_NO_SYNC, error);
    buf_release(&out);
    return ok;
}

bool ledger_enter(struct ledger *ledger, const char *owner, const struct holding *holding, struct error *error)
{
    struct buf out = {0};
    size_t start = add_entry(&out, owner, holding);
    apply(ledger, arena_copy(ledger->arena, out.data + start, out.len - start), out.len - start);
    if (ledger->whole && ledger->entries < 4 * ledger->holdings.len + TOLERATED_WASTE)
        ledger->whole = journal_append(ledger->path, &out, error);
    else
        ledger->whole = write_afresh(ledger, error);
    buf_release(&out);
    return ledger->whole;
}
