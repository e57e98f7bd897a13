/* The connection between a service's worker and the worker of a job that uses the service. It is a socket in Linux's
 * abstract namespace, so it leaves no file; both ends must belong to one user. */
#pragma once

#include "worker/observing.h"

enum link_kind {
    /* To the service. Each is answered. */
    LINK_ASK,   /* for its port: another service needs it */
    LINK_ENTER, /* a client is about to start */
    LINK_LEAVE, /* that client's command has ended */
    /* From the service. The last two also come unasked. */
    LINK_UP,
    LINK_DIED,
    LINK_STOPPED, /* through no fault of its own */
};

struct link_message {
    uint32_t kind, port;
    int returncode;             /* of one that died */
    const char *reason;         /* why it is not up, or NULL */
    struct service_reads reads; /* for a client whose command has run */
};

/* These return a descriptor, or -1 with errno set. */
int link_bind(const char *name);
int link_accept(int listener);
int link_connect(const char *name);

bool link_send(int socket, struct link_message message);
/* Blocks. False if the other end has gone. */
bool link_receive(int socket, struct arena *arena, struct link_message *message);
/* Makes the epoll descriptor `events` readable whenever the socket is. */
bool link_watch(int events, int socket);
bool link_is_readable(int descriptor);
