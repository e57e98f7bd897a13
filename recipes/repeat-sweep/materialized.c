/* Attention in three passes over the whole batch, as separate library calls would do it: scores, softmax, values.
 * The scores take 4 MiB for each sequence, twice as much as all else, so large batches run out of memory. */
#include "attention.h"
#include "harness.h"

#define SCORE_COUNT (HEADS * ROWS * TOKENS)

static float *scores_of(const struct attention *attention, size_t head, size_t row)
{
    return attention->scores + (head * ROWS + row) * TOKENS;
}

static void materialized_prepare(void *layer, struct device *device)
{
    struct attention *attention = layer;
    attention_prepare(attention, device);
    attention->scores = device_alloc(device, "scores", SCORE_COUNT);
}

static void compute_scores(const struct attention *attention, const float *in)
{
    memset(attention->scores, 0, SCORE_COUNT * sizeof(float));
    for (size_t head = 0; head < HEADS; head++)
        for (size_t row = 0; row < ROWS; row++)
            tensor_multiply_add(scores_of(attention, head, row), in + row * WIDTH + head * HEAD_WIDTH,
                                attention->keys + attention_offset(row, head), HEAD_WIDTH, TOKENS, TOKENS);
}

static void apply_softmax(const struct attention *attention)
{
    for (float *scores = attention->scores; scores < attention->scores + SCORE_COUNT; scores += TOKENS) {
        float sum = attention_weigh(scores, TOKENS, attention_max(scores, TOKENS, -INFINITY));
        tensor_scale(scores, TOKENS, 1 / sum);
    }
}

static void mix_values(const struct attention *attention, float *out)
{
    for (size_t head = 0; head < HEADS; head++)
        for (size_t row = 0; row < ROWS; row++)
            tensor_multiply_add(out + row * WIDTH + head * HEAD_WIDTH, scores_of(attention, head, row),
                                attention->values + attention_offset(row, head), TOKENS, HEAD_WIDTH, HEAD_WIDTH);
}

static void materialized_run(void *layer, const float *in, float *out)
{
    compute_scores(layer, in);
    apply_softmax(layer);
    mix_values(layer, out);
}

int main(int argc, char **argv)
{
    struct attention attention = {0};
    struct kernel kernel = {&attention, materialized_prepare, materialized_run, attention_reference};
    return harness_main(&kernel, argc, argv);
}
