#include "store/index_entry.h"

#include "base/path.h"
#include "store/store.h"

static void add_file(struct files *files, struct arena *arena, struct entry *entry, enum file_role role,
                     const char *name, const struct file_hash *file)
{
    uint32_t id = files_id(files, name);
    const struct file *known = &files->states.items[id];
    /* A mark from the record must not push out a newer one. */
    if (file->mark.body && (!known->settled || known->mark.changed < file->mark.changed))
        files_learn(files, id, file->mark, file->hash);
    VEC_ADD(arena, &entry->files, {.id = id, .role = role, .hash = file->hash});
}

static void add_files(struct files *files, struct arena *arena, struct entry *entry, enum file_role role,
                      const struct file_hashes *list)
{
    VEC_EACH (file, list)
        add_file(files, arena, entry, role, file->name, file);
}

void entry_from_record(struct files *files, struct arena *arena, const char *folder, const struct record *record,
                       struct entry *entry)
{
    *entry = (struct entry){
        .run_key = record->run_key,
        .read_key = record->read_key,
        .made = record_made_hash(record),
        .pair = record->pair,
        .result = record->result,
        .depfile_missing = record->depfile_missing,
        .ended_by = record->ended_by,
        .ended_limit = record->ended_limit,
    };
    const struct file_hash none = {0};
    const char *inside = path_join(arena, "@", folder);
    VEC_EACH (name, &record->made)
        add_file(files, arena, entry, ROLE_MADE, path_join(arena, inside, *name),
                 file_hashes_find(&record->files, *name));
    /* Rows are read from the record, and a failure is so rare that one more stat costs nothing. */
    if (!record->made.len || record->has_rows || record->result.reason)
        add_file(files, arena, entry, ROLE_RECORD, path_join(arena, inside, JOB_RECORD), &none);
    add_files(files, arena, entry, ROLE_OUTSIDE, &record->outside);
    add_files(files, arena, entry, ROLE_DEPFILE, &record->depfile);
    if (!record->result.ran)
        add_files(files, arena, entry, ROLE_READ, &record->read);
    VEC_EACH (name, &record->spoiled)
        add_file(files, arena, entry, ROLE_SPOILED, *name, &none);
}

static bool has_mark(const struct entry_file *file)
{
    return file->role == ROLE_MADE || file->role == ROLE_RECORD;
}

void entry_take_marks(struct files *files, struct entry *entry)
{
    VEC_EACH (file, &entry->files)
        if (has_mark(file))
            file->mark = files_look(files, file->id)->mark;
}

bool entry_marks_hold(struct files *files, const struct entry *entry)
{
    VEC_EACH (file, &entry->files)
        if (has_mark(file) && (!file->mark.body || !mark_equal(file->mark, files_look(files, file->id)->mark)))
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
    codec_int(codec, &result->returncode);
    codec_double(codec, &result->started);
    codec_double(codec, &result->seconds);
    codec_double(codec, &result->user_seconds);
    codec_double(codec, &result->system_seconds);
    codec_i64(codec, &result->max_rss_kb);
    codec_value(codec, &result->values);
}

void entry_codec(struct codec *codec, struct entry *entry)
{
    int64_t pair = (int64_t)entry->pair;
    codec_hash(codec, &entry->run_key);
    codec_hash(codec, &entry->read_key);
    codec_hash(codec, &entry->made);
    codec_i64(codec, &pair);
    entry->pair = (uint64_t)pair;
    result_codec(codec, &entry->result);
    codec_bool(codec, &entry->depfile_missing);
    codec_optional_text(codec, &entry->ended_by);
    if (entry->ended_by)
        codec_text(codec, &entry->ended_limit);
    CODEC_LENGTH(codec, &entry->files);
    VEC_EACH (file, &entry->files) {
        codec_u32(codec, &file->id);
        codec_u32(codec, &file->role);
        codec_hash(codec, &file->hash);
        if (has_mark(file))
            mark_codec(codec, &file->mark);
    }
}
