/* The facts about single files: what the job read, looked at, missed and wrote. */

#include "worker/footprint.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

#include <fcntl.h>

enum {
    LARGEST_READ = 256 * 1024 * 1024,
    LARGEST_LOOKED_AT = 1024 * 1024,
    MOST_TEMPORARY = 16,
    CHANGING = ACCESS_WRITE | ACCESS_REPLACE | ACCESS_MOVE,
    EXECUTING = ACCESS_RUN | ACCESS_LOAD,
    READING = ACCESS_READ | EXECUTING,
};

struct file_facts {
    struct footprint *footprint;
    struct map named;        /* the files that the command's words put in its key */
    struct map own_inodes;   /* of the files that the job wrote to */
    bool knows_own_inodes;   /* they are gathered only if a file is newer than the job */
    struct map made_folders; /* by mkdir, rename or a link */
    size_t temporary;        /* facts about files left in /tmp */
    bool *ignoring;          /* for each pattern of `ignore`, whether it has its fact */
};

static struct path_state state_now(const struct footprint_path *used)
{
    return path_state_take(AT_FDCWD, used->path);
}

/* The change time is left out: a new link or a chmod moves it. */
static bool is_same(const struct path_state *a, const struct path_state *b)
{
    return a->type == b->type && a->inode == b->inode &&
           (a->type != S_IFREG || (a->size == b->size && a->modified == b->modified));
}

/* `touch a.c; make` opens a source for writing and gives it a new time, and it is an input all the same. */
static bool is_unchanged(const struct footprint_path *used, const struct path_state *now)
{
    struct path_state first = used->first;
    if (used->kinds & ACCESS_TOUCH && !(used->kinds & ACCESS_MOVE))
        first.modified = now->modified;
    return is_same(&first, now);
}

static bool was_changed(const struct footprint_path *used, const struct path_state *now)
{
    return used->kinds & ACCESS_REPLACE || !now->type || !is_unchanged(used, now);
}

static void add(const struct file_facts *facts, enum fact_kind kind, const char *path, struct hash hash)
{
    struct fact fact = footprint_fact(facts->footprint, kind, path);
    fact.hash = hash;
    VEC_ADD(facts->footprint->arena, &facts->footprint->facts, fact);
}

static bool is_in_job_folder(const struct footprint *footprint, const char *path)
{
    for (const char *folder = path; strlen(folder) > strlen(footprint->folder->paths.output);
         folder = path_dirname(footprint->arena, folder))
        if (file_exists(path_join(footprint->arena, folder, JOB_COMMAND)))
            return true;
    return false;
}

bool footprint_is_source(const char *path)
{
    static const char extensions[] =
        ".c.h.cc.cpp.cxx.hh.hpp.hxx.inc.inl.s.S.asm.cu.cuh.cl.hip.f.f90.F.F90.py.pyx.pxd.pyi.so.rs.go.zig.java.kt."
        "scala.js.mjs.cjs.ts.rb.pl.pm.lua.jl.R.ml.hs.swift.v.sv.vhd.proto.";
    return path_has_extension(path, extensions);
}

static bool used_old_content(const struct footprint_path *used)
{
    return used->first.type && (used->kinds & (ACCESS_USE_OLD | ACCESS_RELINK)) == ACCESS_USE_OLD;
}

/* Another job that wrote the file meanwhile would have changed the result. Not so for a cache, which is tried before it
 * is written, or gets its name when it is whole. */
static bool was_read_back(const struct footprint_path *used)
{
    return used->kinds & ACCESS_USE_NEW &&
           (used->kinds & EXECUTING || (used->kinds & (ACCESS_REPLACE | ACCESS_USE_OLD)) == ACCESS_REPLACE);
}

static const char *subject_of_write(const struct footprint_path *used)
{
    if (used_old_content(used) && used->kinds & ACCESS_USE_NEW && !(used->kinds & EXECUTING) &&
        (footprint_is_source(used->path) || path_has_extension(used->path, ".cfg.conf.ini.toml.yaml.yml.mk.")))
        return FACT_EDITED " " FACT_READ_BACK;
    if (used->first.type)
        return was_read_back(used) ? FACT_READ_BACK : "";
    return was_read_back(used) ? FACT_CREATED " " FACT_READ_BACK : FACT_CREATED;
}

