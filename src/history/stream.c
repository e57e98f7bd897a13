#include "history/stream.h"

#include "base/map.h"
#include "base/pack.h"

#include <sqlite3.h>

/* A chunk ends with its level. */
enum { RECORDS_IN_A_CHUNK = 64, SMALLEST_CHUNK = 256, LARGEST_CHUNK = 64 << 10, MOST_LEVELS = 10 };

/* A chunk that is there already is compared, so that a run never builds on a damaged one. */
static bool store_chunk(struct history_stream *stream, const struct hash *hash)
{
    static const char sql[] = "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET data = ?2 WHERE data != ?2";
    struct history *history = stream->history;
    if (!stream->insert && sqlite3_prepare_v2(history->database, sql, -1, &stream->insert, NULL) != SQLITE_OK)
        return history_fail(history, stream->error);
    sqlite3_bind_blob(stream->insert, 1, hash, sizeof *hash, SQLITE_STATIC);
    sqlite3_bind_blob64(stream->insert, 2, stream->chunk.data, stream->chunk.len, SQLITE_STATIC);
    bool ok = sqlite3_step(stream->insert) == SQLITE_DONE || history_fail(history, stream->error);
    sqlite3_reset(stream->insert);
    return ok;
}

static void cut(struct history_stream *stream)
{
    buf_putc(&stream->chunk, (char)stream->level);
    struct hash hash = hash_bytes(stream->chunk.data, stream->chunk.len);
    stream->failed = stream->failed || !store_chunk(stream, &hash);
    pack_hash(&stream->hashes, hash);
    buf_truncate(&stream->chunk, 0);
}

void history_stream_next(struct history_stream *stream)
{
    const struct buf *chunk = &stream->chunk;
    size_t start = stream->record_start;
    if (chunk->len >= LARGEST_CHUNK ||
        (chunk->len >= SMALLEST_CHUNK && hash_short(chunk->data + start, chunk->len - start) % RECORDS_IN_A_CHUNK == 0))
        cut(stream);
    stream->record_start = chunk->len;
}

static void go_up(struct history_stream *stream)
{
    struct buf below = stream->hashes;
    stream->hashes = (struct buf){0};
    stream->record_start = 0;
    stream->level++;
    for (size_t at = 0; at < below.len; at += sizeof(struct hash)) {
        buf_add(&stream->chunk, below.data + at, sizeof(struct hash));
        history_stream_next(stream);
    }
    buf_release(&below);
}

bool history_stream_finish(struct history_stream *stream, struct hash *name)
{
    for (;; go_up(stream)) {
        if (stream->chunk.len || !stream->hashes.len)
            cut(stream);
        if (stream->hashes.len == sizeof *name)
            break;
    }
    memcpy(name, stream->hashes.data, sizeof *name);
    sqlite3_finalize(stream->insert);
    buf_release(&stream->chunk);
    buf_release(&stream->hashes);
    return !stream->failed;
}

struct stream_reader {
    struct history *history;
    struct error *error;
    sqlite3_stmt *select;
    struct arena scratch;
    struct map passed_over; /* hashes of chunks */
    struct buf records;
};

/* The chunk lasts until the next is fetched. */
static bool fetch(struct stream_reader *reader, const char *hash, struct history_bytes *chunk)
{
    static const char sql[] = "SELECT data FROM chunks WHERE hash = ?";
    struct history *history = reader->history;
    if (!reader->select && sqlite3_prepare_v2(history->database, sql, -1, &reader->select, NULL) != SQLITE_OK)
        return history_fail(history, reader->error);
    sqlite3_reset(reader->select);
    sqlite3_bind_blob(reader->select, 1, hash, sizeof(struct hash), SQLITE_STATIC);
    int code = sqlite3_step(reader->select);
    if (code != SQLITE_ROW)
        return code == SQLITE_DONE ? history_fail_damaged(history, reader->error)
                                   : history_fail(history, reader->error);
    chunk->data = sqlite3_column_blob(reader->select, 0);
    chunk->len = (size_t)sqlite3_column_bytes(reader->select, 0);
    return (chunk->len && memcmp(hash_bytes(chunk->data, chunk->len).bytes, hash, sizeof(struct hash)) == 0) ||
           history_fail_damaged(history, reader->error);
}

/* Gathers the records at and below a chunk whose level is under `above`; or with `marking`, has them passed over. */
static bool walk(struct stream_reader *reader, const char *hash, int above, bool marking)
{
    struct history_bytes chunk = {0};
    if (marking)
        map_add(&reader->passed_over, hash, sizeof(struct hash));
    else if (map_find(&reader->passed_over, hash, sizeof(struct hash)) != NO_ID)
        return true;
    if (marking && above == 1)
        return true;
    if (!fetch(reader, hash, &chunk) || !chunk.data)
        return false;
    int level = (unsigned char)chunk.data[--chunk.len];
    if (level >= above || (level && chunk.len % sizeof(struct hash)))
        return history_fail_damaged(reader->history, reader->error);
    if (!level) {
        buf_add(&reader->records, chunk.data, marking ? 0 : chunk.len);
        return true;
    }
    const char *hashes = arena_copy(&reader->scratch, chunk.data, chunk.len);
    for (size_t at = 0; at < chunk.len; at += sizeof(struct hash))
        if (!walk(reader, hashes + at, level, marking))
            return false;
    return true;
}

bool history_stream_read(struct history *history, struct hash name, const struct hash *other,
                         struct history_bytes *records, struct error *error)
{
    struct stream_reader reader = {.history = history, .error = error};
    bool ok = (!other || walk(&reader, (const char *)other, MOST_LEVELS, true)) &&
              walk(&reader, (const char *)&name, MOST_LEVELS, false);
    records->len = reader.records.len;
    records->data = buf_finish(&reader.records, history->arena);
    sqlite3_finalize(reader.select);
    map_release(&reader.passed_over);
    arena_release(&reader.scratch);
    return ok;
}
