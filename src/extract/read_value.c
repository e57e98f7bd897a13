/* Reads one value: from the logs, a file or an expression. */

#include "extract/reader.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "extract/partial_number.h"
#include "extract/pick.h"
#include "format/json.h"
#include "format/json_path.h"

#include <ctype.h>

/* Of alternatives that each have a group, the one that matched gives the value. */
static void add_match(struct log_query *query, const char *line, size_t len)
{
    struct finding *finding = query->context;
    size_t groups = pattern_group_count(query->pattern), group = groups ? 1 : 0, start = 0, size = 0;
    while (group <= groups && !pattern_group(query->pattern, group, &start, &size))
        group++;
    const struct extraction *how = finding->picker->how;
    bool is_typed = finding->picker->type != TYPE_TEXT && finding->picker->type != TYPE_FILE;
    finding->fault = is_typed && group <= groups ? partial_number_reason(finding->reader->arena, query, group, line,
                                                                         len, how->unit, how->decimal)
                                                 : NULL;
    struct error error;
    if (!picker_add(finding->picker, group <= groups ? value_textn(line + start, size) : value_null(), &error))
        finding->fault = reader_explain(finding->reader, &error);
    /* Of `last`, a later match may still be sound. */
    query->done |= finding->fault && query->wants != LOG_LAST;
}

struct finding *read_value_finding(struct reader *reader, const struct extraction *how)
{
    struct finding *finding = ARENA_NEW(reader->arena, struct finding);
    enum log_wants wants = how->pick == PICK_LAST ? LOG_LAST : LOG_EVERY;
    if (how->pick == PICK_FIRST || how->pick == PICK_UNSAID)
        wants = LOG_FIRST;
    finding->query = (struct log_query){.pattern = how->match, .wants = wants, .found = add_match, .context = finding};
    finding->reader = reader;
    finding->picker = picker_new(reader->arena, how);
    return finding;
}

/* Sets *unmatched if the pattern found nothing, with where it looked as the error. */
static bool read_matches(struct reader *reader, size_t index, const struct named_file *file, struct value *out,
                         bool *unmatched, struct error *error)
{
    struct finding *finding = reader->values[index].finding;
    if (!finding) {
        finding = read_value_finding(reader, reader->rules->values.items[index].how);
        if (!reader_search(reader, finding, file, error))
            return false;
    }
    if (!reader_check_finding(reader, finding, error))
        return false;
    *unmatched = !finding->query.matched;
    if (*unmatched && file)
        return FAIL(error, " in %s", file->shown);
    if (*unmatched)
        return FAIL(error, "%s", reader->reading->ran ? "" : " (a target with no command has no output)");
    if (!picker_finish(finding->picker, out, error))
        return false;
    return out->kind != VALUE_NULL || FAIL(error, "the pattern matched, but none of its groups did");
}

/* With a `pick`, a list stands for several findings. */
static bool pick_from(struct reader *reader, const struct extraction *how, struct value found, struct value *out,
                      struct error *error)
{
    if (found.kind == VALUE_NULL)
        return FAIL(error, "it is null");
    enum pick pick = how->pick;
    if (found.kind != VALUE_LIST && pick != PICK_UNSAID)
        return FAIL(error, "'pick: %s' needs a list, not %s", pick_name(pick), value_kind_name(found.kind));
    if (pick == PICK_UNSAID)
        found = value_list(arena_copy(reader->arena, &found, sizeof found), 1);
    if (!found.len && pick != PICK_ALL)
        return FAIL(error, "the list to pick from is empty");
    struct picker *picker = picker_new(reader->arena, how);
    for (size_t i = 0; i < found.len; i++)
        if (!picker_add(picker, found.items[i], error))
            return false;
    return picker_finish(picker, out, error) && (out->kind != VALUE_NULL || FAIL(error, "it is null"));
}

static bool load_document(struct reader *reader, const struct named_file *file, struct value *out, struct error *error)
{
    VEC_EACH (document, &reader->documents) {
        if (text_equal(document->path, file->path)) {
            *out = document->value;
            return true;
        }
    }
    bool loaded = json_load_as(reader->arena, file->path, file->shown, out, error) || reader_fail_file(file, error);
    if (loaded)
        VEC_ADD(reader->arena, &reader->documents, (struct document){file->path, *out});
    return loaded;
}

static bool read_json(struct reader *reader, const struct extraction *how, const struct named_file *file,
                      struct value *out, struct error *error)
{
    const char *path;
    struct value document;
    if (!reader_eval_text(reader, how->json, "json", &path, error) || !load_document(reader, file, &document, error))
        return false;
    if (json_path_follow(document, path, out, error))
        return true;
    error_prefix(error, "%s", file->shown);
    return false;
}

static bool read_whole(struct reader *reader, const struct named_file *file, struct value *out, struct error *error)
{
    struct buf text = {0};
    bool read = file_read(file->path, READER_MOST_TEXT_BYTES, &text, error) || reader_fail_file(file, error);
    size_t start = 0, end = read ? text.len : 0;
    while (start < end && isspace((unsigned char)text.data[start]))
        start++;
    while (start < end && isspace((unsigned char)text.data[end - 1]))
        end--;
    *out = value_textn(arena_strndup(reader->arena, buf_text(&text) + start, end - start), end - start);
    buf_release(&text);
    return read && (out->len || FAIL(error, "%s is empty", file->shown));
}

static bool find(struct reader *reader, size_t index, struct value *out, bool *unmatched, struct error *error)
{
    const struct extraction *how = reader->rules->values.items[index].how;
    struct named_file file;
    const char *name;
    if (how->file &&
        !(reader_eval_text(reader, how->file, "file", &name, error) && reader_locate(reader, name, &file, error)))
        return false;
    if (how->match)
        return read_matches(reader, index, how->file ? &file : NULL, out, unmatched, error);
    struct value found;
    bool read;
    if (!how->file)
        read = reader_eval(reader, how->value, &found, error);
    else if (how->json)
        read = read_json(reader, how, &file, &found, error);
    else
        read = read_whole(reader, &file, &found, error);
    return read && pick_from(reader, how, found, out, error);
}

/* Turns the path in *value into that of its copy. */
static bool copy_file(struct reader *reader, const char *value_name, struct value *value, struct error *error)
{
    const struct reading *reading = reader->reading;
    if (!value->len || strlen(value->text) != value->len)
        return FAIL(error, "the file's name is empty or holds a NUL");
    const char *source = path_resolve(reader->arena, reading->cwd, value->text);
    const char *name = arena_printf(reader->arena, "%s%s", value_name, path_extension(source));
    const char *copy = path_join(reader->arena, reading->dir, name);
    if (strings_contain(&reading->logs, copy) && !text_equal(source, copy))
        return FAIL(error, "its copy would replace the job's own %s: give the value another name", name);
    *value = value_text(copy);
    return reading->copy(reading->context, source, name, error) ||
           (error->kind != ERROR_INPUT && reader_abort(reader, error));
}

bool read_value(struct reader *reader, size_t index, struct value *out, struct error *error)
{
    const struct extracted *value = &reader->rules->values.items[index];
    bool unmatched = false;
    if (find(reader, index, out, &unmatched, error) &&
        (value->how->type != TYPE_FILE || copy_file(reader, value->name, out, error)))
        return true;
    if (unmatched)
        return FAIL(error, "no match for '%s'%s: pattern %s", value->name, error->message,
                    pattern_text(value->how->match));
    error_prefix(error, "cannot read '%s'", value->name);
    return false;
}
