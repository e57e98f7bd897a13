#include "extract/pick.h"

#include "base/number.h"
#include "log/text.h"
#include "table/stats.h"
#include "table/units.h"

#include <math.h>

enum { LONGEST_MARKED = 128 };

static void release(void *object)
{
    struct picker *picker = object;
    buf_release(&picker->text);
    VEC_RELEASE(&picker->kept);
}

struct picker *picker_new(struct arena *arena, const struct extraction *how)
{
    struct picker *picker = ARENA_NEW(arena, struct picker);
    *picker = (struct picker){
        .arena = arena, .pick = how->pick, .type = pick_needs_numbers(how->pick) ? TYPE_NUMBER : how->type, .how = how};
    arena_defer(arena, release, picker);
    return picker;
}

static struct value trimmed(const char *text, size_t len)
{
    while (len && (*text == ' ' || *text == '\t'))
        text++, len--;
    while (len && (text[len - 1] == ' ' || text[len - 1] == '\t'))
        len--;
    return value_textn(text, len);
}

/* Gives the text as a program would have written it, in `plain` if that differs. False if it has the other mark. */
static bool unmark(struct value *text, const char *decimal, char plain[LONGEST_MARKED + 1])
{
    char copy[LONGEST_MARKED + 1] = "";
    *text = trimmed(text->text, text->len);
    if (!decimal || decimal[1] || text->len > LONGEST_MARKED || memchr(text->text, '\0', text->len))
        return true;
    memcpy(copy, text->text, text->len);
    if (!number_ungroup(copy, *decimal, plain))
        return false;
    if (strcmp(copy, plain) != 0)
        *text = value_text(plain);
    return true;
}

/* In this file a number's `len` is that of its spelling, until picker_keep. */
struct value picker_type_text(const char *text, size_t len, const char *decimal)
{
    char plain[LONGEST_MARKED + 1];
    struct value bare = value_textn(text, len), number;
    if (!unmark(&bare, decimal, plain) || !number_read_finite(bare.text, bare.len, &number))
        return value_textn(text, len);
    if (bare.text != plain) {
        number.text = bare.text;
        number.len = bare.len;
    }
    return number;
}

bool picker_convert(struct value *value, const char *decimal, const char *from, const char *to, struct error *error)
{
    char plain[LONGEST_MARKED + 1];
    if (value->kind == VALUE_TEXT && !unmark(value, decimal, plain))
        return FAIL(error, "'%.*s' is not a number with a comma for its decimal mark", (int)value->len, value->text);
    return units_convert(*value, from, to, value, error);
}

struct value picker_keep(struct arena *arena, struct value value)
{
    if (value.kind == VALUE_TEXT || (value_is_number(value) && value.len))
        value.text = arena_strndup(arena, value.text, value.len);
    if (value_is_number(value))
        value.len = 0;
    return value;
}

static bool give_type(const struct picker *picker, struct value *value, struct error *error)
{
    if (picker->type == TYPE_TEXT || picker->type == TYPE_FILE) {
        if (value->kind == VALUE_NULL || value->kind >= VALUE_LIST)
            return FAIL(error, "it is %s, not text", value_kind_name(value->kind));
        if (value->kind != VALUE_TEXT)
            *value = value_text(value_string(picker->arena, *value));
        return true;
    }
    if (value->kind == VALUE_TEXT)
        *value = picker_type_text(value->text, value->len, picker->how->decimal);
    if (value->kind == VALUE_TEXT && picker->how->unit)
        return picker_convert(value, picker->how->decimal, NULL, picker->how->unit, error);
    if (picker->type != TYPE_NUMBER || value_is_number(*value))
        return true;
    if (value->kind != VALUE_TEXT)
        return FAIL(error, "it is %s, not a number", value_kind_name(value->kind));
    error_set(error, "'%s' is not a number", log_quote(picker->arena, value->text, value->len, 0));
    if (!isnan(units_magnitude(*value)))
        error_hint(error, "set unit to read a number that has one, or decimal to read one with commas");
    return false;
}

static void choose(struct picker *picker, struct value value)
{
    if (value.kind == VALUE_TEXT || (value_is_number(value) && value.len)) {
        buf_truncate(&picker->text, 0);
        buf_add(&picker->text, value.text, value.len);
        value.text = picker->text.data;
    }
    picker->chosen = value;
}

/* A NaN wins, as it does in a sum: the least of several losses, one of which went wrong, is not known. */
static void add_extreme(struct picker *picker, struct value number)
{
    int order = value_compare(number, picker->chosen);
    bool beyond = picker->pick == PICK_MIN ? order < 0 : order > 0;
    if (picker->count == 1 || (!value_is_nan(picker->chosen) && (value_is_nan(number) || beyond)))
        choose(picker, number);
}

static void add_term(struct picker *picker, struct value number)
{
    double term = value_as_double(number), sum = picker->sum + term;
    if (isfinite(sum))
        picker->lost += fabs(picker->sum) >= fabs(term) ? picker->sum - sum + term : term - sum + picker->sum;
    picker->sum = sum;
    picker->inexact = picker->inexact || number.kind != VALUE_INT ||
                      __builtin_add_overflow(picker->whole_sum, number.integer, &picker->whole_sum);
}

static bool add_kept(struct picker *picker, struct value value, struct error *error)
{
    picker->bytes += sizeof value + value.len;
    if (picker->count > VALUE_MOST_ITEMS || picker->bytes > PICKER_MOST_BYTES)
        return FAIL(error, "too many matches to keep: the limit is %d, and %d MiB", VALUE_MOST_ITEMS,
                    PICKER_MOST_BYTES >> 20);
    VEC_PUSH(&picker->kept, picker_keep(picker->arena, value));
    return true;
}

/* Of `first` and `last`, only the one that is picked must have the type. */
static bool picks_by_place(const struct picker *picker)
{
    return picker->pick == PICK_FIRST || picker->pick == PICK_LAST || picker->pick == PICK_UNSAID;
}

bool picker_add(struct picker *picker, struct value value, struct error *error)
{
    picker->count++;
    if (picks_by_place(picker)) {
        if (picker->count == 1 || picker->pick == PICK_LAST)
            choose(picker, value);
        return true;
    }
    if (!give_type(picker, &value, error))
        return false;
    if (picker->pick == PICK_MEDIAN || picker->pick == PICK_ALL)
        return add_kept(picker, value, error);
    if (picker->pick == PICK_MIN || picker->pick == PICK_MAX)
        add_extreme(picker, value);
    else
        add_term(picker, value);
    return true;
}

bool picker_finish(struct picker *picker, struct value *out, struct error *error)
{
    struct values *kept = &picker->kept;
    if (picker->pick == PICK_ALL)
        *out =
            value_list(kept->len ? arena_copy(picker->arena, kept->items, kept->len * sizeof *out) : NULL, kept->len);
    else if (picker->pick == PICK_MEDIAN)
        *out = stats_median_value(kept->items, kept->len);
    else if (picker->pick == PICK_SUM)
        *out = picker->inexact ? value_float(picker->sum + picker->lost) : value_int(picker->whole_sum);
    else if (picker->pick == PICK_MEAN)
        *out = value_float((picker->sum + picker->lost) / (double)picker->count);
    else if (picks_by_place(picker) && !give_type(picker, &picker->chosen, error))
        return false;
    else
        *out = picker_keep(picker->arena, picker->chosen);
    return true;
}
