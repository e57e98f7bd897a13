/* Conway's Game of Life on a torus, from a fixed random start. Prints the last board and its population. All of it is
 * integer arithmetic, so every correct build prints the same. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 256 };

/* The border repeats the opposite edge, so that the inner loop needs no test. */
struct board {
    uint8_t cells[SIZE + 2][SIZE + 2];
};

static void scatter(struct board *board)
{
    uint32_t state = 1;
    for (int y = 1; y <= SIZE; y++) {
        for (int x = 1; x <= SIZE; x++) {
            state = state * 1664525 + 1013904223;
            board->cells[y][x] = state >> 30 == 0;
        }
    }
}

static void wrap(struct board *board)
{
    for (int y = 1; y <= SIZE; y++) {
        board->cells[y][0] = board->cells[y][SIZE];
        board->cells[y][SIZE + 1] = board->cells[y][1];
    }
    memcpy(board->cells[0], board->cells[SIZE], SIZE + 2);
    memcpy(board->cells[SIZE + 1], board->cells[1], SIZE + 2);
}

static void advance(const struct board *restrict now, struct board *restrict next)
{
    for (int y = 1; y <= SIZE; y++) {
        const uint8_t *above = now->cells[y - 1], *row = now->cells[y], *below = now->cells[y + 1];
        for (int x = 1; x <= SIZE; x++) {
            uint8_t around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] + below[x - 1] +
                             below[x] + below[x + 1];
            next->cells[y][x] = (around | row[x]) == 3;
        }
    }
}

static void print(const struct board *board)
{
    int population = 0;
    for (int y = 1; y <= SIZE; y++) {
        for (int x = 1; x <= SIZE; x++) {
            putchar(board->cells[y][x] ? '#' : '.');
            population += board->cells[y][x];
        }
        putchar('\n');
    }
    printf("population: %d\n", population);
}

int main(int argc, char **argv)
{
    static struct board boards[2];
    long generations = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (generations < 1) {
        fputs("usage: life GENERATIONS\n", stderr);
        return 2;
    }
    scatter(&boards[0]);
    for (long i = 0; i < generations; i++) {
        wrap(&boards[i % 2]);
        advance(&boards[i % 2], &boards[(i + 1) % 2]);
    }
    print(&boards[generations % 2]);
    return fflush(stdout) == 0 ? 0 : 1;
}
