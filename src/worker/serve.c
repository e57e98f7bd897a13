#include "worker/serve.h"

#include "base/file.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "store/status.h"
#include "store/store.h"
#include "worker/hooks.h"
#include "worker/input_check.h"
#include "worker/observing.h"
#include "worker/port.h"
#include "worker/read_result.h"
#include "worker/service.h"
#include "worker/visit.h"

#include <errno.h>
#include <math.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct serving {
    struct server *server;
    const struct request *request;
    struct hooks hooks;
    const struct rules *rules;
    struct spec spec; /* with its ports */
    int port_holder;
    struct visits visits;
    struct service *service; /* if the job is one */
    struct job_folder folder;
    struct record record;
    struct reply reply;
    const char *warning;
};

bool server_start(struct server *server, int peer, struct error *error)
{
    *server = (struct server){.observing = observing_new()};
    host_describe(&server->host);
    return supervisor_start(&server->supervisor, peer, error);
}

void server_release(struct server *server)
{
    arena_release(&server->rules_arena);
    observing_release(server->observing);
}

static const struct rules *rules_for(struct server *server, struct value source, struct error *error)
{
    struct buf wanted = {0}, known = {0};
    pack_value(&wanted, source);
    pack_value(&known, server->rules ? server->rules->source : value_null());
    if (!server->rules || wanted.len != known.len || memcmp(wanted.data, known.data, known.len) != 0) {
        arena_reset(&server->rules_arena);
        server->rules = rules_from_source(&server->rules_arena, value_copy(&server->rules_arena, source), error);
    }
    buf_release(&wanted);
    buf_release(&known);
    return server->rules;
}

static void give_up(struct serving *run, enum reply_kind kind, const char *text)
{
    run->reply.kind = kind;
    run->reply.text = text;
}

/* Runs the command once, in a folder that is empty but for xbench's own files. */
static bool launch_command(struct serving *run, bool is_measured, struct ending *ending, struct error *error)
{
    struct job_folder *folder = &run->folder;
    const struct spec *spec = folder->spec;
    hook_prepare(&run->hooks, &spec->prepare, &run->reply);
    if (run->reply.kind != REPLY_DONE)
        return true;
    struct launch launch = {
        .program = job_folder_program(folder),
        .argv = &spec->argv,
        .environment = observing_launch(run->server->observing, job_folder_environment(folder)),
        .cwd = spec->cwd,
        .timeout = spec->timeout,
        .stall = spec->stall,
        .grace = spec->grace,
        .watch = log_watch_start(folder->arena, run->rules, &folder->logs),
    };
    if (!job_folder_open_streams(folder, launch.descriptors, error))
        return false;
    if (run->service) {
        *ending = service_start(run->service, &launch);
    } else {
        visits_mark_logs(&run->visits);
        run->server->supervisor.lifeline = run->visits.events;
        *ending = process_run(&run->server->supervisor, &launch, folder->arena);
        job_folder_close_streams(launch.descriptors);
        if (is_measured && !visits_leave(&run->visits, folder, &run->record, &run->reply, error))
            return false;
    }
    if (run->server->review_ending)
        run->server->review_ending(run->server->context, ending);
    if (ending->left_processes && !run->reply.warning)
        run->reply.warning = arena_printf(folder->arena,
                                          "a job of %s left processes running, and xbench has ended them; to keep a "
                                          "server up for other jobs, give its target `serve`",
                                          spec->target);
    if (ending->how != ENDED_ITSELF && ending->how != ENDED_UNSTARTED && ending->how != ENDED_READY)
        hook_recover(&run->hooks, &spec->recover, &run->reply);
    if (ending->how == ENDED_SERVICE && run->service)
        give_up(run, REPLY_UNSERVED, ending->reason);
    if (ending->how == ENDED_UNSTARTED || ending->how == ENDED_CANCEL)
        give_up(run, ending->how == ENDED_CANCEL ? REPLY_UNFINISHED : REPLY_BLOCKED, ending->reason);
    return true;
}

static double in_microseconds(double seconds)
{
    return round(seconds * 1e6) / 1e6;
}

