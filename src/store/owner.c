#include "store/owner.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "format/json.h"
#include "store/record_json.h"
#include "store/store.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* Undoes path_relative as text, as it was made. */
static const char *climb(struct arena *arena, const char *folder, const char *way)
{
    for (; text_equal(way, "..") || text_starts(way, "../"); way += way[2] ? 3 : 2)
        folder = path_dirname(arena, folder);
    return path_resolve(arena, folder, way);
}

/* What this user may not look at is not gone. */
static bool is_gone(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool owner_read(struct arena *arena, const char *output, struct owner *owner, struct error *error)
{
    struct value fields = value_null();
    *owner = (struct owner){0};
    if (!json_load(arena, path_join(arena, output, OWNER_FILE), &fields, error) && error->kind == ERROR_SYSTEM)
        return file_was_absent(error);
    fields = record_json_decode(arena, fields);
    struct value format = value_get(fields, "format"), made = value_get(fields, "made_above");
    struct value root = value_get(fields, "root"), recipe = value_get(fields, "recipe");
    if (format.kind == VALUE_INT && format.integer > OWNER_FORMAT) {
        error_set(error, "the output folder %s has format %lld, and this xbench reads formats up to %d", output,
                  (long long)format.integer, OWNER_FORMAT);
        error_hint(error, "use the newer xbench that wrote it, or choose another folder with --output");
        return false;
    }
    owner->present = true;
    owner->made_above = made.kind == VALUE_INT && made.integer > 0 ? (uint32_t)made.integer : 0;
    if (root.kind == VALUE_TEXT && recipe.kind == VALUE_TEXT) {
        /* The first release counted the way from the output folder as it was spelled, through its links. */
        const char *spelled = climb(arena, output, root.text),
                   *real = climb(arena, file_real_path(arena, output, output), root.text);
        owner->is_loose =
            is_gone(path_resolve(arena, real, recipe.text)) && !is_gone(path_resolve(arena, spelled, recipe.text));
        owner->root = owner->is_loose ? spelled : real;
        owner->recipe = path_resolve(arena, owner->root, recipe.text);
    }
    return true;
}

/* The root is stored as the way to it from where the output folder really is: that moves with a project, and tells
 * apart two projects that link to one folder. */
bool owner_write(const char *output, const struct owner *owner, struct error *error)
{
    struct arena arena = {0};
    const char *recipe = path_below(owner->root, owner->recipe);
    const struct field fields[] = {
        {"format", value_int(OWNER_FORMAT)},
        {"root", value_text(path_relative(&arena, file_real_path(&arena, output, output),
                                          file_real_path(&arena, owner->root, owner->root)))},
        {"recipe", value_text(recipe ? recipe : owner->recipe)},
        {"made_above", value_int(owner->made_above)},
    };
    struct buf text = {0};
    json_write(&text, record_json_encode(&arena, value_map(fields, COUNT_OF(fields))), JSON_INDENTED);
    buf_putc(&text, '\n');
    bool ok = file_replace(path_join(&arena, output, OWNER_FILE), text.data, text.len, FILE_SYNC, error);
    buf_release(&text);
    arena_release(&arena);
    return ok;
}

bool owner_has_root(const struct owner *owner, const char *root)
{
    return owner->root && file_is_same(owner->root, root);
}

bool owner_has_moved(const struct owner *owner)
{
    return owner->root && is_gone(owner->root);
}

/* Two checkouts may link to one recipe, and a recipe may change its `root`. */
bool owner_yields_to(const struct owner *owner, struct arena *arena, const char *root, const char *recipe)
{
    if (!owner->recipe || is_gone(owner->recipe))
        return true;
    return file_is_same(owner->recipe, recipe) &&
           (owner_has_root(owner, root) ||
            file_is_same(path_dirname(arena, owner->recipe), path_dirname(arena, recipe)));
}
