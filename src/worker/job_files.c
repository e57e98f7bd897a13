#include "worker/job_files.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "store/store.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

enum { LARGE_FILE = 1024 * 1024, MOST_NAMED = 20 };

static uint32_t id_of(const struct job_files *job, const char *path)
{
    return files_id_of_path(job->table, job->folder->arena, path);
}

static void note_link(const struct job_files *job, const char *path, struct fields *links)
{
    const struct job_folder *folder = job->folder;
    if (file_is_regular(files_look(job->table, id_of(job, path))))
        return;
    const char *target = file_real_path(folder->arena, path, file_link_target(folder->arena, path));
    if (!target)
        return;
    const char *real_output = paths_real_output(&folder->paths, folder->arena);
    const char *spelled = paths_respell(&folder->paths, folder->arena, real_output, target);
    VEC_ADD(folder->arena, links,
            {path_below(folder->paths.dir, path), value_text(paths_fold(&folder->paths, folder->arena, spelled))});
}

/* A link to a folder is not followed: it may lead to a whole data set. */
static bool walk(const struct job_files *job, const char *folder, struct strings *found, struct fields *links,
                 struct error *error)
{
    struct folder_entries entries;
    if (!folder_list(folder, job->folder->arena, &entries, error))
        return file_was_absent(error) || error->number == EACCES || error->number == ENAMETOOLONG;
    VEC_EACH (entry, &entries) {
        const char *path = path_join(job->folder->arena, folder, entry->name);
        if (entry->type == DT_DIR && !walk(job, path, found, links, error))
            return false;
        if (entry->type == DT_LNK && !job_tree_holds(job->folder->tree, path))
            note_link(job, path, links);
        if (entry->type != DT_DIR && !file_is_remnant(entry->name) && !job_tree_holds(job->folder->tree, path))
            VEC_ADD(job->folder->arena, found, path);
    }
    return true;
}

/* What is no regular file, or is not for this user to read, is passed over. */
static bool add_hashed(const struct job_files *job, const char *path, struct error *error)
{
    uint32_t id = id_of(job, path);
    const char *name = path_below(job->folder->paths.dir, path);
    struct file_hash entry = {.name = name ? name : files_name(job->table, id)};
    if (!file_is_regular(files_look(job->table, id)))
        return true;
    if (!files_hash(job->table, id, &entry.hash, error))
        return error->number == EACCES || error->number == ENOENT;
    struct stat status;
    const struct file *file = &job->table->states.items[id];
    entry.stat = file->stat;
    entry.large = file->kind == FILE_REGULAR && stat(path, &status) == 0 && status.st_size >= LARGE_FILE;
    VEC_ADD(job->folder->arena, name ? &job->record->files : &job->record->outside, entry);
    return true;
}

bool job_files_add(const struct job_files *job, const char *name, struct error *error)
{
    files_expire_one(job->table, id_of(job, job_folder_path(job->folder, name)));
    bool ok = add_hashed(job, job_folder_path(job->folder, name), error);
    file_hashes_sort(&job->record->files);
    return ok;
}

static bool expand_output(const struct job_files *job, const char *pattern, struct strings *found, struct error *error)
{
    const char *rest = path_below(job->folder->paths.dir, pattern);
    struct glob_options options = {.base = rest ? job->folder->paths.dir : "/", .files_below = true};
    size_t first = found->len;
    if (rest)
        pattern = *rest ? rest : ".";
    if (!glob_expand(pattern, &options, job->folder->arena, found, error))
        return error->number == EACCES;
    for (size_t i = first; i < found->len; i++)
        found->items[i] = job_folder_path(job->folder, found->items[i]);
    return true;
}

bool job_files_list(const struct job_files *job, struct error *error)
{
    struct strings found = {0};
    job_folder_take_back(job->folder);
    struct fields links = {0};
    if (!walk(job, job->folder->paths.dir, &found, &links, error))
        return false;
    job->record->links = value_map(links.items, links.len);
    VEC_EACH (pattern, &job->folder->spec->outputs)
        if (!expand_output(job, *pattern, &found, error))
            return false;
    strings_sort_unique(&found);
    struct ids ids = {0};
    size_t kept = 0;
    VEC_EACH (path, &found) {
        const char *name = path_below(job->folder->paths.dir, *path);
        if (name && (text_equal(name, JOB_COMMAND) || text_equal(name, JOB_RECORD)))
            continue;
        VEC_ADD(job->folder->arena, &ids, id_of(job, *path));
        found.items[kept++] = *path;
    }
    files_hash_many(job->table, &ids);
    for (size_t i = 0; i < kept; i++)
        if (!add_hashed(job, found.items[i], error))
            return false;
    file_hashes_sort(&job->record->outside);
    return true;
}

