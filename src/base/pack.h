/* A compact binary form of numbers, text and values: for messages, the index, and what keys are hashed from. Every
 * part carries its length, so different data never packs to the same bytes. Keys depend on it: it must not change. */
#pragma once

#include "base/hash.h"
#include "base/value.h"

void pack_number(struct buf *out, uint64_t number);
void pack_fixed(struct buf *out, uint64_t number);
void pack_double(struct buf *out, double number);
void pack_hash(struct buf *out, struct hash hash);
void pack_bytes(struct buf *out, const char *data, size_t len);
/* NULL is allowed, and comes back as NULL. */
void pack_text(struct buf *out, const char *text);
void pack_strings(struct buf *out, const struct strings *strings);
void pack_value(struct buf *out, struct value value);

/* Any bytes are safe to unpack. After the first fault `failed` stays set, and every call gives a zero, "" or null.
 * Text that is unpacked points into the packed bytes, and has a NUL after it. */
struct unpacker {
    const char *at, *end;
    bool failed;
};

struct unpacker unpack_start(const char *data, size_t len);
uint64_t unpack_number(struct unpacker *in);
/* A count of things that follow, each of a byte or more: a garbled one cannot ask for much memory. */
size_t unpack_count(struct unpacker *in);
uint64_t unpack_fixed(struct unpacker *in);
double unpack_double(struct unpacker *in);
struct hash unpack_hash(struct unpacker *in);
const char *unpack_bytes(struct unpacker *in, size_t *len);
const char *unpack_text(struct unpacker *in);
struct strings unpack_strings(struct unpacker *in, struct arena *arena);
struct value unpack_value(struct unpacker *in, struct arena *arena);
