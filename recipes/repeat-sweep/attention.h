/* What the two attention kernels share. Each computes softmax(Q K' / sqrt(HEAD_WIDTH)) V for every head of every
 * sequence. The layer's input is Q, with the heads side by side in a row; K and V are fixed, as in a decoder's cache.
 */
#ifndef ATTENTION_H
#define ATTENTION_H

#include "device.h"
#include "tensor.h"

#include <math.h>

#define HEADS ((size_t)4)
#define HEAD_WIDTH (WIDTH / HEADS)
#define SCORE_SCALE sqrtf((float)HEADS / WIDTH)

struct attention {
    float *keys;   /* [BATCH][HEADS][HEAD_WIDTH][TOKENS]: transposed, so that a query's scores are contiguous */
    float *values; /* [BATCH][HEADS][TOKENS][HEAD_WIDTH] */
    float *scores; /* for a kernel that stores them */
};

/* Where the keys, or the values, start that this head of this row attends to. */
static inline size_t attention_offset(size_t row, size_t head)
{
    size_t sequence = row / TOKENS;
    return (sequence * HEADS + head) * TOKENS * HEAD_WIDTH;
}

static inline void attention_prepare(void *layer, struct device *device)
{
    struct attention *attention = layer;
    attention->keys = device_alloc(device, "keys", ROWS * WIDTH);
    attention->values = device_alloc(device, "values", ROWS * WIDTH);
    tensor_fill(attention->keys, ROWS * WIDTH, 2, 2);
    tensor_fill(attention->values, ROWS * WIDTH, 2, 3);
}

/* The greater of max and the greatest of the scores. */
static inline float attention_max(const float *scores, size_t count, float max)
{
    for (size_t i = 0; i < count; i++)
        max = scores[i] > max ? scores[i] : max;
    return max;
}

/* Turns scores into weights, relative to max so that none overflows. Returns their sum. */
static inline float attention_weigh(float *scores, size_t count, float max)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        scores[i] = expf((scores[i] - max) * SCORE_SCALE);
        sum += scores[i];
    }
    return sum;
}

static inline void attention_reference_head(const float *query, const float *keys, const float *values, double *out)
{
    double total = 0;
    for (size_t token = 0; token < TOKENS; token++) {
        double score = 0;
        for (size_t i = 0; i < HEAD_WIDTH; i++)
            score += (double)query[i] * keys[i * TOKENS + token];
        double weight = exp(score / sqrt((double)WIDTH / HEADS));
        total += weight;
        for (size_t i = 0; i < HEAD_WIDTH; i++)
            out[i] += weight * values[token * HEAD_WIDTH + i];
    }
    for (size_t i = 0; i < HEAD_WIDTH; i++)
        out[i] /= total;
}

static inline void attention_reference(const void *layer, size_t row, const float *in, double *out)
{
    const struct attention *attention = layer;
    for (size_t head = 0; head < HEADS; head++) {
        size_t offset = attention_offset(row, head);
        attention_reference_head(in + head * HEAD_WIDTH, attention->keys + offset, attention->values + offset,
                                 out + head * HEAD_WIDTH);
    }
}

#endif
