#include "store/output.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/index.h"
#include "store/published.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *name_of(const struct store *store, struct arena *arena, const char *path)
{
    return paths_name(&store->paths, arena, path_resolve(arena, store->paths.output, path));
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

/* The first open fails for a FIFO that nobody reads, where the second would wait for ever. */
static bool write_through(const char *path, const char *data, size_t len, struct error *error)
{
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == ENXIO) {
        error_system(error, "cannot write %s", path);
        error_hint(error, "if it is a FIFO, start its reader first, or remove it");
        return false;
    }
    bool ok = file_write(path, data, len, error);
    if (fd >= 0)
        close(fd);
    return ok;
}

/* A link or a device, such as /dev/stdout, is written through: replacing it would not be what was meant. */
static bool put(struct arena *arena, const char *path, const char *data, size_t len, struct error *error)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_through(path, data, len, error);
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
    const char *path = paths_absolute(&store->paths, &scratch, files_name(store->files, file));
    struct stat status;
    bool ok = put(&scratch, path, data, len, error);
    if (ok && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        files_learn(store->files, file, file_stat_of(&status), hash);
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
    const char *owner = arena_printf(&scratch, PUBLISHED_REPORT "%s", name),
               *holder = published_owner(store->published, name);
    struct hash hash = hash_bytes(data, len);
    uint32_t file = files_id(store->files, name);
    files_expire_one(store->files, file);
    /* Outside the output folder, the list also has the content: the name may pass to a file of the user's. */
    struct holding holding = {.files = {&name, 1, 1}}, made = holding;
    if (!text_starts(name, "@/"))
        made.digest = hash;
    bool listed = holder && text_equal(holder, owner) &&
                  hash_equal(published_holding(store->published, owner).digest, made.digest);
    bool ok = (listed || published_enter(store->published, owner, &holding, error)) &&
              replace(store, file, data, len, hash, error) &&
              (listed || hash_is_zero(made.digest) || published_enter(store->published, owner, &made, error));
    if (ok)
        index_set_memo(store->index, name, vouch(digest, hash));
    arena_release(&scratch);
    return ok;
}