static void note_ending(struct serving *run, const struct ending *ending)
{
    const struct job_folder *folder = &run->folder;
    struct record *record = &run->record;
    record->result.ran = true;
    record->result.returncode = ending->returncode;
    record->result.started = round(ending->started * 1e3) / 1e3;
    record->result.seconds = in_microseconds(ending->seconds);
    record->result.user_seconds = in_microseconds(ending->user_seconds);
    record->result.system_seconds = in_microseconds(ending->system_seconds);
    record->result.max_rss_kb = ending->max_rss_kb;
    if (run->service && ending->how == ENDED_ITSELF && ending->returncode >= 0) {
        record->ended_by = record->ended_limit = ENDED_BY_EXIT;
        record->ended_status = status_names[STATUS_FAILED];
        record->ended_reason = ending->reason;
    }
    if (ending->how == ENDED_ITSELF || ending->how == ENDED_READY || record->ended_by)
        return;
    record->ended_reason = paths_fold(&folder->paths, folder->arena, ending->reason);
    if (ending->how == ENDED_TIMEOUT || ending->how == ENDED_STALL) {
        bool stalled = ending->how == ENDED_STALL;
        record->ended_by = stalled ? "stall" : "timeout";
        record->ended_limit = spec_limit_text(folder->arena, stalled ? folder->spec->stall : folder->spec->timeout,
                                              folder->spec->serve.ready_text);
        record->ended_status = status_names[STATUS_TIMEOUT];
    } else if (ending->how == ENDED_SLURM_LIMIT) {
        record->ended_by = "slurm";
        record->ended_limit = ending->limit;
        record->ended_status = status_names[STATUS_TIMEOUT];
    } else {
        record->ended_by = "rule";
        record->ended_limit = spec_kill_text(folder->arena, run->rules, ending->rule ? ending->rule->name : NULL);
        record->ended_status = ending->rule ? ending->rule->name : status_names[STATUS_FAILED];
    }
}

static void start_record(struct serving *run, uint32_t attempt)
{
    const struct spec *spec = run->folder.spec;
    const struct host *host = &run->server->host;
    struct record *record = &run->record;
    *record = (struct record){
        .result = {.id = record_new_id(), .host = host->name, .device = spec->device},
        .command_key = spec->command_key,
        .run_key = spec->run_key,
        .pair = spec->pair,
        .unchecked = spec->unchecked,
        .parts = spec->parts,
        .tree = spec->checkout.hash,
        .uses = spec->uses,
        .attempts = attempt,
        .cpu = host->cpu[0] ? host->cpu : NULL,
        .commit = spec->commit,
        .dirty = spec->dirty,
    };
    VEC_EACH (word, &spec->argv)
        VEC_ADD(run->folder.arena, &record->argv, paths_fold(&run->folder.paths, run->folder.arena, *word));
}

/* A shutdown may reach the job before xbench, and what it does to a job says nothing about the job. */
static bool was_shut_down(const struct record *record, const struct verdict *verdict)
{
    int number = -record->result.returncode;
    return !record->ended_by && verdict->reason && !verdict->rule_names_returncode &&
           (number == SIGTERM || number == SIGHUP || number == SIGINT);
}

/* A service's files change while it is up, so its record has only a copy of its output. */
static bool read_service(struct serving *run, struct job_files *files, struct verdict *verdict, struct error *error)
{
    struct job_folder folder = run->folder;
    const char *copy = job_folder_path(&folder, SERVICE_READY_LOG);
    bool ok = files->again || file_write(copy, "", 0, error);
    for (size_t i = 0; ok && !files->again && i < folder.logs.len; i++)
        ok = file_append_file(folder.logs.items[i], copy, error) || file_was_absent(error);
    folder.logs = (struct strings){&copy, 1, 0};
    files->folder = &folder;
    ok = ok && (files->again || job_files_add(files, SERVICE_READY_LOG, error)) &&
         read_result(files, run->rules, verdict, error);
    files->folder = &run->folder;
    if (ok && run->service && run->spec.serve.names_port)
        service_set_port(run->service, spec_port_number(value_get(verdict->values, "port")));
    if (run->service && (!ok || verdict->reason))
        service_stop(run->service);
    return ok;
}

static bool attempt_job(struct serving *run, uint32_t attempt, struct verdict *verdict, struct error *error)
{
    struct job_folder *folder = &run->folder;
    struct ending ending = {0};
    start_record(run, attempt);
    if (folder->spec->argv.len) {
        if (!launch_command(run, true, &ending, error))
            return false;
        if (ending.how != ENDED_SLURM_LIMIT && !run->service)
            hook_guards(&run->hooks, &run->request->guards, true, &run->reply);
        if (run->reply.kind != REPLY_DONE)
            return true;
        note_ending(run, &ending);
    }
    struct job_files files = {folder, files_new(folder->arena, &folder->paths), &run->record,
                              .observing = run->server->observing};
    run->warning = input_check(folder, files.table, &run->record);
    if (!observing_conclude(run->server->observing, files.table, &run->record, &run->warning, error))
        return false;
    if (!run->service)
        visits_add_reads(&run->visits, folder->spec, &run->record);
    if (run->service ? !read_service(run, &files, verdict, error)
                     : !job_files_list(&files, error) || !read_result(&files, run->rules, verdict, error))
        return false;
    run->warning = run->warning ? run->warning : files.warning;
    if (was_shut_down(&run->record, verdict))
        give_up(
            run, REPLY_UNFINISHED,
            arena_printf(folder->arena, "%s from outside", subprocess_describe_exit(folder->arena, ending.returncode)));
    return true;
}

