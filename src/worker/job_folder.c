#include "worker/job_folder.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "format/json.h"
#include "git/client.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool is_earlier_log(const char *name)
{
    size_t digits = text_starts(name, "run.") ? strspn(name + 4, "0123456789") : 0;
    return digits && text_equal(name + 4 + digits, ".log");
}

bool job_folder_is_own(const char *name)
{
    return text_equal(name, JOB_LOG) || text_equal(name, JOB_COMMAND) || text_equal(name, JOB_RECORD) ||
           is_earlier_log(name);
}

const char *job_folder_path(const struct job_folder *folder, const char *name)
{
    return path_join(folder->arena, folder->paths.dir, name);
}

static bool make_room_for(const struct job_folder *folder, const char *name, struct error *error)
{
    return !strchr(name, '/') || folder_make(path_dirname(folder->arena, job_folder_path(folder, name)), error);
}

bool job_folder_fill(struct job_folder *folder, struct error *error)
{
    const struct spec *spec = folder->spec;
    const char *path = job_folder_path(folder, JOB_COMMAND);
    struct buf text = {0};
    json_write(&text, value_from_strings(folder->arena, &spec->argv), JSON_INDENTED);
    buf_putc(&text, '\n');
    struct stat status;
    /* After a command, the one that is there may be read-only. */
    bool ok =
        folder_make(folder->paths.dir, error) &&
        (folder->mode ? file_replace(path, text.data, text.len, FILE_NO_SYNC, error)
                      : file_write(path, text.data, text.len, error)) &&
        (!spec->checkout.repository || (folder->tree = job_tree_fill(spec, folder->paths.dir, folder->arena, error))) &&
        (stat(path, &status) == 0 || FAIL_SYSTEM(error, "cannot write %s", path));
    buf_release(&text);
    folder->start = ok ? file_stat_of(&status).changed : 0;
    if (ok && !folder->mode && stat(folder->paths.dir, &status) == 0)
        folder->mode = status.st_mode & ALLPERMS;
    for (size_t i = 0; ok && i < spec->files.len; i++) {
        const struct field *file = &spec->files.fields[i];
        ok = make_room_for(folder, file->name, error) &&
             file_write(job_folder_path(folder, file->name), file->value.text, file->value.len, error);
    }
    return ok;
}

void job_folder_take_back(const struct job_folder *folder)
{
    struct stat status;
    if (lstat(folder->paths.dir, &status) == 0 && S_ISDIR(status.st_mode) && (status.st_mode & S_IRWXU) != S_IRWXU)
        chmod(folder->paths.dir, folder->mode);
}

/* What was redirected follows the log's own content, so that one file has all of the attempt's output. */
static bool keep_logs(const struct job_folder *folder, uint32_t attempt, struct error *error)
{
    const char *kept = job_folder_path(folder, arena_printf(folder->arena, "run.%u.log", attempt));
    if (rename(folder->logs.items[0], kept) != 0 && file_exists(folder->logs.items[0]))
        return FAIL_SYSTEM(error, "cannot write %s", kept);
    for (size_t i = 1; i < folder->logs.len; i++)
        if (!file_append_file(folder->logs.items[i], kept, error) && !file_was_absent(error))
            return false;
    return true;
}

