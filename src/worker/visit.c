#include "worker/visit.h"

#include "base/file.h"
#include "base/text.h"
#include "extract/apply.h"
#include "store/status.h"
#include "worker/port.h"
#include "worker/service_link.h"

#include <fcntl.h>
#include <math.h>
#include <sys/epoll.h>
#include <unistd.h>

struct visit {
    const struct service_use *use;
    int socket;
    off_t *marks; /* for each of the service's logs */
    struct service_reads reads;
};

static struct link_message ask(struct visits *visits, const struct visit *visit, enum link_kind kind)
{
    struct supervisor *supervisor = visits->supervisor;
    struct link_message answer;
    link_send(visit->socket, (struct link_message){.kind = kind});
    supervisor->lifeline = visit->socket;
    while (visit->socket >= 0 && !supervisor->cancelled && !link_is_readable(visit->socket))
        supervisor_pause(supervisor, INFINITY);
    supervisor->lifeline = -1;
    if (supervisor->cancelled || !link_receive(visit->socket, visits->arena, &answer))
        return (struct link_message){.kind = LINK_STOPPED, .reason = "its worker has gone"};
    return answer;
}

static void refuse(const struct visits *visits, const struct visit *visit, const struct link_message *answer,
                   enum reply_kind kind, struct reply *reply)
{
    if (visits->supervisor->cancelled)
        *reply = (struct reply){.kind = REPLY_UNFINISHED, .text = "interrupted"};
    else
        *reply = (struct reply){
            .kind = kind,
            .text = arena_printf(visits->arena, "the service %s is down: %s", visit->use->name, answer->reason)};
}

void visits_open(struct visits *visits, struct spec *spec, struct reply *reply)
{
    visits->events = spec->services.len ? epoll_create1(EPOLL_CLOEXEC) : -1;
    for (size_t i = 0; i < spec->services.len && reply->kind == REPLY_DONE; i++) {
        const struct service_use *use = &spec->services.items[i];
        struct visit visit = {use, link_connect(use->address),
                              .marks = ARENA_ARRAY(visits->arena, off_t, use->logs.len)};
        VEC_ADD(visits->arena, &visits->all, visit);
        link_watch(visits->events, visit.socket);
        struct link_message answer = ask(visits, &visit, LINK_ASK);
        if (answer.kind == LINK_UP)
            port_put_in(spec, use->job, answer.port, visits->arena);
        else
            refuse(visits, &visit, &answer, REPLY_UNSERVED, reply);
    }
}

void visits_enter(struct visits *visits, struct reply *reply)
{
    for (size_t i = 0; i < visits->all.len && reply->kind == REPLY_DONE; i++) {
        struct link_message answer = ask(visits, &visits->all.items[i], LINK_ENTER);
        if (answer.kind != LINK_UP)
            refuse(visits, &visits->all.items[i], &answer, REPLY_UNSERVED, reply);
    }
}

/* If a service died during the warm-up, the earlier mark stays, since the log says why. */
void visits_mark_logs(struct visits *visits)
{
    if (!visits->all.len || link_is_readable(visits->events))
        return;
    VEC_EACH (visit, &visits->all) {
        struct stat status;
        for (size_t i = 0; i < visit->use->logs.len; i++)
            visit->marks[i] = stat(visit->use->logs.items[i], &status) == 0 ? status.st_size : 0;
    }
}

/* Only up to its present end, since the service may go on printing. */
static bool copy_rest(const char *from, off_t offset, int to)
{
    struct stat status;
    struct error ignored;
    char block[64 * 1024];
    int fd = file_open(from, &status, &ignored);
    if (fd < 0)
        return true;
    bool ok = true;
    ssize_t got;
    for (offset = offset > status.st_size ? 0 : offset; ok && offset < status.st_size; offset += got) {
        if ((got = pread(fd, block, sizeof block, offset)) <= 0)
            break;
        ok = file_write_all(to, block, (size_t)got);
    }
    close(fd);
    return ok;
}

static bool copy_logs(const struct visit *visit, const struct job_folder *folder, struct error *error)
{
    const char *path = job_folder_path(folder, visit->use->log_name);
    if (!folder_make(folder->paths.dir, error))
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok = fd >= 0;
    for (size_t i = 0; ok && i < visit->use->logs.len; i++)
        ok = copy_rest(visit->use->logs.items[i], visit->marks[i], fd);
    ok = ok || FAIL_SYSTEM(error, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

/* A service stops when one that it needs dies, so a death counts before a stop. */
bool visits_leave(struct visits *visits, const struct job_folder *folder, struct record *record, struct reply *reply,
                  struct error *error)
{
    struct reply stopped = {.kind = REPLY_DONE};
    bool died = false;
    VEC_EACH (visit, &visits->all) {
        struct link_message answer = ask(visits, visit, LINK_LEAVE);
        visit->reads = answer.reads;
        if (!copy_logs(visit, folder, error))
            return false;
        if (answer.kind == LINK_STOPPED)
            refuse(visits, visit, &answer, REPLY_UNFINISHED, &stopped);
        if (answer.kind != LINK_DIED || died)
            continue;
        died = true;
        record->ended_by = ENDED_BY_SERVICE;
        record->ended_limit = arena_printf(visits->arena, "%d %s", answer.returncode, visit->use->log_name);
        record->ended_status = status_names[STATUS_FAILED];
        record->ended_reason = answer.reason;
    }
    if (!died && stopped.kind != REPLY_DONE)
        *reply = stopped;
    return true;
}

void visits_add_reads(const struct visits *visits, const struct spec *spec, struct record *record)
{
    VEC_EACH (visit, &visits->all)
        observing_add_service(record, visit->reads, spec->observing.keeps_basis, visits->arena);
}

void visits_close(struct visits *visits)
{
    VEC_EACH (visit, &visits->all)
        if (visit->socket >= 0)
            close(visit->socket);
    if (visits->all.len)
        close(visits->events);
    visits->all.len = 0;
    visits->events = -1;
}

bool visits_judge_death(const struct job_folder *folder, const struct record *record, const char **log,
                        struct service_death *death, struct error *error)
{
    char *name;
    int returncode = (int)strtol(record->ended_limit, &name, 10);
    *death = (struct service_death){record->ended_status, record->ended_reason, NULL};
    *log = NULL;
    VEC_EACH (use, &folder->spec->services) {
        if (!*name || !text_equal(name + 1, use->log_name))
            continue;
        struct field source[] = {{"failures", use->failures}, {"returncodes", value_text("any")}};
        *log = job_folder_path(folder, use->log_name);
        struct reading reading = {
            .rules = rules_from_source(folder->arena, value_map(source, COUNT_OF(source)), error),
            .root = folder->paths.root,
            .dir = folder->paths.dir,
            .logs = {log, 1, 0},
            .ran = true,
            .returncode = returncode,
            .missing_output = record->ended_reason,
        };
        struct verdict verdict;
        if (!reading.rules || !apply_rules(&reading, folder->arena, &verdict, error))
            return false;
        *death = (struct service_death){
            verdict.status, arena_printf(folder->arena, "the service %s died: %s", use->name, verdict.reason),
            verdict.rule};
    }
    return true;
}
