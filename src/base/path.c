#include "base/path.h"

#include "base/buf.h"
#include "base/text.h"

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || !folder[0])
        return name;
    size_t folder_len = strlen(folder), name_len = strlen(name);
    folder_len -= folder[folder_len - 1] == '/';
    char *path = arena_alloc(arena, folder_len + name_len + 2);
    char *slash = mempcpy(path, folder, folder_len);
    *slash = '/';
    memcpy(slash + 1, name, name_len + 1);
    return path;
}

static bool is_tidy(const char *path)
{
    for (const char *part = path + (path[0] == '/');;) {
        const char *end = strchrnul(part, '/');
        if (end == part || (end == part + 1 && *part == '.'))
            return false;
        if (!*end)
            return true;
        part = end + 1;
    }
}

const char *path_tidy(struct arena *arena, const char *path)
{
    if (is_tidy(path))
        return path;
    char *tidy = arena_alloc(arena, strlen(path) + 2), *out = tidy;
    for (const char *part = path, *end; *part; part = end + (*end != '\0')) {
        end = strchrnul(part, '/');
        if (end == part || (end == part + 1 && *part == '.'))
            continue;
        if (out > tidy || path[0] == '/')
            *out++ = '/';
        out = mempcpy(out, part, (size_t)(end - part));
    }
    if (out == tidy)
        *out++ = path[0] == '/' ? '/' : '.';
    *out = '\0';
    return tidy;
}

const char *path_resolve(struct arena *arena, const char *folder, const char *name)
{
    return path_tidy(arena, path_join(arena, folder, name));
}

const char *path_fold(const char *path, char folded[PATH_MAX])
{
    if (path[0] != '/' || !strstr(path, "/..") || strlen(path) >= PATH_MAX)
        return path;
    char *out = folded;
    for (const char *part = path, *end; *part; part = end) {
        end = strchrnul(part + 1, '/');
        if (end - part != 3 || !text_starts(part, "/.."))
            out = mempcpy(out, part, (size_t)(end - part));
        else if (out > folded)
            out = memrchr(folded, '/', (size_t)(out - folded));
    }
    *out = '\0';
    return out > folded ? folded : "/";
}

struct strings path_list_folders(struct arena *arena, const char *cwd, const char *list)
{
    struct strings folders = {0};
    for (const char *at = list, *end; at; at = *end ? end + 1 : NULL) {
        end = strchrnul(at, ':');
        VEC_ADD(arena, &folders, path_resolve(arena, cwd, arena_strndup(arena, at, (size_t)(end - at))));
    }
    return folders;
}

const char *path_below(const char *folder, const char *path)
{
    size_t len = strlen(folder);
    if (strncmp(folder, path, len) != 0)
        return NULL;
    if (!path[len] || text_equal(folder, "/"))
        return path + len;
    return path[len] == '/' ? path + len + 1 : NULL;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path)
{
    struct buf way = {0};
    const char *rest;
    for (; !(rest = path_below(folder, path)) && folder[0]; folder = path_dirname(arena, folder))
        buf_puts(&way, "../");
    buf_puts(&way, rest ? rest : path);
    return path_tidy(arena, buf_finish(&way, arena));
}

bool path_stays_inside(const char *path)
{
    return path[0] && path[0] != '/' && !text_equal(path, "..") && !text_starts(path, "../") &&
           !text_ends(path, "/..") && !strstr(path, "/../");
}

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_dirname(struct arena *arena, const char *path)
{
    size_t len = (size_t)(path_basename(path) - path), kept = len;
    while (kept && path[kept - 1] == '/')
        kept--;
    return arena_strndup(arena, path, kept ? kept : len);
}

const char *path_extension(const char *path)
{
    const char *name = path_basename(path);
    const char *dot = strrchr(name + strspn(name, "."), '.');
    return dot ? dot : "";
}

bool path_has_extension(const char *path, const char *list)
{
    const char *extension = path_extension(path);
    size_t len = strlen(extension);
    for (const char *at = list; len && (at = strstr(at, extension)); at++)
        if (at[len] == '.')
            return true;
    return false;
}
