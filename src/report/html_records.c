#include "report/html_records.h"

#include "base/file.h"
#include "base/map.h"
#include "base/pack.h"
#include "base/text.h"
#include "store/journal.h"
#include "store/store.h"

#include <strings.h>

/* The file is a journal. An entry has a key, which is a result's id and its job's name, and then the texts. */
struct html_records {
    const struct plan *plan;
    const char *path;
    struct journal journal;
    struct map keys;
    VEC(struct unpacker) texts; /* for each key */
    uint32_t last;
    struct buf key, next_file;
    bool has_news;
};

static const char *printable(struct arena *arena, const char *text)
{
    return text ? text_printable(arena, text) : NULL;
}

/* A tab stands for the cell's folder, so that many jobs have the same text. NULL if the text is empty. */
static const char *with_tabs(const struct graph *graph, uint32_t job, const char *text, struct arena *arena)
{
    const char *cell = graph_cell(graph, job)->name;
    const char *folder = arena_printf(arena, "%s/%s/", graph->recipe->output, cell);
    struct buf out = {0};
    for (const char *found; cell[0] && (found = strstr(text, folder)); text = found + strlen(folder)) {
        buf_add(&out, text, (size_t)(found - text));
        buf_putc(&out, '\t');
    }
    buf_puts(&out, text);
    text = buf_finish(&out, arena);
    return text[0] ? text : NULL;
}

static const char *command_of(const struct graph *graph, uint32_t job, const struct record *record, struct arena *arena)
{
    struct buf words = {0};
    VEC_EACH (word, &record->argv) {
        buf_puts(&words, words.len ? " " : "");
        text_add_shell_word(&words, *word);
    }
    return with_tabs(graph, job, buf_finish(&words, arena), arena);
}

/* The page is made to be sent to others. */
static bool looks_secret(const char *variable)
{
    static const char *const words[] = {"TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS", "KEY"};
    size_t len = strlen(variable);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (len >= strlen(words[i]) && strcasecmp(variable + len - strlen(words[i]), words[i]) == 0)
            return true;
    return false;
}

static void add_line(struct buf *lines, const char *start, const char *word)
{
    buf_puts(lines, lines->len ? "\n" : "");
    text_add_printable(lines, start, strlen(start));
    if (word)
        text_add_shell_word(lines, word);
}

/* From the record, since the recipe may say something else by now. */
static const char *settings_of(const struct graph *graph, uint32_t job, const struct record *record,
                               struct arena *arena)
{
    static const char *const shown[][2] = {{"cwd", "cd "}, {"stdin", "<"}, {"stdout", ">"}, {"stderr", "2>"}};
    const struct recipe *recipe = graph->recipe;
    struct paths paths = {recipe->root, recipe->output, graph_job_path(graph, job, recipe->output, arena)};
    struct value command = value_get(record->parts, "command");
    struct value env = paths_unfold_value(&paths, arena, value_get(command, "env"));
    struct buf lines = {0};
    for (size_t i = 0; env.kind == VALUE_MAP && i < env.len; i++) {
        const struct field *variable = &env.fields[i];
        if (variable->value.kind != VALUE_TEXT)
            add_line(&lines, "unset ", variable->name);
        else if (looks_secret(variable->name))
            add_line(&lines, arena_printf(arena, "%s=(hidden)", variable->name), NULL);
        else
            add_line(&lines, arena_printf(arena, "%s=", variable->name), variable->value.text);
    }
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        struct value path = value_get(command, shown[i][0]);
        if (path.kind == VALUE_TEXT)
            add_line(&lines, shown[i][1], paths_unfold(&paths, arena, path.text));
    }
    return with_tabs(graph, job, buf_finish(&lines, arena), arena);
}

static bool read_record(const struct plan *plan, uint32_t job, struct arena *arena, struct html_record *told,
                        struct error *error)
{
    struct record record;
    if (!plan_record(plan, job, arena, &record, error))
        return false;
    const char *commit = record.commit && record.dirty ? arena_printf(arena, "%s+", record.commit) : record.commit;
    *told = (struct html_record){
        command_of(plan_graph(plan), job, &record, arena), settings_of(plan_graph(plan), job, &record, arena),
        printable(arena, record.result.host), printable(arena, record.cpu), printable(arena, commit)};
    return true;
}

struct html_records *html_records_open(const struct plan *plan, struct arena *arena)
{
    const struct store *store = plan_store(plan);
    struct html_records *records = ARENA_NEW(arena, struct html_records);
    *records = (struct html_records){.plan = plan, .path = store_path(store, arena, STORE_FOLDER "/page")};
    /* The texts have unfolded paths in them. */
    buf_printf(&records->next_file, "xbench %s page\n%s\n%s\n", PACKAGE_VERSION, store->paths.root,
               store->paths.output);
    journal_open(arena, records->path, buf_text(&records->next_file), &records->journal);
    const char *entry;
    for (size_t len; journal_next(&records->journal, &entry, &len);) {
        struct unpacker in = unpack_start(entry, len);
        const char *key = unpack_bytes(&in, &len);
        if (map_add(&records->keys, key, len) == records->texts.len)
            VEC_ADD(arena, &records->texts, in);
    }
    return records;
}

bool html_records_get(struct html_records *records, uint32_t job, const char *name, struct arena *arena,
                      struct html_record *record, struct error *error)
{
    struct buf *key = &records->key, *out = &records->next_file;
    buf_truncate(key, 0);
    pack_fixed(key, plan_outcomes(records->plan)[job].result->id);
    buf_puts(key, name);
    uint32_t found = map_find_near(&records->keys, key->data, key->len, &records->last);
    records->has_news |= found == NO_ID;
    if (found == NO_ID && !read_record(records->plan, job, arena, record, error))
        return false;
    struct unpacker kept = found == NO_ID ? (struct unpacker){0} : records->texts.items[found];
    const char **texts[] = {&record->command, &record->settings, &record->host, &record->cpu, &record->commit};
    size_t start = journal_begin(out);
    pack_bytes(out, key->data, key->len);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (found != NO_ID)
            *texts[i] = unpack_text(&kept);
        pack_text(out, *texts[i]);
    }
    journal_end(out, start);
    return true;
}

void html_records_close(struct html_records *records)
{
    struct error ignored;
    journal_close(&records->journal);
    if (records->has_news)
        file_replace(records->path, records->next_file.data, records->next_file.len, FILE_NO_SYNC, &ignored);
    map_release(&records->keys);
    buf_release(&records->key);
    buf_release(&records->next_file);
}
