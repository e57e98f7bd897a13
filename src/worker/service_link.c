#include "worker/service_link.h"

#include "worker/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int keep_if(bool ok, int fd)
{
    int saved = errno;
    if (!ok && fd >= 0)
        close(fd);
    errno = saved;
    return ok ? fd : -1;
}

static bool is_own_user(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 && peer.uid == geteuid();
}

static int open_named(const char *name, bool to_connect)
{
    struct sockaddr_un named = {.sun_family = AF_UNIX};
    (void)snprintf(named.sun_path + 1, sizeof named.sun_path - 1, "%s", name);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(named.sun_path + 1));
    const struct sockaddr *address = (const void *)&named;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    return keep_if(to_connect ? connect(fd, address, size) == 0 && is_own_user(fd) : bind(fd, address, size) == 0, fd);
}

int link_bind(const char *name)
{
    return open_named(name, false);
}

int link_connect(const char *name)
{
    return open_named(name, true);
}

int link_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return keep_if(fd >= 0 && is_own_user(fd), fd);
}

static void message_codec(struct codec *codec, struct link_message *message)
{
    codec_u32(codec, &message->kind);
    codec_u32(codec, &message->port);
    codec_int(codec, &message->returncode);
    codec_optional_text(codec, &message->reason);
    codec_hash(codec, &message->reads.set);
    codec_bool(codec, &message->reads.partly);
}

bool link_send(int socket, struct link_message message)
{
    struct buf bytes = {0};
    struct codec codec = codec_packing(&bytes);
    message_codec(&codec, &message);
    return channel_send(socket, &bytes, NULL);
}

bool link_receive(int socket, struct arena *arena, struct link_message *message)
{
    struct codec codec = channel_receive(socket, arena, NULL);
    *message = (struct link_message){0};
    message_codec(&codec, message);
    return !codec.in.failed;
}

bool link_watch(int events, int socket)
{
    return epoll_ctl(events, EPOLL_CTL_ADD, socket, &(struct epoll_event){.events = EPOLLIN}) == 0;
}

bool link_is_readable(int descriptor)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0;
}
