/* The facts about folders that the job listed. A job that used every file of some kind there, as `cat *.csv` does,
 * would use one more. */

#include "worker/footprint.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>

/* A folder's entries with one extension. */
struct sort {
    struct buf names;
    bool any_used, any_unused, any_test, any_source;
};

struct listing {
    struct footprint *footprint;
    const struct map *holding; /* the folders with an input somewhere below them */
    struct map subjects;
    struct buf names; /* of all sorts */
    VEC(struct sort) sorts;
    bool any_own;
};

static struct sort *sort_for(struct listing *listing, const char *subject)
{
    uint32_t number = map_add(&listing->subjects, subject, strlen(subject));
    if (number == listing->sorts.len)
        VEC_ADD(listing->footprint->arena, &listing->sorts, {0});
    return &listing->sorts.items[number];
}

/* A tool asks for these by name, so having read one says nothing about others of its kind. */
static bool is_project_file(const char *name)
{
    static const char *names[] = {"Makefile",   "makefile",  "GNUmakefile", "CMakeLists.txt", "Cargo.toml",
                                  "Cargo.lock", "setup.cfg", "pytest.ini",  "pyproject.toml", "package.json"};
    return strings_contain(&(struct strings){names, COUNT_OF(names), 0}, name);
}

static bool holds_own_file(const struct footprint *footprint, const char *folder)
{
    VEC_EACH (used, &footprint->paths)
        if (used->use == USE_OWN && path_below(folder, used->path))
            return true;
    return false;
}

/* An entry that is newer than the job's start may have come after the listing. It is left out of the names, so that
 * the fact fails unless some job made it; but not a folder that is newer because this job wrote in it. */
static void add_entry(struct listing *listing, const char *folder, const struct folder_entry *entry)
{
    const struct footprint *footprint = listing->footprint;
    const char *path = path_join(footprint->arena, folder, entry->name);
    const struct footprint_path *used = footprint_find(footprint, path, strlen(path));
    bool is_folder =
        entry->type == DT_DIR || (entry->type == DT_LNK && path_state_take(AT_FDCWD, path).type == S_IFDIR);
    struct sort *sort = sort_for(listing, is_folder ? "/" : path_extension(entry->name));
    bool own = used && used->use == USE_OWN;
    listing->any_own |= own;
    if (sort->any_unused)
        return;
    bool counted = is_folder ? map_find(listing->holding, path, strlen(path)) != NO_ID : used && used->use == USE_INPUT;
    if (own || counted || zone_of(&footprint->zones, path) == ZONE_NONE ||
        path_below(path, footprint->folder->paths.output) || glob_any_covers(&footprint->folder->spec->ignore, path)) {
        buf_printf(&sort->names, "%s/", entry->name);
        buf_printf(&listing->names, "%s/", entry->name);
    } else if (path_state_take(AT_FDCWD, path).changed <= footprint->start ||
               (is_folder && holds_own_file(footprint, path))) {
        sort->any_unused = true;
    }
    sort->any_source |= footprint_is_source(path) || is_project_file(entry->name);
    sort->any_used |= counted && !own && !(used && used->named) && !is_project_file(entry->name);
    sort->any_test |= counted && (text_starts(entry->name, "test_") || text_ends(entry->name, "_test.py"));
}

