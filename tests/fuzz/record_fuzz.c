#include "fuzz.h"

#include "format/json.h"
#include "store/index_entry.h"

static bool parse(struct arena *arena, const char *text, size_t len, struct record *record)
{
    struct value value;
    struct error error;
    return json_parse(arena, text, len, "fuzz", &value, &error) &&
           record_from_value(arena, value, record, &error) == RECORD_WHOLE;
}

/* A record that was taken must be usable, and must be written as one that is taken again. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct record record, again;
    struct buf text = {0};
    if (parse(&arena, (const char *)data, size, &record)) {
        struct index_entry entry;
        index_entry_from_record(files_new(&arena, &(struct paths){"/absent", "/absent/out", NULL}), &arena, "c/go",
                                &record, &entry);
        struct codec codec = codec_packing(&text);
        index_entry_codec(&codec, &entry);
        buf_truncate(&text, 0);
        json_write(&text, record_to_value(&arena, &record), JSON_LINE);
        if (!parse(&arena, text.data, text.len, &again) || !hash_equal(again.run_key, record.run_key) ||
            again.result.id != record.result.id || again.rows.row_count != record.rows.row_count)
            abort();
    }
    buf_release(&text);
    arena_release(&arena);
    return 0;
}
