#include "history/file.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"
#include "store/project.h"

#include <sqlite3.h>

enum { FORMAT = 1, WAIT_MILLISECONDS = 10 * 1000, SHORTEST_COMMIT = 4, MOST_DIGITS = 18 };

#define RUN_COLUMNS                                                                                         \
    "started, host, settings, label, git_commit, filter, dirty, interrupted, ran, cells, passed, pending, " \
    "cells_stream, reports_stream, sources_stream"

static const char schema[] = "CREATE TABLE runs (number INTEGER PRIMARY KEY, " RUN_COLUMNS ");"
                             "CREATE TABLE chunks (hash BLOB PRIMARY KEY, data BLOB NOT NULL);";

const char *history_path(struct arena *arena, const struct recipe *recipe)
{
    const char *name = paths_fold(&(struct paths){.root = recipe->root}, arena, recipe->path);
    struct hash_text hash = hash_format(hash_bytes(name, strlen(name)));
    return path_join(arena, recipe->root, arena_printf(arena, PROJECT_FOLDER "/history/%s.sqlite", hash.text));
}

static bool blame_system(struct error *error)
{
    error->kind = ERROR_SYSTEM;
    return false;
}

bool history_fail_damaged(struct history *history, struct error *error)
{
    history->damaged = true;
    error_set(error, "the history in %s is damaged", history->path);
    error_hint(error, "results do not depend on it; delete that file to start a new history");
    return blame_system(error);
}

