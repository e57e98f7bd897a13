#include "slurm/node_files.h"

#include "store/journal.h"

#include <endian.h>
#include <sys/stat.h>
#include <unistd.h>

static void unit_codec(struct codec *codec, struct node_unit *unit)
{
    CODEC_LENGTH(codec, &unit->requests);
    VEC_EACH (request, &unit->requests)
        request_codec(codec, request);
    codec_strings(codec, &unit->cells);
    codec_strings(codec, &unit->locks);
    CODEC_LENGTH(codec, &unit->grants);
    VEC_EACH (grant, &unit->grants) {
        codec_text(codec, &grant->resource);
        codec_text(codec, &grant->variable);
        codec_strings(codec, &grant->stand_ins);
    }
    codec_text(codec, &unit->time_limit);
}

void node_unit_append(struct buf *file, struct node_unit *unit)
{
    uint64_t len = 0;
    buf_add(file, &len, sizeof len);
    size_t start = file->len;
    struct codec codec = codec_packing(file);
    unit_codec(&codec, unit);
    len = htole64(file->len - start);
    memcpy(file->data + start - sizeof len, &len, sizeof len);
}

/* Returns how much it got. */
static size_t read_fully(int fd, void *data, size_t len)
{
    size_t done = 0;
    for (ssize_t got; done < len && (got = read(fd, (char *)data + done, len - done)) > 0;)
        done += (size_t)got;
    return done;
}

bool node_unit_read(int fd, struct arena *arena, struct node_unit *unit, struct error *error)
{
    *unit = (struct node_unit){0};
    uint64_t len = 0;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return FAIL_SYSTEM(error, "cannot read the task's file");
    if (lseek(fd, 0, SEEK_CUR) == status.st_size)
        return true;
    bool whole = read_fully(fd, &len, sizeof len) == sizeof len && (len = le64toh(len)) <= (uint64_t)status.st_size;
    if (whole) {
        char *data = arena_alloc(arena, len);
        struct codec codec = codec_unpacking(data, read_fully(fd, data, len), arena);
        unit_codec(&codec, unit);
        whole = !codec.in.failed && unit->requests.len;
    }
    return whole || FAIL(error, "the task's file is damaged, or was written by another version of xbench");
}

static void event_codec(struct codec *codec, struct node_event *event)
{
    codec_u32(codec, &event->kind);
    codec_u32(codec, &event->job);
    codec_double(codec, &event->moment);
    codec_u32(codec, &event->reply.kind);
    codec_optional_text(codec, &event->reply.text);
    codec_optional_text(codec, &event->reply.warning);
    codec_bool(codec, &event->reply.recovery_failed);
}

void node_event_append(struct buf *events, struct node_event *event)
{
    struct codec codec = codec_packing(events);
    size_t start = journal_begin(events);
    event_codec(&codec, event);
    journal_end(events, start);
}

bool node_event_next(const struct buf *events, size_t *offset, struct node_event *event)
{
    if (*offset >= events->len)
        return false;
    struct journal journal = {.at = events->data + *offset, .end = events->data + events->len};
    const char *entry;
    size_t len;
    if (!journal_next(&journal, &entry, &len))
        return false;
    struct codec codec = codec_unpacking(entry, len, NULL);
    *event = (struct node_event){0};
    event_codec(&codec, event);
    *offset = codec.in.failed ? *offset : (size_t)(journal.at - events->data);
    return !codec.in.failed;
}
