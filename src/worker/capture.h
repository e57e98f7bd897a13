/* Takes a command's stream through a pipe, and keeps only its start and its hash, however much comes. */
#pragma once

#include "base/buf.h"
#include "base/hash.h"

struct capture {
    int ends[2]; /* to poll, and to give to the command; -1 if the pipe could not be made */
    struct buf start;
    struct hasher *hasher;
};

void capture_open(struct capture *capture);
/* Takes some of what is there, and never waits. False if there was nothing. */
bool capture_read(struct capture *capture);
/* Once the command has ended. Returns the start. */
const char *capture_finish(struct capture *capture, struct arena *arena, struct hash *hash);
