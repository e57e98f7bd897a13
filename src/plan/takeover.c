#include "plan/takeover.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "graph/cell_names.h"
#include "plan/judge.h"
#include "plan/keys.h"
#include "plan/renaming.h"
#include "store/former.h"
#include "store/submitted.h"

#include <fnmatch.h>
#include <unistd.h>

/* Where many cells have one command, a job looks at only so many more results than it needs: the work stays linear. */
enum { SPARE_TRIES = 8 };
/* A longer name of a cell may have been cut short. */
enum { WHOLE_NAME_BYTES = 100 };

struct takeover {
    struct shapes noted, now;
    struct map noted_targets;
    bool was_noted, is_news; /* the folder has shapes; they are not these */

    /* The rest is filled when it is first needed. */
    bool is_listed;
    struct former_jobs jobs;
    struct map names;  /* of `jobs` */
    bool *taken;       /* or no longer to be had */
    struct map chains; /* a key; or a key and a cell's name */
    struct ids heads;  /* for each chain, its first job */
    uint32_t *next;    /* for each job, the next with its key */
    struct map own;    /* the names of the graph's jobs, and of its cells with a slash */
    uint32_t own_jobs; /* how many of those are jobs */
    struct map served;
    struct map searched; /* hashes of files' content */
    VEC(bool) knows_name;
};

static void release(void *object)
{
    struct takeover *takeover = object;
    map_release(&takeover->noted_targets);
    map_release(&takeover->names);
    map_release(&takeover->chains);
    map_release(&takeover->own);
    map_release(&takeover->served);
    map_release(&takeover->searched);
}

static struct hash shape_of(const struct recipe *recipe, const struct target *target)
{
    struct buf shape = {0};
    for (size_t axis = 0; axis < recipe->axes.len; axis++)
        if (target->axes >> axis & 1)
            pack_text(&shape, recipe->axes.items[axis].name);
    pack_text(&shape, NULL);
    const struct formula *template = cell_name_template(recipe, target);
    if (template)
        expr_describe(template->expr, &shape);
    struct hash hash = hash_bytes(shape.data, shape.len);
    buf_release(&shape);
    return hash;
}

/* Zero for NO_ID. */
static struct hash shape_at(const struct shapes *shapes, uint32_t number)
{
    return number == NO_ID ? (struct hash){{0}} : shapes->items[number].shape;
}

static struct hash shape_now(const struct plan *plan, const char *target)
{
    return shape_at(&plan->takeover->now, recipe_find_target(plan->graph->recipe, target));
}

static struct hash shape_noted(const struct takeover *takeover, const char *target)
{
    return shape_at(&takeover->noted, map_find(&takeover->noted_targets, target, strlen(target)));
}

static struct takeover *takeover_of(struct plan *plan)
{
    if (plan->takeover)
        return plan->takeover;
    struct takeover *takeover = plan->takeover = ARENA_NEW(plan->arena, struct takeover);
    arena_defer(plan->arena, release, takeover);
    VEC_EACH (target, &plan->graph->recipe->targets)
        VEC_ADD(plan->arena, &takeover->now, {target->name, shape_of(plan->graph->recipe, target)});
    takeover->was_noted = former_load_shapes(plan->store, plan->arena, &takeover->noted);
    takeover->now.ever_changed = takeover->noted.ever_changed;
    takeover->is_news = takeover->noted.len != takeover->now.len;
    VEC_EACH (shape, &takeover->noted) {
        map_add(&takeover->noted_targets, shape->target, strlen(shape->target));
        if (!hash_equal(shape->shape, shape_now(plan, shape->target)))
            takeover->is_news = takeover->now.ever_changed = true;
    }
    return takeover;
}

static bool has_name(const struct map *names, const char *name)
{
    return map_find(names, name, strlen(name)) != NO_ID;
}

