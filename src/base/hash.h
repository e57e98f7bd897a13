/* XXH3-128 hashes, in canonical byte order so that they can be stored. */
#pragma once

#include "base/error.h"

struct hash {
    unsigned char bytes[16];
};

struct hash_text {
    char text[33];
};

struct hash hash_bytes(const void *data, size_t len);
/* Hashes what is left to read. On failure errno says why. Safe to call from several threads. */
bool hash_descriptor(int fd, struct hash *hash);

/* For bytes that come in pieces. Finishing frees the hasher. */
struct hasher *hasher_start(void);
void hasher_add(struct hasher *hasher, const void *data, size_t len);
struct hash hasher_finish(struct hasher *hasher);

static inline bool hash_equal(struct hash a, struct hash b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* The zero hash stands for "none". */
static inline bool hash_is_zero(struct hash hash)
{
    return hash_equal(hash, (struct hash){{0}});
}

struct hash_text hash_format(struct hash hash);
bool hash_parse(const char *text, struct hash *hash);
/* 64 bits, for digests whose collision would only cost time, or that nobody chooses. */
uint64_t hash_short(const void *data, size_t len);
