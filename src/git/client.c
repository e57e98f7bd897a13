#include "git/client.h"

#include "base/clock.h"
#include "base/subprocess.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const git_repository_variables[] = {"GIT_DIR",        "GIT_WORK_TREE", "GIT_COMMON_DIR",
                                                "GIT_INDEX_FILE", "GIT_PREFIX",    NULL};

/* With any of these, a command that only reads would still run a program or write to the repository. */
static const char *const settings[] = {"core.hooksPath=/dev/null", "core.fsmonitor=false",   "core.splitIndex=false",
                                       "submodule.recurse=false",  "maintenance.auto=false", "gc.auto=0"};

static bool is_repository_variable(const char *variable)
{
    for (const char *const *name = git_repository_variables; *name; name++)
        if (text_starts(variable, *name) && variable[strlen(*name)] == '=')
            return true;
    return false;
}

static char *const *make_environment(const struct git_call *call, struct arena *arena)
{
    VEC(char *) variables = {0};
    VEC_ADD(arena, &variables, arena_strdup(arena, "GIT_TERMINAL_PROMPT=0"));
    if (call->index)
        VEC_ADD(arena, &variables, arena_printf(arena, "GIT_INDEX_FILE=%s", call->index));
    for (char **variable = environ; *variable; variable++)
        if (!is_repository_variable(*variable))
            VEC_ADD(arena, &variables, *variable);
    VEC_ADD(arena, &variables, NULL);
    return variables.items;
}

static const char *const *make_argv(const struct git_call *call, struct arena *arena)
{
    struct strings argv = GIT_WORDS("git", "--no-optional-locks", "-C", call->folder);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        VEC_ADD(arena, &argv, "-c");
        VEC_ADD(arena, &argv, settings[i]);
    }
    VEC_EACH (word, &call->words)
        VEC_ADD(arena, &argv, *word);
    VEC_ADD(arena, &argv, NULL);
    return argv.items;
}

static struct strings read_split(int fd, char separator, struct arena *arena)
{
    struct strings fields = {0};
    size_t size = (size_t)lseek(fd, 0, SEEK_END), len = 0;
    char *text = arena_alloc(arena, size + 1);
    for (ssize_t got; len < size && (got = pread(fd, text + len, size - len, (off_t)len)) > 0;)
        len += (size_t)got;
    text[len] = separator;
    for (char *at = text, *end; at < text + len; at = end + 1) {
        end = rawmemchr(at, separator);
        *end = '\0';
        VEC_ADD(arena, &fields, at);
    }
    return fields;
}

static bool fail_as_said(int fd, int status, struct arena *arena, struct error *error)
{
    struct strings lines = read_split(fd, '\n', arena);
    VEC_EACH (line, &lines)
        if (text_starts(*line, "fatal: ") || text_starts(*line, "error: "))
            return FAIL(error, "git says: %s", *line + strlen("fatal: "));
    if (lines.len)
        return FAIL(error, "git says: %s", lines.items[0]);
    return FAIL(error, "git failed: %s", subprocess_describe_exit(arena, subprocess_returncode(status)));
}

static bool wait_for(pid_t child, double patience, int *status)
{
    int handle = patience > 0 ? (int)syscall(SYS_pidfd_open, child, 0) : -1;
    if (handle >= 0) {
        if (poll(&(struct pollfd){handle, POLLIN, 0}, 1, clock_poll_timeout(clock_steady() + patience)) <= 0)
            kill(child, SIGKILL);
        close(handle);
    }
    return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) == child;
}

/* Its streams are files in memory, so that neither can fill up while the other is read. */
bool git_call(const struct git_call *call, struct arena *arena, struct strings *output, struct error *error)
{
    int out = memfd_create("git", MFD_CLOEXEC), said = memfd_create("git", MFD_CLOEXEC), status = 0;
    struct subprocess git = {.argv = make_argv(call, arena),
                             .environment = make_environment(call, arena),
                             .descriptors = {-1, out, said},
                             .descriptor_count = 3};
    pid_t child = out >= 0 && said >= 0 ? subprocess_start(&git) : -1;
    bool ok =
        (child > 0 && wait_for(child, call->patience, &status)) || FAIL(error, "cannot run git: %s", strerror(errno));
    ok = ok && (status == 0 || fail_as_said(said, status, arena, error));
    if (output)
        *output = ok ? read_split(out, (char)call->split, arena) : (struct strings){0};
    if (out >= 0)
        close(out);
    if (said >= 0)
        close(said);
    return ok;
}
