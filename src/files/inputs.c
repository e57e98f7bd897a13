#include "files/inputs.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

#include <endian.h>

bool inputs_skip_folder(const char *path)
{
    const char *name = path_basename(path);
    return text_equal(name, STORE_FOLDER) || text_equal(name, ".git") || text_equal(name, "__pycache__") ||
           paths_is_output(path);
}

struct skipping {
    const struct paths *paths;
    const char *named; /* the pattern's folder before any wildcard, or NULL if all other recipes' results count */
};

static bool is_skipped(const void *context, const char *path)
{
    const struct skipping *skipping = context;
    if (!inputs_skip_folder(path))
        return false;
    if (!paths_is_output(path) || file_is_same(path, skipping->paths->output))
        return true;
    const char *rest = skipping->named ? path_below(skipping->named, path) : NULL;
    return skipping->named && (!rest || strchr(rest, '/') || path_below(skipping->named, skipping->paths->root));
}

bool inputs_glob(const struct paths *paths, const char *pattern, struct glob_options options, struct arena *arena,
                 struct strings *found, struct error *error)
{
    struct skipping skipping = {paths, pattern};
    while (glob_has_wildcard(skipping.named) && !file_exists(skipping.named))
        skipping.named = path_dirname(arena, skipping.named);
    options.base = "/";
    options.files_below = true;
    options.skip_folder = is_skipped;
    options.skip_context = &skipping;
    if (!glob_expand(pattern, &options, arena, found, error))
        return false;
    if (found->len || path_below(skipping.named, paths->root))
        return true;
    skipping.named = NULL;
    return glob_expand(pattern, &options, arena, found, error);
}

bool inputs_expand(struct files *files, const char *pattern, const struct strings *ignore, struct ids *ids,
                   bool *matched, struct error *error)
{
    struct arena arena = {0};
    struct strings paths = {0};
    bool ok = inputs_glob(&files->paths, pattern, (struct glob_options){0}, &arena, &paths, error);
    strings_sort_unique(&paths);
    *matched = paths.len > 0;
    ids->len = 0;
    VEC_EACH (path, &paths)
        if (!glob_any_covers(ignore, *path))
            VEC_PUSH(ids, files_id_of_path(files, &arena, *path));
    arena_release(&arena);
    return ok;
}

void inputs_add_sum(struct hash *sum, struct hash more)
{
    uint64_t a[2], b[2];
    memcpy(a, sum, sizeof a);
    memcpy(b, &more, sizeof b);
    uint64_t low = be64toh(a[1]) + be64toh(b[1]), high = be64toh(a[0]) + be64toh(b[0]) + (low < be64toh(a[1]));
    memcpy(sum, (uint64_t[]){htobe64(high), htobe64(low)}, sizeof *sum);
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
