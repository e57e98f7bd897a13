#include "plan/stamps.h"

#include <poll.h>

enum { INTERRUPT_POLL_MS = 50 };

static void release(void *object)
{
    struct stamps *stamps = object;
    worker_stop(&stamps->worker, true);
    map_release(&stamps->commands);
}

struct stamps *stamps_new(struct arena *arena, const char *root)
{
    struct stamps *stamps = ARENA_NEW(arena, struct stamps);
    *stamps = (struct stamps){.arena = arena, .root = root};
    arena_defer(arena, release, stamps);
    return stamps;
}

static void take_reply(struct stamps *stamps, struct reply reply)
{
    struct stamp_answer *answer = stamps->answers.items[stamps->answered++];
    *answer =
        (struct stamp_answer){answer->name, answer->argv, false, reply.kind != REPLY_DONE, reply.text, reply.stamp};
    worker_stop(&stamps->worker, true);
}

static void start_next(struct stamps *stamps)
{
    while (!stamps->worker.pid && stamps->answered < stamps->answers.len) {
        struct request request = {REQUEST_STAMP, stamps->root, .stamp = stamps->answers.items[stamps->answered]->argv};
        struct error error;
        if (stamps->interrupted && stamps->interrupted())
            take_reply(stamps, (struct reply){.kind = REPLY_UNFINISHED, .text = "interrupted"});
        else if (!worker_start(&stamps->worker, -1, &error))
            take_reply(stamps, (struct reply){.kind = REPLY_BROKEN, .text = error_line(&error, stamps->arena)});
        else
            worker_send(&stamps->worker, &request, NULL);
    }
}

void stamps_collect(struct stamps *stamps)
{
    struct reply reply;
    if (!worker_receive(&stamps->worker, stamps->arena, &reply))
        reply = (struct reply){.kind = REPLY_BROKEN, .text = "its worker died"};
    take_reply(stamps, reply);
    start_next(stamps);
}

const struct stamp_answer *stamps_ask(struct stamps *stamps, const struct stamp *stamp)
{
    struct arena *arena = stamps->arena;
    struct buf key = {0};
    pack_strings(&key, &stamp->argv);
    uint32_t number = map_intern(&stamps->commands, arena, key.data, key.len);
    buf_release(&key);
    if (number == stamps->answers.len) {
        struct stamp_answer asked = {.name = arena_strdup(arena, stamp->name), .pending = true};
        VEC_EACH (word, &stamp->argv)
            VEC_ADD(arena, &asked.argv, arena_strdup(arena, *word));
        VEC_ADD(arena, &stamps->answers, arena_copy(arena, &asked, sizeof asked));
        start_next(stamps);
    }
    const struct stamp_answer *answer = stamps->answers.items[number];
    while (answer->pending && !stamps->in_background) {
        if (poll(&(struct pollfd){stamps->worker.socket, POLLIN, 0}, 1, INTERRUPT_POLL_MS) > 0)
            stamps_collect(stamps);
        else if (stamps->interrupted && stamps->interrupted())
            worker_cancel(&stamps->worker, true);
    }
    return answer;
}
