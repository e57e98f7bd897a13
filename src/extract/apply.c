/* The verdict. One scan of the logs answers all that a pass needs; the rules' patterns are looked for only once the job
 * is known to have failed, so they cost a job that passes nothing. */
#include "extract/apply.h"

#include "base/subprocess.h"
#include "base/text.h"
#include "extract/reader.h"
#include "log/text.h"
#include "store/status.h"

/* A pattern of `expect`, `reject` or a rule. */
struct sighting {
    struct log_query query;
    struct arena *arena;
    const char *quote;
    /* The queries that no longer matter once it has matched: those of `rivals` from `first_rival` on. */
    const struct log_queries *rivals;
    size_t first_rival;
};

/* Why a job did not pass. Without a reason, it has so far. */
struct failure {
    const char *status, *reason;
};

static bool lists_status(struct value statuses, int returncode)
{
    for (size_t i = 0; i < statuses.len; i++)
        if (statuses.items[i].integer == returncode)
            return true;
    return false;
}

static void note_sighting(struct log_query *query, const char *line, size_t len)
{
    struct sighting *sighting = query->context;
    sighting->quote = log_quote_match(sighting->arena, query->pattern, line, len);
    for (size_t i = sighting->first_rival; sighting->rivals && i < sighting->rivals->len; i++)
        sighting->rivals->items[i]->done = true;
}

static void look_for(struct arena *arena, struct pattern *pattern, struct sighting *sighting,
                     struct log_queries *queries)
{
    sighting->query = (struct log_query){.pattern = pattern, .found = note_sighting, .context = sighting};
    sighting->arena = arena;
    VEC_ADD(arena, queries, &sighting->query);
}

/* Adds the queries of the values that are still to be read from the job's output. */
static void look_for_values(struct reader *reader, bool after_failure, struct log_queries *queries)
{
    for (size_t i = 0; i < reader->rules->values.len; i++) {
        const struct extraction *how = reader->rules->values.items[i].how;
        struct memo *memo = &reader->values[i];
        if (how->match && !how->file && !memo->finding && memo->state == MEMO_UNREAD &&
            (how->on_failure || !after_failure)) {
            memo->finding = read_value_finding(reader, how);
            VEC_ADD(reader->arena, queries, &memo->finding->query);
        }
    }
    const struct row_source *rows = reader->rules->rows;
    if (!after_failure && rows && rows->match && !rows->file) {
        reader->rows_memo.finding = read_rows_finding(reader, rows);
        VEC_ADD(reader->arena, queries, &reader->rows_memo.finding->query);
    }
}

/* What a scan found before it was cut short is not the whole truth. */
static void forget_findings(struct reader *reader)
{
    for (size_t i = 0; i < reader->rules->values.len; i++)
        reader->values[i].finding = NULL;
    reader->rows_memo.finding = NULL;
}

static const char *judge_patterns(struct reader *reader)
{
    const struct rules *rules = reader->rules;
    struct arena *arena = reader->arena;
    struct sighting *rejects = ARENA_ARRAY(arena, struct sighting, rules->reject.len);
    struct sighting *expects = ARENA_ARRAY(arena, struct sighting, rules->expect.len);
    struct log_queries *queries = ARENA_NEW(arena, struct log_queries);
    for (size_t i = 0; i < rules->reject.len; i++) {
        rejects[i].rivals = queries;
        look_for(arena, rules->reject.items[i], &rejects[i], queries);
    }
    for (size_t i = 0; i < rules->expect.len; i++)
        look_for(arena, rules->expect.items[i], &expects[i], queries);
    if (!reader->reading->missing_output)
        look_for_values(reader, false, queries);
    VEC_EACH (query, queries)
        (*query)->vital = true;
    if (!reader_scan_logs(reader, queries))
        return NULL;
    VEC_EACH (query, queries) {
        if ((*query)->trouble) {
            forget_findings(reader);
            return reader->trouble = (*query)->trouble;
        }
    }
    for (size_t i = 0; i < rules->reject.len; i++) {
        if (rejects[i].query.matched) {
            forget_findings(reader);
            return arena_printf(arena, "rejected output: %s", rejects[i].quote);
        }
    }
    for (size_t i = 0; i < rules->expect.len; i++)
        if (!expects[i].query.matched)
            return arena_printf(arena, "expected output is missing: pattern %s", pattern_text(rules->expect.items[i]));
    return NULL;
}

static const char *judge_values(struct reader *reader)
{
    for (size_t i = 0; i < reader->rules->values.len && !reader->reason; i++)
        reader_value(reader, i);
    if (reader->rules->rows && !reader->reason)
        reader_rows(reader);
    return reader->reason;
}

/* The expression, and the plain values that it saw. */
static const char *describe_check(struct reader *reader, const struct check *check)
{
    struct arena *arena = reader->arena;
    struct name_uses uses = {0};
    struct strings seen = {0};
    expr_names(check->that, arena, &uses);
    VEC_EACH (use, &uses) {
        struct value value;
        struct error error;
        if (!reader->scope.lookup(&reader->scope, use, arena, &value, &error))
            continue;
        const char *name = use->field ? arena_printf(arena, "%s.%s", use->name, use->field) : use->name;
        const char *text = value.kind < VALUE_LIST ? value_string(arena, value) : NULL;
        const char *part = text ? arena_printf(arena, "%s = %s", name, log_quote(arena, text, strlen(text), 0))
                                : arena_printf(arena, "len(%s) = %u", name, value.len);
        if (!strings_contain(&seen, part))
            VEC_ADD(arena, &seen, part);
    }
    const char *text = log_quote(arena, check->text, strlen(check->text), 0);
    return seen.len ? arena_printf(arena, "%s (%s)", text, strings_join(arena, &seen, ", ")) : text;
}

