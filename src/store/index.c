#include "store/index.h"

#include "base/file.h"
#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char HEADER[] = "xbench index 3\n";

/* A file's id is the count of TAG_FILE entries before its own. */
enum tag { TAG_FILE, TAG_HASH, TAG_JOB, TAG_MEMO };

enum { TOLERATED_WASTE = 1000, BYTES_FOR_A_FILE = 120, BYTES_FOR_A_JOB = 240, LOADED_AT_A_TIME = 32 };

/* The mapping is let go after this many entries have been read, so that only a part of it is ever resident. */
enum { READS_BEFORE_EVICTING = 16 * 1024 };

struct packed {
    union {
        const char *data;
        off_t offset;
    };
    uint32_t len;
    enum { FORGOTTEN, MAPPED, UNSAVED, WRITTEN } place; /* UNSAVED owns its data; WRITTEN is at `offset` in the file */
};

struct index_memo {
    struct hash hash;
    bool unsaved;
};

struct index {
    struct arena *arena;
    const char *path;
    struct files *files;
    struct journal journal;
    struct map job_names, memo_names;
    VEC(struct packed) jobs;
    VEC(struct index_memo) memos;
    size_t saved_files, saved_entries;
    uint32_t last_found, reads;
    int fd;     /* of the file, once something has been written to it; else -1 */
    bool whole; /* the file can be appended to */
};

static void replace(struct packed *packed, struct packed with)
{
    if (packed->place == UNSAVED)
        free((void *)packed->data);
    *packed = with;
}

static void close_file(struct index *index)
{
    if (index->fd >= 0)
        close(index->fd);
    index->fd = -1;
}

static void count_read(struct index *index)
{
    if (++index->reads % READS_BEFORE_EVICTING == 0)
        index_evict(index);
}

static void release(void *object)
{
    struct index *index = object;
    VEC_EACH (packed, &index->jobs)
        replace(packed, (struct packed){0});
    close_file(index);
    map_release(&index->job_names);
    map_release(&index->memo_names);
    VEC_RELEASE(&index->jobs);
    VEC_RELEASE(&index->memos);
}

/* The name is copied into the arena, if there is one. */
static void set_job(struct index *index, struct arena *arena, const char *name, size_t len, struct packed packed)
{
    uint32_t id = map_intern(&index->job_names, arena, name, len);
    if (id == index->jobs.len)
        VEC_PUSH(&index->jobs, packed);
    else
        replace(&index->jobs.items[id], packed);
}

static void set_memo(struct index *index, const char *name, struct index_memo memo)
{
    uint32_t id = map_intern(&index->memo_names, index->arena, name, strlen(name));
    if (id == index->memos.len)
        VEC_PUSH(&index->memos, memo);
    else
        index->memos.items[id] = memo;
}

static void hash_codec(struct codec *codec, struct file *file)
{
    bool settled = file->settled;
    codec_bool(codec, &settled);
    if (!settled)
        return;
    file_stat_codec(codec, &file->stat);
    codec_hash(codec, &file->hash);
    file->hashed = file->settled = true;
}

static void take_hash(struct file *file, const struct file *stored)
{
    file->stat = stored->stat;
    file->hash = stored->hash;
    file->hashed = file->settled = stored->settled;
}

static bool load_entry(struct index *index, const char *data, size_t size)
{
    struct codec codec = codec_unpacking(data, size, NULL);
    struct files *files = index->files;
    uint64_t tag = unpack_number(&codec.in), id = tag == TAG_HASH ? unpack_number(&codec.in) : files->states.len;
    size_t len = 0;
    const char *name = tag == TAG_HASH ? "" : unpack_bytes(&codec.in, &len);
    struct file file = {0};
    if (tag == TAG_FILE || tag == TAG_HASH)
        hash_codec(&codec, &file);
    else if (tag == TAG_MEMO)
        codec_hash(&codec, &file.hash);
    if (codec.in.failed || tag > TAG_MEMO || (tag == TAG_FILE && files_intern(files, name, len) != id))
        return false;
    if (tag == TAG_JOB)
        set_job(index, NULL, name, len, (struct packed){{codec.in.at}, (uint32_t)(codec.in.end - codec.in.at), MAPPED});
    else if (tag == TAG_MEMO)
        set_memo(index, name, (struct index_memo){file.hash, false});
    else if (id < files->states.len)
        take_hash(&files->states.items[id], &file);
    else
        return false;
    return true;
}

static void prefetch_entry(const struct index *index, const char *data, size_t size)
{
    struct unpacker in = unpack_start(data, size);
    uint64_t tag = unpack_number(&in);
    size_t len = 0;
    const char *name = tag == TAG_FILE || tag == TAG_JOB ? unpack_bytes(&in, &len) : NULL;
    if (name)
        map_prefetch(tag == TAG_FILE ? &index->files->names : &index->job_names, name, len);
}

