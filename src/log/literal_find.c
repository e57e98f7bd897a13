/* Looks for a literal, 32 places at a time where the processor can. */
#include "log/literal.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

static uint8_t rarest(const struct literal *literal, const uint32_t *counts, int taken)
{
    uint8_t best = 0;
    uint64_t least = UINT64_MAX;
    for (uint8_t i = 0; i < literal->len; i++) {
        /* Neighbours tend to come together, so they rule out less. */
        bool beside = taken >= 0 && (i == taken + 1 || i == taken - 1);
        uint64_t cost = ((uint64_t)counts[literal->bytes[i]] + 1) * (beside ? 4 : 1);
        if (i != taken && cost < least) {
            best = i;
            least = cost;
        }
    }
    return best;
}

void literals_tune(struct literals *literals, const char *sample, size_t len)
{
    uint32_t counts[256] = {0};
    for (size_t i = 0; i < len; i++)
        counts[(unsigned char)sample[i] | LITERAL_FOLD]++;
    for (struct literal *literal = literals->items; literal < literals->items + literals->count; literal++) {
        literal->probes[0] = rarest(literal, counts, -1);
        literal->probes[1] = rarest(literal, counts, literal->probes[0]);
        literal->rare = counts[literal->bytes[literal->probes[0]]] == 0;
    }
}

static bool is_at(const struct literal *literal, const char *text)
{
    for (size_t i = 0; i < literal->len; i++)
        if (((unsigned char)text[i] | LITERAL_FOLD) != literal->bytes[i])
            return false;
    return true;
}

/* Each of these passes over places, up to `places`, at which the literal does not start, and returns where it stopped.
 */

static size_t skip_by_16(const struct literal *literal, const char *text, size_t places, size_t at)
{
    typedef unsigned char bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t halves __attribute__((vector_size(16)));
    const char *first = text + literal->probes[0], *second = text + literal->probes[1];
    unsigned char a = literal->bytes[literal->probes[0]], b = literal->bytes[literal->probes[1]];
    for (; at + 16 <= places; at += 16) {
        halves hits = (halves)(((*(const bytes *)(first + at) | LITERAL_FOLD) == a) &
                               ((*(const bytes *)(second + at) | LITERAL_FOLD) == b));
        for (size_t i = 0; (hits[0] | hits[1]) && i < 16; i++)
            if (is_at(literal, text + at + i))
                return at + i;
    }
    return at;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static inline __m256i probe(const char *text, __m256i wanted)
{
    __m256i folded = _mm256_or_si256(_mm256_loadu_si256((const void *)text), _mm256_set1_epi8(LITERAL_FOLD));
    return _mm256_cmpeq_epi8(folded, wanted);
}

__attribute__((target("avx2"))) static size_t skip_by_64(const struct literal *literal, const char *text, size_t places,
                                                         size_t at)
{
    const char *first = text + literal->probes[0], *second = text + literal->probes[1];
    __m256i a = _mm256_set1_epi8((char)literal->bytes[literal->probes[0]]);
    __m256i b = _mm256_set1_epi8((char)literal->bytes[literal->probes[1]]);
    bool rare = literal->rare;
    /* The first step is short, so that the loads of the first probe do not straddle cache lines. */
    for (size_t step = 64 - (uintptr_t)(first + at) % 64; at + 64 <= places; at += step, step = 64) {
        __m256i low = probe(first + at, a), high = probe(first + at + 32, a);
        if (rare && !_mm256_movemask_epi8(_mm256_or_si256(low, high)))
            continue;
        low = _mm256_and_si256(low, probe(second + at, b));
        high = _mm256_and_si256(high, probe(second + at + 32, b));
        if (!_mm256_movemask_epi8(_mm256_or_si256(low, high)))
            continue;
        uint64_t hits = (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
        for (; hits; hits &= hits - 1)
            if (is_at(literal, text + at + __builtin_ctzll(hits)))
                return at + (size_t)__builtin_ctzll(hits);
    }
    return at;
}
#endif

size_t literal_find(const struct literal *literal, const char *text, size_t len, size_t from)
{
    if (len < literal->len)
        return len;
    size_t places = len - literal->len + 1, at = from;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        at = skip_by_64(literal, text, places, at);
#endif
    for (at = skip_by_16(literal, text, places, at); at < places; at++)
        if (is_at(literal, text + at))
            return at;
    return len;
}
