#include "store/project.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOTE_FORMAT "xbench note 1"
#define IGNORE_ALL "*\n"

enum { LARGEST_NOTE = 64 << 20, GIT_REPLY_KEPT = 4096 };

struct note {
    const char *path;
    struct value settings;
};

/* Unlike file_replace, this is safe when several processes write one path. */
static bool replace_shared(struct arena *arena, const char *path, const char *data, size_t len, struct error *error)
{
    const char *temporary = arena_printf(arena, "%s.%ld" FILE_TEMPORARY_SUFFIX, path, (long)getpid());
    if (file_write(temporary, data, len, error) &&
        (rename(temporary, path) == 0 || FAIL_SYSTEM(error, "cannot write %s", path)))
        return true;
    unlink(temporary);
    return false;
}

bool project_prepare(const char *root, struct error *error)
{
    struct arena arena = {0};
    const char *folder = path_join(&arena, root, PROJECT_FOLDER), *ignore = path_join(&arena, folder, ".gitignore");
    bool ok = file_exists(ignore) ||
              (folder_make(folder, error) && replace_shared(&arena, ignore, IGNORE_ALL, strlen(IGNORE_ALL), error));
    arena_release(&arena);
    return ok;
}

static const char *list_folder(struct arena *arena, const char *root, enum project_list list)
{
    return path_join(arena, root, list == PROJECT_RECIPES ? PROJECT_FOLDER "/recipes" : PROJECT_FOLDER "/outputs");
}

static const char *note_file(struct arena *arena, const char *root, enum project_list list, const char *path)
{
    const char *name = places_fold(&(struct places){.root = root}, arena, path);
    struct hash_text hash = hash_format(hash_bytes(name, strlen(name)));
    return arena_printf(arena, "%s/%s", list_folder(arena, root, list), hash.text);
}

/* Empty if the file cannot be read. */
static const char *read_whole(struct arena *arena, const char *file, size_t *len)
{
    struct buf content = {0};
    struct error ignored;
    *len = file_read(file, LARGEST_NOTE, &content, &ignored) ? content.len : 0;
    return buf_finish(&content, arena);
}

static bool read_note(struct arena *arena, const char *root, const char *file, struct note *note)
{
    size_t len, format_len;
    const char *data = read_whole(arena, file, &len);
    struct unpacker in = unpack_start(data, len);
    const char *format = unpack_bytes(&in, &format_len), *path = unpack_text(&in);
    struct value settings = unpack_value(&in, arena);
    if (in.failed || !path || !text_equal(format, NOTE_FORMAT))
        return false;
    struct places places = {.root = root};
    *note = (struct note){places_unfold(&places, arena, path), places_unfold_value(&places, arena, settings)};
    return note->path[0] == '/';
}

bool project_note(const char *root, enum project_list list, const char *path, struct value settings,
                  struct error *error)
{
    struct arena arena = {0};
    struct places places = {.root = root};
    struct buf note = {0};
    pack_bytes(&note, NOTE_FORMAT, strlen(NOTE_FORMAT));
    pack_text(&note, places_fold(&places, &arena, path));
    pack_value(&note, places_fold_value(&places, &arena, settings));
    size_t old_len;
    const char *file = note_file(&arena, root, list, path), *old = read_whole(&arena, file, &old_len);
    bool ok = (old_len == note.len && memcmp(old, note.data, old_len) == 0) ||
              (project_prepare(root, error) && folder_make(list_folder(&arena, root, list), error) &&
               replace_shared(&arena, file, note.data, note.len, error));
    buf_release(&note);
    arena_release(&arena);
    return ok;
}

struct value project_recall(struct arena *arena, const char *root, enum project_list list, const char *path)
{
    struct note note;
    return read_note(arena, root, note_file(arena, root, list, path), &note) ? note.settings : value_null();
}

void project_forget(const char *root, enum project_list list, const char *path)
{
    struct arena arena = {0};
    unlink(note_file(&arena, root, list, path));
    arena_release(&arena);
}

bool project_paths(struct arena *arena, const char *root, enum project_list list, struct strings *paths,
                   struct error *error)
{
    const char *folder = list_folder(arena, root, list);
    struct folder_entries entries;
    if (!folder_list(folder, arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries) {
        struct note note;
        if (!text_ends(entry->name, FILE_TEMPORARY_SUFFIX) &&
            read_note(arena, root, path_join(arena, folder, entry->name), &note))
            VEC_ADD(arena, paths, note.path);
    }
    return true;
}

static bool is_under_git(struct arena *arena, const char *folder)
{
    for (; !file_exists(path_join(arena, folder, ".git")); folder = path_dirname(arena, folder))
        if (!folder[0] || text_equal(folder, "/"))
            return false;
    return true;
}

static bool spawn_git(const char *root, int output, pid_t *child)
{
    const char *const argv[] = {"git",      "--no-optional-locks", "-C",   root, "status", "--porcelain=v2",
                                "--branch", "--no-ahead-behind",   "-uno", NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    bool ok = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
              posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
              posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
              posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1) == 0 &&
              posix_spawnp(child, "git", &actions, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return ok;
}

/* The start of what `git status` says: lines about the branch, which begin with #, then one for each changed file. */
static bool ask_git(const char *root, struct buf *reply)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t child;
    bool started = spawn_git(root, ends[1], &child);
    close(ends[1]);
    char chunk[GIT_REPLY_KEPT];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0;)
        if (reply->len < GIT_REPLY_KEPT)
            buf_add(reply, chunk, (size_t)got);
    close(ends[0]);
    return started && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

const char *project_commit(struct arena *arena, const char *root, bool *dirty)
{
    static const char label[] = "# branch.oid ";
    struct buf reply = {0};
    const char *commit = NULL;
    *dirty = false;
    bool answered = is_under_git(arena, root) && ask_git(root, &reply);
    for (const char *line = answered ? buf_text(&reply) : "", *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        *dirty |= line[0] != '#';
        /* Before the first commit, git says "(initial)". */
        if (text_starts(line, label) && line[strlen(label)] != '(')
            commit = arena_strndup(arena, line + strlen(label), (size_t)(end - line) - strlen(label));
    }
    buf_release(&reply);
    *dirty &= commit != NULL;
    return commit;
}
