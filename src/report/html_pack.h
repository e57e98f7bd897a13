/* Long lists as short JSON, for src/report/html/unpack.js to read. */
#pragma once

#include "base/map.h"
#include "base/value.h"

/* A list of values, kept as the distinct ones and a code for each item. A zeroed struct is empty. */
struct html_pack {
    struct arena arena;
    struct map seen;
    struct buf distinct, key;
    struct ids codes;
    const char *last_text;
};

/* NULL gives null. The text must be valid UTF-8. */
void html_pack_text(struct html_pack *pack, const char *text);
/* An item that is JSON already, and neither text nor a list. */
void html_pack_json(struct html_pack *pack, const char *json);
/* Appends `"name":{"distinct":[...],"codes":[...]},` and releases the pack. */
void html_pack_finish(struct html_pack *pack, const char *name, struct buf *out);

/* Appends `"name":[...],` in which [count, step] stands for so many more numbers, each a step from the one before. */
void html_put_runs(struct buf *out, const char *name, const struct ids *numbers);
/* Appends `"name":VALUE,` */
void html_put(struct buf *out, const char *name, struct value value);
/* Ends a list or a mapping whose items each came with a comma after them. */
void html_close(struct buf *out, const char *closer);