/* A warm-up that fails ends the warming: the real run will show why. */
static bool warm_up(struct serving *run, struct error *error)
{
    struct ending ending = {0};
    for (uint32_t i = 0; i < run->folder.spec->warmup && !ending.returncode && ending.how == ENDED_ITSELF; i++) {
        if (!launch_command(run, false, &ending, error))
            return false;
        if (run->reply.kind != REPLY_DONE)
            return true;
        if (i + 1 == run->folder.spec->warmup && !ending.returncode && ending.how == ENDED_ITSELF)
            observing_end_warmup(run->server->observing);
        if (!job_folder_reset(&run->folder, 0, error))
            return false;
    }
    return true;
}

/* A job that failed on a full disk has probably failed because of it, which must not be kept as its result. */
static bool check_room(const struct job_folder *folder, struct error *error)
{
    struct statvfs system;
    if (statvfs(folder->paths.dir, &system) != 0 || !system.f_blocks ||
        (geteuid() == 0 ? system.f_bfree : system.f_bavail))
        return true;
    errno = ENOSPC;
    return FAIL_SYSTEM(error, "cannot write in %s", folder->paths.dir);
}

static bool sync_files(const struct job_folder *folder, const struct record *record, struct error *error)
{
    VEC_EACH (file, &record->files)
        if (!file_sync(path_join(folder->arena, folder->paths.dir, file->name), error))
            return false;
    VEC_EACH (set, &record->observation.sets) {
        const char *path = fact_set_path(folder->paths.output, *set, folder->arena);
        if (file_exists(path) && !(file_sync(path, error) && file_sync(path_dirname(folder->arena, path), error)))
            return false;
    }
    const char *cell = path_dirname(folder->arena, folder->paths.dir);
    const char *result = path_join(folder->arena, cell, CELL_RESULT);
    return (!file_exists(result) || file_sync(result, error)) && file_sync(cell, error) &&
           file_sync(folder->paths.output, error);
}

/* The coordinator gets every file's stat, so that it need not read what was just hashed. */
static void put_in_reply(struct serving *run)
{
    struct record *record = arena_copy(run->folder.arena, &run->record, sizeof *record);
    VEC_EACH (file, &record->files)
        file->large = file->stat.body != 0;
    VEC_EACH (file, &record->outside)
        file->large = file->stat.body != 0;
    record->rows = (struct table){0};
    record->parts = value_null();
    run->reply.record = record;
}

static bool finish_record(struct serving *run, struct error *error)
{
    struct job_folder *folder = &run->folder;
    bool sync = record_is_worth_syncing(&run->record);
    run->record.read_key = folder->spec->read_key;
    run->record.units = run->rules->units;
    if (run->request->kind != REQUEST_REREAD &&
        (!folder_make(folder->paths.dir, error) || (run->record.result.reason && !check_room(folder, error))))
        return false;
    if ((sync && !sync_files(folder, &run->record, error)) ||
        !record_write(folder->paths.dir, &run->record, sync, error))
        return false;
    put_in_reply(run);
    return true;
}

/* Gives the job its port, and its place at its services. */
static void connect_job(struct serving *run)
{
    struct spec *spec = &run->spec;
    struct supervisor *supervisor = &run->server->supervisor;
    uint32_t port = spec->serve.port;
    if ((port || spec->wants_port) && (run->port_holder = port_reserve(supervisor, &port)) < 0) {
        give_up(run, supervisor->cancelled ? REPLY_UNFINISHED : REPLY_BLOCKED,
                supervisor->cancelled ? "interrupted" : "no free port could be found");
        return;
    }
    if (spec->wants_port)
        port_put_in(spec, NO_ID, port, run->folder.arena);
    visits_open(&run->visits, spec, &run->reply);
    if (run->request->kind == REQUEST_SERVE)
        run->service = service_new(supervisor, &run->folder, run->server->observing, port, run->visits.events);
    else
        visits_enter(&run->visits, &run->reply);
}

