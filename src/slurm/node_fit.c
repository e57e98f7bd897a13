#include "slurm/node_fit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"

#include <fcntl.h>
#include <unistd.h>

struct swap {
    struct arena *arena;
    const char *stand_in, *device;
};

void node_refresh_folders(const struct node_unit *unit, struct arena *arena)
{
    const char *output = unit->requests.items[0].spec.output;
    folder_refresh(output);
    VEC_EACH (cell, &unit->cells)
        folder_refresh(path_join(arena, output, *cell));
}

/* Counts by length, since the content of a file may hold a NUL. */
static struct value swap_bytes(const struct swap *swap, const char *text, size_t len)
{
    struct buf out = {0};
    size_t width = strlen(swap->stand_in);
    for (const char *found; (found = memmem(text, len, swap->stand_in, width));) {
        size_t before = (size_t)(found - text);
        buf_add(&out, text, before);
        buf_puts(&out, swap->device);
        text += before + width;
        len -= before + width;
    }
    if (!out.data)
        return value_textn(text, len);
    buf_add(&out, text, len);
    len = out.len;
    return value_textn(buf_finish(&out, swap->arena), len);
}

static void swap_text(const struct swap *swap, const char **text)
{
    if (*text)
        *text = swap_bytes(swap, *text, strlen(*text)).text;
}

static void swap_words(const struct swap *swap, struct strings *words)
{
    VEC_EACH (word, words)
        swap_text(swap, word);
}

static void swap_fields(const struct swap *swap, struct value *map)
{
    struct fields fields = {0};
    for (size_t i = 0; i < map->len; i++) {
        struct field field = map->fields[i];
        if (field.value.kind == VALUE_TEXT)
            field.value = swap_bytes(swap, field.value.text, field.value.len);
        VEC_ADD(swap->arena, &fields, field);
    }
    *map = value_map(fields.items, fields.len);
}

static void swap_request(const struct swap *swap, struct request *request)
{
    struct spec *spec = &request->spec;
    const char **texts[] = {&spec->cwd,         &spec->stdin_path, &spec->stdout_name,
                            &spec->stderr_name, &spec->depfile,    &spec->device};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        swap_text(swap, texts[i]);
    swap_words(swap, &spec->argv);
    swap_fields(swap, &spec->env);
    swap_fields(swap, &spec->files);
    VEC_EACH (command, &spec->prepare)
        swap_words(swap, command);
    VEC_EACH (command, &spec->recover)
        swap_words(swap, command);
    VEC_EACH (guard, &request->guards) {
        swap_text(swap, &guard->resource);
        swap_text(swap, &guard->message);
        swap_words(swap, &guard->argv);
    }
}

/* A name that is put into a script must be one word to the shell. */
static const char *next_device(char **list)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/";
    const char *device = strsep(list, ",");
    bool usable = device && *device && !device[strspn(device, PLAIN)] && !text_equal(device, "-1") &&
                  !text_equal(device, "NoDevFiles");
    return usable ? device : NULL;
}

const char *node_fit_devices(struct node_unit *unit, struct arena *arena)
{
    VEC_EACH (grant, &unit->grants) {
        const char *given = getenv(grant->variable);
        char *list = given ? arena_strdup(arena, given) : NULL;
        VEC_EACH (stand_in, &grant->stand_ins) {
            struct swap swap = {arena, *stand_in, next_device(&list)};
            if (!swap.device)
                return arena_printf(arena,
                                    "it needs %zu of the resource %s, and Slurm gave it fewer in %s; ask for them "
                                    "with `slurm: {gres: ...}`",
                                    grant->stand_ins.len, grant->resource, grant->variable);
            swap_words(&swap, &unit->locks);
            VEC_EACH (request, &unit->requests)
                swap_request(&swap, request);
        }
    }
    return NULL;
}

/* The file is opened, since a network file system may answer a bare stat from its cache. */
static bool is_as_keyed(const char *path, struct watched *file)
{
    struct stat status;
    struct error ignored;
    int fd = file_open(path, &status, &ignored);
    if (fd >= 0)
        close(fd);
    if (!file->counts)
        return fd < 0 || !status.st_size;
    if (fd >= 0 && file->settled && mark_equal(mark_of(&status), file->mark))
        return true;
    struct hashed now;
    if (hash_is_zero(file->hash))
        return true;
    if (!mark_hash_file(AT_FDCWD, path, &now) || !hash_equal(now.hash, file->hash))
        return false;
    file->mark = mark_of(&now.status);
    file->settled = now.settled;
    return true;
}

const char *node_fit_inputs(struct request *request, struct arena *arena)
{
    struct places places = {request->root, request->spec.output, NULL};
    VEC_EACH (file, &request->spec.watched) {
        struct error line;
        if (is_as_keyed(places_path(&places, arena, file->name), file))
            continue;
        error_set(&line, "%s changed while the job was queued, or is another file on the node",
                  places_show(&places, arena, file->name));
        return error_line(&line, arena);
    }
    return NULL;
}
