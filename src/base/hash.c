#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>
#if defined(HAVE_XXH_DISPATCH) && !defined(XBENCH_STATIC)
#include <xxh_x86dispatch.h>
#endif

/* Small enough to stay in the processor's cache between the read and the hash. */
enum { CHUNK = 128 * 1024 };

static struct hash canonical(XXH128_hash_t raw)
{
    XXH128_canonical_t bytes;
    XXH128_canonicalFromHash(&bytes, raw);
    struct hash hash;
    memcpy(hash.bytes, bytes.digest, sizeof hash.bytes);
    return hash;
}

struct hash hash_bytes(const void *data, size_t len)
{
    return canonical(XXH3_128bits(data, len));
}

uint64_t hash_short(const void *data, size_t len)
{
    return XXH3_64bits(data, len);
}

struct hasher *hasher_start(void)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        out_of_memory();
    XXH3_128bits_reset(state);
    return (struct hasher *)state;
}

void hasher_add(struct hasher *hasher, const void *data, size_t len)
{
    XXH3_128bits_update((XXH3_state_t *)hasher, data, len);
}

struct hash hasher_finish(struct hasher *hasher)
{
    struct hash hash = canonical(XXH3_128bits_digest((XXH3_state_t *)hasher));
    XXH3_freeState((XXH3_state_t *)hasher);
    return hash;
}

bool hash_descriptor(int fd, struct hash *hash)
{
    _Alignas(64) char chunk[CHUNK];
    struct hasher *hasher = hasher_start();
    ssize_t got;
    while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0)
        hasher_add(hasher, chunk, (size_t)got);
    *hash = hasher_finish(hasher);
    return got == 0;
}

static const char hex_digits[] = "0123456789abcdef";

struct hash_text hash_format(struct hash hash)
{
    struct hash_text out = {{0}};
    for (size_t i = 0; i < sizeof hash.bytes; i++) {
        out.text[2 * i] = hex_digits[hash.bytes[i] >> 4];
        out.text[2 * i + 1] = hex_digits[hash.bytes[i] & 15];
    }
    return out;
}

static unsigned hex_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

bool hash_parse(const char *text, struct hash *hash)
{
    if (strspn(text, hex_digits) != 2 * sizeof hash->bytes || text[2 * sizeof hash->bytes])
        return false;
    for (size_t i = 0; i < sizeof hash->bytes; i++)
        hash->bytes[i] = (unsigned char)(hex_value(text[2 * i]) << 4 | hex_value(text[2 * i + 1]));
    return true;
}
