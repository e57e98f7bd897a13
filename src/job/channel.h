/* Whole messages over a stream socket, with descriptors attached. Both calls block. */
#pragma once

#include "base/buf.h"

#include <stdbool.h>

enum { CHANNEL_MOST_DESCRIPTORS = 64 };

struct descriptors {
    int items[CHANNEL_MOST_DESCRIPTORS];
    size_t len;
};

/* `attached` may be NULL. False if the other end has gone. */
bool channel_send(int socket, const struct buf *message, const struct descriptors *attached);
/* Replaces the buffer's content. The descriptors are close-on-exec, and the caller's to close. */
bool channel_receive(int socket, struct buf *message, struct descriptors *attached);

void descriptors_close(struct descriptors *descriptors);
