/* The program that tests/bench/noise times: so many steps, each of which needs the one before. */

#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    uint64_t state = 1;
    for (long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0; steps > 0; steps--) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
    /* It is never 0, but the compiler cannot know that. */
    return state == 0;
}
