#include "store/submitted.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/record.h"
#include "store/store.h"

#include <inttypes.h>
#include <unistd.h>

#define BATCHES STORE_FOLDER "/slurm"
#define BATCH_LIST "batch"

enum { BATCH_FORMAT = 1 };

const char *submitted_task_file(struct arena *arena, const char *dir, size_t task)
{
    return arena_printf(arena, "%s/%zu.task", dir, task);
}

const char *submitted_events_file(struct arena *arena, const char *dir, size_t task)
{
    return arena_printf(arena, "%s/%zu.events", dir, task);
}

static void batch_codec(struct codec *codec, struct submitted_batch *batch, const char **output)
{
    uint32_t format = BATCH_FORMAT;
    codec_u32(codec, &format);
    codec->in.failed |= format != BATCH_FORMAT;
    codec_text(codec, output);
    codec_u32(codec, &batch->user);
    codec_strings(codec, &batch->needs);
    codec_strings(codec, &batch->resources);
    CODEC_LENGTH(codec, &batch->tasks);
    VEC_EACH (task, &batch->tasks) {
        CODEC_LENGTH(codec, &task->jobs);
        VEC_EACH (job, &task->jobs)
            codec_text(codec, &job->name);
    }
}

uint32_t submitted_number(struct submitted *submitted, const char *job)
{
    uint32_t number = map_intern(&submitted->names, submitted->arena, job, strlen(job));
    if (number == submitted->holds.len)
        VEC_ADD(submitted->arena, &submitted->holds, {0, 0});
    return number;
}

static struct hold *hold_of(struct submitted *submitted, const char *job)
{
    uint32_t number = submitted_number(submitted, job);
    return &submitted->holds.items[number];
}

bool submitted_holds(const struct submitted *submitted, const char *job)
{
    uint32_t number = submitted->holds.len ? map_find(&submitted->names, job, strlen(job)) : NO_ID;
    return number != NO_ID && (submitted->holds.items[number].as_job || submitted->holds.items[number].as_need);
}

static void add_batch(struct submitted *submitted, struct submitted_batch *batch)
{
    VEC_ADD(submitted->arena, &submitted->batches, batch);
    batch->live = batch->tasks.len;
    VEC_EACH (need, &batch->needs)
        hold_of(submitted, *need)->as_need++;
    VEC_EACH (task, &batch->tasks)
        VEC_EACH (job, &task->jobs)
            hold_of(submitted, job->name)->as_job++;
}

/* On NFS it fails while a node still has a file open, and then the next run does it. */
static void remove_batch(const struct submitted *submitted, const char *dir)
{
    struct error ignored;
    if (submitted->writable && tree_remove(dir, NULL, &ignored))
        rmdir(path_dirname(submitted->arena, dir));
}

void submitted_release(struct submitted *submitted, struct submitted_job *job)
{
    hold_of(submitted, job->name)->as_job -= !job->released;
    job->released = true;
}

static void drop_task(struct submitted *submitted, struct submitted_batch *batch, struct submitted_task *task)
{
    task->withdrawn = true;
    VEC_EACH (job, &task->jobs)
        submitted_release(submitted, job);
    if (--batch->live)
        return;
    VEC_EACH (need, &batch->needs)
        hold_of(submitted, *need)->as_need--;
    remove_batch(submitted, batch->dir);
}

void submitted_withdraw(struct submitted *submitted, struct submitted_batch *batch, size_t task)
{
    if (batch->tasks.items[task].withdrawn)
        return;
    if (submitted->writable)
        unlink(submitted_task_file(submitted->arena, batch->dir, task));
    drop_task(submitted, batch, &batch->tasks.items[task]);
}

static bool drop_withdrawn(struct submitted *submitted, struct submitted_batch *batch, struct error *error)
{
    struct arena scratch = {0};
    struct folder_entries entries;
    bool ok = folder_list(batch->dir, &scratch, &entries, error) || file_was_absent(error);
    bool *present = ARENA_ARRAY(&scratch, bool, batch->tasks.len);
    VEC_EACH (entry, &entries) {
        char *rest;
        unsigned long task = strtoul(entry->name, &rest, 10);
        if (task < batch->tasks.len && text_equal(rest, ".task"))
            present[task] = true;
    }
    for (size_t task = 0; ok && task < batch->tasks.len; task++)
        if (!present[task])
            drop_task(submitted, batch, &batch->tasks.items[task]);
    arena_release(&scratch);
    return ok;
}

/* A folder without its list was never submitted. */
static bool load_batch(struct submitted *submitted, const char *dir, struct error *error)
{
    struct arena *arena = submitted->arena;
    struct buf text = {0};
    bool listed = file_read(path_join(arena, dir, BATCH_LIST), SIZE_MAX, &text, error);
    size_t len = text.len;
    struct codec codec = codec_unpacking(buf_finish(&text, arena), len, arena);
    if (!listed && !file_was_absent(error))
        return false;
    struct submitted_batch *batch = ARENA_NEW(arena, struct submitted_batch);
    *batch = (struct submitted_batch){.name = path_basename(dir), .dir = dir};
    const char *output = "";
    batch_codec(&codec, batch, &output);
    if (listed && codec.in.failed) {
        error_set(error, "%s lists jobs that were given to Slurm, but is damaged or from another xbench", dir);
        error_hint(error, "remove that folder once squeue shows none of those jobs");
        error->kind = ERROR_SYSTEM;
        return false;
    }
    if (!listed || !batch->tasks.len || !file_is_same(output, submitted->output)) {
        remove_batch(submitted, dir);
        return true;
    }
    add_batch(submitted, batch);
    return drop_withdrawn(submitted, batch, error);
}

struct submitted *submitted_load(struct arena *arena, const char *output, bool writable, struct error *error)
{
    struct submitted *submitted = ARENA_NEW(arena, struct submitted);
    *submitted = (struct submitted){.arena = arena, .output = output, .writable = writable};
    map_release_with(arena, &submitted->names);
    const char *home = path_join(arena, output, BATCHES);
    struct folder_entries entries;
    if (!folder_list(home, arena, &entries, error))
        return file_was_absent(error) ? submitted : NULL;
    VEC_EACH (entry, &entries)
        if (!load_batch(submitted, path_join(arena, home, entry->name), error))
            return NULL;
    return submitted;
}

struct submitted_batch *submitted_begin(struct submitted *submitted, struct error *error)
{
    struct submitted_batch *batch = ARENA_NEW(submitted->arena, struct submitted_batch);
    batch->dir = arena_printf(submitted->arena, "%s/" BATCHES "/%016" PRIx64, submitted->output, record_new_id());
    batch->name = path_basename(batch->dir);
    batch->user = getuid();
    return folder_make(batch->dir, error) ? batch : NULL;
}

bool submitted_commit(struct submitted *submitted, struct submitted_batch *batch, struct error *error)
{
    if (!batch->tasks.len) {
        remove_batch(submitted, batch->dir);
        return true;
    }
    add_batch(submitted, batch);
    struct buf text = {0};
    struct codec codec = codec_packing(&text);
    batch_codec(&codec, batch, &submitted->output);
    bool ok = file_replace(path_join(submitted->arena, batch->dir, BATCH_LIST), text.data, text.len, FILE_SYNC, error);
    buf_release(&text);
    return ok;
}
