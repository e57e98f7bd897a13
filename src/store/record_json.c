#include "store/record_json.h"

#include "base/number.h"
#include "base/text.h"

enum { BYTE_CHARACTERS = 0xef00 };

static const char NUMBER_TAG[] = "@number";

static bool stands_for_byte(uint32_t character)
{
    return character >= BYTE_CHARACTERS + 0x80 && character <= BYTE_CHARACTERS + 0xff;
}

static struct value recode_text(struct arena *arena, struct value text, bool encoding)
{
    size_t plain = 0;
    while (plain < text.len && (unsigned char)text.text[plain] < 0x80)
        plain++;
    if (plain == text.len)
        return text;
    struct buf out = {0};
    for (size_t at = 0, count; at < text.len; at += count) {
        uint32_t character;
        count = utf8_decode(text.text + at, text.len - at, &character);
        if (encoding && (character == UTF8_INVALID || stands_for_byte(character)))
            for (size_t i = 0; i < count; i++)
                utf8_encode(&out, BYTE_CHARACTERS + (unsigned char)text.text[at + i]);
        else if (stands_for_byte(character))
            buf_putc(&out, (char)(character - BYTE_CHARACTERS));
        else
            buf_add(&out, text.text + at, count);
    }
    size_t len = out.len;
    return value_textn(buf_finish(&out, arena), len);
}

static struct value encode_number(struct arena *arena, struct value number)
{
    if (number.kind == VALUE_INT && !number.text)
        return number;
    number.text = value_string(arena, number);
    if (number_is_json(number.text) && !text_equal(number.text, "-0"))
        return number;
    return value_map(arena_copy(arena, &(struct field){NUMBER_TAG, value_text(number.text)}, sizeof(struct field)), 1);
}

static struct value decode_number(struct arena *arena, struct value number)
{
    struct value unspelled = number;
    unspelled.text = NULL;
    return number.text && !text_equal(number.text, value_string(arena, unspelled)) ? number : unspelled;
}

/* A mapping of the user's that looks like a tag gets one more @. */
static const char *recode_only_name(struct arena *arena, const char *name, bool encoding)
{
    size_t marks = strspn(name, "@");
    if (!marks || !text_equal(name + marks - 1, NUMBER_TAG))
        return name;
    return encoding ? arena_printf(arena, "@%s", name) : name + (marks > 1);
}

static struct value recode(struct arena *arena, struct value value, bool encoding)
{
    struct value tagged = value.len == 1 && !encoding ? value_get(value, NUMBER_TAG) : value_null();
    if (tagged.kind == VALUE_TEXT && number_read(tagged.text, tagged.len, &value))
        value.text = tagged.text;
    if (value_is_number(value))
        return encoding ? encode_number(arena, value) : decode_number(arena, value);
    if (value.kind == VALUE_TEXT)
        return recode_text(arena, value, encoding);
    if (value.kind == VALUE_LIST) {
        struct value *items = ARENA_ARRAY(arena, struct value, value.len);
        for (size_t i = 0; i < value.len; i++)
            items[i] = recode(arena, value.items[i], encoding);
        value.items = items;
    } else if (value.kind == VALUE_MAP) {
        struct field *fields = ARENA_ARRAY(arena, struct field, value.len);
        for (size_t i = 0; i < value.len; i++)
            fields[i] = (struct field){recode_text(arena, value_text(value.fields[i].name), encoding).text,
                                       recode(arena, value.fields[i].value, encoding)};
        if (value.len == 1)
            fields[0].name = recode_only_name(arena, fields[0].name, encoding);
        value.fields = fields;
    }
    return value;
}

struct value record_json_encode(struct arena *arena, struct value value)
{
    return recode(arena, value, true);
}

struct value record_json_decode(struct arena *arena, struct value value)
{
    return recode(arena, value, false);
}
