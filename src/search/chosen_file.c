#include "search/chosen_file.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "recipe/choosing.h"
#include "recipe/compiled.h"

enum { FORMAT = 1, MOST_SEARCHES = 16, MOST_BYTES = 1 << 30 };

/* One for each group, `over`, goal and seed. A sum does not depend on the order of the axes. */
static const char *path_of(const struct store *store, const struct group_space *space, struct arena *arena)
{
    const struct recipe *recipe = space->graph->recipe;
    const struct cell *group = &space->graph->search_groups.items[space->group];
    uint64_t over = 0, values = 0;
    for (uint32_t axis = 0; axis < recipe->axes.len; axis++)
        *(group->axes & axis_bit(axis) ? &values : &over) +=
            group_space_digest(recipe, axis, graph_axis_value(space->graph, group, axis));
    struct buf key = {0};
    pack_number(&key, FORMAT);
    pack_fixed(&key, over);
    pack_fixed(&key, values);
    pack_text(&key, search_kind_names[recipe->search->kind]);
    pack_text(&key, recipe->search->goal.text);
    VEC_EACH (term, &recipe->search->goal.terms)
        pack_value(&key, *term);
    pack_number(&key, recipe->search->seed);
    struct hash_text name = hash_format(hash_bytes(key.data, key.len));
    buf_release(&key);
    return store_path(store, arena, path_join(arena, STORE_FOLDER "/chosen", name.text));
}

static struct chosen_list unpack_search(struct unpacker *in, struct group_space *space, struct arena *arena)
{
    struct chosen_list search = {0};
    size_t axes = space->space.axes;
    for (size_t left = unpack_count(in); left && !in->failed; left--) {
        struct chosen chosen = {(uint32_t)unpack_number(in), ARENA_ARRAY(arena, uint32_t, axes),
                                ARENA_ARRAY(arena, uint64_t, axes), NO_ID, false};
        for (size_t axis = 0; axis < axes; axis++) {
            chosen.point[axis] = (uint32_t)unpack_number(in);
            chosen.digests[axis] = unpack_fixed(in);
        }
        chosen.fits = group_space_find(space, chosen.digests, chosen.point);
        VEC_ADD(arena, &search, chosen);
    }
    return search;
}

void chosen_file_load(struct chosen_file *file, const struct store *store, struct group_space *space,
                      struct arena *arena)
{
    *file = (struct chosen_file){.path = path_of(store, space, arena), .axes = space->space.axes};
    struct buf content = {0};
    struct error ignored;
    if (file_read(file->path, MOST_BYTES, &content, &ignored)) {
        struct unpacker in = unpack_start(content.data, content.len);
        uint64_t sum = unpack_fixed(&in);
        bool whole = !in.failed && sum == hash_short(in.at, (size_t)(in.end - in.at));
        while (whole && in.at < in.end && !in.failed)
            VEC_ADD(arena, &file->searches, unpack_search(&in, space, arena));
    }
    buf_release(&content);
}

void chosen_file_put_first(struct chosen_file *file, struct arena *arena, struct chosen_list search, uint32_t replaced)
{
    if (replaced == NO_ID && file->searches.len < MOST_SEARCHES)
        VEC_ADD(arena, &file->searches, search);
    size_t moved = replaced == NO_ID ? file->searches.len - 1 : replaced;
    memmove(file->searches.items + 1, file->searches.items, moved * sizeof search);
    file->searches.items[0] = search;
}

bool chosen_file_save(const struct chosen_file *file, struct error *error)
{
    struct buf body = {0}, content = {0};
    VEC_EACH (search, &file->searches) {
        pack_number(&body, search->len);
        VEC_EACH (chosen, search) {
            pack_number(&body, chosen->round);
            for (size_t axis = 0; axis < file->axes; axis++) {
                pack_number(&body, chosen->point[axis]);
                pack_fixed(&body, chosen->digests[axis]);
            }
        }
    }
    pack_fixed(&content, hash_short(body.data, body.len));
    buf_add(&content, body.data, body.len);
    struct arena arena = {0};
    bool ok = file_exists(file->path) ? file_exchange(file->path, content.data, content.len, error)
                                      : folder_make(path_dirname(&arena, file->path), error) &&
                                            file_replace(file->path, content.data, content.len, FILE_NO_SYNC, error);
    arena_release(&arena);
    buf_release(&body);
    buf_release(&content);
    return ok;
}
