/* Packs or unpacks a struct by one function that lists its fields, so that the two directions cannot disagree.
 * Packing changes no field. */
#pragma once

#include "base/pack.h"

struct codec {
    struct buf *out; /* set for packing */
    struct unpacker in;
    struct arena *arena;
};

static inline struct codec codec_packing(struct buf *out)
{
    return (struct codec){.out = out};
}

/* What is unpacked points into `data` and the arena. Look at in.failed afterwards. */
static inline struct codec codec_unpacking(const char *data, size_t len, struct arena *arena)
{
    return (struct codec){.in = unpack_start(data, len), .arena = arena};
}

void codec_bool(struct codec *codec, bool *field);
void codec_u32(struct codec *codec, uint32_t *field);
void codec_int(struct codec *codec, int *field);
void codec_i64(struct codec *codec, int64_t *field);
void codec_fixed(struct codec *codec, uint64_t *field);
void codec_double(struct codec *codec, double *field);
void codec_hash(struct codec *codec, struct hash *field);
/* Text that is never NULL, and text that may be. */
void codec_text(struct codec *codec, const char **field);
void codec_optional_text(struct codec *codec, const char **field);
void codec_strings(struct codec *codec, struct strings *field);
void codec_value(struct codec *codec, struct value *field);

/* A vector's length. Unpacking makes that many zeroed items; the caller then lists each. */
#define CODEC_LENGTH(codec, vec) \
    ((vec)->items = codec_length(codec, (vec)->items, &(vec)->len, &(vec)->cap, sizeof *(vec)->items))
void *codec_length(struct codec *codec, void *items, size_t *len, size_t *cap, size_t size);