static bool clear(const struct job_folder *folder, uint32_t attempt, struct error *error)
{
    struct folder_entries entries;
    if ((attempt && !keep_logs(folder, attempt, error)) ||
        !folder_list(folder->paths.dir, folder->arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries)
        if (!text_equal(entry->name, JOB_COMMAND) && !is_earlier_log(entry->name) && !file_is_remnant(entry->name) &&
            !tree_remove(job_folder_path(folder, entry->name), NULL, error))
            return false;
    return true;
}

bool job_folder_reset(struct job_folder *folder, uint32_t attempt, struct error *error)
{
    job_folder_take_back(folder);
    return clear(folder, attempt, error) && job_folder_fill(folder, error);
}

/* Appending keeps two streams that share a file from writing over each other. */
static bool open_output(const struct job_folder *folder, const char *name, int *fd, struct error *error)
{
    const char *path = job_folder_path(folder, name);
    return make_room_for(folder, name, error) &&
           ((*fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) >= 0 ||
            FAIL_SYSTEM(error, "cannot write %s", path));
}

bool job_folder_open_streams(const struct job_folder *folder, int descriptors[3], struct error *error)
{
    const struct spec *spec = folder->spec;
    const char *input = spec->stdin_path ? spec->stdin_path : "/dev/null";
    descriptors[1] = descriptors[2] = -1;
    struct stat status;
    bool is_fifo = spec->stdin_path && stat(input, &status) == 0 && S_ISFIFO(status.st_mode);
    if ((descriptors[0] = open(input, (is_fifo ? O_PATH : O_RDONLY) | O_CLOEXEC | O_NOCTTY)) < 0) {
        error_system(error, "cannot read %s", input);
        error->kind = ERROR_INPUT;
        return false;
    }
    bool ok = open_output(folder, spec->stdout_name ? spec->stdout_name : JOB_LOG, &descriptors[1], error);
    if (ok && !spec->stdout_name && !spec->stderr_name)
        descriptors[2] = descriptors[1];
    else if (ok)
        ok = open_output(folder, spec->stderr_name ? spec->stderr_name : JOB_LOG, &descriptors[2], error) &&
             (file_exists(folder->logs.items[0]) || file_write(folder->logs.items[0], "", 0, error));
    if (!ok)
        job_folder_close_streams(descriptors);
    return ok;
}

void job_folder_close_streams(const int descriptors[3])
{
    for (int i = 0; i < 3; i++)
        if (descriptors[i] >= 0 && (i == 0 || descriptors[i] != descriptors[i - 1]))
            close(descriptors[i]);
}

static bool is_set_by(const char *variable, struct value changes)
{
    for (size_t i = 0; i < changes.len; i++) {
        const char *name = changes.fields[i].name;
        if (name[0] == variable[0] && text_starts(variable, name) && variable[strlen(name)] == '=')
            return true;
    }
    return false;
}

/* Git in a checkout must not find the repository that the output folder is in. The recipe's `env` wins. */
static void hide_repository(const struct job_folder *folder, struct fields *changes)
{
    if (!value_find(folder->spec->env, "GIT_CEILING_DIRECTORIES"))
        VEC_ADD(folder->arena, changes, {"GIT_CEILING_DIRECTORIES", value_text(folder->paths.output)});
    for (const char *const *name = git_repository_variables; *name; name++)
        if (!value_find(folder->spec->env, *name))
            VEC_ADD(folder->arena, changes, {*name, value_null()});
}

char *const *job_folder_environment(const struct job_folder *folder)
{
    const struct spec *spec = folder->spec;
    struct arena *arena = folder->arena;
    struct fields changes = {0};
    VEC_ADD(arena, &changes, {"XBENCH_DIR", value_text(folder->paths.dir)});
    VEC_ADD(arena, &changes, {"XBENCH_CELL", value_text(spec->cell)});
    VEC_ADD(arena, &changes, {"XBENCH_TARGET", value_text(spec->target)});
    if (getenv("PWD") && !value_find(spec->env, "PWD"))
        VEC_ADD(arena, &changes, {"PWD", value_text(spec->cwd)});
    for (size_t i = 0; i < spec->env.len; i++)
        if (!value_find(value_map(changes.items, changes.len), spec->env.fields[i].name))
            VEC_ADD(arena, &changes, spec->env.fields[i]);
    if (spec->checkout.repository)
        hide_repository(folder, &changes);
    VEC(char *) variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_set_by(*variable, value_map(changes.items, changes.len)))
            VEC_ADD(arena, &variables, *variable);
    VEC_EACH (change, &changes)
        if (change->value.kind != VALUE_NULL)
            VEC_ADD(arena, &variables, arena_printf(arena, "%s=%s", change->name, value_string(arena, change->value)));
    VEC_ADD(arena, &variables, NULL);
    return variables.items;
}

const char *job_folder_program(const struct job_folder *folder)
{
    const struct spec *spec = folder->spec;
    if (!spec->program || strchr(spec->program, '/'))
        return spec->program;
    const struct value *own = value_find(spec->env, "PATH");
    struct strings places = path_list_folders(folder->arena, spec->cwd, own ? own->text : getenv("PATH"));
    VEC_EACH (place, &places) {
        const char *path = path_join(folder->arena, *place, spec->program);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return "";
}
