#include "job/serve.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "worker/hooks.h"
#include "slurm/eviction.h"
#include "job/work.h"
#include "store/store.h"

#include <errno.h>
#include <math.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A shorter job is cheaper to run again after a power cut than to flush. */
static const double WORTH_SYNCING_SECONDS = 1;

struct job_run {
    struct server *server;
    const struct request *request;
    struct errands errands;
    struct work work;
    struct reply reply;
    int64_t start;
};

bool server_start(struct server *server, int peer, struct error *error)
{
    *server = (struct server){0};
    host_describe(&server->host);
    return supervisor_start(&server->supervisor, peer, error);
}

void server_release(struct server *server)
{
    arena_release(&server->plan_arena);
}

static const struct read_plan *plan_for(struct server *server, struct value source, struct error *error)
{
    struct buf wanted = {0}, known = {0};
    pack_value(&wanted, source);
    pack_value(&known, server->plan ? server->plan->source : value_null());
    if (!server->plan || wanted.len != known.len || memcmp(wanted.data, known.data, known.len) != 0) {
        arena_reset(&server->plan_arena);
        server->plan = read_plan_from_source(&server->plan_arena, value_copy(&server->plan_arena, source), error);
    }
    buf_release(&wanted);
    buf_release(&known);
    return server->plan;
}

static void give_up(struct job_run *run, enum reply_kind kind, const char *text)
{
    run->reply.kind = kind;
    run->reply.text = text;
}

/* Whatever a command does once Slurm has begun to end it, it has not ended by itself. */
static void heed_eviction(const struct server *server, struct ending *ending)
{
    if (!server->on_cluster || (ending->how != ENDED_ITSELF && ending->how != ENDED_CANCEL))
        return;
    enum eviction eviction = eviction_find(server->cluster.log, server->cluster.log_start);
    if (eviction == EVICTION_NONE)
        return;
    bool is_result = eviction == EVICTION_TIME_LIMIT && server->cluster.time_limit;
    ending->how = is_result ? ENDED_SLURM_LIMIT : ENDED_CANCEL;
    ending->reason = is_result ? "Slurm ended it at its time limit" : "interrupted";
}

/* Runs the command once, in a folder that is empty but for xbench's own files. */
static bool launch_command(struct job_run *run, struct ending *ending, struct error *error)
{
    struct work *work = &run->work;
    const struct spec *spec = work->spec;
    errand_prepare(&run->errands, &spec->prepare, &run->reply);
    if (run->reply.kind != REPLY_DONE)
        return true;
    struct launch launch = {
        .program = spec->program,
        .argv = &spec->argv,
        .environment = work_environment(work),
        .cwd = spec->cwd,
        .timeout = spec->timeout,
        .stall = spec->stall,
        .watch = log_watch_start(work->arena, work->plan, &work->logs),
    };
    if (!work_open_streams(work, launch.descriptors, error))
        return false;
    *ending = process_run(&run->server->supervisor, &launch, work->arena);
    work_close_streams(launch.descriptors);
    heed_eviction(run->server, ending);
    if (ending->how != ENDED_ITSELF && ending->how != ENDED_UNSTARTED)
        errand_recover(&run->errands, &spec->recover, &run->reply);
    if (ending->how == ENDED_UNSTARTED || ending->how == ENDED_CANCEL)
        give_up(run, ending->how == ENDED_CANCEL ? REPLY_UNFINISHED : REPLY_BLOCKED, ending->reason);
    return true;
}