static const char *judge_check(struct reader *reader, const struct check *check)
{
    struct value holds, message;
    struct error error;
    bool evaluated = reader_eval(reader, check->that, &holds, &error);
    if (evaluated && value_is_true(holds))
        return NULL;
    if (!evaluated)
        return arena_printf(reader->arena, "cannot check %s: %s", describe_check(reader, check),
                            reader_explain(reader, &error));
    if (check->message && !reader_eval(reader, check->message, &message, &error))
        return arena_printf(reader->arena, "check failed: %s; and so did its message: %s",
                            describe_check(reader, check), reader_explain(reader, &error));
    if (check->message && value_is_true(message))
        return value_string(reader->arena, message);
    return arena_printf(reader->arena, "check failed: %s", describe_check(reader, check));
}

static struct failure find_failure(struct reader *reader)
{
    const struct reading *reading = reader->reading;
    const struct rules *rules = reader->rules;
    if (reading->ended_status)
        return (struct failure){reading->ended_status,
                                reading->ended_reason ? reading->ended_reason : reading->ended_status};
    if (reading->ran && !rules->any_returncode && !lists_status(rules->returncodes, reading->returncode))
        return (struct failure){status_names[STATUS_FAILED],
                                subprocess_describe_exit(reader->arena, reading->returncode)};
    const char *reason = judge_patterns(reader);
    if (!reason)
        reason = reading->missing_output;
    if (!reason && !reader->aborted)
        reason = judge_values(reader);
    if (!reason && reading->mismatch)
        return (struct failure){status_names[STATUS_MISMATCH], reading->mismatch};
    for (size_t i = 0; !reason && !reader->aborted && i < rules->checks.len; i++)
        reason = judge_check(reader, &rules->checks.items[i]);
    return (struct failure){status_names[STATUS_FAILED], reader->trouble ? reader->trouble : reason};
}

/* Whether the rule fits, if its pattern does. A kill rule that ended the job has had its say. */
static bool may_fit(const struct reader *reader, const struct failure_rule *rule)
{
    const struct reading *reading = reader->reading;
    if (reader->trouble)
        return false;
    if (reading->ended_status)
        return rule->kill && status_is(reading->ended_status, STATUS_TIMEOUT);
    if (rule->returncodes.kind == VALUE_LIST)
        return reading->ran && lists_status(rule->returncodes, reading->returncode);
    return rule->match != NULL;
}

/* Scans for the rules, and for the values that a failed job has. Returns the rule that fits, or NULL. */
static const struct failure_rule *find_fitting_rule(struct reader *reader, struct failure *failure)
{
    const struct rules *rules = reader->rules;
    struct sighting *sightings = ARENA_ARRAY(reader->arena, struct sighting, rules->failures.len);
    struct log_queries queries = {0};
    look_for_values(reader, true, &queries);
    for (size_t i = 0; i < rules->failures.len; i++) {
        if (!may_fit(reader, &rules->failures.items[i]))
            continue;
        if (!rules->failures.items[i].match)
            break;
        sightings[i] = (struct sighting){.rivals = &queries, .first_rival = queries.len};
        look_for(reader->arena, rules->failures.items[i].match, &sightings[i], &queries);
    }
    reader_scan_logs(reader, &queries);
    for (size_t i = 0; i < rules->failures.len; i++) {
        const struct failure_rule *rule = &rules->failures.items[i];
        if (sightings[i].query.trouble) {
            *failure = (struct failure){status_names[STATUS_FAILED], sightings[i].query.trouble};
            return NULL;
        }
        if (may_fit(reader, rule) && (!rule->match || sightings[i].query.matched)) {
            *failure = (struct failure){rule->name, rule->match ? sightings[i].quote : failure->reason};
            return rule;
        }
    }
    return NULL;
}

static struct value gather_values(struct reader *reader, bool passed)
{
    const struct rules *rules = reader->rules;
    struct field *fields = ARENA_ARRAY(reader->arena, struct field, rules->values.len);
    for (size_t i = 0; i < rules->values.len && !reader->aborted; i++) {
        fields[i].name = rules->values.items[i].name;
        if ((passed || rules->values.items[i].how->on_failure) && reader_value(reader, i))
            fields[i].value = reader->values[i].value;
    }
    return value_map(fields, rules->values.len);
}

static const char *one_line(struct arena *arena, const char *text)
{
    struct buf line = {0};
    text_add_printable(&line, text, strlen(text));
    while (line.len && line.data[line.len - 1] == ' ')
        buf_truncate(&line, line.len - 1);
    return buf_finish(&line, arena);
}

bool apply_rules(const struct reading *reading, struct arena *arena, struct verdict *verdict, struct error *error)
{
    struct reader reader;
    reader_init(&reader, reading, arena, error);
    struct failure failure = find_failure(&reader);
    if (reader.aborted)
        return false;
    *verdict = (struct verdict){.status = status_names[STATUS_PASS]};
    if (failure.reason) {
        const struct failure_rule *fitting = find_fitting_rule(&reader, &failure);
        verdict->status = failure.status;
        verdict->reason = one_line(arena, failure.reason);
        verdict->rule = rules_for_status(reading->rules, failure.status);
        verdict->rule_names_returncode = fitting && fitting->returncodes.kind == VALUE_LIST;
    } else {
        verdict->rows = reader.rows;
    }
    verdict->values = gather_values(&reader, !failure.reason);
    return !reader.aborted;
}
