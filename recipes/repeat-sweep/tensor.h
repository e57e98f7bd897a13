/* The workload's sizes, and the arithmetic that its kernels share. */
#ifndef TENSOR_H
#define TENSOR_H

#include <stddef.h>
#include <stdint.h>

/* The recipe sets these two for each cell. */
#ifndef BATCH
#define BATCH 1
#endif
#ifndef BLOCKS
#define BLOCKS 1
#endif

/* A layer maps ROWS rows of WIDTH floats, one for each token of each sequence, to as many again. */
#define TOKENS ((size_t)512)
#define WIDTH ((size_t)256)
#define ROWS (BATCH * TOKENS)

/* Fills with noise between -scale and scale, the same on every machine (xorshift32; the seed must not be 0). */
static inline void tensor_fill(float *values, size_t count, float scale, uint32_t seed)
{
    for (size_t i = 0; i < count; i++) {
        seed ^= seed << 13;
        seed ^= seed >> 17;
        seed ^= seed << 5;
        values[i] = scale * ((float)(seed >> 8) / (1 << 23) - 1);
    }
}

/* out += vector * matrix, for a matrix of rows by columns whose rows start stride apart.
 * The inner loop runs along a row, so the compiler can vectorise it without reordering any sum. */
static inline void tensor_multiply_add(float *restrict out, const float *restrict vector, const float *restrict matrix,
                                       size_t rows, size_t columns, size_t stride)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            out[column] += vector[row] * matrix[row * stride + column];
}

static inline void tensor_scale(float *values, size_t count, float factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= factor;
}

#endif
