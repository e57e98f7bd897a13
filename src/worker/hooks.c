#include "worker/hooks.h"

#include "base/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static const double QUESTION_SECONDS = 120, CHORE_SECONDS = 900;

enum { MOST_READ = 1024 * 1024, MOST_QUOTED = 200 };

struct answer {
    bool cancelled;
    const char *failure; /* NULL if it exited with 0 */
    const char *streams[2];
    struct hash hashes[2];
};

static const char *read_start(struct arena *arena, int fd, struct hash *hash)
{
    off_t size = lseek(fd, 0, SEEK_END);
    size_t len = size < 0 ? 0 : size < MOST_READ ? (size_t)size : MOST_READ;
    char *text = arena_array(arena, len + 1, 1);
    if (pread(fd, text, len, 0) < 0 || lseek(fd, 0, SEEK_SET) != 0 || !hash_descriptor(fd, hash))
        text[0] = '\0';
    return text;
}

/* The start of what the streams hold, on one printable line. */
static const char *quote(struct arena *arena, const char *first, const char *second)
{
    const char *text = arena_printf(arena, "%.*s %.*s", MOST_QUOTED, first, MOST_QUOTED, second);
    size_t len = strlen(text += strspn(text, " \t\r\n"));
    while (len && isspace((unsigned char)text[len - 1]))
        len--;
    struct buf line = {0};
    text_add_printable(&line, text, len);
    return buf_finish(&line, arena);
}

static const char *describe_failure(struct arena *arena, const struct strings *argv, const struct ending *ending,
                                    const struct answer *answer)
{
    if (ending->how == ENDED_UNSTARTED)
        return ending->reason;
    const char *said = quote(arena, answer->streams[0], answer->streams[1]);
    return arena_printf(arena, "%s: %s%s%s", quote(arena, argv->items[0], ""),
                        ending->reason ? ending->reason : process_describe_exit(arena, ending->returncode),
                        *said ? ": " : "", said);
}

static struct answer run(const struct errands *errands, const struct strings *argv, double timeout, bool despite_cancel)
{
    struct launch launch = {
        .argv = argv,
        .environment = environ,
        .cwd = errands->root,
        .descriptors = {open("/dev/null", O_RDONLY | O_CLOEXEC), memfd_create("stdout", MFD_CLOEXEC),
                        memfd_create("stderr", MFD_CLOEXEC)},
        .timeout = timeout,
        .despite_cancel = despite_cancel,
    };
    struct answer answer = {.failure = "too many files are open", .streams = {"", ""}};
    if (!argv->len) {
        answer.failure = "the command is empty";
    } else if (launch.descriptors[0] >= 0 && launch.descriptors[1] >= 0 && launch.descriptors[2] >= 0) {
        struct ending ending = process_run(errands->supervisor, &launch, errands->arena);
        for (int i = 0; i < 2; i++)
            answer.streams[i] = read_start(errands->arena, launch.descriptors[i + 1], &answer.hashes[i]);
        answer.cancelled = ending.how == ENDED_CANCEL;
        bool passed = ending.how == ENDED_ITSELF && ending.returncode == 0;
        answer.failure = passed ? NULL : describe_failure(errands->arena, argv, &ending, &answer);
    }
    for (int i = 0; i < 3; i++)
        if (launch.descriptors[i] >= 0)
            close(launch.descriptors[i]);
    return answer;
}

static void refuse(struct reply *reply, const struct answer *answer, enum reply_kind kind, const char *text)
{
    reply->kind = answer->cancelled ? REPLY_UNFINISHED : kind;
    reply->text = answer->cancelled ? "interrupted" : text;
}

/* Both streams count, since many programs print their version on standard error. */
void errand_stamp(const struct errands *errands, const struct strings *argv, struct reply *reply)
{
    struct answer answer = run(errands, argv, QUESTION_SECONDS, false);
    reply->stamp = hash_bytes(answer.hashes, sizeof answer.hashes);
    reply->text = quote(errands->arena, answer.streams[0], answer.streams[1]);
    if (answer.failure)
        refuse(reply, &answer, REPLY_BLOCKED, answer.failure);
}

static enum pattern_result find_line(struct arena *arena, const char *wanted, const char *text, const char **line,
                                     struct error *error)
{
    struct pattern *pattern = pattern_compile(arena, wanted, error);
    enum pattern_result result = pattern ? PATTERN_NO_MATCH : PATTERN_FAILED;
    for (size_t len; *text && result == PATTERN_NO_MATCH; text += len + (text[len] != '\0')) {
        len = strcspn(text, "\r\n");
        result = pattern_find(pattern, text, len, 0, error);
        *line = arena_strndup(arena, text, len);
    }
    return result;
}

static void ask(const struct errands *errands, const struct guard *guard, struct reply *reply)
{
    struct arena *arena = errands->arena;
    struct answer answer = run(errands, &guard->argv, QUESTION_SECONDS, false);
    struct error error;
    const char *line = "";
    enum pattern_result busy = PATTERN_NO_MATCH;
    if (!answer.failure && guard->busy)
        busy = find_line(arena, guard->busy, answer.streams[0], &line, &error);
    if (answer.failure || busy == PATTERN_FAILED)
        refuse(reply, &answer, REPLY_GUARD_FAILED,
               arena_printf(arena, "the guard of %s failed: %s", guard->resource,
                            answer.failure ? answer.failure : error_line(&error, arena)));
    else if (busy == PATTERN_MATCH)
        refuse(reply, &answer, REPLY_BUSY,
               arena_printf(arena, "%s (the guard of %s says: %s)",
                            guard->message ? quote(arena, guard->message, "") : "in use by someone else",
                            guard->resource, quote(arena, line, "")));
}

void errand_guards(const struct errands *errands, const struct guards *guards, bool after, struct reply *reply)
{
    for (uint32_t i = 0; i < guards->len && reply->kind == REPLY_DONE; i++) {
        reply->guard = i;
        if (!after || guards->items[i].after)
            ask(errands, &guards->items[i], reply);
    }
}

void errand_prepare(const struct errands *errands, const struct commands *commands, struct reply *reply)
{
    for (size_t i = 0; i < commands->len && reply->kind == REPLY_DONE; i++) {
        struct answer answer = run(errands, &commands->items[i], CHORE_SECONDS, false);
        if (answer.failure)
            refuse(reply, &answer, REPLY_BLOCKED, arena_printf(errands->arena, "prepare failed: %s", answer.failure));
    }
}

void errand_recover(const struct errands *errands, const struct commands *commands, struct reply *reply)
{
    for (size_t i = 0; i < commands->len && !errands->supervisor->hurried; i++) {
        struct answer answer = run(errands, &commands->items[i], CHORE_SECONDS, true);
        if (answer.failure) {
            reply->warning = arena_printf(errands->arena, "recover failed: %s", answer.failure);
            reply->recovery_failed = true;
        }
    }
}
