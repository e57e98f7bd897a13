#include "format/json_path.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>

struct path_walk {
    const char *path, *at;
    struct buf key; /* of the last step */
    bool is_index;
    int64_t index;
};

static bool refuse_syntax(const struct path_walk *walk, const char *expected, struct error *error)
{
    error_set(error, "bad JSON path '%s': expected %s after '%.*s'", walk->path, expected, (int)(walk->at - walk->path),
              walk->path);
    error_hint(error, "a path looks like jobs[0].read[\"99.0\"]");
    return false;
}

static bool read_bracket(struct path_walk *walk, struct error *error)
{
    char quote = *++walk->at;
    if (quote == '"' || quote == '\'') {
        for (walk->at++; *walk->at != quote; walk->at++) {
            if (!*walk->at)
                return refuse_syntax(walk, "a closing quote", error);
            walk->at += walk->at[0] == '\\' && (walk->at[1] == quote || walk->at[1] == '\\');
            buf_putc(&walk->key, *walk->at);
        }
        walk->at++;
    } else {
        size_t len = strspn(walk->at, "-0123456789");
        struct value number;
        if (!number_read(walk->at, len, &number))
            return refuse_syntax(walk, "an index or a quoted key", error);
        walk->is_index = true;
        walk->index = number.integer;
        walk->at += len;
    }
    if (*walk->at != ']')
        return refuse_syntax(walk, "]", error);
    walk->at++;
    return true;
}

static bool read_step(struct path_walk *walk, struct error *error)
{
    buf_truncate(&walk->key, 0);
    walk->is_index = false;
    if (*walk->at == '.')
        walk->at++;
    else if (walk->at > walk->path && *walk->at != '[')
        return refuse_syntax(walk, ". or [", error);
    if (*walk->at == '[')
        return read_bracket(walk, error);
    size_t len = strcspn(walk->at, ".[]");
    if (!len)
        return refuse_syntax(walk, "a key", error);
    buf_add(&walk->key, walk->at, len);
    walk->at += len;
    return true;
}

static void suggest_keys(struct value map, const char *key, struct error *error)
{
    struct strings names = {0};
    for (size_t i = 0; i < map.len; i++)
        VEC_PUSH(&names, map.fields[i].name);
    error_suggest(error, key, names.items, names.len);
    VEC_EACH (name, &names)
        if (text_starts(*name, key) && (*name)[strlen(key)] == '.')
            error_hint(error, "write a key that holds a dot as [\"%s\"]", *name);
    VEC_RELEASE(&names);
}

/* `before` is the length of the path that led to *value. */
static bool take_step(const struct path_walk *walk, int before, struct value *value, struct error *error)
{
    const char *place = before ? walk->path : "the document", *key = buf_text(&walk->key);
    int shown = before ? before : (int)strlen(place);
    if (walk->is_index) {
        int64_t index = walk->index < 0 ? walk->index + value->len : walk->index;
        if (value->kind != VALUE_LIST)
            return FAIL(error, "there is no [%" PRId64 "] in %.*s, which is %s", walk->index, shown, place,
                        value_kind_name(value->kind));
        if (index < 0 || index >= value->len)
            return FAIL(error, "there is no [%" PRId64 "] in %.*s, which is a list of %u", walk->index, shown, place,
                        value->len);
        *value = value->items[index];
        return true;
    }
    if (value->kind != VALUE_MAP)
        return FAIL(error, "there is no '%s' in %.*s, which is %s", key, shown, place, value_kind_name(value->kind));
    const struct value *found = value_find(*value, key);
    if (!found) {
        error_set(error, "there is no '%s' in %.*s", key, shown, place);
        suggest_keys(*value, key, error);
        return false;
    }
    *value = *found;
    return true;
}

/* With no value, only checks the syntax. */
static bool walk_path(const char *path, struct value *value, struct error *error)
{
    if (text_equal(path, "."))
        return true;
    struct path_walk walk = {.path = path, .at = path};
    bool ok;
    do {
        int before = (int)(walk.at - path);
        ok = read_step(&walk, error) && (!value || take_step(&walk, before, value, error));
    } while (ok && *walk.at);
    buf_release(&walk.key);
    return ok;
}

bool json_path_check(const char *path, struct error *error)
{
    return walk_path(path, NULL, error);
}

bool json_path_follow(struct value document, const char *path, struct value *out, struct error *error)
{
    if (!walk_path(path, &document, error))
        return false;
    *out = document;
    return true;
}
