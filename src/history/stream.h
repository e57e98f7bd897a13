/* Lists of packed records in the history, of which only what is new takes room.
 *
 * A stream is cut into chunks after the records whose own hash says so. A changed, added or removed record therefore
 * moves no cut but its own. Chunks are stored once, under their hashes; the list of those hashes is stored the same
 * way, and so on up to one chunk, whose hash names the stream. */
#pragma once

#include "history/file.h"

/* Set `history` and `error`, and zero the rest. Pack each record into `chunk`, then call history_stream_next. */
struct history_stream {
    struct history *history;
    struct error *error;

    struct buf chunk, hashes;
    size_t record_start;
    unsigned char level; /* 0 for records; above that, the chunks hold hashes of those one level down */
    struct sqlite3_stmt *insert;
    bool failed;
};

void history_stream_next(struct history_stream *stream);
/* Releases the stream, and says whether all of it was written. */
bool history_stream_finish(struct history_stream *stream, struct hash *name);

struct history_bytes {
    const char *data;
    size_t len;
};

/* The records of a stream, in the history's arena. With `other`, only those that this stream lacks, and few more. */
bool history_stream_read(struct history *history, struct hash name, const struct hash *other,
                         struct history_bytes *records, struct error *error);
