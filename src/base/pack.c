#include "base/pack.h"

#include <endian.h>

/* Room for a value at its limit inside the structures that carry it. */
enum { MOST_DEPTH = 4 * VALUE_MOST_DEPTH };

void pack_number(struct buf *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buf_putc(out, (char)(number | 0x80));
    buf_putc(out, (char)number);
}

void pack_fixed(struct buf *out, uint64_t number)
{
    number = htole64(number);
    buf_add(out, &number, sizeof number);
}

void pack_double(struct buf *out, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    pack_fixed(out, bits);
}

void pack_hash(struct buf *out, struct hash hash)
{
    buf_add(out, &hash, sizeof hash);
}

void pack_bytes(struct buf *out, const char *data, size_t len)
{
    pack_number(out, len + 1);
    buf_add(out, data, len);
    buf_putc(out, '\0');
}

void pack_text(struct buf *out, const char *text)
{
    if (text)
        pack_bytes(out, text, strlen(text));
    else
        pack_number(out, 0);
}

void pack_strings(struct buf *out, const struct strings *strings)
{
    pack_number(out, strings->len);
    for (size_t i = 0; i < strings->len; i++)
        pack_text(out, strings->items[i]);
}

void pack_value(struct buf *out, struct value value)
{
    pack_number(out, value.kind);
    if (value.kind == VALUE_BOOL) {
        pack_number(out, value.boolean);
    } else if (value_is_number(value)) {
        if (value.kind == VALUE_INT)
            pack_number(out, (uint64_t)value.integer);
        else
            pack_double(out, value.number);
        pack_text(out, value.text);
    } else if (value.kind == VALUE_TEXT) {
        pack_bytes(out, value.text, value.len);
    } else if (value.kind != VALUE_NULL) {
        pack_number(out, value.len);
        for (size_t i = 0; i < value.len; i++) {
            if (value.kind == VALUE_MAP)
                pack_text(out, value.fields[i].name);
            pack_value(out, value.kind == VALUE_MAP ? value.fields[i].value : value.items[i]);
        }
    }
}

struct unpacker unpack_start(const char *data, size_t len)
{
    return (struct unpacker){.at = data, .end = data + len};
}

static void fail(struct unpacker *in)
{
    in->failed = true;
    in->at = in->end;
}

static void take(struct unpacker *in, void *into, size_t len)
{
    if ((size_t)(in->end - in->at) < len) {
        fail(in);
        return;
    }
    memcpy(into, in->at, len);
    in->at += len;
}

uint64_t unpack_number(struct unpacker *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned char byte = (unsigned char)*in->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    fail(in);
    return 0;
}

size_t unpack_count(struct unpacker *in)
{
    uint64_t count = unpack_number(in);
    if (count <= (size_t)(in->end - in->at))
        return count;
    fail(in);
    return 0;
}

uint64_t unpack_fixed(struct unpacker *in)
{
    uint64_t number = 0;
    take(in, &number, sizeof number);
    return le64toh(number);
}

double unpack_double(struct unpacker *in)
{
    uint64_t bits = unpack_fixed(in);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

struct hash unpack_hash(struct unpacker *in)
{
    struct hash hash = {{0}};
    take(in, &hash, sizeof hash);
    return hash;
}

static const char *take_text(struct unpacker *in, size_t *len)
{
    size_t size = unpack_count(in);
    *len = 0;
    if (size && in->at[size - 1] != '\0')
        fail(in);
    if (in->failed || !size)
        return in->failed ? "" : NULL;
    *len = size - 1;
    in->at += size;
    return in->at - size;
}

const char *unpack_bytes(struct unpacker *in, size_t *len)
{
    const char *data = take_text(in, len);
    if (!data)
        fail(in);
    return data ? data : "";
}

const char *unpack_text(struct unpacker *in)
{
    size_t len;
    return take_text(in, &len);
}

struct strings unpack_strings(struct unpacker *in, struct arena *arena)
{
    size_t count = unpack_count(in), len;
    struct strings strings = {ARENA_ARRAY(arena, const char *, count), count, count};
    for (size_t i = 0; i < count; i++)
        strings.items[i] = unpack_bytes(in, &len);
    return strings;
}

/* `owed` counts the items that must still follow this value, so that nested counts cannot each claim the same bytes. */
static struct value unpack_nested(struct unpacker *in, struct arena *arena, int depth, size_t owed);

static struct value unpack_items(struct unpacker *in, struct arena *arena, bool named, int depth, size_t owed)
{
    size_t count = unpack_count(in), len;
    if (count + owed > (size_t)(in->end - in->at)) {
        fail(in);
        return value_null();
    }
    struct field *fields = named ? ARENA_ARRAY(arena, struct field, count) : NULL;
    struct value *items = named ? NULL : ARENA_ARRAY(arena, struct value, count);
    for (size_t i = 0; i < count && !in->failed; i++) {
        if (named)
            fields[i].name = unpack_bytes(in, &len);
        *(named ? &fields[i].value : &items[i]) = unpack_nested(in, arena, depth + 1, owed + count - 1 - i);
    }
    if (in->failed)
        return value_null();
    return named ? value_map(fields, count) : value_list(items, count);
}

static struct value unpack_nested(struct unpacker *in, struct arena *arena, int depth, size_t owed)
{
    uint64_t kind = unpack_number(in);
    struct value value = value_null();
    size_t len;
    if (kind > VALUE_MAP || depth > MOST_DEPTH) {
        fail(in);
    } else if (kind == VALUE_BOOL) {
        value = value_bool(unpack_number(in) != 0);
    } else if (kind == VALUE_INT || kind == VALUE_FLOAT) {
        value = kind == VALUE_INT ? value_int((int64_t)unpack_number(in)) : value_float(unpack_double(in));
        value.text = unpack_text(in);
    } else if (kind == VALUE_TEXT) {
        const char *text = unpack_bytes(in, &len);
        value = value_textn(text, len);
    } else if (kind != VALUE_NULL) {
        value = unpack_items(in, arena, kind == VALUE_MAP, depth, owed);
    }
    return value;
}

struct value unpack_value(struct unpacker *in, struct arena *arena)
{
    return unpack_nested(in, arena, 0, 0);
}
