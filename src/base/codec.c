#include "base/codec.h"

static uint64_t number(struct codec *codec, uint64_t field)
{
    if (!codec->out)
        return unpack_number(&codec->in);
    pack_number(codec->out, field);
    return field;
}

void codec_bool(struct codec *codec, bool *field)
{
    *field = number(codec, *field) != 0;
}

void codec_u32(struct codec *codec, uint32_t *field)
{
    *field = (uint32_t)number(codec, *field);
}

void codec_int(struct codec *codec, int *field)
{
    *field = (int)(uint32_t)number(codec, (uint32_t)*field);
}

void codec_i64(struct codec *codec, int64_t *field)
{
    *field = (int64_t)number(codec, (uint64_t)*field);
}

void codec_fixed(struct codec *codec, uint64_t *field)
{
    if (codec->out)
        pack_fixed(codec->out, *field);
    else
        *field = unpack_fixed(&codec->in);
}

void codec_double(struct codec *codec, double *field)
{
    if (codec->out)
        pack_double(codec->out, *field);
    else
        *field = unpack_double(&codec->in);
}

void codec_hash(struct codec *codec, struct hash *field)
{
    if (codec->out)
        pack_hash(codec->out, *field);
    else
        *field = unpack_hash(&codec->in);
}

void codec_text(struct codec *codec, const char **field)
{
    size_t len;
    if (codec->out)
        pack_text(codec->out, *field);
    else
        *field = unpack_bytes(&codec->in, &len);
}

void codec_optional_text(struct codec *codec, const char **field)
{
    if (codec->out)
        pack_text(codec->out, *field);
    else
        *field = unpack_text(&codec->in);
}

void codec_strings(struct codec *codec, struct strings *field)
{
    if (codec->out)
        pack_strings(codec->out, field);
    else
        *field = unpack_strings(&codec->in, codec->arena);
}

void codec_value(struct codec *codec, struct value *field)
{
    if (codec->out)
        pack_value(codec->out, *field);
    else
        *field = unpack_value(&codec->in, codec->arena);
}

void *codec_length(struct codec *codec, void *items, size_t *len, size_t *cap, size_t size)
{
    if (codec->out) {
        pack_number(codec->out, *len);
        return items;
    }
    *len = *cap = unpack_count(&codec->in);
    return arena_array(codec->arena, *len, size);
}
