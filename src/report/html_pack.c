#include "report/html_pack.h"

#include "base/number.h"
#include "format/json.h"

enum { LEAST_SHARED = 6, LEAST_RUN = 3 };

/* Returns whether the key is new. */
static bool add_key(struct html_pack *pack, char kind, const char *text)
{
    buf_truncate(&pack->key, 0);
    buf_putc(&pack->key, kind);
    buf_puts(&pack->key, text);
    size_t known = pack->seen.keys.len;
    uint32_t code = map_intern(&pack->seen, &pack->arena, pack->key.data, pack->key.len);
    VEC_PUSH(&pack->codes, code);
    return code == known;
}

void html_pack_json(struct html_pack *pack, const char *json)
{
    if (!add_key(pack, 'j', json))
        return;
    buf_puts(&pack->distinct, json);
    buf_putc(&pack->distinct, ',');
}

/* Only ASCII, where a byte is also one of JavaScript's characters. */
static size_t shared_start(const char *a, const char *b)
{
    size_t len = 0;
    while (a && a[len] && a[len] == b[len] && (unsigned char)a[len] < 0x80)
        len++;
    return len < LEAST_SHARED ? 0 : len;
}

/* Text that starts like the distinct text before it is written [length of that start, the rest]. */
void html_pack_text(struct html_pack *pack, const char *text)
{
    if (!text) {
        html_pack_json(pack, "null");
        return;
    }
    if (!add_key(pack, 't', text))
        return;
    size_t shared = shared_start(pack->last_text, text);
    if (shared)
        buf_printf(&pack->distinct, "[%zu,", shared);
    json_write_text(&pack->distinct, text + shared, strlen(text + shared));
    buf_puts(&pack->distinct, shared ? "]," : ",");
    pack->last_text = pack->seen.keys.items[pack->seen.keys.len - 1].data + 1;
}

void html_pack_finish(struct html_pack *pack, const char *name, struct buf *out)
{
    buf_printf(out, "\"%s\":{\"distinct\":[", name);
    buf_add(out, pack->distinct.data, pack->distinct.len);
    html_close(out, "],");
    html_put_runs(out, "codes", &pack->codes);
    html_close(out, "},");
    map_release(&pack->seen);
    buf_release(&pack->distinct);
    buf_release(&pack->key);
    VEC_RELEASE(&pack->codes);
    arena_release(&pack->arena);
}

static int64_t step_to(const struct ids *numbers, size_t at)
{
    return (int64_t)numbers->items[at] - numbers->items[at - 1];
}

void html_put_runs(struct buf *out, const char *name, const struct ids *numbers)
{
    buf_printf(out, "\"%s\":[", name);
    for (size_t at = 0; at < numbers->len;) {
        size_t count = 0;
        while (at && at + count < numbers->len && step_to(numbers, at + count) == step_to(numbers, at))
            count++;
        if (count >= LEAST_RUN)
            buf_printf(out, "[%zu,%lld]", count, (long long)step_to(numbers, at));
        else
            number_print_int(out, numbers->items[at]);
        buf_putc(out, ',');
        at += count >= LEAST_RUN ? count : 1;
    }
    html_close(out, "],");
}

void html_put(struct buf *out, const char *name, struct value value)
{
    buf_printf(out, "\"%s\":", name);
    json_write(out, value, JSON_LINE);
    buf_putc(out, ',');
}

void html_close(struct buf *out, const char *closer)
{
    if (out->data[out->len - 1] == ',')
        buf_truncate(out, out->len - 1);
    buf_puts(out, closer);
}
