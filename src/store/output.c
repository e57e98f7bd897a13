#include "store/output.h"

#include "base/file.h"
#include "base/path.h"
#include "store/index.h"
#include "store/published.h"
#include "store/store.h"

#include <fcntl.h>

static const char *name_of(const struct store *store, struct arena *arena, const char *path)
{
    return places_name(&store->places, arena, path_resolve(arena, store->places.output, path));
}

static struct hash vouch(struct hash digest, struct hash content)
{
    const struct hash both[] = {digest, content};
    return hash_is_zero(digest) ? digest : hash_bytes(both, sizeof both);
}

bool output_is_current(struct store *store, const char *path, struct hash digest)
{
    struct arena scratch = {0};
    const char *name = name_of(store, &scratch, path);
    uint32_t id = files_id(store->files, name);
    const struct file *file = files_look(store->files, id);
    bool current =
        !hash_is_zero(digest) && file->hashed && hash_equal(index_memo(store->index, name), vouch(digest, file->hash));
    arena_release(&scratch);
    return current;
}

/* A link or a device, such as /dev/stdout, is written through: replacing it would not be what was meant. */
static bool put(struct arena *arena, const char *path, const char *data, size_t len, struct error *error)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return file_write(path, data, len, error);
    if (exists)
        return file_exchange(path, data, len, error);
    return folder_make(path_dirname(arena, path), error) && file_replace(path, data, len, FILE_NO_SYNC, error);
}

static bool replace(struct store *store, uint32_t file, const char *data, size_t len, struct hash hash,
                    struct error *error)
{
    bool same;
    if (files_has_hash(store->files, file, hash, &same, error) && same)
        return true;
    struct arena scratch = {0};
    const char *path = places_path(&store->places, &scratch, files_name(store->files, file));
    struct stat status;
    bool ok = put(&scratch, path, data, len, error);
    if (ok && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        files_learn(store->files, file, mark_of(&status), hash);
    arena_release(&scratch);
    return ok;
}

bool output_replace(struct store *store, uint32_t file, const char *data, size_t len, struct error *error)
{
    return replace(store, file, data, len, hash_bytes(data, len), error);
}

bool output_write(struct store *store, const char *path, struct hash digest, const char *data, size_t len,
                  struct error *error)
{
    struct arena scratch = {0};
    const char *name = name_of(store, &scratch, path);
    const char *owner = arena_printf(&scratch, LEDGER_REPORT "%s", name), *holder = ledger_owner(store->ledger, name);
    struct hash hash = hash_bytes(data, len);
    uint32_t file = files_id(store->files, name);
    files_expire_one(store->files, file);
    bool ok = ((holder && strcmp(holder, owner) == 0) ||
               ledger_enter(store->ledger, owner, &(struct holding){.files = {&name, 1, 1}}, error)) &&
              replace(store, file, data, len, hash, error);
    if (ok)
        index_set_memo(store->index, name, vouch(digest, hash));
    arena_release(&scratch);
    return ok;
}
