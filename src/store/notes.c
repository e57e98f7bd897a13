#include "store/notes.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "store/journal.h"

static const char HEADER[] = "xbench notes 1\n";

struct notes {
    struct arena *arena;
    const char *path;
    struct map keys;
    size_t saved;
    bool loaded, whole;
};

struct notes *notes_new(struct arena *arena, const char *path)
{
    struct notes *notes = ARENA_NEW(arena, struct notes);
    *notes = (struct notes){.arena = arena, .path = path};
    map_release_with(arena, &notes->keys);
    return notes;
}

static struct map *keys_of(struct notes *notes)
{
    if (notes->loaded)
        return &notes->keys;
    struct journal journal;
    const char *key;
    size_t len;
    notes->loaded = true;
    notes->whole = journal_open(notes->arena, notes->path, HEADER, &journal);
    while (journal_next(&journal, &key, &len))
        map_add(&notes->keys, key, len);
    notes->whole = notes->whole && journal.at == journal.end;
    notes->saved = notes->keys.keys.len;
    return &notes->keys;
}

bool notes_have(struct notes *notes, uint64_t key)
{
    return map_find(keys_of(notes), (const char *)&key, sizeof key) != NO_ID;
}

void notes_add(struct notes *notes, uint64_t key)
{
    map_intern(keys_of(notes), notes->arena, (const char *)&key, sizeof key);
}

bool notes_flush(struct notes *notes, struct error *error)
{
    if (notes->saved == notes->keys.keys.len)
        return true;
    struct buf out = {0};
    if (!notes->whole)
        buf_puts(&out, HEADER);
    for (size_t i = notes->whole ? notes->saved : 0; i < notes->keys.keys.len; i++) {
        size_t start = journal_begin(&out);
        buf_add(&out, notes->keys.keys.items[i].data, notes->keys.keys.items[i].len);
        journal_end(&out, start);
    }
    notes->whole = notes->whole ? journal_append(notes->path, &out, error)
                                : folder_make(path_dirname(notes->arena, notes->path), error) &&
                                      file_replace(notes->path, out.data, out.len, FILE_SYNC, error);
    notes->saved = notes->whole ? notes->keys.keys.len : 0;
    buf_release(&out);
    return notes->whole;
}
