/* The index, records, the ledger, file hashes and folded paths. */
#include "unit.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "store/index.h"
#include "store/published.h"

#include <math.h>
#include <unistd.h>

enum { JOBS = 4 };

struct opened {
    struct arena arena;
    struct files *files;
    struct index *index;
};

static void open_index(struct scratch *scratch, struct opened *opened)
{
    *opened = (struct opened){0};
    opened->files =
        files_new(&opened->arena, &(struct paths){scratch_root(scratch), scratch_path(scratch, "out"), NULL});
    opened->index = index_load(&opened->arena, scratch_path(scratch, "index"), opened->files);
}

static const char *job_name(struct opened *opened, int job)
{
    return arena_printf(&opened->arena, "cell%d/go", job);
}

/* Everything in an entry follows from its job and its version, so any mixture shows. */
static void put_job(struct opened *opened, int job, int version)
{
    const char *name = arena_printf(&opened->arena, "@/%s/made%d", job_name(opened, job), version);
    struct index_file file = {files_id(opened->files, name), ROLE_MADE, hash_bytes(name, strlen(name)), {1, version}};
    files_learn(opened->files, file.id, file.stat, file.hash);
    struct index_entry entry = {
        .run_key = file.hash,
        .result = {.status = "pass", .host = "h", .returncode = version, .values = value_map(NULL, 0)},
        .files = {&file, 1, 1},
    };
    index_put(opened->index, job_name(opened, job), &entry);
}

/* The entry's version, or 0 if there is none. */
static int check_job(struct opened *opened, int job)
{
    struct index_entry entry;
    if (!index_get(opened->index, job_name(opened, job), &opened->arena, &entry))
        return 0;
    const char *name = arena_printf(&opened->arena, "@/%s/made%d", job_name(opened, job), entry.result.returncode);
    assert_int_equal(entry.files.len, 1);
    assert_string_equal(files_name(opened->files, entry.files.items[0].id), name);
    assert_true(hash_equal(entry.run_key, hash_bytes(name, strlen(name))));
    assert_true(hash_equal(opened->files->states.items[entry.files.items[0].id].hash, entry.run_key));
    return entry.result.returncode;
}

static void flush_and_close(struct opened *opened)
{
    struct error error;
    assert_true(index_flush(opened->index, true, &error));
    arena_release(&opened->arena);
}

static struct buf two_runs(struct scratch *scratch)
{
    struct opened opened;
    for (int version = 1; version <= 2; version++) {
        open_index(scratch, &opened);
        for (int job = 0; job < JOBS; job++)
            put_job(&opened, job, version);
        index_set_memo(opened.index, "memo", hash_bytes(&version, sizeof version));
        flush_and_close(&opened);
    }
    struct buf bytes = {0};
    struct error error;
    assert_true(file_read(scratch_path(scratch, "index"), SIZE_MAX, &bytes, &error));
    return bytes;
}

/* Returns the sum of the versions that were found, and checks that the index can be written and read again. */
static int check_damaged(struct scratch *scratch, const char *bytes, size_t len)
{
    struct opened opened;
    unlink(scratch_path(scratch, "index"));
    scratch_write_bytes(scratch, "index", bytes, len);
    open_index(scratch, &opened);
    int found = 0;
    for (int job = 0; job < JOBS; job++)
        found += check_job(&opened, job);
    /* A memo speaks of the files as they were when it was set. */
    if (hash_equal(index_memo(opened.index, "memo"), hash_bytes(&(int){1}, sizeof(int))))
        assert_int_equal(opened.files->states.len, JOBS);
    put_job(&opened, 0, 3);
    flush_and_close(&opened);
    open_index(scratch, &opened);
    assert_int_equal(check_job(&opened, 0), 3);
    arena_release(&opened.arena);
    return found;
}

static void an_index_cut_at_any_byte_keeps_what_came_before(void **state)
{
    struct buf bytes = two_runs(*state);
    int before = 0;
    for (size_t len = 0; len <= bytes.len; len++) {
        int found = check_damaged(*state, bytes.data, len);
        assert_in_range(found, before, before + 1);
        before = found;
    }
    assert_int_equal(before, 2 * JOBS);
    buf_release(&bytes);
}

static void an_index_with_any_byte_changed_gives_nothing_wrong(void **state)
{
    struct buf bytes = two_runs(*state);
    for (size_t at = 0; at < bytes.len; at++) {
        bytes.data[at] ^= 0x21;
        check_damaged(*state, bytes.data, bytes.len);
        bytes.data[at] ^= 0x21;
    }
    buf_release(&bytes);
}

static void a_forgotten_entry_cannot_come_back(void **state)
{
    struct buf bytes = two_runs(*state);
    struct opened opened;
    struct error error;
    open_index(*state, &opened);
    assert_true(index_forget(opened.index, job_name(&opened, 1), &error));
    assert_false(file_exists(scratch_path(*state, "index")));
    flush_and_close(&opened);
    open_index(*state, &opened);
    assert_int_equal(check_job(&opened, 1), 0);
    assert_int_equal(check_job(&opened, 2), 2);
    arena_release(&opened.arena);
    buf_release(&bytes);
}

static void an_index_of_mostly_waste_is_written_afresh(void **state)
{
    struct opened opened;
    struct stat status;
    open_index(*state, &opened);
    for (int version = 1; version <= 2000; version++)
        put_job(&opened, version % JOBS, version);
    flush_and_close(&opened);
    scratch_write(*state, "out/cell0/go/made2000", "");
    open_index(*state, &opened);
    files_look_all(opened.files);
    put_job(&opened, 0, 2000);
    flush_and_close(&opened);
    assert_int_equal(stat(scratch_path(*state, "index"), &status), 0);
    assert_in_range(status.st_size, 100, 500);
    open_index(*state, &opened);
    assert_int_equal(check_job(&opened, 0), 2000);
    assert_int_equal(check_job(&opened, 1), 0);
    arena_release(&opened.arena);
}

