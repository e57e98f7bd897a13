#include "job/work.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"
#include "format/json.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool is_earlier_log(const char *name)
{
    size_t digits = text_starts(name, "run.") ? strspn(name + 4, "0123456789") : 0;
    return digits && text_equal(name + 4 + digits, ".log");
}

bool work_is_own_file(const char *name)
{
    return text_equal(name, JOB_LOG) || text_equal(name, JOB_COMMAND) || text_equal(name, JOB_RECORD) ||
           is_earlier_log(name);
}

static const char *inside(const struct work *work, const char *name)
{
    return path_join(work->arena, work->places.dir, name);
}

static bool make_room_for(const struct work *work, const char *name, struct error *error)
{
    return !strchr(name, '/') || folder_make(path_dirname(work->arena, inside(work, name)), error);
}

bool work_fill_folder(const struct work *work, int64_t *start, struct error *error)
{
    const struct spec *spec = work->spec;
    const char *path = inside(work, JOB_COMMAND);
    struct buf text = {0};
    json_write(&text, value_from_strings(work->arena, &spec->argv), JSON_INDENTED);
    buf_putc(&text, '\n');
    struct stat status;
    bool ok = folder_make(work->places.dir, error) && file_write(path, text.data, text.len, error) &&
              (stat(path, &status) == 0 || FAIL_SYSTEM(error, "cannot write %s", path));
    buf_release(&text);
    *start = ok ? mark_of(&status).changed : 0;
    for (size_t i = 0; ok && i < spec->files.len; i++) {
        const struct field *file = &spec->files.fields[i];
        ok = make_room_for(work, file->name, error) &&
             file_write(inside(work, file->name), file->value.text, file->value.len, error);
    }
    return ok;
}

/* What was redirected follows the log's own content, so that one file has all of the attempt's output. */
static bool keep_logs(const struct work *work, uint32_t attempt, struct error *error)
{
    const char *kept = inside(work, arena_printf(work->arena, "run.%u.log", attempt));
    if (rename(work->logs.items[0], kept) != 0 && file_exists(work->logs.items[0]))
        return FAIL_SYSTEM(error, "cannot write %s", kept);
    for (size_t i = 1; i < work->logs.len; i++)
        if (!file_append_file(work->logs.items[i], kept, error) && !file_was_absent(error))
            return false;
    return true;
}

bool work_clear_folder(const struct work *work, uint32_t attempt, struct error *error)
{
    struct folder_entries entries;
    if ((attempt && !keep_logs(work, attempt, error)) || !folder_list(work->places.dir, work->arena, &entries, error))
        return file_was_absent(error);
    VEC_EACH (entry, &entries)
        if (!text_equal(entry->name, JOB_COMMAND) && !is_earlier_log(entry->name) &&
            !tree_remove(inside(work, entry->name), NULL, error))
            return false;
    return true;
}

/* Appending keeps two streams that share a file from writing over each other. */
static bool open_output(const struct work *work, const char *name, int *fd, struct error *error)
{
    const char *path = inside(work, name);
    return make_room_for(work, name, error) &&
           ((*fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) >= 0 ||
            FAIL_SYSTEM(error, "cannot write %s", path));
}

bool work_open_streams(const struct work *work, int descriptors[3], struct error *error)
{
    const struct spec *spec = work->spec;
    const char *input = spec->stdin_path ? spec->stdin_path : "/dev/null";
    descriptors[1] = descriptors[2] = -1;
    if ((descriptors[0] = open(input, O_RDONLY | O_CLOEXEC | O_NOCTTY)) < 0) {
        error_system(error, "cannot read %s", input);
        error->kind = ERROR_INPUT;
        return false;
    }
    bool ok = open_output(work, spec->stdout_name ? spec->stdout_name : JOB_LOG, &descriptors[1], error);
    if (ok && !spec->stdout_name && !spec->stderr_name)
        descriptors[2] = descriptors[1];
    else if (ok)
        ok = open_output(work, spec->stderr_name ? spec->stderr_name : JOB_LOG, &descriptors[2], error) &&
             (file_exists(work->logs.items[0]) || file_write(work->logs.items[0], "", 0, error));
    if (!ok)
        work_close_streams(descriptors);
    return ok;
}

void work_close_streams(const int descriptors[3])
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

char *const *work_environment(const struct work *work)
{
    const struct spec *spec = work->spec;
    struct arena *arena = work->arena;
    struct fields changes = {0};
    VEC_ADD(arena, &changes, {"XBENCH_DIR", value_text(work->places.dir)});
    VEC_ADD(arena, &changes, {"XBENCH_CELL", value_text(spec->cell)});
    VEC_ADD(arena, &changes, {"XBENCH_TARGET", value_text(spec->target)});
    if (getenv("PWD") && !value_find(spec->env, "PWD"))
        VEC_ADD(arena, &changes, {"PWD", value_text(spec->cwd)});
    for (size_t i = 0; i < spec->env.len; i++)
        if (!value_find(value_map(changes.items, changes.len), spec->env.fields[i].name))
            VEC_ADD(arena, &changes, spec->env.fields[i]);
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
