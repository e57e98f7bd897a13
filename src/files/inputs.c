#include "files/inputs.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

bool inputs_skip_folder(const char *path)
{
    const char *name = path_basename(path);
    return text_equal(name, STORE_FOLDER) || text_equal(name, ".git") || text_equal(name, "__pycache__") ||
           store_exists(path);
}

bool inputs_expand(struct files *files, const char *pattern, const struct strings *ignore, struct ids *ids,
                   bool *matched, struct error *error)
{
    struct arena arena = {0};
    struct strings paths = {0};
    const struct glob_options options = {.base = "/", .files_below = true, .skip_folder = inputs_skip_folder};
    bool ok = glob_expand(pattern, &options, &arena, &paths, error);
    strings_sort_unique(&paths);
    *matched = paths.len > 0;
    ids->len = 0;
    VEC_EACH (path, &paths)
        if (!glob_any_covers(ignore, *path))
            VEC_PUSH(ids, files_id(files, places_name(&files->places, &arena, *path)));
    arena_release(&arena);
    return ok;
}

void inputs_add_sum(struct hash *sum, struct hash more)
{
    unsigned carry = 0;
    for (size_t i = sizeof sum->bytes; i--; carry >>= 8) {
        carry += (unsigned)sum->bytes[i] + more.bytes[i];
        sum->bytes[i] = (unsigned char)carry;
    }
}

void inputs_add(struct hash *sum, const char *name, struct hash content)
{
    const struct hash both[] = {hash_bytes(name, strlen(name)), content};
    inputs_add_sum(sum, hash_bytes(both, sizeof both));
}

bool inputs_sum(struct files *files, const struct ids *ids, struct hash *sum, struct error *error)
{
    *sum = (struct hash){{0}};
    files_hash_many(files, ids);
    VEC_EACH (id, ids) {
        struct hash content;
        if (!files_hash(files, *id, &content, error))
            return false;
        files_observe(files, *id);
        inputs_add(sum, files_name(files, *id), content);
    }
    return true;
}

struct value inputs_listing(const struct files *files, const struct ids *ids, struct arena *arena)
{
    struct field *fields = ARENA_ARRAY(arena, struct field, ids->len);
    for (size_t i = 0; i < ids->len; i++) {
        const char *hash = arena_strdup(arena, hash_format(files->states.items[ids->items[i]].hash).text);
        fields[i] = (struct field){files_name(files, ids->items[i]), value_text(hash)};
    }
    return value_map(fields, ids->len);
}

static const char *listing_path(const struct store *store, struct hash sum, struct arena *arena)
{
    return store_path(store, arena, path_join(arena, STORE_FOLDER "/listings", hash_format(sum).text));
}

bool inputs_save_listing(const struct store *store, const struct ids *ids, struct hash sum, struct error *error)
{
    struct arena arena = {0};
    struct buf bytes = {0};
    const char *path = listing_path(store, sum, &arena);
    bool ok = file_exists(path);
    if (!ok) {
        pack_value(&bytes, inputs_listing(store->files, ids, &arena));
        ok = folder_make(path_dirname(&arena, path), error) &&
             file_replace(path, bytes.data, bytes.len, FILE_NO_SYNC, error);
    }
    buf_release(&bytes);
    arena_release(&arena);
    return ok;
}

struct value inputs_load_listing(const struct store *store, struct hash sum, struct arena *arena)
{
    struct buf bytes = {0};
    struct error ignored;
    file_read(listing_path(store, sum, arena), SIZE_MAX, &bytes, &ignored);
    size_t len = bytes.len;
    struct unpacker in = unpack_start(buf_finish(&bytes, arena), len);
    return unpack_value(&in, arena);
}
