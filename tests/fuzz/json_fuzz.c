#include "fuzz.h"

#include "format/encoding.h"
#include "format/json.h"
#include "format/json_path.h"

/* What was written must be UTF-8 that reads back. */
static struct value write_and_read(struct arena *arena, struct value value, enum json_style style)
{
    struct buf text = {0};
    struct error error;
    json_write(&text, value, style);
    if (!encoding_is_utf8(text.data, text.len) || !json_parse(arena, text.data, text.len, "again", &value, &error))
        abort();
    buf_release(&text);
    return value;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    struct value value = value_null();
    if (json_parse(&arena, (const char *)data, size, "fuzz", &value, &error)) {
        /* The first round replaces NaN and wrong bytes. */
        value = write_and_read(&arena, value, JSON_LINE);
        if (!value_equal(value, write_and_read(&arena, value, JSON_INDENTED)))
            abort();
    }
    const char *path = arena_strndup(&arena, (const char *)data, size);
    if (json_path_follow(value, path, &value, &error) && !json_path_check(path, &error))
        abort();
    arena_release(&arena);
    return 0;
}
