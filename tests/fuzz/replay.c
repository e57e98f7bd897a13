/* Stands in for libFuzzer's main: gives a fuzz target each file named on the command line. */
#include "fuzz.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The buffer has the input's exact size, so that ASan sees a read past its end. */
static bool replay_stream(FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    bool read = data && fread(data, 1, size, file) == size;
    if (read)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return read;
}

static bool replay(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool read = replay_stream(file);
    fclose(file);
    return read;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s INPUT-FILE...\n", argv[0]);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "replaying %s\n", argv[i]);
        if (!replay(argv[i])) {
            perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