static bool fail_stale(const struct job_files *job, const char *path, struct error *error)
{
    const char *shown =
        paths_show(&job->folder->paths, job->folder->arena, paths_name(&job->folder->paths, job->folder->arena, path));
    error_set(error, "reading it again needs %s as it was when the job ran", shown);
    error->kind = ERROR_STALE;
    return false;
}

bool job_files_verify(const struct job_files *job, const char *path, const struct file_hash *known, struct error *error)
{
    uint32_t id = id_of(job, path);
    if (known && known->stat.body && !job->table->states.items[id].epoch)
        files_learn(job->table, id, known->stat, known->hash);
    bool same = known && hash_is_zero(known->hash) && !file_is_regular(files_look(job->table, id));
    if (known && !same && !files_has_hash(job->table, id, known->hash, &same, error))
        return false;
    return same || fail_stale(job, path, error);
}

static bool is_log(const struct job_files *job, const char *name)
{
    VEC_EACH (use, &job->folder->spec->services)
        if (text_equal(name, use->log_name))
            return true;
    return job_folder_is_own(name);
}

static bool choose_inside(const struct job_files *job, const char *pattern)
{
    bool any = false;
    VEC_EACH (file, &job->record->files) {
        bool named = text_equal(file->name, pattern);
        if (named || (!is_log(job, file->name) && glob_covers(*pattern ? pattern : ".", file->name))) {
            VEC_ADD(job->folder->arena, &job->record->outputs, file->name);
            any = true;
        }
    }
    return any;
}

static bool choose_outside(const struct job_files *job, const char *pattern, struct file_hashes *chosen)
{
    bool any = false;
    VEC_EACH (file, &job->record->outside) {
        if (!glob_covers(pattern, paths_absolute(&job->folder->paths, job->folder->arena, file->name)))
            continue;
        if (!file_hashes_find(chosen, file->name))
            VEC_ADD(job->folder->arena, chosen, *file);
        any = true;
    }
    file_hashes_sort(chosen);
    return any;
}

/* For a pattern that covers no file of the record's: an empty folder will do, and a file without a hash is too new. */
static bool check_unlisted(const struct job_files *job, const char *pattern, struct strings *missing,
                           struct error *error)
{
    const char *rest = path_below(job->folder->paths.dir, pattern);
    struct strings now = {0};
    if (job->again && !rest && (!expand_output(job, pattern, &now, error) || now.len))
        return now.len && fail_stale(job, now.items[0], error);
    if (files_look(job->table, id_of(job, pattern))->kind != FILE_FOLDER)
        VEC_ADD(job->folder->arena, missing,
                rest ? rest
                     : paths_show(&job->folder->paths, job->folder->arena,
                                  paths_name(&job->folder->paths, job->folder->arena, pattern)));
    return true;
}

static const char *list_names(struct arena *arena, const char *before, struct strings names)
{
    size_t more = names.len > MOST_NAMED ? names.len - MOST_NAMED : 0;
    names.len -= more;
    const char *joined = strings_join(arena, &names, ", ");
    struct buf line = {0};
    buf_puts(&line, before);
    text_add_printable(&line, joined, strlen(joined));
    if (more)
        buf_printf(&line, " and %zu more", more);
    return buf_finish(&line, arena);
}

/* A record has no hash for a file of its checkout that the `outputs` of its day did not name. */
static bool check_tree_outputs(const struct job_files *job, const char *pattern, struct error *error)
{
    struct strings now = {0};
    if (!job->again || hash_is_zero(job->record->tree) || !path_below(job->folder->paths.dir, pattern))
        return true;
    if (!expand_output(job, pattern, &now, error))
        return false;
    VEC_EACH (path, &now) {
        const char *name = path_below(job->folder->paths.dir, *path);
        if (name && path_below(JOB_TREE, name) && !file_hashes_find(&job->record->files, name))
            return fail_stale(job, *path, error);
    }
    return true;
}

