/* Tiled attention with an online softmax. It holds the scores of one tile at a time, and reuses each tile of keys
 * and values for a tile of queries while it is in the cache. */
#include "attention.h"
#include "harness.h"

#define QUERY_TILE 32
#define KEY_TILE 64
_Static_assert(TOKENS % QUERY_TILE == 0 && TOKENS % KEY_TILE == 0, "tiles must divide a sequence");

/* One query's softmax, over the keys that it has met so far. */
struct softmax {
    float max, sum;
};

/* Adds a tile of keys and values to a query's output. A new maximum scales down what is there already. */
static void attend_to_tile(const float *query, const float *keys, const float *values, struct softmax *softmax,
                           float *out)
{
    float scores[KEY_TILE] = {0};
    tensor_multiply_add(scores, query, keys, HEAD_WIDTH, KEY_TILE, TOKENS);

    float max = attention_max(scores, KEY_TILE, softmax->max);
    float correction = expf((softmax->max - max) * SCORE_SCALE);
    softmax->max = max;
    softmax->sum = softmax->sum * correction + attention_weigh(scores, KEY_TILE, max);

    tensor_scale(out, HEAD_WIDTH, correction);
    tensor_multiply_add(out, scores, values, KEY_TILE, HEAD_WIDTH, HEAD_WIDTH);
}

static void attend(const float *queries, const float *keys, const float *values, float *out)
{
    struct softmax softmax[QUERY_TILE];
    for (size_t i = 0; i < QUERY_TILE; i++)
        softmax[i] = (struct softmax){.max = -INFINITY};

    for (size_t token = 0; token < TOKENS; token += KEY_TILE)
        for (size_t i = 0; i < QUERY_TILE; i++)
            attend_to_tile(queries + i * WIDTH, keys + token, values + token * HEAD_WIDTH, &softmax[i],
                           out + i * WIDTH);

    for (size_t i = 0; i < QUERY_TILE; i++)
        tensor_scale(out + i * WIDTH, HEAD_WIDTH, 1 / softmax[i].sum);
}

static void flash_run(void *layer, const float *in, float *out)
{
    const struct attention *attention = layer;
    for (size_t head = 0; head < HEADS; head++) {
        for (size_t row = 0; row < ROWS; row += QUERY_TILE) {
            size_t start = row * WIDTH + head * HEAD_WIDTH;
            size_t offset = attention_offset(row, head);
            attend(in + start, attention->keys + offset, attention->values + offset, out + start);
        }
    }
}

int main(int argc, char **argv)
{
    struct attention attention = {0};
    struct kernel kernel = {&attention, attention_prepare, flash_run, attention_reference};
    return harness_main(&kernel, argc, argv);
}
