#include "files/paths.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>

enum { FOLDER_COUNT = 3, LONGEST_TAG = sizeof "@output@" - 1 };

static const char *const tags[FOLDER_COUNT] = {"@dir@", "@output@", "@root@"};

bool paths_is_output(const char *folder)
{
    struct buf path = {0};
    buf_printf(&path, "%s/" OWNER_FILE, folder);
    bool exists = file_exists(path.data);
    buf_release(&path);
    return exists;
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80 || (c && strchr("._-+", c));
}

/* Whether the slash at `at` goes on with a path, as in lib/src, and does not start one, as in -I/src. */
static bool continues_path(const char *start, const char *at)
{
    const char *name = at;
    while (name > start && is_name_char(name[-1]))
        name--;
    return name < at && ((name > start && name[-1] == '/') || !strchr("-+", *name));
}

/* The length of `folder` if the text starts with it, and not with a longer name such as folder-2. */
static size_t folder_at(const char *text, const char *folder)
{
    if (!folder || text[1] != folder[1])
        return 0;
    size_t len = strlen(folder);
    if (len < 2 || strncmp(text, folder, len) != 0)
        return 0;
    return is_name_char(text[len]) ? 0 : len;
}

/* Finds the next part from `text` on that folds, with its length and what it becomes. NULL if there is none. */
static const char *find_fold(const struct paths *paths, const char *start, const char *text, size_t *len,
                             const char **folded)
{
    const char *const folders[FOLDER_COUNT] = {paths->dir, paths->output, paths->root};
    for (; *text; text++) {
        if (*text == '@') {
            *len = 1;
            *folded = "@@";
            return text;
        }
        for (size_t i = 0; *text == '/' && i < FOLDER_COUNT; i++) {
            *len = folder_at(text, folders[i]);
            *folded = tags[i];
            if (*len && !continues_path(start, text))
                return text;
        }
    }
    return NULL;
}

/* Every word of every job comes through here, so it allocates once, and only if the text changes. */
const char *paths_fold(const struct paths *paths, struct arena *arena, const char *text)
{
    size_t len;
    const char *start = text, *folded, *found = find_fold(paths, start, text, &len, &folded);
    if (!found)
        return text;
    size_t room = (size_t)(found - text) + LONGEST_TAG + 1;
    for (const char *at = found + len; *at; at++)
        room += *at == '/' || *at == '@' ? LONGEST_TAG : 1;
    char *result = arena_alloc(arena, room), *end = result;
    for (; found; found = find_fold(paths, start, text, &len, &folded)) {
        end = stpcpy(mempcpy(end, text, (size_t)(found - text)), folded);
        text = found + len;
    }
    stpcpy(end, text);
    return result;
}

static size_t unfold_next(const char *const folders[FOLDER_COUNT], const char *text, struct buf *out)
{
    for (size_t i = 0; i < FOLDER_COUNT; i++) {
        if (folders[i] && text_starts(text, tags[i])) {
            buf_puts(out, folders[i]);
            return strlen(tags[i]);
        }
    }
    buf_putc(out, '@');
    return text[1] == '@' ? 2 : 1;
}

const char *paths_unfold(const struct paths *paths, struct arena *arena, const char *text)
{
    const char *const folders[FOLDER_COUNT] = {paths->dir, paths->output, paths->root};
    if (!strchr(text, '@'))
        return text;
    struct buf out = {0};
    while (*text) {
        size_t plain = strcspn(text, "@");
        buf_add(&out, text, plain);
        text += plain;
        if (*text)
            text += unfold_next(folders, text, &out);
    }
    return buf_finish(&out, arena);
}

static struct value rewrite_value(const struct paths *paths, struct arena *arena, struct value value, bool folding)
{
    if (value.kind == VALUE_TEXT && strlen(value.text) == value.len)
        return value_text((folding ? paths_fold : paths_unfold)(paths, arena, value.text));
    if (value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = rewrite_value(paths, arena, value.items[i], folding);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        struct field *fields = arena_copy(arena, value.fields, value.len * sizeof *fields);
        for (size_t i = 0; i < value.len; i++)
            fields[i].value = rewrite_value(paths, arena, fields[i].value, folding);
        value.fields = fields;
    }
    return value;
}

struct value paths_fold_value(const struct paths *paths, struct arena *arena, struct value value)
{
    return rewrite_value(paths, arena, value, true);
}

struct value paths_unfold_value(const struct paths *paths, struct arena *arena, struct value value)
{
    return rewrite_value(paths, arena, value, false);
}

const char *paths_real_output(const struct paths *paths, struct arena *arena)
{
    return file_real_path(arena, paths->output, paths->output);
}

const char *paths_respell(const struct paths *paths, struct arena *arena, const char *real_output, const char *path)
{
    const char *rest = path_below(real_output, path);
    return rest ? path_resolve(arena, paths->output, rest) : path;
}

static bool goes_up(const char *rest)
{
    return text_starts(rest, "/..") && (!rest[3] || rest[3] == '/');
}

const char *paths_resolve(const struct paths *paths, struct arena *arena, const char *folder, const char *name)
{
    const char *path = path_resolve(arena, folder, name), *rest = strstr(path, "/..");
    while (rest && !goes_up(rest))
        rest = strstr(rest + 1, "/..");
    if (!rest || !paths->dir)
        return path;
    const char *at = arena_strndup(arena, path, (size_t)(rest - path));
    if (!path_below(paths->output, at) || (!path_below(at, paths->dir) && !path_below(paths->dir, at)))
        return path;
    for (; goes_up(rest); rest += 3)
        at = path_dirname(arena, text_equal(at, paths->output) ? paths_real_output(paths, arena) : at);
    return paths_resolve(paths, arena, at, rest + (*rest == '/'));
}

const char *paths_name(const struct paths *paths, struct arena *arena, const char *path)
{
    const char *output = path[0] == '/' ? paths->output : path_below(paths->root, paths->output);
    const char *rest = output ? path_below(output, path) : NULL;
    if (rest)
        return *rest ? path_join(arena, "@", rest) : "@/.";
    rest = path[0] == '/' ? path_below(paths->root, path) : path;
    if (!rest)
        return path;
    if (!*rest)
        return ".";
    /* A folder of the root's that is itself called @ must not look like the output folder. */
    return text_starts(rest, "@/") ? path_join(arena, ".", rest) : rest;
}

const char *paths_absolute(const struct paths *paths, struct arena *arena, const char *name)
{
    if (text_starts(name, "@/"))
        return path_resolve(arena, paths->output, name + 2);
    return path_resolve(arena, paths->root, name);
}

const char *paths_show(const struct paths *paths, struct arena *arena, const char *name)
{
    const char *path = paths_absolute(paths, arena, name), *rest = path_below(paths->root, path);
    if (!rest)
        return path;
    return *rest ? rest : ".";
}
