#include "worker/hooks.h"

#include "base/subprocess.h"
#include "base/text.h"
#include "log/text.h"
#include "worker/capture.h"
#include "worker/contain.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

static const double QUESTION_SECONDS = 120, CHORE_SECONDS = 900;

enum { MOST_QUOTED = 200 };

struct answer {
    bool cancelled;
    const char *failure; /* NULL if it exited with 0 */
    const char *streams[2];
    struct hash hashes[2];
};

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
                        ending->reason ? ending->reason : subprocess_describe_exit(arena, ending->returncode),
                        *said ? ": " : "", said);
}

static struct answer run(const struct hooks *hooks, const struct strings *argv, double timeout, bool despite_cancel)
{
    struct capture captures[2];
    capture_open(&captures[0]);
    capture_open(&captures[1]);
    struct launch launch = {
        .argv = argv,
        .environment = environ,
        .cwd = hooks->root,
        .descriptors = {open("/dev/null", O_RDONLY | O_CLOEXEC), captures[0].ends[1], captures[1].ends[1]},
        .timeout = timeout,
        .grace = CONTAIN_GRACE_SECONDS,
        .despite_cancel = despite_cancel,
    };
    struct ending ending = {ENDED_UNSTARTED, .reason = argv->len ? "too many files are open" : "the command is empty"};
    hooks->supervisor->captures = captures;
    if (argv->len && launch.descriptors[0] >= 0 && launch.descriptors[1] >= 0 && launch.descriptors[2] >= 0)
        ending = process_run(hooks->supervisor, &launch, hooks->arena);
    hooks->supervisor->captures = NULL;
    if (launch.descriptors[0] >= 0)
        close(launch.descriptors[0]);
    struct answer answer = {.cancelled = ending.how == ENDED_CANCEL};
    for (int i = 0; i < 2; i++)
        answer.streams[i] = capture_finish(&captures[i], hooks->arena, &answer.hashes[i]);
    if (ending.how != ENDED_ITSELF || ending.returncode)
        answer.failure = describe_failure(hooks->arena, argv, &ending, &answer);
    return answer;
}

static void refuse(struct reply *reply, const struct answer *answer, enum reply_kind kind, const char *text)
{
    reply->kind = answer->cancelled ? REPLY_UNFINISHED : kind;
    reply->text = answer->cancelled ? "interrupted" : text;
}

/* Both streams count, since many programs print their version on standard error. */
void hook_stamp(const struct hooks *hooks, const struct strings *argv, struct reply *reply)
{
    struct answer answer = run(hooks, argv, QUESTION_SECONDS, false);
    reply->stamp = hash_bytes(answer.hashes, sizeof answer.hashes);
    reply->text = quote(hooks->arena, answer.streams[0], answer.streams[1]);
    if (answer.failure)
        refuse(reply, &answer, REPLY_BLOCKED, answer.failure);
}

static enum pattern_result find_line(struct arena *arena, const char *wanted, const char *output, const char **line,
                                     struct error *error)
{
    struct pattern *pattern = pattern_compile(arena, wanted, error);
    enum pattern_result result = pattern ? PATTERN_NO_MATCH : PATTERN_FAILED;
    char *text = arena_strdup(arena, output);
    text[log_clean(&(struct log_cleaner){0}, text, strlen(text))] = '\0';
    for (size_t len; *text && result == PATTERN_NO_MATCH; text += len + (text[len] != '\0')) {
        len = strcspn(text, "\n");
        result = pattern_find(pattern, text, len, 0, error);
        *line = arena_strndup(arena, text, len);
    }
    return result;
}

static void ask(const struct hooks *hooks, const struct guard *guard, struct reply *reply)
{
    struct arena *arena = hooks->arena;
    struct answer answer = run(hooks, &guard->argv, QUESTION_SECONDS, false);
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

void hook_guards(const struct hooks *hooks, const struct guards *guards, bool after, struct reply *reply)
{
    for (uint32_t i = 0; i < guards->len && reply->kind == REPLY_DONE; i++) {
        reply->guard = i;
        if (!after || guards->items[i].after)
            ask(hooks, &guards->items[i], reply);
    }
}

void hook_prepare(const struct hooks *hooks, const struct commands *commands, struct reply *reply)
{
    for (size_t i = 0; i < commands->len && reply->kind == REPLY_DONE; i++) {
        struct answer answer = run(hooks, &commands->items[i], CHORE_SECONDS, false);
        if (answer.failure)
            refuse(reply, &answer, REPLY_BLOCKED, arena_printf(hooks->arena, "prepare failed: %s", answer.failure));
    }
}

void hook_recover(const struct hooks *hooks, const struct commands *commands, struct reply *reply)
{
    for (size_t i = 0; i < commands->len && !hooks->supervisor->hurried; i++) {
        struct answer answer = run(hooks, &commands->items[i], CHORE_SECONDS, true);
        if (answer.failure) {
            reply->warning = arena_printf(hooks->arena, "recover failed: %s", answer.failure);
            reply->recovery_failed = true;
        }
    }
}
