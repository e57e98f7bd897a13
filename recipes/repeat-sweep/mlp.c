/* A two-layer perceptron: relu(x Up) Down, for each row x. */
#include "harness.h"

#define HIDDEN ((size_t)512)

struct mlp {
    float *up;     /* [WIDTH][HIDDEN] */
    float *down;   /* [HIDDEN][WIDTH] */
    float *hidden; /* [HIDDEN], for one row at a time */
};

static void mlp_prepare(void *layer, struct device *device)
{
    struct mlp *mlp = layer;
    mlp->up = device_alloc(device, "up", WIDTH * HIDDEN);
    mlp->down = device_alloc(device, "down", HIDDEN * WIDTH);
    mlp->hidden = device_alloc(device, "hidden", HIDDEN);
    /* These ranges give outputs of about the size of the inputs. */
    tensor_fill(mlp->up, WIDTH * HIDDEN, sqrtf(6.0F / WIDTH), 2);
    tensor_fill(mlp->down, HIDDEN * WIDTH, sqrtf(3.0F / HIDDEN), 3);
}

static void mlp_run(void *layer, const float *in, float *out)
{
    const struct mlp *mlp = layer;
    for (size_t row = 0; row < ROWS; row++) {
        memset(mlp->hidden, 0, HIDDEN * sizeof(float));
        tensor_multiply_add(mlp->hidden, in + row * WIDTH, mlp->up, WIDTH, HIDDEN, HIDDEN);
        for (size_t unit = 0; unit < HIDDEN; unit++)
            mlp->hidden[unit] = mlp->hidden[unit] > 0 ? mlp->hidden[unit] : 0;
        tensor_multiply_add(out + row * WIDTH, mlp->hidden, mlp->down, HIDDEN, WIDTH, WIDTH);
    }
}

static void mlp_reference(const void *layer, size_t row, const float *in, double *out)
{
    const struct mlp *mlp = layer;
    (void)row;
    for (size_t unit = 0; unit < HIDDEN; unit++) {
        double sum = 0;
        for (size_t i = 0; i < WIDTH; i++)
            sum += (double)in[i] * mlp->up[i * HIDDEN + unit];
        double activation = fmax(sum, 0);
        for (size_t i = 0; i < WIDTH; i++)
            out[i] += activation * mlp->down[unit * WIDTH + i];
    }
}

int main(int argc, char **argv)
{
    struct mlp mlp = {0};
    struct kernel kernel = {&mlp, mlp_prepare, mlp_run, mlp_reference};
    return harness_main(&kernel, argc, argv);
}
