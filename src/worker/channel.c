#include "worker/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int) * CHANNEL_MOST_DESCRIPTORS)];
};

static bool send_all(int socket, const char *data, size_t len)
{
    for (ssize_t sent; len; data += sent, len -= (size_t)sent)
        if ((sent = TEMP_FAILURE_RETRY(send(socket, data, len, MSG_NOSIGNAL))) < 0)
            return false;
    return true;
}

bool channel_send(int socket, struct buf *message, const struct descriptors *attached)
{
    uint64_t len = message->len;
    struct iovec parts[] = {{&len, sizeof len}, {message->data, message->len}};
    struct msghdr header = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    union control control = {.room = {0}};
    if (attached && attached->len) {
        size_t size = attached->len * sizeof(int);
        control.header =
            (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(control.room + CMSG_LEN(0), attached->items, size);
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(size);
    }
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL));
    size_t done = (size_t)sent - sizeof len;
    bool ok = sent >= (ssize_t)sizeof len && send_all(socket, message->data + done, message->len - done);
    buf_release(message);
    return ok;
}

struct codec channel_receive(int socket, struct arena *arena, struct descriptors *attached)
{
    struct codec gone = codec_unpacking("", 0, arena);
    gone.in.failed = true;
    uint64_t len = 0;
    union control control;
    struct msghdr header = {.msg_iov = &(struct iovec){&len, sizeof len}, .msg_iovlen = 1};
    if (attached) {
        attached->len = 0;
        header.msg_control = &control;
        header.msg_controllen = sizeof control;
    }
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_WAITALL | MSG_CMSG_CLOEXEC)) != sizeof len)
        return gone;
    if (attached && header.msg_controllen >= CMSG_LEN(0)) {
        attached->len = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(attached->items, control.room + CMSG_LEN(0), attached->len * sizeof(int));
    }
    char *data = arena_alloc(arena, len);
    for (size_t done = 0; done < len;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(socket, data + done, len - done, 0));
        if (got <= 0)
            return gone;
        done += (size_t)got;
    }
    return codec_unpacking(data, len, arena);
}

void descriptors_close(struct descriptors *descriptors)
{
    while (descriptors->len)
        close(descriptors->items[--descriptors->len]);
}