static bool is_own(struct plan *plan, const char *name)
{
    const struct graph *graph = plan->graph;
    struct map *own = &plan->takeover->own;
    while (plan->takeover->own_jobs < graph->jobs.len) {
        const char *made = graph_job_name(graph, plan->takeover->own_jobs++, plan->arena);
        map_add(own, made, strlen(made));
    }
    for (size_t cell = own->keys.len - graph->jobs.len; cell < graph->cells.len; cell++) {
        const char *made = arena_printf(plan->arena, "%s/", graph->cells.items[cell].name);
        map_add(own, made, strlen(made));
    }
    return has_name(own, name);
}

static const char *target_in(const char *job, struct arena *arena, uint32_t *rep)
{
    const char *folder = path_basename(job);
    size_t len;
    *rep = renaming_split(folder, strlen(folder), &len);
    return arena_strndup(arena, folder, len);
}

/* For a folder that noted no shapes: whether a cell's name shows that its target had other axes. */
static bool has_other_axes(const struct recipe *recipe, const struct target *target, const char *cell,
                           struct arena *arena)
{
    struct strings parts = {0};
    for (size_t axis = 0; axis < recipe->axes.len; axis++)
        if (target->axes >> axis & 1)
            VEC_ADD(arena, &parts, arena_printf(arena, "%s-*", recipe->axes.items[axis].name));
    return !cell_name_template(recipe, target) && strlen(cell) < WHOLE_NAME_BYTES &&
           fnmatch(strings_join(arena, &parts, "_"), cell, 0) != 0;
}

static bool was_left_behind(struct plan *plan, const char *job, const char *target, struct arena *arena)
{
    const struct takeover *takeover = plan->takeover;
    const struct recipe *recipe = plan->graph->recipe;
    uint32_t number = recipe_find_target(recipe, target);
    if (number == NO_ID)
        return true;
    struct hash noted = shape_noted(takeover, target);
    bool changed = takeover->was_noted
                       ? !hash_is_zero(noted) && !hash_equal(noted, takeover->now.items[number].shape)
                       : has_other_axes(recipe, &recipe->targets.items[number], path_dirname(arena, job), arena);
    return changed && !is_own(plan, job);
}

static void add_job(struct plan *plan, struct former_job job)
{
    struct takeover *takeover = plan->takeover;
    if (map_add(&takeover->names, job.name, strlen(job.name)) == takeover->jobs.len)
        VEC_ADD(plan->arena, &takeover->jobs, job);
}

