/* Whole messages over a stream socket, with descriptors attached. Both calls block. */
#pragma once

#include "base/codec.h"

enum { CHANNEL_MOST_DESCRIPTORS = 64 };

struct descriptors {
    int items[CHANNEL_MOST_DESCRIPTORS];
    size_t len;
};

/* Releases the message. `attached` may be NULL. False if the other end has gone. */
bool channel_send(int socket, struct buf *message, const struct descriptors *attached);
/* The message is in the arena, ready for unpacking; `in.failed` is set if the other end has gone. The descriptors are
 * close-on-exec, and the caller's to close. */
struct codec channel_receive(int socket, struct arena *arena, struct descriptors *attached);

void descriptors_close(struct descriptors *descriptors);
