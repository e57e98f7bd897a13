#include "worker/port.h"

#include "base/clock.h"
#include "worker/service_link.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <unistd.h>

/* Below the ports that Linux gives to outgoing connections, one of which could take it while a server loads. */
enum { FIRST_PORT = 20000, PORT_COUNT = 10000, MOST_TRIES = 1000 };

static const double TURN_RETRY_SECONDS = 0.1;

int64_t port_stand_in(uint32_t service)
{
    return INT64_C(7305194610000000000) + service;
}

void port_put_in(struct spec *spec, uint32_t service, uint32_t port, struct arena *arena)
{
    spec_replace(spec, arena_printf(arena, "%" PRId64, port_stand_in(service)), arena_printf(arena, "%u", port), arena);
}

enum port_trial { TRY_BIND, TRY_CONNECT };

/* Returns an errno, or 0. */
static int try_port(int family, uint32_t port, enum port_trial trial, int reuse)
{
    bool loopback = trial == TRY_CONNECT;
    uint16_t number = htons((uint16_t)port);
    struct sockaddr_in four = {AF_INET, number, {htonl(loopback ? INADDR_LOOPBACK : INADDR_ANY)}, {0}};
    struct sockaddr_in6 six = {AF_INET6, number, 0, loopback ? in6addr_loopback : in6addr_any, 0};
    const struct sockaddr *address = family == AF_INET ? (const void *)&four : (const void *)&six;
    socklen_t size = family == AF_INET ? sizeof four : sizeof six;
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1}, sizeof(struct timeval));
    int failure = (trial == TRY_BIND ? bind(fd, address, size) : connect(fd, address, size)) == 0 ? 0 : errno;
    close(fd);
    return failure;
}

/* With SO_REUSEADDR only a listener is in the way; without, also a connection that has just been closed. */
static bool is_in_use(uint32_t port, int reuse)
{
    return try_port(AF_INET, port, TRY_BIND, reuse) == EADDRINUSE ||
           try_port(AF_INET6, port, TRY_BIND, reuse) == EADDRINUSE;
}

bool port_accepts(uint32_t port)
{
    return !try_port(AF_INET, port, TRY_CONNECT, 1) || !try_port(AF_INET6, port, TRY_CONNECT, 1);
}

bool port_has_listener(uint32_t port)
{
    return is_in_use(port, 1);
}

/* The reservation is a socket's name, so that it has the reach of the port itself and ends with its holder. */
static int try_reserving(uint32_t port)
{
    struct arena arena = {0};
    int fd = link_bind(arena_printf(&arena, "xbench-port-%u", port)), saved = errno;
    arena_release(&arena);
    errno = saved;
    return fd;
}

int port_reserve(struct supervisor *supervisor, uint32_t *port)
{
    int fd = -1;
    if (*port) {
        while ((fd = try_reserving(*port)) < 0 && errno == EADDRINUSE && !supervisor->cancelled)
            supervisor_pause(supervisor, clock_steady() + TURN_RETRY_SECONDS);
        return fd;
    }
    for (int tries = 0; fd < 0 && tries < MOST_TRIES; tries++) {
        *port = FIRST_PORT + (uint32_t)(record_new_id() % PORT_COUNT);
        if ((fd = try_reserving(*port)) >= 0 && is_in_use(*port, 0)) {
            close(fd);
            fd = -1;
        }
    }
    return fd;
}