static void add_fact(struct footprint *footprint, const char *folder, const char *subject, const char *names)
{
    struct fact fact = footprint_fact(footprint, FACT_LISTING, folder);
    fact.subject = subject;
    fact.value = names;
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

/* Every project gains folders in its root. And Python finds its modules by name, but for the tests that pytest
 * collects. */
static bool would_use_more(const struct footprint *footprint, const struct footprint_path *folder, const char *subject,
                           const struct sort *sort)
{
    if (text_equal(subject, "/") && text_equal(folder->path, footprint->folder->paths.root))
        return false;
    if (folder->kinds & ACCESS_IMPORT && fact_is_module(subject) && !sort->any_test)
        return false;
    return sort->any_used && !sort->any_unused;
}

/* To use all of a folder with several sorts of data in it, as of a corpus, is a sign of `*`. Not so for sources. */
static bool would_use_any(const struct listing *listing, const struct footprint_path *folder)
{
    size_t sorts = 0;
    for (size_t i = 0; i < listing->sorts.len; i++) {
        const char *subject = listing->subjects.keys.items[i].data;
        if (listing->sorts.items[i].any_unused || listing->sorts.items[i].any_source)
            return false;
        sorts += listing->sorts.items[i].any_used && !text_equal(subject, "/");
    }
    return sorts > 1 && !text_equal(folder->path, listing->footprint->folder->paths.root);
}

/* No subfolder shows whether the job would go into one. If it used nothing here, it came for something else, unless it
 * only passed by on a walk, as pytest does. If it used files, `cat *.csv` looks just like a walk. */
static void add_first_folder(const struct listing *listing, const struct footprint_path *folder)
{
    struct footprint *footprint = listing->footprint;
    const struct footprint_path *parent = footprint_parent(footprint, folder->path);
    if (map_find(&listing->subjects, "/", 1) != NO_ID || text_equal(folder->path, footprint->folder->paths.root))
        return;
    if (map_find(listing->holding, folder->path, strlen(folder->path)) == NO_ID) {
        if (!listing->any_own && !(parent && footprint_was_listed(parent)))
            add_fact(footprint, folder->path, "/", "");
    } else if (!(folder->kinds & (ACCESS_IMPORT | ACCESS_BUILD_LOOK))) {
        add_fact(footprint, folder->path, FACT_DOUBTED_FOLDERS, "");
    }
}

static void add_listing(struct footprint *footprint, const struct map *holding, const struct footprint_path *folder)
{
    struct listing listing = {footprint, holding, .sorts = {0}};
    struct folder_entries entries = {0};
    struct error ignored;
    if (!folder_list(folder->path, footprint->arena, &entries, &ignored))
        return;
    VEC_EACH (entry, &entries)
        if (entry->name[0] != '.' && !text_equal(entry->name, "__pycache__"))
            add_entry(&listing, folder->path, entry);
    const char *all = buf_finish(&listing.names, footprint->arena);
    bool any = folder->zone == ZONE_ROOT && (!listing.sorts.len || would_use_any(&listing, folder));
    if (any)
        add_fact(footprint, folder->path, "*", all);
    else if (folder->zone == ZONE_ROOT)
        add_first_folder(&listing, folder);
    for (size_t i = 0; i < listing.sorts.len; i++) {
        struct sort *sort = &listing.sorts.items[i];
        const char *subject = listing.subjects.keys.items[i].data, *names = buf_finish(&sort->names, footprint->arena);
        if (!any && would_use_more(footprint, folder, subject, sort))
            add_fact(footprint, folder->path, subject, names);
    }
    map_release(&listing.subjects);
}

static void find_holding_folders(const struct footprint *footprint, struct map *holding)
{
    VEC_EACH (used, &footprint->paths) {
        size_t len = used->use == USE_INPUT ? strlen(used->path) : 0;
        while (len) {
            size_t known = holding->keys.len;
            len = (size_t)((const char *)memrchr(used->path, '/', len) - used->path);
            if (map_add(holding, used->path, len) < known)
                break;
        }
    }
}

void listing_facts_add(struct footprint *footprint)
{
    struct map holding = {0};
    VEC_EACH (used, &footprint->paths) {
        if (!footprint_was_listed(used) || used->zone < ZONE_SYSTEM || used->use != USE_NONE ||
            used->first.type != S_IFDIR || glob_any_covers(&footprint->folder->spec->ignore, used->path))
            continue;
        if (!holding.keys.len)
            find_holding_folders(footprint, &holding);
        if (used->zone == ZONE_ROOT || map_find(&holding, used->path, strlen(used->path)) != NO_ID)
            add_listing(footprint, &holding, used);
    }
    map_release(&holding);
}
