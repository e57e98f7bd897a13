#include "store/marker.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/record_json.h"
#include "store/store.h"
#include "format/json.h"

#define MARKER STORE_FOLDER "/marker"

bool marker_exists(const char *output)
{
    struct buf path = {0};
    buf_printf(&path, "%s/" MARKER, output);
    bool exists = file_exists(path.data);
    buf_release(&path);
    return exists;
}

/* Undoes path_relative as text, as it was made. */
static const char *climb(struct arena *arena, const char *folder, const char *way)
{
    for (; text_equal(way, "..") || text_starts(way, "../"); way += way[2] ? 3 : 2)
        folder = path_dirname(arena, folder);
    return path_resolve(arena, folder, way);
}

bool marker_read(struct arena *arena, const char *output, struct marker *marker, struct error *error)
{
    struct value fields = value_null();
    *marker = (struct marker){0};
    if (!json_load(arena, path_join(arena, output, MARKER), &fields, error) && error->kind == ERROR_SYSTEM)
        return file_was_absent(error);
    fields = lossless_decode(arena, fields);
    struct value format = value_get(fields, "format"), made = value_get(fields, "made_above");
    struct value root = value_get(fields, "root"), recipe = value_get(fields, "recipe");
    if (format.kind == VALUE_INT && format.integer > MARKER_FORMAT) {
        error_set(error, "the output folder %s has format %lld, and this xbench reads formats up to %d", output,
                  (long long)format.integer, MARKER_FORMAT);
        error_hint(error, "use the newer xbench that wrote it, or choose another folder with --output");
        return false;
    }
    marker->present = true;
    marker->made_above = made.kind == VALUE_INT && made.integer > 0 ? (uint32_t)made.integer : 0;
    if (root.kind == VALUE_TEXT && recipe.kind == VALUE_TEXT) {
        marker->root = climb(arena, output, root.text);
        marker->recipe = path_resolve(arena, marker->root, recipe.text);
    }
    return true;
}

/* What moves with the root is stored relative to it. */
bool marker_write(const char *output, const struct marker *marker, struct error *error)
{
    struct arena arena = {0};
    const char *recipe = path_below(marker->root, marker->recipe);
    const struct field fields[] = {
        {"format", value_int(MARKER_FORMAT)},
        {"root", value_text(path_relative(&arena, output, marker->root))},
        {"recipe", value_text(recipe ? recipe : marker->recipe)},
        {"made_above", value_int(marker->made_above)},
    };
    struct buf text = {0};
    json_write(&text, lossless_encode(&arena, value_map(fields, COUNT_OF(fields))), JSON_INDENTED);
    buf_putc(&text, '\n');
    bool ok = file_replace(path_join(&arena, output, MARKER), text.data, text.len, FILE_SYNC, error);
    buf_release(&text);
    arena_release(&arena);
    return ok;
}

bool marker_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