/* The statements are fixed, so a plain SQLITE_ERROR means that a table or a column is gone. */
bool history_fail(struct history *history, struct error *error)
{
    int code = sqlite3_errcode(history->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
        return history_fail_damaged(history, error);
    error_set(error, "cannot use the history in %s: %s", history->path, sqlite3_errmsg(history->database));
    return blame_system(error);
}

static bool execute(struct history *history, const char *sql, struct error *error)
{
    return sqlite3_exec(history->database, sql, NULL, NULL, NULL) == SQLITE_OK || history_fail(history, error);
}

/* It is 0 in a file that has no tables yet. */
static bool read_format(struct history *history, int *format, struct error *error)
{
    sqlite3_stmt *statement;
    bool ok = (sqlite3_prepare_v2(history->database, "PRAGMA user_version", -1, &statement, NULL) == SQLITE_OK &&
               sqlite3_step(statement) == SQLITE_ROW) ||
              history_fail(history, error);
    *format = ok ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    if (*format <= FORMAT)
        return ok;
    error_set(error, "the history in %s is of format %d, from a newer xbench; this one knows format %d", history->path,
              *format, FORMAT);
    error_hint(error, "use the newer xbench, or move that file away to start a new history");
    return blame_system(error);
}

/* This also takes back what was not committed. */
static void close_database(void *object)
{
    struct history *history = object;
    sqlite3_close(history->database);
    history->database = NULL;
}

/* A reader opens for writing too, where it may: else it could not undo what a killed writer left half done. */
static bool connect_database(struct history *history, bool to_write, struct error *error)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (to_write ? SQLITE_OPEN_CREATE : 0);
    /* SQLite would make it 0644 whatever the umask, and so shut out the other users of a shared project. */
    if (to_write)
        (void)mknod(history->path, S_IFREG | 0666, 0);
    arena_defer(history->arena, close_database, history);
    if (sqlite3_open_v2(history->path, &history->database, flags, NULL) != SQLITE_OK)
        return history_fail(history, error);
    sqlite3_db_config(history->database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(history->database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(history->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_timeout(history->database, WAIT_MILLISECONDS);
    return true;
}

/* The journal is the default one, since a write-ahead log does not work on NFS. Nothing is synced: right after a sweep
 * that can take seconds, and no result depends on this file. */
static bool begin_writing(struct history *history, struct error *error)
{
    int format;
    if (!execute(history, "PRAGMA synchronous = OFF; PRAGMA cache_size = -512; BEGIN IMMEDIATE", error) ||
        !read_format(history, &format, error))
        return false;
    return format ||
           execute(history, arena_printf(history->arena, "%sPRAGMA user_version = %d", schema, FORMAT), error);
}

bool history_open(struct history *history, struct arena *arena, const struct recipe *recipe, bool to_write,
                  struct error *error)
{
    *history = (struct history){.arena = arena, .root = recipe->root, .path = history_path(arena, recipe)};
    if (!to_write && !file_exists(history->path))
        return true;
    if (to_write && (!project_prepare(recipe->root, error) || !folder_make(path_dirname(arena, history->path), error)))
        return false;
    int format;
    if (!connect_database(history, to_write, error) || !read_format(history, &format, error))
        return false;
    if (!to_write && !format)
        close_database(history);
    return !to_write || begin_writing(history, error);
}

static void bind_run(sqlite3_stmt *statement, const struct history_run *run)
{
    const char *texts[] = {run->host, run->settings, run->label, run->commit, run->where};
    int64_t numbers[] = {run->dirty, run->interrupted, run->ran, run->cells, run->passed, run->pending};
    const struct hash *hashes[] = {&run->cells_stream, &run->reports_stream, &run->sources_stream};
    int at = 1;
    sqlite3_bind_double(statement, at++, run->started);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        sqlite3_bind_text(statement, at++, texts[i], -1, SQLITE_STATIC);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sqlite3_bind_int64(statement, at++, numbers[i]);
    for (size_t i = 0; i < sizeof hashes / sizeof(const struct hash *); i++)
        sqlite3_bind_blob(statement, at++, hashes[i], sizeof(struct hash), SQLITE_STATIC);
}

bool history_commit(struct history *history, const struct history_run *run, struct error *error)
{
    static const char sql[] = "INSERT INTO runs (" RUN_COLUMNS ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(history->database, sql, -1, &statement, NULL) != SQLITE_OK)
        return history_fail(history, error);
    bind_run(statement, run);
    bool ok = sqlite3_step(statement) == SQLITE_DONE || history_fail(history, error);
    sqlite3_finalize(statement);
    return ok && execute(history, "COMMIT", error);
}

static const char *column_text(sqlite3_stmt *statement, int column, struct arena *arena, const char *otherwise)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? arena_strdup(arena, text) : otherwise;
}

static struct hash column_hash(sqlite3_stmt *statement, int column)
{
    struct hash hash = {{0}};
    const void *bytes = sqlite3_column_blob(statement, column);
    if (sqlite3_column_bytes(statement, column) == sizeof hash)
        memcpy(&hash, bytes, sizeof hash);
    return hash;
}

static struct history_run read_run(sqlite3_stmt *statement, struct arena *arena)
{
    struct history_run run;
    int at = 0;
    run.number = sqlite3_column_int64(statement, at++);
    run.started = sqlite3_column_double(statement, at++);
    run.host = column_text(statement, at++, arena, "");
    run.settings = column_text(statement, at++, arena, "");
    run.label = column_text(statement, at++, arena, NULL);
    run.commit = column_text(statement, at++, arena, NULL);
    run.where = column_text(statement, at++, arena, NULL);
    run.dirty = sqlite3_column_int(statement, at++);
    run.interrupted = sqlite3_column_int(statement, at++);
    run.ran = sqlite3_column_int64(statement, at++);
    run.cells = sqlite3_column_int64(statement, at++);
    run.passed = sqlite3_column_int64(statement, at++);
    run.pending = sqlite3_column_int64(statement, at++);
    run.cells_stream = column_hash(statement, at++);
    run.reports_stream = column_hash(statement, at++);
    run.sources_stream = column_hash(statement, at);
    return run;
}

bool history_list(struct history *history, int64_t most, struct history_runs *runs, struct error *error)
{
    static const char sql[] =
        "SELECT * FROM (SELECT number, " RUN_COLUMNS " FROM runs ORDER BY number DESC LIMIT ?) ORDER BY number";
    sqlite3_stmt *statement;
    *runs = (struct history_runs){0};
    if (!history->database)
        return true;
    if (sqlite3_prepare_v2(history->database, sql, -1, &statement, NULL) != SQLITE_OK)
        return history_fail(history, error);
    sqlite3_bind_int64(statement, 1, most);
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
        VEC_ADD(history->arena, runs, read_run(statement, history->arena));
    bool ok = code == SQLITE_DONE || history_fail(history, error);
    sqlite3_finalize(statement);
    return ok;
}

/* -1 unless the text is all digits. */
static int64_t read_count(const char *text)
{
    size_t len = strlen(text);
    return len && len <= MOST_DIGITS && strspn(text, "0123456789") == len ? strtoll(text, NULL, 10) : -1;
}

static bool has_label(const struct history_run *run, const char *name)
{
    return run->label && text_equal(run->label, name);
}

static bool has_number(const struct history_run *run, const char *name)
{
    return run->number == read_count(name + (name[0] == '@'));
}

static bool has_commit(const struct history_run *run, const char *name)
{
    return run->commit && strlen(name) >= SHORTEST_COMMIT && text_starts(run->commit, name);
}

const struct history_run *history_find(const struct history_runs *runs, const char *name)
{
    static bool (*const ways[])(const struct history_run *, const char *) = {has_label, has_number, has_commit};
    for (size_t way = 0; way < COUNT_OF(ways); way++)
        for (size_t i = runs->len; i--;)
            if (ways[way](&runs->items[i], name))
                return &runs->items[i];
    if (text_equal(name, "last"))
        name = "last~0";
    int64_t back = text_starts(name, "last~") ? read_count(name + strlen("last~")) : -1;
    return back >= 0 && (size_t)back < runs->len ? &runs->items[runs->len - 1 - (size_t)back] : NULL;
}