/* A few are enough for a warning. */
static void add_temporary(struct file_facts *facts, const struct footprint_path *used, const struct path_state *now)
{
    struct footprint *footprint = facts->footprint;
    if (!footprint->folder->spec->observing.prepares || now->type != S_IFREG || !now->size ||
        !(used->kinds & ACCESS_REPLACE) || facts->temporary++ >= MOST_TEMPORARY)
        return;
    struct fact fact = footprint_fact(footprint, FACT_CHANGED, used->path);
    fact.subject = FACT_TEMPORARY;
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

static void add_write(struct file_facts *facts, struct footprint_path *used, const struct path_state *now)
{
    struct footprint *footprint = facts->footprint;
    used->use = USE_OWN;
    if ((used->zone == ZONE_OUTPUT && is_in_job_folder(footprint, used->path)) ||
        glob_any_covers(&footprint->folder->spec->outputs, used->path))
        return;
    if (used->zone == ZONE_TEMPORARY && !(now->type == S_IFREG && (now->executable || was_read_back(used)))) {
        add_temporary(facts, used, now);
        return;
    }
    bool in_place = used->first.type && used->first.inode == now->inode && used->kinds & ACCESS_WRITE &&
                    !(used->kinds & (ACCESS_REPLACE | ACCESS_MOVE));
    bool appended = used->kinds & ACCESS_APPEND && !(used->kinds & (ACCESS_REPLACE | ACCESS_MOVE));
    struct path_state state;
    struct hash hash = {{0}};
    /* A service has never done writing, so it makes no file that could be put back. */
    bool whole = !footprint->folder->spec->serve.address && now->type == S_IFREG && now->size <= LARGEST_READ &&
                 !in_place && !appended && hash_memo_take(footprint->memo, used->path, &state, &hash);
    struct fact fact = footprint_fact(footprint, whole ? FACT_WROTE : FACT_CHANGED, used->path);
    fact.hash = hash;
    fact.subject = footprint->folder->spec->serve.address ? "" : subject_of_write(used);
    if (appended || in_place)
        fact.subject = arena_printf(footprint->arena, "%s %s", fact.subject, appended ? FACT_APPENDED : FACT_IN_PLACE);
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

static bool is_in_made_folder(const struct file_facts *facts, const char *path)
{
    for (const char *end = path; facts->made_folders.keys.len && (end = strchr(end + 1, '/'));)
        if (map_find(&facts->made_folders, path, (size_t)(end - path)) != NO_ID)
            return true;
    return false;
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void add_writes(struct file_facts *facts)
{
    VEC_EACH (used, &facts->footprint->paths) {
        if (!(used->kinds & CHANGING) || used->zone == ZONE_NONE || used->zone == ZONE_OWN)
            continue;
        struct path_state now = state_now(used);
        bool relinked = used->kinds & ACCESS_MOVE && used->first.type && is_link(used->path);
        if ((!was_changed(used, &now) && !relinked) || (now.type && now.type != S_IFREG && now.type != S_IFDIR))
            continue;
        add_write(facts, used, &now);
        if (now.type == S_IFDIR)
            map_add(&facts->made_folders, used->path, strlen(used->path));
    }
}

/* Where nothing counts by its own name, a link may still lead to something that does. */
static void follow_own_links(const struct file_facts *facts)
{
    struct footprint *footprint = facts->footprint;
    for (size_t i = 0, count = footprint->paths.len; i < count; i++) {
        const struct footprint_path *used = &footprint->paths.items[i];
        bool uncounted = used->zone == ZONE_OWN || used->zone == ZONE_TEMPORARY || used->use == USE_OWN ||
                         is_in_made_folder(facts, used->path);
        if (uncounted && used->kinds & READING && !(used->kinds & (ACCESS_WRITE | ACCESS_REPLACE)))
            footprint_add_destination(footprint, used->path, used->kinds & (READING | ACCESS_RUN_BY_NAME));
    }
}

/* Whether the job wrote this file under another name. */
static bool is_own_inode(struct file_facts *facts, const struct path_state *now)
{
    struct footprint *footprint = facts->footprint;
    for (size_t i = 0; !facts->knows_own_inodes && i < footprint->paths.len; i++) {
        const struct footprint_path *used = &footprint->paths.items[i];
        struct path_state state = used->kinds & (ACCESS_WRITE | ACCESS_REPLACE) ? state_now(used) : used->first;
        if (used->kinds & (ACCESS_WRITE | ACCESS_REPLACE) && was_changed(used, &state))
            map_intern(&facts->own_inodes, footprint->arena, (const char *)&state, sizeof state);
    }
    facts->knows_own_inodes = true;
    return map_find(&facts->own_inodes, (const char *)now, sizeof *now) != NO_ID;
}

static bool was_opened(const struct footprint_path *used)
{
    return used->kinds & READING || (used->kinds & (ACCESS_WRITE | ACCESS_APPEND)) == ACCESS_WRITE;
}

/* pytest and cargo look at all that they list. */
static bool look_counts(const struct footprint *footprint, const struct footprint_path *used)
{
    const struct footprint_path *folder = footprint_parent(footprint, used->path);
    if (used->kinds & ACCESS_BUILD_LOOK)
        return true;
    return used->kinds & ACCESS_LOOK && (!folder || !footprint_was_listed(folder) || footprint_is_source(used->path));
}

static bool is_in_module_search(const struct footprint *footprint, const char *path)
{
    const char *folder = path_dirname(footprint->arena, path);
    for (enum fact_kind kind = FACT_LIBRARY_PATH; kind <= FACT_PYTHON_PATH; kind++) {
        struct strings folders = search_paths_folders(&footprint->searches, kind, footprint->arena);
        if (strings_contain(&folders, folder))
            return true;
    }
    return false;
}

static bool counts(const struct footprint *footprint, const struct footprint_path *used)
{
    if (used->zone == ZONE_NONE || used->zone == ZONE_OWN || used->use == USE_OWN)
        return false;
    if (!used->first.type)
        return used->zone == ZONE_ROOT || (used->zone == ZONE_SYSTEM && is_in_module_search(footprint, used->path));
    if (used->first.type != S_IFREG)
        return false;
    if (used->zone == ZONE_TEMPORARY)
        return used->kinds & EXECUTING;
    return was_opened(used) || (used->zone != ZONE_OUTPUT && look_counts(footprint, used));
}

/* The first pattern is the job's folder. */
static bool is_ignored(const struct file_facts *facts, const char *path)
{
    const struct strings *ignore = &facts->footprint->folder->spec->ignore;
    for (size_t i = 1; i < ignore->len; i++) {
        if (!glob_covers(ignore->items[i], path))
            continue;
        if (!facts->ignoring[i])
            add(facts, FACT_IGNORED, path, (struct hash){{0}});
        return facts->ignoring[i] = true;
    }
    return false;
}

/* The loader's files are noted only once they are loaded, so for those the clock must say what came before. */
static bool was_written_meanwhile(const struct footprint *footprint, const struct footprint_path *used,
                                  const struct path_state *now)
{
    bool noted_late = (used->kinds & (ACCESS_LOAD | ACCESS_LOOK | ACCESS_READ)) == ACCESS_LOAD;
    return !is_unchanged(used, now) || (noted_late && used->zone == ZONE_ROOT && now->modified > footprint->start &&
                                        now->changed > footprint->start && now->modified <= now->changed);
}

/* A file outside the root whose first state has a known hash costs no system call: if it was written since, the
 * recorded hash does not hold, and the result is stale anyway. */
static void add_input(struct file_facts *facts, struct footprint_path *used)
{
    struct footprint *footprint = facts->footprint;
    const char *name = paths_name(&footprint->folder->paths, footprint->arena, used->path);
    struct path_state now = used->first;
    struct hash hash = {{0}};
    used->use = now.type ? USE_INPUT : USE_NONE;
    used->named = map_find(&facts->named, name, strlen(name)) != NO_ID;
    if (used->named)
        return;
    bool large = now.size > (was_opened(used) ? LARGEST_READ : LARGEST_LOOKED_AT);
    bool known = now.type && !large && hash_memo_find(footprint->memo, used->path, &now, &hash);
    if (known && used->zone == ZONE_SYSTEM) {
        add(facts, FACT_CONTENT, used->path, hash);
        return;
    }
    if (now.type && !large && !known && !hash_memo_take(footprint->memo, used->path, &now, &hash))
        hash = fact_hash_of_presence();
    now = state_now(used);
    bool written = was_written_meanwhile(footprint, used, &now), is_new = now.modified >= footprint->start;
    if (now.type ? now.type != S_IFREG && now.type != S_IFDIR : is_in_made_folder(facts, used->path))
        used->use = USE_OWN;
    else if (((written || is_new) && is_own_inode(facts, &now)) || is_in_made_folder(facts, used->path) ||
             (footprint->partly && written && !used->first.type))
        add_write(facts, used, &now);
    else if (written)
        add(facts, FACT_SPOILED, used->path, (struct hash){{0}});
    else
        add(facts, large ? FACT_SIZE_TIME : FACT_CONTENT, used->path,
            large ? fact_hash_of_size_time(now.size, now.modified) : hash);
}

/* What the job did after `cd current` or readlink was noted by where the link led. */
static void add_link(const struct file_facts *facts, const struct footprint_path *used)
{
    struct footprint *footprint = facts->footprint;
    if (!(used->kinds & ACCESS_FOLLOW) || used->zone < ZONE_SYSTEM || used->use != USE_NONE || !used->first.type ||
        is_in_made_folder(facts, used->path))
        return;
    const char *real = footprint_real(footprint, used->path);
    if (!real || text_equal(real, used->path) || is_ignored(facts, used->path))
        return;
    struct fact fact =
        footprint_fact(footprint, state_now(used).inode == used->first.inode ? FACT_LINK : FACT_SPOILED, used->path);
    fact.value = paths_name(&footprint->folder->paths, footprint->arena, real);
    VEC_ADD(footprint->arena, &footprint->facts, fact);
}

/* One that the job read and then changed is an input still. A file stays the job's own through a run that leaves it
 * alone, as a build that fails does. */
static bool is_own_word(struct footprint *footprint, const char *name)
{
    const char *path =
        footprint_without_parents(footprint, paths_absolute(&footprint->folder->paths, footprint->arena, name));
    const struct footprint_path *used = footprint_find(footprint, path, strlen(path));
    if (used && used_old_content(used))
        return false;
    return (used && used->kinds & CHANGING && used->use == USE_OWN && state_now(used).type != S_IFDIR) ||
           (!footprint->partly && strings_contain(&footprint->folder->spec->observing.earlier_own, name));
}

static void find_own_words(struct footprint *footprint)
{
    const struct spec *spec = footprint->folder->spec;
    for (size_t i = 0; i < spec->watched.len && !spec->serve.address; i++) {
        const struct watched *file = &spec->watched.items[i];
        if ((i < spec->observing.words.len || !file->counts) && is_own_word(footprint, file->name))
            VEC_ADD(footprint->arena, &footprint->own_words, file->name);
    }
    strings_sort_unique(&footprint->own_words);
}

void file_facts_add(struct footprint *footprint)
{
    const struct spec *spec = footprint->folder->spec;
    struct file_facts facts = {footprint, .ignoring = ARENA_ARRAY(footprint->arena, bool, spec->ignore.len)};
    for (size_t i = 0; i < spec->observing.words.len && i < spec->watched.len; i++)
        if (!strings_contain(&spec->observing.earlier_own, spec->watched.items[i].name))
            map_add(&facts.named, spec->watched.items[i].name, strlen(spec->watched.items[i].name));
    add_writes(&facts);
    follow_own_links(&facts);
    VEC_EACH (used, &footprint->paths) {
        if (counts(footprint, used) && is_ignored(&facts, used->path))
            used->use = USE_IGNORED;
        else if (counts(footprint, used))
            add_input(&facts, used);
        add_link(&facts, used);
    }
    find_own_words(footprint);
    map_release(&facts.named);
    map_release(&facts.own_inodes);
    map_release(&facts.made_folders);
}