/* A few at a time, so that the waits for their places in the maps overlap. False at the end. */
static bool load_some(struct index *index, struct journal *journal)
{
    const char *entries[LOADED_AT_A_TIME];
    size_t sizes[LOADED_AT_A_TIME], count = 0;
    for (; count < LOADED_AT_A_TIME && journal_next(journal, &entries[count], &sizes[count]); count++)
        prefetch_entry(index, entries[count], sizes[count]);
    for (size_t i = 0; index->whole && i < count; i++, index->saved_entries++, count_read(index))
        index->whole = load_entry(index, entries[i], sizes[i]);
    return count == LOADED_AT_A_TIME;
}

struct index *index_load(struct arena *arena, const char *path, struct files *files)
{
    struct index *index = ARENA_NEW(arena, struct index);
    *index = (struct index){.arena = arena, .path = arena_strdup(arena, path), .files = files, .fd = -1};
    arena_defer(arena, release, index);
    struct journal journal;
    index->whole = journal_open(arena, path, HEADER, &journal);
    map_reserve(&files->names, (size_t)(journal.end - journal.at) / BYTES_FOR_A_FILE);
    map_reserve(&index->job_names, (size_t)(journal.end - journal.at) / BYTES_FOR_A_JOB);
    index->journal = journal;
    while (index->whole && load_some(index, &journal))
        continue;
    index->whole = index->whole && journal.at == journal.end;
    index->saved_files = files->states.len;
    return index;
}

void index_evict(const struct index *index)
{
    journal_evict(&index->journal);
}

void index_close(struct index *index)
{
    journal_close(&index->journal);
    close_file(index);
}

/* NULL if the entry is gone. It lasts as long as the arena, whatever is put meanwhile. */
static const char *bytes_of(struct index *index, uint32_t id, struct arena *arena)
{
    struct packed packed = index->jobs.items[id];
    count_read(index);
    if (packed.place == UNSAVED)
        return arena_copy(arena, packed.data, packed.len);
    if (packed.place != WRITTEN)
        return packed.data;
    char *bytes = arena_alloc(arena, packed.len);
    return pread(index->fd, bytes, packed.len, packed.offset) == packed.len ? bytes : NULL;
}

static bool unpack_job(struct index *index, uint32_t id, struct arena *arena, struct index_entry *entry)
{
    const char *bytes = bytes_of(index, id, arena);
    if (!bytes)
        return false;
    struct codec codec = codec_unpacking(bytes, index->jobs.items[id].len, arena);
    *entry = (struct index_entry){0};
    index_entry_codec(&codec, entry);
    VEC_EACH (file, &entry->files)
        if (file->id >= index->files->states.len || file->role > ROLE_OWN)
            return false;
    return !codec.in.failed && entry->result.values.kind == VALUE_MAP;
}

bool index_get(struct index *index, const char *job, struct arena *arena, struct index_entry *entry)
{
    uint32_t id = map_find_near(&index->job_names, job, strlen(job), &index->last_found);
    return id != NO_ID && unpack_job(index, id, arena, entry);
}

void index_put(struct index *index, const char *job, const struct index_entry *entry)
{
    struct buf bytes = {0};
    struct codec codec = codec_packing(&bytes);
    struct index_entry copy = *entry;
    index_entry_codec(&codec, &copy);
    uint32_t id = map_find(&index->job_names, job, strlen(job));
    struct arena scratch = {0};
    const char *old = id != NO_ID && index->jobs.items[id].len == bytes.len ? bytes_of(index, id, &scratch) : NULL;
    if (!old || memcmp(old, bytes.data, bytes.len) != 0)
        set_job(index, index->arena, job, strlen(job),
                (struct packed){{memcpy(xmalloc(bytes.len), bytes.data, bytes.len)}, (uint32_t)bytes.len, UNSAVED});
    arena_release(&scratch);
    buf_release(&bytes);
}

bool index_forget(struct index *index, const char *job, struct error *error)
{
    set_job(index, index->arena, job, strlen(job), (struct packed){0});
    if (index->saved_entries && unlink(index->path) != 0 && errno != ENOENT)
        return FAIL_SYSTEM(error, "cannot remove %s", index->path);
    index->whole = false;
    index->saved_entries = 0;
    return true;
}

struct hash index_memo(const struct index *index, const char *name)
{
    uint32_t id = map_find(&index->memo_names, name, strlen(name));
    return id == NO_ID ? (struct hash){{0}} : index->memos.items[id].hash;
}

void index_set_memo(struct index *index, const char *name, struct hash hash)
{
    if (!hash_equal(index_memo(index, name), hash))
        set_memo(index, name, (struct index_memo){hash, true});
}

struct writing {
    struct index *index;
    struct buf out;
    size_t entries;
    bool all;
    off_t offset;      /* where `out` goes in the file */
    uint32_t *new_ids; /* when files are renumbered; NO_ID for one that is dropped */
};

static size_t begin(struct writing *writing, enum tag tag)
{
    size_t start = journal_begin(&writing->out);
    pack_number(&writing->out, tag);
    writing->entries++;
    return start;
}

