#include "slurm/node_service.h"

#include "worker/service_link.h"

#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool node_service_is_up(const struct node_service *service)
{
    return service->worker.pid && !link_is_readable(service->worker.socket);
}

void node_service_stop(struct node_service *service)
{
    if (!service->worker.pid)
        return;
    shutdown(service->worker.socket, SHUT_WR);
    for (struct reply reply; worker_receive(&service->worker, service->arena, &reply);) {
        if (reply.kind == REPLY_DIED) {
            service->deaths.died = true;
            service->last_death = reply.text;
        }
        if (reply.warning)
            service->warning = reply.warning;
    }
    worker_stop(&service->worker, false);
}

struct reply node_service_start(struct node_service *service, struct supervisor *supervisor,
                                const struct request *request, const struct descriptors *locks)
{
    struct error error;
    struct reply reply;
    if (!worker_start(&service->worker, -1, &error))
        return (struct reply){.kind = REPLY_BROKEN, .text = error_line(&error, service->arena)};
    contain_adopt_orphans(false);
    worker_send(&service->worker, &(struct request){.kind = REQUEST_DETACH, .root = request->root}, NULL);
    TEMP_FAILURE_RETRY(waitpid(service->worker.pid, NULL, 0));
    contain_adopt_orphans(true);
    worker_send(&service->worker, request, locks);
    supervisor->lifeline = service->worker.socket;
    while (!supervisor->cancelled && !link_is_readable(service->worker.socket))
        supervisor_pause(supervisor, INFINITY);
    supervisor->lifeline = -1;
    if (supervisor->cancelled)
        shutdown(service->worker.socket, SHUT_WR);
    if (!worker_receive(&service->worker, service->arena, &reply))
        reply = (struct reply){.kind = REPLY_UNFINISHED, .text = "its worker died"};
    if (!reply.record || reply.record->result.reason || reply.record->spoiled.len)
        node_service_stop(service);
    return reply;
}
