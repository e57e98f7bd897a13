#include "worker/result_files.h"

#include "base/clock.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "store/written.h"

#include <poll.h>

/* Two file systems may round times differently, or stamp them by different clocks. */
static const int64_t OTHER_CLOCK_NANOSECONDS = 2100000000;
/* The longest tick of the kernel's clock, and what a record's `started` is rounded to. */
static const double TICK_SECONDS = 0.01, STARTED_PRECISION = 0.0005;

/* Times cannot tell the job's first moments from those just before it. */
static bool changed_since_start(const struct job_files *job, const char *path, const struct stat *file)
{
    const struct job_folder *folder = job->folder;
    int64_t changed = file_stat_of(file).changed;
    struct stat dir;
    bool one_clock = stat(folder->paths.dir, &dir) == 0 && dir.st_dev == file->st_dev;
    return changed > folder->start || (changed >= folder->start - (one_clock ? 0 : OTHER_CLOCK_NANOSECONDS) &&
                                       !observing_rules_out_write(job->observing, path));
}

static bool was_only_changed(const struct job_files *job, const char *name)
{
    struct facts facts = {0};
    observation_load(job->folder->paths.output, &job->record->observation, job->folder->arena, &facts, NULL);
    VEC_EACH (fact, &facts)
        if (fact->kind == FACT_CHANGED && text_equal(fact->name, name))
            return true;
    return false;
}

static bool note_written(const struct job_files *job, const char *name, const struct written *now, struct error *error)
{
    const struct job_folder *folder = job->folder;
    VEC_ADD(folder->arena, &job->record->written, name);
    if (!written_add(&folder->paths, folder->arena, name, now, job->record->result.started + STARTED_PRECISION, error))
        return false;
    /* Else the next job could write the same bytes without changing the file's times. */
    if (now->read_at - (double)now->stat.changed / 1e9 < TICK_SECONDS)
        poll(NULL, 0, (int)(TICK_SECONDS * 1000));
    return true;
}

bool result_file_check(struct job_files *job, const char *path, enum result_file *kind, struct error *error)
{
    const struct job_folder *folder = job->folder;
    const struct spec *spec = folder->spec;
    uint32_t id = files_id_of_path(job->table, folder->arena, path);
    const char *name = files_name(job->table, id);
    struct written last,
        now = {.result = job->record->result.id, .target = hash_short(spec->target, strlen(spec->target))};
    struct stat status;
    *kind = RESULT_FILE_KNOWN;
    if (spec_watches(spec, spec->observing.words.len, name) ||
        (spec->reads_other_jobs && path_below(folder->paths.output, path)))
        return true;
    if (stat(path, &status) != 0 || !files_hash(job->table, id, &now.hash, error)) {
        *kind = path_below(folder->paths.output, path) ? RESULT_FILE_KNOWN : RESULT_FILE_UNREAD;
        return true;
    }
    now.read_at = clock_wall();
    now.stat = file_stat_of(&status);
    bool known = written_last(&folder->paths, folder->arena, name, &last);
    bool as_last_read = known && file_stat_equal(last.stat, now.stat) && hash_equal(last.hash, now.hash);
    bool overlaps = known && last.read_at > job->record->result.started + STARTED_PRECISION;
    if (changed_since_start(job, path, &status) && (overlaps || !as_last_read)) {
        *kind = RESULT_FILE_WRITTEN;
        if (known && was_only_changed(job, name))
            job->warning = arena_printf(folder->arena,
                                        "a job of %s adds to %s, so its result may be read from what earlier jobs "
                                        "wrote there; write the file anew, or in $dir",
                                        spec->target, paths_show(&folder->paths, folder->arena, name));
        return note_written(job, name, &now, error);
    }
    if (glob_any_covers(&spec->outputs, path))
        job->warning =
            arena_printf(folder->arena, "a job of %s left its output %s as it was, and its result is read from that",
                         spec->target, paths_show(&folder->paths, folder->arena, name));
    else if (known && last.target == now.target)
        *kind = RESULT_FILE_LEFTOVER;
    else if (!path_below(folder->paths.output, path) && !spec_watches(spec, 0, name))
        *kind = RESULT_FILE_OLD;
    return true;
}