static double in_microseconds(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

static void note_ending(const struct server *server, struct work *work, const struct ending *ending)
{
    struct record *record = &work->record;
    record->result.ran = true;
    record->result.returncode = ending->returncode;
    record->result.started = round(ending->started * 1e3) / 1e3;
    record->result.seconds = in_microseconds(ending->seconds);
    record->result.user_seconds = in_microseconds(ending->user_seconds);
    record->result.system_seconds = in_microseconds(ending->system_seconds);
    record->result.max_rss_kb = ending->max_rss_kb;
    if (ending->how == ENDED_ITSELF)
        return;
    record->ended_reason = places_fold(&work->places, work->arena, ending->reason);
    if (ending->how == ENDED_TIMEOUT || ending->how == ENDED_STALL) {
        bool stalled = ending->how == ENDED_STALL;
        record->ended_by = stalled ? "stall" : "timeout";
        record->ended_limit = spec_limit_text(work->arena, stalled ? work->spec->stall : work->spec->timeout);
        record->ended_status = "timeout";
    } else if (ending->how == ENDED_SLURM_LIMIT) {
        record->ended_by = "slurm";
        record->ended_limit = server->cluster.time_limit;
        record->ended_status = "timeout";
    } else {
        record->ended_by = "rule";
        record->ended_limit = spec_kill_text(work->arena, work->plan, ending->rule ? ending->rule->name : NULL);
        record->ended_status = ending->rule ? ending->rule->name : "failed";
    }
}

static void start_record(struct job_run *run, uint32_t attempt)
{
    const struct spec *spec = run->work.spec;
    const struct host *host = &run->server->host;
    struct record *record = &run->work.record;
    *record = (struct record){
        .result = {.host = host->name, .device = spec->device},
        .command_key = spec->command_key,
        .run_key = spec->run_key,
        .pair = spec->pair,
        .parts = spec->parts,
        .attempts = attempt,
        .cpu = host->cpu[0] ? host->cpu : NULL,
        .commit = spec->commit,
        .dirty = spec->dirty,
    };
    VEC_EACH (word, &spec->argv)
        VEC_ADD(run->work.arena, &record->argv, places_fold(&run->work.places, run->work.arena, *word));
}

/* A shutdown may reach the job before xbench, and what it does to a job says nothing about the job. */
static bool was_shut_down(const struct record *record, const struct verdict *verdict)
{
    int number = -record->result.returncode;
    return !record->ended_by && verdict->reason && !verdict->rule_names_returncode &&
           (number == SIGTERM || number == SIGHUP || number == SIGINT);
}

static bool attempt_job(struct job_run *run, uint32_t attempt, struct verdict *verdict, struct error *error)
{
    struct work *work = &run->work;
    struct ending ending = {0};
    start_record(run, attempt);
    if (work->spec->argv.len) {
        if (!launch_command(run, &ending, error))
            return false;
        if (ending.how != ENDED_SLURM_LIMIT)
            errand_guards(&run->errands, &run->request->guards, true, &run->reply);
        if (run->reply.kind != REPLY_DONE)
            return true;
        note_ending(run->server, work, &ending);
    }
    work->files = files_new(work->arena, &work->places);
    work_check_inputs(work, run->start);
    if (!work_list_files(work, error) || !work_judge(work, verdict, error))
        return false;
    if (was_shut_down(&work->record, verdict))
        give_up(run, REPLY_UNFINISHED,
                arena_printf(work->arena, "%s from outside", process_describe_exit(work->arena, ending.returncode)));
    return true;
}

/* A warm-up that fails ends the warming: the real run will show why. */
static bool warm_up(struct job_run *run, struct error *error)
{
    struct ending ending = {0};
    for (uint32_t i = 0; i < run->work.spec->warmup && !ending.returncode && ending.how == ENDED_ITSELF; i++) {
        if (!launch_command(run, &ending, error))
            return false;
        if (run->reply.kind != REPLY_DONE)
            return true;
        if (!work_clear_folder(&run->work, 0, error) || !work_fill_folder(&run->work, &run->start, error))
            return false;
    }
    return true;
}

/* A job that failed on a full disk has probably failed because of it, which must not be kept as its result. */
static bool check_room(const struct work *work, struct error *error)
{
    struct statvfs system;
    if (!work->record.result.reason || statvfs(work->places.dir, &system) != 0 || !system.f_blocks ||
        (geteuid() == 0 ? system.f_bfree : system.f_bavail))
        return true;
    errno = ENOSPC;
    return FAIL_SYSTEM(error, "cannot write in %s", work->places.dir);
}

static bool sync_files(const struct work *work, struct error *error)
{
    VEC_EACH (file, &work->record.files)
        if (!file_sync(path_join(work->arena, work->places.dir, file->name), error))
            return false;
    const char *cell = path_dirname(work->arena, work->places.dir);
    const char *result = path_join(work->arena, cell, CELL_RESULT);
    return (!file_exists(result) || file_sync(result, error)) && file_sync(cell, error) &&
           file_sync(work->places.output, error);
}

/* The coordinator gets every file's mark, so that it need not read what was just hashed. */
static void put_in_reply(struct job_run *run)
{
    struct record *record = &run->work.record;
    VEC_EACH (file, &record->files)
        file->large = file->mark.body != 0;
    VEC_EACH (file, &record->outside)
        file->large = file->mark.body != 0;
    record->rows = (struct table){0};
    record->parts = value_null();
    run->reply.record = record_to_value(run->work.arena, record);
}

static bool finish_record(struct job_run *run, struct error *error)
{
    struct work *work = &run->work;
    bool sync = work->record.result.seconds > WORTH_SYNCING_SECONDS;
    work->record.read_key = work->spec->read_key;
    work->record.result.id = record_new_id();
    if (!work->again && (!folder_make(work->places.dir, error) || !check_room(work, error)))
        return false;
    if ((sync && !sync_files(work, error)) || !record_write(work->places.dir, &work->record, sync, error))
        return false;
    put_in_reply(run);
    return true;
}

static bool run_job(struct job_run *run, struct error *error)
{
    struct work *work = &run->work;
    if (!work_fill_folder(work, &run->start, error) || (work->spec->argv.len && !warm_up(run, error)))
        return false;
    for (uint32_t attempt = 1; run->reply.kind == REPLY_DONE; attempt++) {
        struct verdict verdict = {0};
        if (!attempt_job(run, attempt, &verdict, error))
            return false;
        if (run->reply.kind != REPLY_DONE)
            break;
        bool out_of_time = work->record.ended_by && text_equal(work->record.ended_by, "slurm");
        if (!verdict.reason || !verdict.rule || verdict.rule->retry < attempt || run->reply.recovery_failed ||
            out_of_time)
            return finish_record(run, error);
        if (supervisor_cancelled(&run->server->supervisor))
            give_up(run, REPLY_UNFINISHED, "interrupted");
        else if (!work_clear_folder(work, attempt, error) || !work_fill_folder(work, &run->start, error))
            return false;
    }
    /* A job may have emptied its folder, which must still be known for xbench's. */
    return file_exists(path_join(work->arena, work->places.dir, JOB_COMMAND)) ||
           work_fill_folder(work, &run->start, error);
}

static bool reread_job(struct job_run *run, struct error *error)
{
    struct work *work = &run->work;
    work->again = true;
    work->files = files_new(work->arena, &work->places);
    enum record_state state = record_load(work->arena, work->places.dir, &work->record, error);
    if (state == RECORD_REFUSED)
        return false;
    if (state != RECORD_WHOLE || !hash_equal(work->record.run_key, work->spec->run_key)) {
        give_up(run, REPLY_STALE, "its record has gone");
        return true;
    }
    struct verdict verdict;
    return work_judge(work, &verdict, error) && finish_record(run, error);
}

static void answer_job(struct job_run *run)
{
    const struct spec *spec = &run->request->spec;
    struct arena *arena = run->errands.arena;
    struct error error;
    struct work *work = &run->work;
    *work = (struct work){
        .spec = spec,
        .plan = plan_for(run->server, spec->read_source, &error),
        .arena = arena,
        .places = {run->request->root, spec->output, path_join(arena, spec->output, spec->name)},
    };
    if (spec->argv.len)
        work->logs = spec_logs(arena, work->places.dir, spec->stdout_name, spec->stderr_name);
    if (!work->plan || !(run->request->kind == REQUEST_RUN ? run_job : reread_job)(run, &error))
        give_up(run,
                error.kind == ERROR_STALE    ? REPLY_STALE
                : error.kind == ERROR_SYSTEM ? REPLY_BROKEN
                                             : REPLY_BLOCKED,
                error_line(&error, arena));
    run->reply.warning = run->reply.warning ? run->reply.warning : work->warning;
}

struct reply server_answer(struct server *server, const struct request *request, struct arena *arena)
{
    struct job_run run = {.server = server, .request = request, .errands = {&server->supervisor, request->root, arena}};
    if (supervisor_cancelled(&server->supervisor))
        give_up(&run, REPLY_UNFINISHED, "interrupted");
    else if (request->kind == REQUEST_STAMP)
        errand_stamp(&run.errands, &request->stamp, &run.reply);
    else if (request->kind == REQUEST_GUARDS)
        errand_guards(&run.errands, &request->guards, false, &run.reply);
    else
        answer_job(&run);
    return run.reply;
}
