/* What the tests of src/table share. */
#pragma once

#include "unit.h"

#include "base/error.h"
#include "format/json.h"

static inline const char *as_json(struct arena *arena, struct value value)
{
    struct buf text = {0};
    json_write(&text, value, JSON_LINE);
    return buf_finish(&text, arena);
}

#define assert_holds(text, part)                                \
    do {                                                        \
        const char *text_ = (text);                             \
        if (!strstr(text_, part))                               \
            fail_msg("'%s' does not hold '%s'", text_, (part)); \
    } while (0)

/* For tests whose *state is an arena. */
static inline int arena_setup(void **state)
{
    *state = xcalloc(1, sizeof(struct arena));
    return 0;
}

static inline int arena_teardown(void **state)
{
    arena_release(*state);
    free(*state);
    return 0;
}

#define arena_unit_test(test) cmocka_unit_test_setup_teardown(test, arena_setup, arena_teardown)

/* ASCII as UTF-16, with a byte order mark. */
static inline struct buf as_utf16(const char *text, bool big)
{
    struct buf out = {0};
    buf_puts(&out, big ? "\xfe\xff" : "\xff\xfe");
    for (; *text; text++)
        buf_add(&out, (char[]){big ? '\0' : *text, big ? *text : '\0'}, 2);
    return out;
}
