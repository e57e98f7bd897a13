#include "store/unused_sets.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "store/record.h"

#include <dirent.h>

/* That of an earlier result: .xbench/kept/CELL/TARGET/RESULT. */
enum { DEEPEST_RECORD = 5 };

struct set_finder {
    struct arena *arena;
    struct arena scratch;
    struct map used;
};

static bool find_used(struct set_finder *finder, const char *folder, int depth)
{
    struct record record;
    struct folder_entries entries;
    struct error ignored;
    enum record_state state = depth ? record_load(&finder->scratch, folder, &record, &ignored) : RECORD_ABSENT;
    if (state == RECORD_WHOLE)
        VEC_EACH (set, &record.observation.sets)
            map_intern(&finder->used, finder->arena, (const char *)set, sizeof *set);
    if (state == RECORD_WHOLE || state == RECORD_REFUSED || depth == DEEPEST_RECORD)
        return state != RECORD_REFUSED;
    if (!folder_list(folder, &finder->scratch, &entries, &ignored))
        return false;
    VEC_EACH (entry, &entries) {
        struct arena_mark mark = arena_mark(&finder->scratch);
        const char *path = path_join(&finder->scratch, folder, entry->name);
        struct stat status;
        if (entry->type != DT_REG && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
            !find_used(finder, path, depth + 1))
            return false;
        arena_rewind(&finder->scratch, mark);
    }
    return true;
}

struct strings unused_sets(const struct store *store, struct arena *arena)
{
    struct set_finder finder = {.arena = arena};
    struct strings unused = {0};
    struct folder_entries entries;
    struct error ignored;
    if (folder_list(store_path(store, arena, FACT_SETS_FOLDER), arena, &entries, &ignored) &&
        find_used(&finder, store->paths.output, 0)) {
        VEC_EACH (entry, &entries) {
            struct hash set;
            if (text_ends(entry->name, FILE_TEMPORARY_SUFFIX) ||
                (hash_parse(entry->name, &set) && map_find(&finder.used, (const char *)&set, sizeof set) == NO_ID))
                VEC_ADD(arena, &unused, path_join(arena, FACT_SETS_FOLDER, entry->name));
        }
    }
    map_release(&finder.used);
    arena_release(&finder.scratch);
    return unused;
}
