#include "store/places.h"

#include "base/path.h"
#include "base/text.h"

#include <ctype.h>

enum { PLACE_COUNT = 3 };

static const char *const marks[PLACE_COUNT] = {"@dir@", "@output@", "@root@"};

/* The length of `folder` if the text starts with it, and not with a longer name such as folder-2. */
static size_t folder_at(const char *text, const char *folder)
{
    size_t len = folder ? strlen(folder) : 0;
    if (len < 2 || strncmp(text, folder, len) != 0)
        return 0;
    unsigned char next = (unsigned char)text[len];
    return isalnum(next) || next >= 0x80 || (next && strchr("._-+", next)) ? 0 : len;
}

/* Appends the mark of the place that the text starts with, or else its first byte. Returns the bytes taken. */
static size_t fold_next(const char *const folders[PLACE_COUNT], const char *text, struct buf *out)
{
    for (size_t i = 0; *text == '/' && i < PLACE_COUNT; i++) {
        size_t len = folder_at(text, folders[i]);
        if (len) {
            buf_puts(out, marks[i]);
            return len;
        }
    }
    buf_puts(out, *text == '@' ? "@@" : "/");
    return 1;
}

static size_t unfold_next(const char *const folders[PLACE_COUNT], const char *text, struct buf *out)
{
    for (size_t i = 0; i < PLACE_COUNT; i++) {
        if (folders[i] && text_starts(text, marks[i])) {
            buf_puts(out, folders[i]);
            return strlen(marks[i]);
        }
    }
    buf_putc(out, '@');
    return text[1] == '@' ? 2 : 1;
}

static const char *rewrite(const struct places *places, struct arena *arena, const char *text, bool folding)
{
    const char *const folders[PLACE_COUNT] = {places->dir, places->output, places->root};
    const char *stops = folding ? "/@" : "@";
    if (!strpbrk(text, stops))
        return text;
    struct buf out = {0};
    while (*text) {
        size_t plain = strcspn(text, stops);
        buf_add(&out, text, plain);
        text += plain;
        if (*text)
            text += (folding ? fold_next : unfold_next)(folders, text, &out);
    }
    return buf_finish(&out, arena);
}

const char *places_fold(const struct places *places, struct arena *arena, const char *text)
{
    return rewrite(places, arena, text, true);
}

const char *places_unfold(const struct places *places, struct arena *arena, const char *text)
{
    return rewrite(places, arena, text, false);
}

static struct value rewrite_value(const struct places *places, struct arena *arena, struct value value, bool folding)
{
    if (value.kind == VALUE_TEXT && strlen(value.text) == value.len)
        return value_text(rewrite(places, arena, value.text, folding));
    if (value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = rewrite_value(places, arena, value.items[i], folding);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        struct field *fields = arena_copy(arena, value.fields, value.len * sizeof *fields);
        for (size_t i = 0; i < value.len; i++)
            fields[i].value = rewrite_value(places, arena, fields[i].value, folding);
        value.fields = fields;
    }
    return value;
}

struct value places_fold_value(const struct places *places, struct arena *arena, struct value value)
{
    return rewrite_value(places, arena, value, true);
}

struct value places_unfold_value(const struct places *places, struct arena *arena, struct value value)
{
    return rewrite_value(places, arena, value, false);
}

const char *places_name(const struct places *places, struct arena *arena, const char *path)
{
    const char *output = path[0] == '/' ? places->output : path_below(places->root, places->output);
    const char *rest = output ? path_below(output, path) : NULL;
    if (rest)
        return *rest ? path_join(arena, "@", rest) : "@/.";
    rest = path[0] == '/' ? path_below(places->root, path) : path;
    if (!rest)
        return path;
    /* A folder of the root's that is itself called @ must not look like the output folder. */
    return !*rest ? "." : text_starts(rest, "@/") ? path_join(arena, ".", rest) : rest;
}

const char *places_path(const struct places *places, struct arena *arena, const char *name)
{
    if (text_starts(name, "@/"))
        return path_resolve(arena, places->output, name + 2);
    return path_resolve(arena, places->root, name);
}

const char *places_show(const struct places *places, struct arena *arena, const char *name)
{
    const char *path = places_path(places, arena, name), *rest = path_below(places->root, path);
    return !rest ? path : *rest ? rest : ".";
}