static bool run_job(struct serving *run, struct error *error)
{
    struct job_folder *folder = &run->folder;
    connect_job(run);
    if (run->reply.kind != REPLY_DONE)
        return true;
    if (!job_folder_fill(folder, error))
        return false;
    observing_begin(run->server->observing, folder);
    if (folder->spec->argv.len && !warm_up(run, error))
        return false;
    for (uint32_t attempt = 1; run->reply.kind == REPLY_DONE; attempt++) {
        struct verdict verdict = {0};
        if (!attempt_job(run, attempt, &verdict, error))
            return false;
        if (run->reply.kind != REPLY_DONE)
            break;
        const char *ended_by = run->record.ended_by ? run->record.ended_by : "";
        bool hopeless = text_equal(ended_by, "slurm") || text_equal(ended_by, ENDED_BY_SERVICE);
        if (!verdict.reason || !verdict.rule || verdict.rule->retry < attempt || run->reply.recovery_failed || hopeless)
            return finish_record(run, error);
        if (supervisor_cancelled(&run->server->supervisor))
            give_up(run, REPLY_UNFINISHED, "interrupted");
        else if (!job_folder_reset(folder, attempt, error))
            return false;
        else if (!run->service)
            visits_enter(&run->visits, &run->reply);
    }
    /* A job may have emptied its folder, which must still be known for xbench's. */
    return file_exists(path_join(folder->arena, folder->paths.dir, JOB_COMMAND)) || job_folder_fill(folder, error);
}

static bool reread_job(struct serving *run, struct error *error)
{
    struct job_folder *folder = &run->folder;
    struct job_files files = {folder, files_new(folder->arena, &folder->paths), &run->record, .again = true};
    enum record_state state = record_load(folder->arena, folder->paths.dir, &run->record, error);
    if (state == RECORD_REFUSED)
        return false;
    if (state != RECORD_WHOLE || !hash_equal(run->record.run_key, folder->spec->run_key)) {
        give_up(run, REPLY_STALE, "its record has gone");
        return true;
    }
    run->record.result.id = record_new_id();
    struct verdict verdict;
    bool ok = run->spec.serve.address ? read_service(run, &files, &verdict, error)
                                      : read_result(&files, run->rules, &verdict, error);
    return ok && finish_record(run, error);
}

static enum reply_kind reply_for(const struct error *error)
{
    if (error->kind == ERROR_STALE)
        return REPLY_STALE;
    return error->kind == ERROR_SYSTEM ? REPLY_BROKEN : REPLY_BLOCKED;
}

static void answer_job(struct serving *run)
{
    const struct spec *spec = &run->spec;
    struct arena *arena = run->hooks.arena;
    struct error error;
    struct job_folder *folder = &run->folder;
    *folder = (struct job_folder){
        .spec = spec,
        .arena = arena,
        .paths = {run->request->root, spec->output, path_join(arena, spec->output, spec->name)},
    };
    if (spec->argv.len)
        folder->logs = spec_logs(arena, folder->paths.dir, spec->stdout_name, spec->stderr_name);
    run->rules = rules_for(run->server, spec->read_source, &error);
    if (!run->rules || !(run->request->kind == REQUEST_REREAD ? reread_job : run_job)(run, &error))
        give_up(run, reply_for(&error), error_line(&error, arena));
    run->reply.warning = run->reply.warning ? run->reply.warning : run->warning;
    if (run->service && run->reply.kind == REPLY_DONE && !run->record.result.reason) {
        run->server->service = run;
        return;
    }
    if (run->service)
        service_stop(run->service);
    visits_close(&run->visits);
    if (run->port_holder >= 0)
        close(run->port_holder);
}

struct reply server_answer(struct server *server, const struct request *request, struct arena *arena)
{
    struct serving *run = ARENA_NEW(arena, struct serving);
    *run = (struct serving){.spec = request->spec,
                            .port_holder = -1,
                            .visits = {&server->supervisor, arena, .events = -1},
                            .server = server,
                            .request = request,
                            .hooks = {&server->supervisor, request->root, arena}};
    if (supervisor_cancelled(&server->supervisor))
        give_up(run, REPLY_UNFINISHED, "interrupted");
    else if (request->kind == REQUEST_STAMP)
        hook_stamp(&run->hooks, &request->stamp, &run->reply);
    else if (request->kind == REQUEST_GUARDS)
        hook_guards(&run->hooks, &request->guards, false, &run->reply);
    else
        answer_job(run);
    return run->reply;
}

struct reply server_keep_service(struct server *server)
{
    return service_serve(server->service->service);
}

/* A file that the service writes only later, or as it stops, is no input of its own or of its clients. Its record must
 * say so, and stays the same result. */
struct reply server_end_service(struct server *server)
{
    struct serving *run = server->service;
    struct job_folder *folder = &run->folder;
    struct error error;
    run->reply = (struct reply){.kind = REPLY_DONE, .warning = service_stop(run->service)};
    if (observing_conclude(server->observing, files_new(folder->arena, &folder->paths), &run->record, &run->warning,
                           &error) &&
        record_write(folder->paths.dir, &run->record, false, &error))
        put_in_reply(run);
    return run->reply;
}