/* A job that is on the list already keeps the shape that it was made in. */
static void add_if_left_behind(struct plan *plan, const char *name, const struct former_job *listed,
                               struct arena *arena)
{
    uint32_t rep;
    struct record record;
    struct error ignored;
    const char *target = target_in(name, arena, &rep);
    if (!was_left_behind(plan, name, target, arena)) {
        if (listed)
            add_job(plan, *listed);
    } else if (record_load(arena, store_path(plan->store, arena, name), &record, &ignored) == RECORD_WHOLE) {
        bool is_same = listed && listed->id == record.result.id;
        add_job(plan, (struct former_job){arena_strdup(plan->arena, name),
                                          is_same ? listed->shape : shape_noted(plan->takeover, target),
                                          renaming_key(record.parts, rep, arena), record.result.id});
    }
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool list_anew(struct plan *plan, const struct former_jobs *listed, struct error *error)
{
    struct arena arena = {0}, scratch = {0};
    struct strings folders = {0};
    struct map numbers = {0};
    VEC_EACH (job, listed)
        map_add(&numbers, job->name, strlen(job->name));
    bool ok = former_list_folders(plan->store, &arena, &folders, error);
    VEC_SORT(&folders, compare_names);
    VEC_EACH (name, &folders) {
        uint32_t number = map_find(&numbers, *name, strlen(*name));
        add_if_left_behind(plan, *name, number == NO_ID ? NULL : &listed->items[number], &scratch);
        arena_reset(&scratch);
    }
    plan->takeover->now.ever_changed |= plan->takeover->jobs.len > 0;
    map_release(&numbers);
    arena_release(&scratch);
    arena_release(&arena);
    return ok;
}

/* The place of a chain's first job, which is NO_ID in a new one. It is good until the next call. */
static uint32_t *chain(struct plan *plan, struct hash key, const char *job, struct arena *arena)
{
    struct takeover *takeover = plan->takeover;
    const char *name = arena_printf(arena, "%s%s", hash_format(key).text, job ? path_dirname(arena, job) : "/");
    uint32_t number = map_intern(&takeover->chains, plan->arena, name, strlen(name));
    if (number == takeover->heads.len)
        VEC_ADD(plan->arena, &takeover->heads, NO_ID);
    return &takeover->heads.items[number];
}

static void make_chains(struct plan *plan)
{
    struct takeover *takeover = plan->takeover;
    struct arena arena = {0};
    takeover->taken = ARENA_ARRAY(plan->arena, bool, takeover->jobs.len);
    takeover->next = ARENA_ARRAY(plan->arena, uint32_t, takeover->jobs.len);
    for (uint32_t i = (uint32_t)takeover->jobs.len; i--; arena_reset(&arena)) {
        const struct former_job *job = &takeover->jobs.items[i];
        uint32_t rep;
        struct hash now = shape_now(plan, target_in(job->name, &arena, &rep));
        if (!hash_is_zero(now) && hash_equal(now, job->shape))
            continue;
        *chain(plan, job->key, job->name, &arena) = i;
        uint32_t *head = chain(plan, job->key, NULL, &arena);
        takeover->next[i] = *head;
        *head = i;
    }
    arena_release(&arena);
}

static bool list_jobs(struct plan *plan, struct error *error)
{
    struct takeover *takeover = takeover_of(plan);
    if (takeover->is_listed)
        return true;
    struct former_jobs listed = {0};
    if (takeover->noted.ever_changed)
        listed = former_load_jobs(plan->store, plan->arena);
    if (takeover->is_news) {
        if (!list_anew(plan, &listed, error))
            return false;
    } else {
        VEC_EACH (job, &listed)
            add_job(plan, *job);
        struct strings served = listed.len ? former_load_served(plan->store, plan->arena) : (struct strings){0};
        VEC_EACH (name, &served)
            map_add(&takeover->served, *name, strlen(*name));
    }
    make_chains(plan);
    return takeover->is_listed = true;
}

const struct former_jobs *plan_former_jobs(struct plan *plan, struct error *error)
{
    return list_jobs(plan, error) ? &plan->takeover->jobs : NULL;
}

bool plan_new_shapes(struct plan *plan, const struct shapes **shapes, const struct former_jobs **jobs,
                     struct error *error)
{
    struct takeover *takeover = takeover_of(plan);
    *shapes = NULL;
    if (!takeover->is_news)
        return true;
    if (!list_jobs(plan, error))
        return false;
    takeover->is_news = false;
    *shapes = &takeover->now;
    *jobs = &takeover->jobs;
    return true;
}

bool plan_has_former_jobs(const struct plan *plan)
{
    return plan->takeover && plan->takeover->now.ever_changed;
}

bool plan_has_cell(struct plan *plan, const char *name)
{
    struct arena arena = {0};
    bool has = is_own(plan, arena_printf(&arena, "%s/", name));
    arena_release(&arena);
    return has;
}

static bool text_knows_name(const char *text, size_t len)
{
    return memmem(text, len, "XBENCH_CELL", strlen("XBENCH_CELL")) ||
           memmem(text, len, "XBENCH_TARGET", strlen("XBENCH_TARGET"));
}

/* A file that cannot be read may say anything. */
static bool file_knows_name(const char *path)
{
    enum { OVERLAP = sizeof "XBENCH_TARGET" };
    char block[64 * 1024];
    struct stat status;
    struct error ignored;
    int fd = file_open(path, &status, &ignored);
    bool knows = fd < 0;
    for (off_t at = 0; !knows && at < status.st_size; at += (off_t)sizeof block - OVERLAP) {
        ssize_t got = pread(fd, block, sizeof block, at);
        knows = got < 0 || text_knows_name(block, (size_t)got);
    }
    if (fd >= 0)
        close(fd);
    return knows;
}

/* In a command that only reads, the results that this job needs have not moved yet. */
static const char *path_now(const struct plan *plan, uint32_t job, const char *name, struct arena *arena)
{
    for (size_t i = 0; text_starts(name, "@/") && i < graph_target(plan->graph, job)->needs.len; i++) {
        struct ids needed = graph_group(plan->graph, graph_needed(plan->graph, job, i));
        const char *rest =
            needed.len == 1 ? path_below(graph_job_name(plan->graph, needed.items[0], arena), name + 2) : NULL;
        if (rest)
            return path_join(arena, plan_result_dir(plan, needed.items[0], arena), rest);
    }
    return paths_absolute(&plan->store->paths, arena, name);
}

static bool input_knows_name(struct plan *plan, uint32_t job, uint32_t id, struct arena *arena)
{
    struct takeover *takeover = plan->takeover;
    const struct file *file = files_look(plan->store->files, id);
    if (file->kind != FILE_REGULAR || hash_is_zero(file->hash))
        return false;
    uint32_t number = map_intern(&takeover->searched, plan->arena, (const char *)&file->hash, sizeof file->hash);
    if (number == takeover->knows_name.len)
        VEC_ADD(plan->arena, &takeover->knows_name,
                file_knows_name(path_now(plan, job, files_name(plan->store->files, id), arena)));
    return takeover->knows_name.items[number];
}

/* Nothing says which of a checkout's files the command names, so all of them count. */
static bool tree_knows_name(const char *dir, struct arena *arena)
{
    struct strings paths = {0};
    struct error ignored;
    const char *tree = path_join(arena, dir, JOB_TREE);
    glob_expand(".", &(struct glob_options){.base = tree, .files_below = true}, arena, &paths, &ignored);
    VEC_EACH (path, &paths)
        if (file_knows_name(path_join(arena, tree, *path)))
            return true;
    return false;
}

/* Whether the job may do something else under another name. `entry` may be NULL; `dir` has its result. */
static bool knows_its_name(struct plan *plan, const struct resolved *resolved, const struct index_entry *entry,
                           const char *dir, struct arena *arena)
{
    const char *command = value_string(arena, resolved->command_key);
    if (text_knows_name(command, strlen(command)))
        return true;
    struct ids ids = resolve_list_files(plan, resolved, entry, arena);
    VEC_EACH (id, &ids)
        if (input_knows_name(plan, resolved->scope->job, *id, arena))
            return true;
    return resolved->tree && resolved->command.argv.len && tree_knows_name(dir, arena);
}

static bool depends_on_names(struct plan *plan, const struct resolved *resolved, const struct offer *offer,
                             struct arena *arena)
{
    VEC_EACH (service, &resolved->services)
        if (knows_its_name(plan, service, NULL, plan_result_dir(plan, service->scope->job, arena), arena))
            return true;
    /* What a client's entry was seen to read includes its services' files. */
    bool keeps_name = text_equal(offer->folder, resolved->scope->name);
    return (!keeps_name || resolved->services.len) &&
           knows_its_name(plan, resolved, &offer->entry, store_path(plan->store, arena, offer->folder), arena);
}

struct result_search {
    struct plan *plan;
    const struct resolved *resolved;
    struct value parts;
    struct arena *arena;
    struct offers *offers;
    struct error *error;
};

static bool offer_if_current(const struct result_search *search, const char *folder, struct record *record)
{
    struct plan *plan = search->plan;
    struct offer offer = {.folder = folder, .record = record};
    struct resolved resolved = *search->resolved;
    struct value parts = search->parts;
    if (record->own.len || resolved.named.own.len) {
        resolved.named.own = record->own;
        keys_take(plan, search->arena, &resolved);
        parts = keys_parts(plan, search->arena, &resolved);
    }
    if (!renaming_apply(plan, &resolved, parts, search->arena, record))
        return true;
    index_entry_from_record(plan->store->files, search->arena, folder, record, &offer.entry);
    if (!judge_entry(plan, &resolved, &offer.entry, folder, search->arena, &offer.cause, search->error))
        return false;
    if (!cause_is_stale(offer.cause) && !record->depfile_missing &&
        !depends_on_names(plan, &resolved, &offer, search->arena))
        VEC_ADD(search->arena, search->offers, offer);
    return true;
}

static bool load(const struct result_search *search, const char *folder, struct record **record)
{
    *record = ARENA_NEW(search->arena, struct record);
    const char *dir = store_path(search->plan->store, search->arena, folder);
    enum record_state state = record_load(search->arena, dir, *record, search->error);
    if (state != RECORD_WHOLE)
        *record = NULL;
    return state != RECORD_REFUSED;
}

/* Without its result.json a cell has been asked to run again. */
static bool is_available(struct plan *plan, const char *name, struct arena *arena)
{
    const char *cell = path_dirname(arena, name);
    return !is_own(plan, name) && !submitted_holds(plan->store->submitted, name) &&
           (!*cell || file_exists(store_path(plan->store, arena, path_join(arena, cell, CELL_RESULT))));
}

static bool try_former_job(const struct result_search *search, uint32_t number, const char *uses)
{
    struct takeover *takeover = search->plan->takeover;
    const struct former_job *job = &takeover->jobs.items[number];
    struct record *record = NULL;
    if (!takeover->taken[number] && is_available(search->plan, job->name, search->arena) &&
        !load(search, job->name, &record))
        return false;
    takeover->taken[number] = !record || record->result.id != job->id;
    if (takeover->taken[number] || !text_equal(record->uses ? record->uses : "", uses ? uses : ""))
        return true;
    return offer_if_current(search, job->name, record);
}

/* The result from a cell of the same name comes first, so that a renamed target's results stay in their cells. */
static bool try_former_jobs(const struct result_search *search, size_t most)
{
    struct plan *plan = search->plan;
    struct takeover *takeover = plan->takeover;
    struct job_scope *scope = search->resolved->scope;
    struct limits limits;
    struct error ignored;
    if (!expand_limits(scope, search->arena, &limits, &ignored))
        return true;
    const char *uses = keys_uses(plan->graph->recipe, &limits, search->arena);
    struct hash key = renaming_key(search->parts, plan->graph->jobs.items[scope->job].rep, search->arena);
    uint32_t nearest = *chain(plan, key, scope->name, search->arena);
    if (nearest != NO_ID && !try_former_job(search, nearest, uses))
        return false;
    uint32_t *link = chain(plan, key, NULL, search->arena);
    for (size_t tries = 0; *link != NO_ID && search->offers->len < most && tries < most + SPARE_TRIES;) {
        uint32_t number = *link;
        if (number != nearest && !try_former_job(search, number, uses))
            return false;
        if (takeover->taken[number]) {
            *link = takeover->next[number];
        } else {
            link = &takeover->next[number];
            tries++;
        }
    }
    return true;
}

bool takeover_find(struct plan *plan, const struct member *member, size_t most, struct arena *arena,
                   struct offers *offers, struct error *error)
{
    if (!list_jobs(plan, error))
        return false;
    const struct takeover *takeover = plan->takeover;
    const char *name = member->resolved.scope->name;
    bool own_may_do = takeover->now.ever_changed && member->cause.kind == CAUSE_RUN_KEY &&
                      graph_target(plan->graph, member->job)->needs.len;
    bool others_may_do = takeover->jobs.len && !has_name(&takeover->served, name);
    if (!own_may_do && !others_may_do)
        return true;
    struct result_search search = {plan, &member->resolved, keys_parts(plan, arena, &member->resolved), arena, offers,
                                   error};
    struct record *own = NULL;
    if ((own_may_do && !load(&search, name, &own)) || (own && !offer_if_current(&search, name, own)))
        return false;
    return !others_may_do || offers->len >= most || try_former_jobs(&search, most);
}

void takeover_reserve(struct plan *plan, const char *name)
{
    uint32_t number = map_find(&plan->takeover->names, name, strlen(name));
    if (number != NO_ID)
        plan->takeover->taken[number] = true;
}
