#include "store/index_entry.h"

#include "base/path.h"
#include "files/trees.h"
#include "store/store.h"

#include <fcntl.h>

static void add_file(struct files *files, struct arena *arena, struct index_entry *entry, enum file_role role,
                     const char *name, const struct file_hash *file)
{
    uint32_t id = files_id(files, name);
    const struct file *known = &files->states.items[id];
    /* A stat from the record must not push out a newer one. */
    if (file->stat.body && (!known->settled || known->stat.changed < file->stat.changed))
        files_learn(files, id, file->stat, file->hash);
    VEC_ADD(arena, &entry->files, {.id = id, .role = role, .hash = file->hash});
}

static void add_files(struct files *files, struct arena *arena, struct index_entry *entry, enum file_role role,
                      const struct file_hashes *list)
{
    VEC_EACH (file, list)
        add_file(files, arena, entry, role, file->name, file);
}

/* Only a file that no other result shares can tell this folder from others: no link, and no twin's (store/archive.h).
 */
static bool has_own_file(const struct files *files, struct arena *arena, const char *folder,
                         const struct record *record)
{
    struct stat status;
    VEC_EACH (name, &record->made)
        if (fstatat(files->output_fd, path_join(arena, folder, *name), &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) && status.st_nlink == 1)
            return true;
    return false;
}

void index_entry_from_record(struct files *files, struct arena *arena, const char *folder, const struct record *record,
                             struct index_entry *entry)
{
    *entry = (struct index_entry){
        .run_key = record->run_key,
        .read_key = record_reading(record->read_key, record->units),
        .made = record_made_hash(record),
        .pair = record->pair,
        .result = record->result,
        .unchecked = record->unchecked,
        .depfile_missing = record->depfile_missing,
        .ended_by = record->ended_by,
        .ended_limit = record->ended_limit,
        .observation = record->observation,
    };
    const struct file_hash none = {0};
    const char *inside = path_join(arena, "@", folder);
    VEC_EACH (name, &record->made)
        add_file(files, arena, entry, ROLE_MADE, path_join(arena, inside, *name),
                 file_hashes_find(&record->files, *name));
    /* Rows are read from the record, and a failure is so rare that one more stat costs nothing. */
    if (!has_own_file(files, arena, folder, record) || record->has_rows || record->result.reason)
        add_file(files, arena, entry, ROLE_RECORD, path_join(arena, inside, JOB_RECORD), &none);
    if (record->tree_is_made)
        add_file(files, arena, entry, ROLE_TREE, path_join(arena, inside, JOB_TREE), &none);
    add_files(files, arena, entry, ROLE_OUTSIDE, &record->outside);
    add_files(files, arena, entry, ROLE_DEPFILE, &record->depfile);
    if (!record->result.ran)
        add_files(files, arena, entry, ROLE_READ, &record->read);
    VEC_EACH (name, &record->written)
        add_file(files, arena, entry, ROLE_WRITTEN, *name, &none);
    VEC_EACH (name, &record->spoiled)
        add_file(files, arena, entry, ROLE_SPOILED, *name, &none);
    VEC_EACH (name, &record->own)
        add_file(files, arena, entry, ROLE_OWN, *name, &none);
}

static bool has_stat(const struct index_file *file)
{
    return file->role == ROLE_MADE || file->role == ROLE_RECORD;
}

void index_entry_take_stats(struct files *files, struct index_entry *entry)
{
    VEC_EACH (file, &entry->files)
        if (has_stat(file))
            file->stat = files_look(files, file->id)->stat;
}

bool index_entry_stats_hold(struct files *files, const struct index_entry *entry)
{
    VEC_EACH (file, &entry->files)
        if (has_stat(file) && (!file->stat.body || !file_stat_equal(file->stat, files_look(files, file->id)->stat)))
            return false;
    return true;
}

static void result_codec(struct codec *codec, struct result *result)
{
    codec_fixed(codec, &result->id);
    codec_text(codec, &result->status);
    codec_optional_text(codec, &result->reason);
    codec_text(codec, &result->host);
    codec_optional_text(codec, &result->device);
    codec_bool(codec, &result->expected);
    codec_bool(codec, &result->transient);
    codec_bool(codec, &result->ran);
    uint32_t observed = result->observed;
    codec_u32(codec, &observed);
    result->observed = (uint8_t)observed;
    codec_int(codec, &result->returncode);
    codec_double(codec, &result->started);
    codec_double(codec, &result->seconds);
    codec_double(codec, &result->user_seconds);
    codec_double(codec, &result->system_seconds);
    codec_i64(codec, &result->max_rss_kb);
    codec_value(codec, &result->values);
}

void index_entry_codec(struct codec *codec, struct index_entry *entry)
{
    int64_t pair = (int64_t)entry->pair;
    codec_hash(codec, &entry->run_key);
    codec_hash(codec, &entry->read_key);
    codec_hash(codec, &entry->made);
    codec_i64(codec, &pair);
    entry->pair = (uint64_t)pair;
    result_codec(codec, &entry->result);
    codec_bool(codec, &entry->depfile_missing);
    bool unchecked = entry->unchecked.changed != 0;
    codec_bool(codec, &unchecked);
    if (unchecked)
        file_stat_codec(codec, &entry->unchecked);
    observation_codec(codec, &entry->observation);
    codec_optional_text(codec, &entry->ended_by);
    if (entry->ended_by)
        codec_text(codec, &entry->ended_limit);
    CODEC_LENGTH(codec, &entry->files);
    VEC_EACH (file, &entry->files) {
        codec_u32(codec, &file->id);
        codec_u32(codec, &file->role);
        codec_hash(codec, &file->hash);
        if (has_stat(file))
            file_stat_codec(codec, &file->stat);
    }
}
