#include "expr/access.h"

#include "base/text.h"

#include <inttypes.h>
#include <sys/param.h>

static size_t character_length(const char *text, size_t len)
{
    uint32_t character;
    return (unsigned char)*text < 0x80 ? 1 : utf8_decode(text, len, &character);
}

size_t access_character_count(const char *text, size_t len)
{
    size_t count = 0;
    for (size_t at = 0; at < len; count++)
        at += character_length(text + at, len - at);
    return count;
}

size_t access_character_offset(const char *text, size_t len, size_t count)
{
    size_t at = 0;
    for (; count && at < len; count--)
        at += character_length(text + at, len - at);
    return at;
}

static bool characters_of(struct eval *eval, struct value text, struct value *list)
{
    size_t count = access_character_count(text.text, text.len);
    struct value *items;
    if (!budget_list(eval, count, &items))
        return false;
    for (size_t i = 0, at = 0; i < count; at += items[i++].len)
        if (!budget_copy_text(eval, text.text + at, character_length(text.text + at, text.len - at), &items[i]))
            return false;
    *list = value_list(items, count);
    return true;
}

bool access_items(struct eval *eval, const char *what, struct value value, struct value *list)
{
    if (value.kind == VALUE_TEXT)
        return characters_of(eval, value, list);
    if (value.kind != VALUE_MAP) {
        *list = value;
        return value.kind == VALUE_LIST || eval_wrong_kind(eval, what, "a list", value);
    }
    struct value *names;
    if (!budget_list(eval, value.len, &names))
        return false;
    for (size_t i = 0; i < value.len; i++)
        names[i] = value_text(value.fields[i].name);
    *list = value_list(names, value.len);
    return true;
}

static bool find_field(struct value subject, const char *what, const char *field, struct value *out,
                       struct error *error)
{
    const struct value *found = value_find(subject, field);
    if (found) {
        *out = *found;
        return true;
    }
    if (subject.kind != VALUE_MAP) {
        error_set(error, "%s is %s, which has no field '%.200s'", what, value_kind_name(subject.kind), field);
        error->kind = subject.kind == VALUE_NULL ? ERROR_NULL : ERROR_INPUT;
        if (subject.kind == VALUE_LIST)
            error_hint(error, "for that field of each item, write [item.%.200s for item in ...]", field);
        return false;
    }
    struct strings names = {0};
    for (size_t i = 0; i < subject.len; i++)
        VEC_PUSH(&names, subject.fields[i].name);
    error_set(error, "%s has no field '%.200s'", what, field);
    error_suggest(error, field, names.items, names.len);
    VEC_RELEASE(&names);
    return false;
}

bool scope_finish_lookup(const struct name_use *use, struct value named, struct value *out, struct error *error)
{
    if (!use->field) {
        *out = named;
        return true;
    }
    if (find_field(named, use->name, use->field, out, error))
        return true;
    error->at = use->at;
    return false;
}

static bool length_of(struct eval *eval, const char *what, struct value subject, int64_t *len)
{
    if (subject.kind != VALUE_TEXT && subject.kind != VALUE_LIST)
        return eval_wrong_kind(eval, what, "a list or text", subject);
    *len = subject.kind == VALUE_LIST ? subject.len : (int64_t)access_character_count(subject.text, subject.len);
    return subject.kind == VALUE_LIST || budget_steps(eval, subject.len / 4);
}

static bool take_run(struct eval *eval, struct value subject, size_t start, size_t count, struct value *out)
{
    if (subject.kind == VALUE_LIST) {
        *out = value_list(count ? subject.items + start : NULL, count);
        return true;
    }
    size_t from = access_character_offset(subject.text, subject.len, start);
    size_t len = access_character_offset(subject.text + from, subject.len - from, count);
    return budget_copy_text(eval, subject.text + from, len, out);
}

bool access_index(struct eval *eval, struct value subject, struct value index, struct value *out)
{
    if (index.kind == VALUE_TEXT && strlen(index.text) != index.len)
        return FAIL(eval->error, "the name of a field cannot hold a NUL");
    if (index.kind == VALUE_TEXT)
        return budget_steps(eval, (subject.len + (uint64_t)index.len) / 4) &&
               find_field(subject, "the value", index.text, out, eval->error);
    if (subject.kind == VALUE_MAP)
        return eval_wrong_kind(eval, "an index into a mapping", "text", index);
    int64_t len = 0;
    if (!length_of(eval, "an index", subject, &len))
        return false;
    if (!eval_is_integer(index))
        return eval_wrong_kind(eval, "an index", "an integer", index);
    int64_t at = eval_integer(index);
    if (at < -len || at >= len)
        return FAIL(eval->error, "index %" PRId64 " is out of range: the length is %" PRId64, at, len);
    at += at < 0 ? len : 0;
    if (subject.kind == VALUE_TEXT)
        return take_run(eval, subject, (size_t)at, 1, out);
    *out = subject.items[at];
    return true;
}

static int64_t slice_bound(struct value bound, int64_t absent, int64_t len, bool backward)
{
    if (bound.kind == VALUE_NULL)
        return absent;
    int64_t at = eval_integer(bound);
    return MIN(MAX(at + (at < 0) * len, -backward), len - backward);
}

static bool take_steps(struct eval *eval, struct value subject, int64_t start, int64_t step, int64_t count,
                       struct value *out)
{
    struct value list, *items;
    if (!access_items(eval, "a slice", subject, &list) || !budget_list(eval, (uint64_t)count, &items))
        return false;
    for (int64_t i = 0; i < count; i++)
        items[i] = list.items[start + i * step];
    *out = value_list(items, (size_t)count);
    return subject.kind == VALUE_LIST || eval_join(eval, items, (size_t)count, value_text(""), out);
}

bool access_slice(struct eval *eval, struct value subject, const struct value *bounds, struct value *out)
{
    int64_t len = 0;
    if (!length_of(eval, "a slice", subject, &len))
        return false;
    for (size_t i = 0; i < 3; i++)
        if (bounds[i].kind != VALUE_NULL && !eval_is_integer(bounds[i]))
            return eval_wrong_kind(eval, "a slice", "integers", bounds[i]);
    int64_t step = bounds[2].kind == VALUE_NULL ? 1 : MIN(MAX(eval_integer(bounds[2]), -len - 1), len + 1);
    if (step == 0)
        return FAIL(eval->error, "the step of a slice cannot be zero");
    bool backward = step < 0;
    int64_t start = slice_bound(bounds[0], backward ? len - 1 : 0, len, backward);
    int64_t stop = slice_bound(bounds[1], backward ? -1 : len, len, backward);
    int64_t span = backward ? start - stop : stop - start;
    int64_t count = span > 0 ? (span - 1) / llabs(step) + 1 : 0;
    return step == 1 ? take_run(eval, subject, (size_t)start, (size_t)count, out)
                     : take_steps(eval, subject, start, step, count, out);
}
