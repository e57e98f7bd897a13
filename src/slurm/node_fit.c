#include "slurm/node_fit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "files/paths.h"
#include "slurm/commands.h"

#include <fcntl.h>
#include <unistd.h>

void node_fit_folders(const struct node_unit *unit, struct arena *arena)
{
    const char *output = unit->requests.items[0].spec.output;
    folder_refresh(output);
    VEC_EACH (cell, &unit->cells)
        folder_refresh(path_join(arena, output, *cell));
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
        /* With cgroups each job's GPUs count from 0, and this has the numbers that others on the node know them by. */
        const char *numbers = slurm_lists_gpus(grant->variable) ? getenv("SLURM_JOB_GPUS") : NULL;
        char *node_list = numbers ? arena_strdup(arena, numbers) : NULL;
        VEC_EACH (stand_in, &grant->stand_ins) {
            const char *device = next_device(&list);
            if (!device)
                return arena_printf(arena,
                                    "it needs %zu of the resource %s, and Slurm gave it fewer in %s; ask for them "
                                    "with `slurm: {gres: ...}`",
                                    grant->stand_ins.len, grant->resource, grant->variable);
            const char *number = next_device(&node_list);
            if (!number || device[strspn(device, "0123456789")])
                number = device;
            VEC_EACH (lock, &unit->locks)
                *lock = spec_replace_in(*lock, *stand_in, number, arena);
            VEC_EACH (request, &unit->requests)
                request_replace(request, *stand_in, device, arena);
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
    if (fd >= 0 && file->settled && file_stat_equal(file_stat_of(&status), file->stat))
        return true;
    struct hashed now;
    if (hash_is_zero(file->hash))
        return true;
    if (!file_stat_hash(AT_FDCWD, path, &now) || !hash_equal(now.hash, file->hash))
        return false;
    file->stat = file_stat_of(&now.status);
    file->settled = now.settled;
    return true;
}

const char *node_fit_inputs(struct request *request, struct arena *arena)
{
    struct paths paths = {request->root, request->spec.output, NULL};
    VEC_EACH (file, &request->spec.watched) {
        struct error line;
        if (is_as_keyed(paths_absolute(&paths, arena, file->name), file))
            continue;
        error_set(&line, "%s changed while the job was queued, or is another file on the node",
                  paths_show(&paths, arena, file->name));
        return error_line(&line, arena);
    }
    return NULL;
}
