#include "plan/stamps.h"

#include "worker/worker.h"

#include <poll.h>

enum { INTERRUPT_POLL_MS = 50 };

static void release(void *object)
{
    map_release(&((struct stamps *)object)->commands);
}

struct stamps *stamps_new(struct arena *arena, const char *root)
{
    struct stamps *stamps = ARENA_NEW(arena, struct stamps);
    *stamps = (struct stamps){.arena = arena, .root = root};
    arena_defer(arena, release, stamps);
    return stamps;
}

/* A worker runs it, so that it is contained like any job. */
static struct reply run(const struct stamps *stamps, const struct strings *argv)
{
    struct worker worker;
    struct error error;
    struct reply reply;
    if (!worker_start(&worker, -1, &error))
        return (struct reply){.kind = REPLY_BROKEN, .text = error_line(&error, stamps->arena)};
    bool sent =
        worker_send(&worker, &(struct request){.kind = REQUEST_STAMP, .root = stamps->root, .stamp = *argv}, NULL);
    while (sent && stamps->interrupted && poll(&(struct pollfd){worker.socket, POLLIN, 0}, 1, INTERRUPT_POLL_MS) <= 0)
        if (stamps->interrupted())
            worker_cancel(&worker, true);
    if (!sent || !worker_receive(&worker, stamps->arena, &reply))
        reply = (struct reply){.kind = REPLY_BROKEN, .text = "its worker died"};
    worker_stop(&worker, true);
    return reply;
}

const struct stamp_answer *stamps_ask(struct stamps *stamps, const struct stamp *stamp)
{
    struct buf key = {0};
    pack_strings(&key, &stamp->argv);
    uint32_t number = map_intern(&stamps->commands, stamps->arena, key.data, key.len);
    buf_release(&key);
    if (number == stamps->answers.len) {
        struct reply reply = run(stamps, &stamp->argv);
        struct stamp_answer answer = {arena_strdup(stamps->arena, stamp->name), reply.kind != REPLY_DONE, reply.text,
                                      reply.stamp};
        VEC_ADD(stamps->arena, &stamps->answers, arena_copy(stamps->arena, &answer, sizeof answer));
    }
    return stamps->answers.items[number];
}
