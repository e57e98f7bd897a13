#include "worker/own_words.h"

#include "base/text.h"
#include "files/inputs.h"

static struct value without(struct value map, const struct strings *names, struct arena *arena)
{
    struct fields kept = {0};
    for (size_t i = 0; i < map.len; i++)
        if (!strings_contain(names, map.fields[i].name))
            VEC_ADD(arena, &kept, map.fields[i]);
    return value_map(kept.items, kept.len);
}

static struct value parts_without(struct value parts, const struct strings *own, struct arena *arena)
{
    struct fields kept = {0};
    for (size_t i = 0; i < parts.len; i++) {
        struct field kind = parts.fields[i];
        if (text_equal(kind.name, part_labels[PART_FILE]))
            kind.value = without(kind.value, own, arena);
        if (kind.value.len)
            VEC_ADD(arena, &kept, kind);
    }
    return value_map(kept.items, kept.len);
}

void own_words_leave_out(const struct spec *spec, const struct strings *own, struct arena *arena, struct record *record)
{
    if (!own->len && !spec->observing.earlier_own.len)
        return;
    struct part_sums sums = spec->observing.sums;
    sums.of[PART_FILE] = (struct hash){{0}};
    VEC_EACH (word, &spec->observing.words)
        if (!strings_contain(own, word->name))
            inputs_add(&sums.of[PART_FILE], word->name, word->hash);
    struct buf scratch = {0};
    record->run_key = run_key_of(spec->command_key, &sums, &scratch);
    buf_release(&scratch);
    record->parts = parts_without(spec->parts, own, arena);
    record->own = *own;
    size_t kept = 0;
    VEC_EACH (name, &record->spoiled)
        if (!strings_contain(own, *name) || spec_watches(spec, spec->observing.words.len, *name))
            record->spoiled.items[kept++] = *name;
    record->spoiled.len = kept;
}