bool job_files_choose_outputs(const struct job_files *job, const char **missing, struct error *error)
{
    struct strings absent = {0};
    struct file_hashes outside = {0};
    job->record->outputs = (struct strings){0};
    VEC_EACH (pattern, &job->folder->spec->outputs) {
        const char *rest = path_below(job->folder->paths.dir, *pattern);
        bool found = rest ? choose_inside(job, rest) : choose_outside(job, *pattern, &outside);
        if (!check_tree_outputs(job, *pattern, error) || (!found && !check_unlisted(job, *pattern, &absent, error)))
            return false;
    }
    if (!job->folder->spec->has_outputs)
        choose_inside(job, "");
    job->record->tree_is_made = !hash_is_zero(job->record->tree) && !job->folder->spec->has_outputs &&
                                file_exists(job_folder_path(job->folder, JOB_TREE));
    strings_sort_unique(&job->record->outputs);
    job->record->outside = outside;
    *missing = absent.len ? list_names(job->folder->arena, "it did not make ", absent) : NULL;
    const char *in_tree = absent.len ? path_join(job->folder->arena, JOB_TREE, absent.items[0]) : NULL;
    if (in_tree && !hash_is_zero(job->record->tree) && file_exists(job_folder_path(job->folder, in_tree)))
        *missing = arena_printf(job->folder->arena, "%s; 'outputs' starts at $dir, so write %s", *missing,
                                text_printable(job->folder->arena, in_tree));
    return true;
}

static const char *compare_with(const struct job_files *job, const struct field *other)
{
    struct strings faults = {0};
    struct map theirs = {0};
    for (size_t i = 0; i < other->value.len; i++)
        map_add(&theirs, other->value.fields[i].name, strlen(other->value.fields[i].name));
    bool *shared = ARENA_ARRAY(job->folder->arena, bool, other->value.len);
    VEC_EACH (name, &job->record->outputs) {
        uint32_t at = map_find(&theirs, *name, strlen(*name));
        struct hash_text ours = hash_format(file_hashes_find(&job->record->files, *name)->hash);
        if (at != NO_ID)
            shared[at] = true;
        if (at == NO_ID || !value_equal(other->value.fields[at].value, value_text(ours.text)))
            VEC_ADD(job->folder->arena, &faults,
                    arena_printf(job->folder->arena, "%s %s", *name, at == NO_ID ? "is extra" : "differs"));
    }
    for (size_t i = 0; i < other->value.len; i++)
        if (!shared[i])
            VEC_ADD(job->folder->arena, &faults,
                    arena_printf(job->folder->arena, "%s is missing", other->value.fields[i].name));
    map_release(&theirs);
    if (!faults.len && !other->value.len)
        VEC_ADD(job->folder->arena, &faults, "neither made a file to compare");
    return faults.len ? list_names(job->folder->arena,
                                   arena_printf(job->folder->arena, "not the same as %s: ", other->name), faults)
                      : NULL;
}

const char *job_files_compare(const struct job_files *job)
{
    const char *mismatch = NULL;
    for (size_t i = 0; i < job->folder->spec->same_as.len && !mismatch; i++)
        mismatch = compare_with(job, &job->folder->spec->same_as.fields[i]);
    return mismatch;
}

bool job_files_choose_made(const struct job_files *job, struct error *error)
{
    struct record *record = job->record;
    record->made = (struct strings){0};
    record->links_made = record->links.len && !job->folder->spec->has_outputs;
    VEC_EACH (name, &record->outputs)
        VEC_ADD(job->folder->arena, &record->made, *name);
    for (size_t i = 1; i < job->folder->logs.len; i++)
        if (file_hashes_find(&record->files, path_below(job->folder->paths.dir, job->folder->logs.items[i])))
            VEC_ADD(job->folder->arena, &record->made, path_below(job->folder->paths.dir, job->folder->logs.items[i]));
    for (size_t i = 0; i < record->copies.len; i++)
        if (file_hashes_find(&record->files, record->copies.fields[i].name))
            VEC_ADD(job->folder->arena, &record->made, record->copies.fields[i].name);
    strings_sort_unique(&record->made);
    for (size_t i = 0; job->again && i < record->made.len; i++)
        if (!job_files_verify(job, job_folder_path(job->folder, record->made.items[i]),
                              file_hashes_find(&record->files, record->made.items[i]), error))
            return false;
    for (size_t i = 0; job->again && i < record->outside.len; i++)
        if (!job_files_verify(job,
                              paths_absolute(&job->folder->paths, job->folder->arena, record->outside.items[i].name),
                              &record->outside.items[i], error))
            return false;
    return true;
}

void job_files_keep_identity(const struct job_files *job, const struct record *before)
{
    struct record *record = job->record;
    bool grew = record->links_made > before->links_made || record->made.len > before->made.len;
    VEC_EACH (name, &record->made)
        grew = grew || !strings_sorted_contain(&before->made, *name);
    bool shrank = record->links_made < before->links_made || record->made.len < before->made.len ||
                  record->outside.len < before->outside.len;
    if (grew || shrank)
        record->made_as = grew ? (struct hash){{0}} : job->folder->spec->observing.made_as;
}
