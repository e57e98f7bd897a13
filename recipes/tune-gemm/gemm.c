/* A blocked product of two square matrices of floats.
 *
 *   gemm SIZE             the plain three loops
 *   gemm SIZE MC KC NC    blocks of MC rows, KC terms and NC columns, in tiles of MR by NR
 *
 * It prints its speed and a checksum. The entries are small whole numbers, so every order of adding gives the same. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef MR
#define MR 4
#define NR 8
#define UNROLL 1
#define PACK_A 1
#endif

enum { K_UNROLL = UNROLL, TRIES = 3, MOST_SIZE = 8192 };

struct product {
    size_t size, mc, kc, nc;
    float *a, *b, *c, *packed_a, *packed_b;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void multiply_plainly(const struct product *p)
{
    for (size_t i = 0; i < p->size; i++)
        for (size_t k = 0; k < p->size; k++)
            for (size_t j = 0; j < p->size; j++)
                p->c[i * p->size + j] += p->a[i * p->size + k] * p->b[k * p->size + j];
}

/* Panels of NR columns, each in the order in which a tile reads it. The last is padded with zeros. */
static void pack_b(const struct product *p, size_t first_term, size_t terms, size_t first_column, size_t columns)
{
    float *to = p->packed_b;
    for (size_t panel = 0; panel < columns; panel += NR)
        for (size_t k = 0; k < terms; k++)
            for (size_t j = panel; j < panel + NR; j++)
                *to++ = j < columns ? p->b[(first_term + k) * p->size + first_column + j] : 0;
}

static void pack_a(const struct product *p, size_t first_row, size_t rows, size_t first_term, size_t terms)
{
    float *to = p->packed_a;
    for (size_t panel = 0; panel < rows; panel += MR)
        for (size_t k = 0; k < terms; k++)
            for (size_t i = panel; i < panel + MR; i++)
                *to++ = p->a[(first_row + i) * p->size + first_term + k];
}

/* The sums of one tile are meant to stay in registers. */
static void multiply_tile(const float *a, const float *b, float *c, size_t size, size_t terms, size_t rows,
                          size_t columns)
{
    typedef float four __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));
    four sums[MR][NR / 4] = {0};
#pragma GCC unroll K_UNROLL
    for (size_t k = 0; k < terms; k++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < MR; i++) {
            float entry = PACK_A ? a[k * MR + i] : a[i * size + k];
#pragma GCC unroll 16
            for (size_t j = 0; j < NR / 4; j++)
                sums[i][j] += entry * ((const four *)b)[k * (NR / 4) + j];
        }
    }
    float tile[MR][NR];
    memcpy(tile, sums, sizeof tile);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            c[i * size + j] += tile[i][j];
}

static void multiply_block(const struct product *p, size_t row, size_t term, size_t column)
{
    size_t size = p->size, rows = least(p->mc, size - row), terms = least(p->kc, size - term),
           columns = least(p->nc, size - column);
    if (PACK_A)
        pack_a(p, row, rows, term, terms);
    for (size_t j = 0; j < columns; j += NR)
        for (size_t i = 0; i < rows; i += MR)
            multiply_tile(PACK_A ? p->packed_a + i * terms : p->a + (row + i) * size + term, p->packed_b + j * terms,
                          p->c + (row + i) * size + column + j, size, terms, least(MR, rows - i),
                          least(NR, columns - j));
}

static void multiply_in_blocks(const struct product *p)
{
    for (size_t column = 0; column < p->size; column += p->nc) {
        for (size_t term = 0; term < p->size; term += p->kc) {
            pack_b(p, term, least(p->kc, p->size - term), column, least(p->nc, p->size - column));
            for (size_t row = 0; row < p->size; row += p->mc)
                multiply_block(p, row, term, column);
        }
    }
}

static size_t read_size(const char *text)
{
    char *end;
    long size = strtol(text, &end, 10);
    if (*end || size < 1 || size > MOST_SIZE) {
        (void)fprintf(stderr, "gemm: %s is no size from 1 to %d\n", text, MOST_SIZE);
        exit(2);
    }
    return (size_t)size;
}

/* With room for the rows that a tile reads past the end. */
static float *new_matrix(size_t size, uint32_t seed)
{
    size_t count = (size + MR) * (size + NR);
    float *matrix = malloc(count * sizeof *matrix);
    if (!matrix) {
        perror("gemm");
        exit(1);
    }
    for (size_t i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        matrix[i] = (float)(seed >> 29) - 4;
    }
    return matrix;
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 5) {
        (void)fputs("usage: gemm SIZE [MC KC NC]\n", stderr);
        return 2;
    }
    size_t size = read_size(argv[1]);
    struct product p = {.size = size};
    if (argc == 5)
        p = (struct product){
            .size = size, .mc = read_size(argv[2]), .kc = read_size(argv[3]), .nc = read_size(argv[4])};
    float **matrices[] = {&p.a, &p.b, &p.c, &p.packed_a, &p.packed_b};
    for (uint32_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        *matrices[i] = new_matrix(size, i);

    double best = 1e9;
    for (int i = 0; i < TRIES; i++) {
        memset(p.c, 0, size * size * sizeof *p.c);
        double start = processor_seconds();
        (p.mc ? multiply_in_blocks : multiply_plainly)(&p);
        double seconds = processor_seconds() - start + 1e-6;
        best = seconds < best ? seconds : best;
    }
    uint32_t checksum = 0;
    for (size_t i = 0; i < size * size; i++)
        checksum = checksum * 31 + (uint32_t)(int32_t)p.c[i];
    printf("gflops=%.2f checksum=%u\n", 2e-9 * (double)size * (double)size * (double)size / best, (unsigned)checksum);
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        free(*matrices[i]);
    return 0;
}
