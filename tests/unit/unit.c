#include "unit.h"

#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct kept_path {
    struct kept_path *next;
    char text[];
};

struct scratch {
    char root[PATH_MAX];
    struct kept_path *paths;
};

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

struct scratch *scratch_make(void)
{
    const char *parent = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/xbench-unit-XXXXXX", parent && *parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));

    struct scratch *scratch = allocate(sizeof *scratch);
    assert_non_null(realpath(path, scratch->root));
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(struct scratch *scratch)
{
    assert_return_code(nftw(scratch->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), errno);
    while (scratch->paths) {
        struct kept_path *next = scratch->paths->next;
        free(scratch->paths);
        scratch->paths = next;
    }
    free(scratch);
}

const char *scratch_root(const struct scratch *scratch)
{
    return scratch->root;
}

static char *keep_path(struct scratch *scratch, const char *name)
{
    size_t size = strlen(scratch->root) + 1 + strlen(name) + 1;
    struct kept_path *path = allocate(sizeof *path + size);
    snprintf(path->text, size, "%s/%s", scratch->root, name);
    path->next = scratch->paths;
    scratch->paths = path;
    return path->text;
}

const char *scratch_path(struct scratch *scratch, const char *name)
{
    return keep_path(scratch, name);
}

const char *scratch_write_bytes(struct scratch *scratch, const char *name, const void *data, size_t size)
{
    char *path = keep_path(scratch, name);
    for (char *slash = path + strlen(scratch->root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        assert_true(mkdir(path, 0777) == 0 || errno == EEXIST);
        *slash = '/';
    }

    struct error error;
    if (!file_write(path, data, size, &error))
        fail_msg("%s", error.message);
    return path;
}

const char *scratch_write(struct scratch *scratch, const char *name, const char *text)
{
    return scratch_write_bytes(scratch, name, text, strlen(text));
}

int scratch_setup(void **state)
{
    *state = scratch_make();
    return 0;
}

int scratch_teardown(void **state)
{
    scratch_remove(*state);
    return 0;
}
