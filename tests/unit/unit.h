/* What every unit test includes: cmocka, and scratch folders. A helper that cannot do its work fails the test. */
#ifndef XBENCH_TESTS_UNIT_H
#define XBENCH_TESTS_UNIT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* A new, empty folder under $TMPDIR. Paths that the functions below return last until scratch_remove. */
struct scratch;

struct scratch *scratch_make(void);

/* Removes the folder with all that is in it, and frees the scratch. */
void scratch_remove(struct scratch *scratch);

/* The folder's absolute path, free of symbolic links. */
const char *scratch_root(const struct scratch *scratch);

/* The absolute path of name in the folder. Makes nothing. */
const char *scratch_path(struct scratch *scratch, const char *name);

/* Writes a file, and makes the folders above it. Returns its absolute path. */
const char *scratch_write(struct scratch *scratch, const char *name, const char *text);
const char *scratch_write_bytes(struct scratch *scratch, const char *name, const void *data, size_t size);

/* For cmocka_unit_test_setup_teardown: *state is a struct scratch. */
int scratch_setup(void **state);
int scratch_teardown(void **state);

#define scratch_unit_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

#endif
