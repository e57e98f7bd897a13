#include "worker/footprint.h"

#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>
#include <limits.h>

static void release(void *object)
{
    struct footprint *footprint = object;
    map_release(&footprint->numbers);
    map_release(&footprint->parents);
}

/* A process that asks for its folder gets the path without links. */
static const char *respell(const struct footprint *footprint, const char *path)
{
    return paths_respell(&footprint->folder->paths, footprint->arena, footprint->real_output, path);
}

const char *footprint_real(struct footprint *footprint, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? respell(footprint, arena_strdup(footprint->arena, real)) : NULL;
}

/* For a folder that has gone: folds each ".." as text. */
static const char *fold_parents(const char *path, struct arena *arena)
{
    const char *folded = "/";
    for (const char *end; *path; path = end) {
        end = strchrnul(path + 1, '/');
        const char *part = arena_strndup(arena, path + 1, (size_t)(end - path - 1));
        folded = text_equal(part, "..") ? path_dirname(arena, folded) : path_join(arena, folded, part);
    }
    return *folded ? folded : "/";
}

const char *footprint_without_parents(struct footprint *footprint, const char *path)
{
    size_t len = 0;
    for (const char *at = path; (at = strstr(at, "/..")); at++)
        if (!at[3] || at[3] == '/')
            len = (size_t)(at + 3 - path);
    if (!len)
        return path;
    uint32_t number = map_intern(&footprint->parents, footprint->arena, path, len);
    if (number == footprint->real_parents.len) {
        const char *parent = footprint->parents.keys.items[number].data, *real = footprint_real(footprint, parent);
        VEC_ADD(footprint->arena, &footprint->real_parents, real ? real : fold_parents(parent, footprint->arena));
    }
    return path_resolve(footprint->arena, footprint->real_parents.items[number], path + len + (path[len] == '/'));
}

static struct footprint_path *add(struct footprint *footprint, const char *path, uint32_t kinds,
                                  const struct path_state *first)
{
    uint32_t number = map_add(&footprint->numbers, path, strlen(path));
    if (number == footprint->paths.len)
        VEC_ADD(footprint->arena, &footprint->paths, {.path = path, .first = *first});
    /* The log knows the order of calls only for one spelling. */
    else if (kinds & ACCESS_USE_OLD && footprint->paths.items[number].kinds & (ACCESS_REPLACE | ACCESS_MOVE) &&
             memcmp(first, &footprint->paths.items[number].first, sizeof *first) != 0)
        kinds = (kinds & ~(uint32_t)ACCESS_USE_OLD) | ACCESS_USE_NEW;
    footprint->paths.items[number].kinds |= kinds;
    return &footprint->paths.items[number];
}

void footprint_start(struct footprint *footprint, const struct accesses *accesses, char *const *environment)
{
    const struct paths *paths = &footprint->folder->paths;
    struct arena *arena = footprint->arena;
    arena_defer(arena, release, footprint);
    VEC_EACH (access, accesses) {
        const char *path = footprint_without_parents(footprint, path_tidy(arena, access->path));
        /* "file/" is absent where "file" is not. */
        if (access->first.type || !text_ends(access->path, "/") || !path_state_take(AT_FDCWD, path).type)
            add(footprint, respell(footprint, path), access->kinds, &access->first);
    }
    footprint->zones = zones_new(paths, environment, &footprint->searches, arena);
    footprint->zones.unseen = footprint->folder->spec->observing.unseen;
    VEC_EACH (used, &footprint->paths)
        if (used->kinds & ACCESS_IMPORT)
            VEC_ADD(arena, &footprint->zones.searched, used->path);
    VEC_EACH (used, &footprint->paths)
        used->zone = zone_of(&footprint->zones, used->path);
}

void footprint_add_destination(struct footprint *footprint, const char *path, uint32_t kinds)
{
    const char *real = footprint_real(footprint, path);
    if (!real || text_equal(real, path))
        return;
    struct path_state state = path_state_take(AT_FDCWD, real);
    add(footprint, real, kinds, &state)->zone = zone_of(&footprint->zones, real);
}

struct footprint_path *footprint_find(const struct footprint *footprint, const char *path, size_t len)
{
    uint32_t number = map_find(&footprint->numbers, path, len);
    return number == NO_ID ? NULL : &footprint->paths.items[number];
}

struct footprint_path *footprint_parent(const struct footprint *footprint, const char *path)
{
    if (!path[1])
        return NULL;
    size_t len = (size_t)(strrchr(path, '/') - path);
    return footprint_find(footprint, path, len ? len : 1);
}

bool footprint_was_listed(const struct footprint_path *folder)
{
    return folder->kinds & ACCESS_LIST ||
           (folder->kinds & (ACCESS_IMPORT | ACCESS_IMPORT_AGAIN)) == ACCESS_IMPORT_AGAIN;
}

struct fact footprint_fact(const struct footprint *footprint, enum fact_kind kind, const char *path)
{
    return fact_of(kind, paths_name(&footprint->folder->paths, footprint->arena, path));
}
