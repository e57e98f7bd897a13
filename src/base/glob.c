#include "base/glob.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <fnmatch.h>

bool glob_has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

/* Copies the first part of a path, and returns what follows its slash. */
static const char *take_part(const char *path, char part[NAME_MAX + 1])
{
    const char *end = strchrnul(path, '/');
    size_t len = (size_t)(end - path) < NAME_MAX ? (size_t)(end - path) : NAME_MAX;
    memcpy(part, path, len);
    part[len] = '\0';
    return end + (*end != '\0');
}

static bool part_matches(const char *wanted, const char *name)
{
    return text_equal(wanted, name) || fnmatch(wanted, name, FNM_PERIOD) == 0;
}

static bool parts_cover(const char *pattern, const char *path)
{
    if (!*pattern || !*path)
        return !*pattern;
    char wanted[NAME_MAX + 1], name[NAME_MAX + 1];
    const char *more_wanted = take_part(pattern, wanted), *more_names = take_part(path, name);
    if (text_equal(wanted, "**"))
        return parts_cover(more_wanted, path) || (name[0] != '.' && parts_cover(pattern, more_names));
    return part_matches(wanted, name) && parts_cover(more_wanted, more_names);
}

bool glob_covers(const char *pattern, const char *path)
{
    char folded_pattern[PATH_MAX], folded_path[PATH_MAX];
    pattern = path_fold(pattern, folded_pattern);
    path = path_fold(path, folded_path);
    if ((pattern[0] == '/') != (path[0] == '/'))
        return false;
    if (text_equal(pattern, "."))
        return path_stays_inside(path);
    return glob_has_wildcard(pattern) ? parts_cover(pattern, path) : path_below(pattern, path) != NULL;
}

bool glob_any_covers(const struct strings *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->len; i++)
        if (glob_covers(patterns->items[i], path))
            return true;
    return false;
}

struct glob_walk {
    const struct glob_options *options;
    struct arena *arena;
    struct strings *paths;
    struct error *error;
};

/* The folders that lead to this one, to notice a link that loops. */
struct trail {
    const struct trail *parent;
    dev_t device;
    ino_t inode;
};

static const char *locate(const struct glob_walk *walk, const char *path)
{
    return *path ? path_join(walk->arena, walk->options->base, path) : walk->options->base;
}

static void announce(const struct glob_walk *walk, const char *path, bool listed)
{
    if (walk->options->will_look)
        walk->options->will_look(walk->options->context, locate(walk, path), listed);
}

static unsigned char type_of(const struct glob_walk *walk, const char *path, unsigned char listed)
{
    struct stat status;
    if (listed != DT_LNK)
        return listed;
    announce(walk, path, false);
    return stat(locate(walk, path), &status) == 0 ? (unsigned char)IFTODT(status.st_mode) : DT_UNKNOWN;
}

static bool is_skipped(const struct glob_walk *walk, const char *path, unsigned char type)
{
    return type == DT_DIR && walk->options->skip_folder &&
           walk->options->skip_folder(walk->options->skip_context, locate(walk, path));
}

/* Lists a folder and extends the trail. One that is absent, or that the trail already holds, is empty. */
static bool enter(struct glob_walk *walk, const char *path, struct trail *trail, struct folder_entries *entries)
{
    *entries = (struct folder_entries){0};
    const char *full = locate(walk, path);
    struct stat status;
    announce(walk, path, true);
    if (stat(full, &status) != 0)
        return true;
    trail->device = status.st_dev;
    trail->inode = status.st_ino;
    for (const struct trail *above = trail->parent; above; above = above->parent)
        if (above->device == status.st_dev && above->inode == status.st_ino)
            return true;
    return folder_list(full, walk->arena, entries, walk->error) || file_was_absent(walk->error);
}

static bool take(struct glob_walk *walk, const char *path, unsigned char type, const struct trail *parent)
{
    if (type == DT_UNKNOWN)
        return true;
    if (!walk->options->files_below || type == DT_REG) {
        VEC_ADD(walk->arena, walk->paths, *path ? path : ".");
        return true;
    }
    struct trail trail = {.parent = parent};
    struct folder_entries entries = {0};
    if (type == DT_DIR && !enter(walk, path, &trail, &entries))
        return false;
    VEC_EACH (entry, &entries) {
        const char *child = path_join(walk->arena, path, entry->name);
        unsigned char child_type = type_of(walk, child, entry->type);
        if (!is_skipped(walk, child, child_type) && !take(walk, child, child_type, &trail))
            return false;
    }
    return true;
}

static bool match(struct glob_walk *walk, const char *folder, const char *pattern, const struct trail *parent);

static bool match_entries(struct glob_walk *walk, const char *folder, const char *pattern, const struct trail *parent)
{
    char wanted[NAME_MAX + 1];
    const char *rest = take_part(pattern, wanted);
    bool deep = text_equal(wanted, "**");
    struct trail trail = {.parent = deep ? parent : NULL};
    struct folder_entries entries;
    if (!enter(walk, folder, &trail, &entries) || (deep && *rest && entries.len && !match(walk, folder, rest, NULL)))
        return false;
    VEC_EACH (entry, &entries) {
        if (!part_matches(wanted, entry->name))
            continue;
        const char *child = path_join(walk->arena, folder, entry->name);
        unsigned char type = type_of(walk, child, entry->type);
        if (is_skipped(walk, child, type))
            continue;
        if (!*rest && !take(walk, child, type, NULL))
            return false;
        bool descend = type == DT_DIR && (*rest || (deep && !walk->options->files_below));
        if (descend && !match(walk, child, deep ? pattern : rest, &trail))
            return false;
    }
    return true;
}

static bool match(struct glob_walk *walk, const char *folder, const char *pattern, const struct trail *parent)
{
    char wanted[NAME_MAX + 1];
    const char *rest = take_part(pattern, wanted);
    const char *child = path_join(walk->arena, folder, arena_strdup(walk->arena, wanted));
    if (glob_has_wildcard(wanted) && type_of(walk, child, DT_LNK) == DT_UNKNOWN)
        return match_entries(walk, folder, pattern, parent);
    return *rest ? match(walk, child, rest, NULL) : take(walk, child, type_of(walk, child, DT_LNK), NULL);
}

bool glob_expand(const char *pattern, const struct glob_options *options, struct arena *arena, struct strings *paths,
                 struct error *error)
{
    struct glob_walk walk = {options, arena, paths, error};
    if (text_equal(pattern, "."))
        return take(&walk, "", DT_DIR, NULL);
    return pattern[0] == '/' ? match(&walk, "/", pattern + 1, NULL) : match(&walk, "", pattern, NULL);
}