/* A memo that vouches for files is cleared before their new hashes and set after them, so that no prefix has it wrong.
 */
static void write_memos(struct writing *writing, bool clearing)
{
    struct index *index = writing->index;
    for (size_t i = 0; i < index->memos.len; i++) {
        struct index_memo *memo = &index->memos.items[i];
        if (writing->all ? clearing : !memo->unsaved)
            continue;
        size_t start = begin(writing, TAG_MEMO);
        pack_text(&writing->out, index->memo_names.keys.items[i].data);
        pack_hash(&writing->out, clearing ? (struct hash){{0}} : memo->hash);
        journal_end(&writing->out, start);
        memo->unsaved = clearing;
    }
}

static void write_files(struct writing *writing)
{
    struct files *files = writing->index->files;
    struct codec codec = codec_packing(&writing->out);
    for (uint32_t id = 0; id < files->states.len; id++) {
        struct file *file = &files->states.items[id];
        bool is_new = writing->all || id >= writing->index->saved_files;
        if ((!is_new && !file->unsaved) || (writing->new_ids && writing->new_ids[id] == NO_ID))
            continue;
        size_t start = begin(writing, is_new ? TAG_FILE : TAG_HASH);
        if (is_new)
            pack_text(&writing->out, files_name(files, id));
        else
            pack_number(&writing->out, id);
        hash_codec(&codec, file);
        journal_end(&writing->out, start);
        file->unsaved = false;
    }
    writing->index->saved_files = files->states.len;
}

static bool renumber(const struct writing *writing, uint32_t job, struct arena *arena, struct index_entry *entry)
{
    if (!unpack_job(writing->index, job, arena, entry))
        return false;
    VEC_EACH (file, &entry->files)
        if ((file->id = writing->new_ids[file->id]) == NO_ID)
            return false;
    return true;
}

static void write_jobs(struct writing *writing)
{
    struct index *index = writing->index;
    struct codec codec = codec_packing(&writing->out);
    struct arena scratch = {0};
    for (uint32_t id = 0; id < index->jobs.len; id++, arena_reset(&scratch)) {
        struct packed *packed = &index->jobs.items[id];
        struct index_entry entry;
        if (!writing->all && packed->place != UNSAVED)
            continue;
        const char *bytes = bytes_of(index, id, &scratch);
        if (!bytes || (writing->new_ids && !renumber(writing, id, &scratch, &entry))) {
            replace(packed, (struct packed){0});
            continue;
        }
        size_t start = begin(writing, TAG_JOB);
        pack_text(&writing->out, index->job_names.keys.items[id].data);
        struct packed written = {.offset = writing->offset + (off_t)writing->out.len, packed->len, WRITTEN};
        if (writing->new_ids)
            index_entry_codec(&codec, &entry);
        else
            buf_add(&writing->out, bytes, packed->len);
        journal_end(&writing->out, start);
        replace(packed, writing->new_ids ? (struct packed){0} : written);
    }
    arena_release(&scratch);
}

static bool is_of_no_use(const struct file *file)
{
    return file->epoch && file->kind == FILE_ABSENT && !file->observed;
}

/* New ids for the files, if so much of the index is waste that it should be written afresh; else NULL. */
static uint32_t *plan_compaction(const struct index *index)
{
    const struct files *files = index->files;
    size_t useful = index->jobs.len + index->memos.len;
    VEC_EACH (file, &files->states)
        useful += !is_of_no_use(file);
    if (index->saved_entries < useful + useful / 2 + TOLERATED_WASTE)
        return NULL;
    uint32_t *new_ids = xcalloc(files->states.len, sizeof *new_ids), next = 0;
    for (size_t id = 0; id < files->states.len; id++)
        new_ids[id] = is_of_no_use(&files->states.items[id]) ? NO_ID : next++;
    return new_ids;
}

bool index_flush(struct index *index, bool last, struct error *error)
{
    struct writing writing = {.index = index, .new_ids = last ? plan_compaction(index) : NULL};
    struct stat status;
    writing.all = !index->whole || writing.new_ids || stat(index->path, &status) != 0;
    if (writing.all)
        buf_puts(&writing.out, HEADER);
    else
        writing.offset = status.st_size;
    write_memos(&writing, true);
    write_files(&writing);
    write_jobs(&writing);
    write_memos(&writing, false);
    if (writing.all)
        index->whole = file_replace(index->path, writing.out.data, writing.out.len, FILE_NO_SYNC, error);
    else if (writing.entries)
        index->whole = journal_append(index->path, &writing.out, error);
    if (writing.entries) {
        close_file(index);
        index->fd = index->whole ? open(index->path, O_RDONLY | O_CLOEXEC) : -1;
    }
    index->saved_entries = (writing.all && index->whole ? 0 : index->saved_entries) + writing.entries;
    buf_release(&writing.out);
    free(writing.new_ids);
    return index->whole;
}
