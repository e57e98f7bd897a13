/* A fuzz target is tests/fuzz/NAME_fuzz.c, with a corpus in tests/fuzz/corpus/NAME/. */
#ifndef XBENCH_TESTS_FUZZ_H
#define XBENCH_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Tries one input, which does not end in a NUL. Returns 0, and aborts on a wrong answer. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