static void the_hash_of_a_new_file_is_not_remembered(void **state)
{
    struct stat status;
    const char *path = scratch_write(*state, "in", "1");
    assert_int_equal(stat(path, &status), 0);
    status.st_ctim.tv_sec += 60;
    assert_false(file_stat_is_settled(path, &status));
    status.st_ctim.tv_sec -= 3600;
    assert_true(file_stat_is_settled(path, &status));

    struct opened opened;
    struct hash hash;
    struct error error;
    open_index(*state, &opened);
    uint32_t id = files_id(opened.files, "in");
    assert_true(files_hash(opened.files, id, &hash, &error));
    files_observe(opened.files, id);
    assert_false(files_observed_changed(opened.files));
    scratch_write(*state, "in", "2");
    assert_true(files_observed_changed(opened.files));
    assert_true(files_hash(opened.files, id, &hash, &error));
    assert_true(hash_equal(hash, hash_bytes("2", 1)));
    assert_false(files_hash(opened.files, files_id(opened.files, "absent"), &hash, &error));
    assert_string_equal(error.message, "cannot read absent: No such file or directory");
    arena_release(&opened.arena);
}

static void a_record_gives_back_what_was_put_in(void **state)
{
    const struct field values[] = {
        {"nan", value_float(NAN)},
        {"padded", {.kind = VALUE_INT, .integer = 7, .text = "007"}},
        {"spelled", number_type_scalar("3.10", 4)},
        {"whole", value_float(2)},
        {"least", value_int(INT64_MIN)},
        {"bytes", value_text("\xff \xee\xbe\x80 é")},
        {"none", value_null()},
    };
    struct file_hash file = {"a b/\xfe", hash_bytes("", 0), {5, -9}, true};
    struct record put = {.result = {.status = "oom", .host = "h", .returncode = -11, .values = value_map(values, 7)}};
    put.files = (struct file_hashes){&file, 1, 1};
    struct record got;
    struct arena arena = {0};
    struct error error;
    assert_int_equal(record_load(&arena, scratch_root(*state), &got, &error), RECORD_ABSENT);
    assert_true(record_write(scratch_root(*state), &put, true, &error));
    assert_int_equal(record_load(&arena, scratch_root(*state), &got, &error), RECORD_WHOLE);
    assert_string_equal(value_string(&arena, got.result.values), value_string(&arena, put.result.values));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(got.result.values.fields[i].value.kind, values[i].value.kind);
    assert_int_equal(got.result.returncode, -11);
    assert_string_equal(got.files.items[0].name, file.name);
    assert_true(file_stat_equal(got.files.items[0].stat, file.stat));
    arena_release(&arena);
}

static void a_ledger_knows_the_last_owner_also_after_a_torn_write(void **state)
{
    const char *path = scratch_path(*state, "ledger"), *names[] = {"@/a", "@/b"};
    struct arena arena = {0};
    struct error error;
    struct stat status;
    struct published *published = published_load(&arena, path);
    assert_true(published_enter(published, "second", &(struct holding){0}, &error));
    assert_true(published_enter(published, "first", &(struct holding){.files = {names, 2, 2}}, &error));
    assert_true(published_enter(published, "second", &(struct holding){.files = {names, 1, 1}}, &error));
    assert_true(published_enter(published, "third", &(struct holding){.files = {names, 2, 2}}, &error));
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(truncate(path, status.st_size - 1), 0);
    assert_true(published_enter(published_load(&arena, path), "fourth", &(struct holding){0}, &error));
    published = published_load(&arena, path);
    assert_string_equal(published_owner(published, "@/a"), "second");
    assert_string_equal(published_owner(published, "@/b"), "first");
    assert_null(published_owner(published, "@/c"));
    arena_release(&arena);
}

static void paths_fold_and_unfold(void **state)
{
    (void)state;
    const struct paths paths = {"/p", "/p/out", "/p/out/c/go"};
    const char *const cases[][2] = {
        {"-I/p/src:/p", "-I@root@/src:@root@"},
        {"/p/out/c/go/x /p/out/c/go.2", "@dir@/x @output@/c/go.2"},
        {"/p2 /p.old me@root@", "/p2 /p.old me@@root@@"},
    };
    const char *const names[][2] = {{"/p/a", "a"}, {"/p/out/c", "@/c"}, {"/p/@/c", "./@/c"}, {"/q", "/q"}, {"/p", "."}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(paths_fold(&paths, &arena, cases[i][0]), cases[i][1]);
        assert_string_equal(paths_unfold(&paths, &arena, cases[i][1]), cases[i][0]);
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(paths_name(&paths, &arena, names[i][0]), names[i][1]);
        assert_string_equal(paths_absolute(&paths, &arena, names[i][1]), names[i][0]);
    }
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(an_index_cut_at_any_byte_keeps_what_came_before),
        scratch_unit_test(an_index_with_any_byte_changed_gives_nothing_wrong),
        scratch_unit_test(a_forgotten_entry_cannot_come_back),
        scratch_unit_test(an_index_of_mostly_waste_is_written_afresh),
        scratch_unit_test(the_hash_of_a_new_file_is_not_remembered),
        scratch_unit_test(a_record_gives_back_what_was_put_in),
        scratch_unit_test(a_ledger_knows_the_last_owner_also_after_a_torn_write),
        cmocka_unit_test(paths_fold_and_unfold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
