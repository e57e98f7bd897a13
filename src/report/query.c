#include "base/pattern.h"
#include "base/text.h"
#include "report/bindings.h"
#include "report/row_origins.h"
#include "report/steps.h"
#include "sql/sql.h"
#include "store/status.h"

#include <strings.h>

struct report_query {
    const struct task *task;
    struct mention sql;
    struct sql_source *sources; /* the last has no name */
    VEC(const struct sheet *) read;
    bool read_open;
    const struct error *refused; /* why a table could not be had */
};

/* It may say yes wrongly, which only costs time. */
static bool may_use_commands(const char *sql)
{
    for (const char *star = strchr(sql, '*'); star; star = strchr(star + 1, '*')) {
        const char *next = star + 1 + strspn(star + 1, " \t\r\n");
        if (strchr(",-/", *next) || strncasecmp(next, "from", 4) == 0)
            return true;
    }
    return strcasestr(sql, "command") || strcasestr(sql, "natural");
}

static bool load(void *context, const char *name, const struct table **table, struct error *error)
{
    struct report_query *query = context;
    const struct task *task = query->task;
    const struct sheet *sheet =
        task_table(task, (struct mention){name, query->sql.at}, may_use_commands(query->sql.text));
    if (!sheet) {
        query->refused = arena_copy(task->arena, task->error, sizeof *task->error);
        *error = *query->refused;
        return false;
    }
    static const char *nameless[] = {"_"}; /* SQL has no table without columns */
    static const struct table blank = {.columns = {.items = nameless, .len = 1}};
    VEC_ADD(task->arena, &query->read, sheet);
    query->read_open |= sheet->open;
    for (struct sql_source *source = query->sources; source->name; source++)
        source->open_ended |= sheet->open && text_equal(source->name, name);
    *table = sheet->columns.len ? &sheet->table : &blank;
    return true;
}

static bool bind_parameters(const struct task *task, struct mention sql, struct value *bindings)
{
    struct strings parameters = {0};
    if (!sql_check(task->arena, sql.text, &parameters, task->error))
        return false;
    strings_sort_unique(&parameters);
    struct field *fields = ARENA_ARRAY(task->arena, struct field, parameters.len);
    for (size_t i = 0; i < parameters.len; i++) {
        fields[i].name = parameters.items[i];
        if (!bindings_value(task, (struct mention){fields[i].name, sql.at}, &fields[i].value))
            return false;
    }
    *bindings = value_map(fields, parameters.len);
    return true;
}

/* Whether the query gives this name to a product, a quotient or a conversion. */
static bool is_scaled(const struct report_query *query, const char *name)
{
    struct error ignored;
    const char *text =
        arena_printf(query->task->arena,
                     "(?is)(\\bconvert\\b|[*/]\\s*[\\w(:.\"])((?!\\b(AS|FROM)\\b).)*\\bAS\\s+\"?\\Q%s\\E(?!\\w)", name);
    struct pattern *pattern = pattern_compile(query->task->arena, text, &ignored);
    return !pattern || pattern_find(pattern, query->sql.text, strlen(query->sql.text), 0, &ignored) != PATTERN_NO_MATCH;
}

static void describe_columns(const struct report_query *query, struct sheet *answer)
{
    VEC_EACH (column, &answer->columns) {
        VEC_EACH (source, &query->read) {
            uint32_t found = table_column(&(*source)->table, column->name);
            if (found == NO_ID)
                continue;
            *column = (*source)->columns.items[found];
            column->entry = 0;
            if (column->unit && is_scaled(query, column->name))
                column->unit = NULL;
            column->number = column->role == COLUMN_AXIS ? column->number : 0;
            break;
        }
    }
}

static void describe_rows(struct arena *arena, struct sheet *answer)
{
    uint32_t status = sheet_find_role(answer, COLUMN_STATUS), stale = sheet_find_role(answer, COLUMN_STALE);
    for (size_t i = 0; i < answer->table.row_count && (status != NO_ID || stale != NO_ID); i++) {
        const struct value *row = answer->table.rows[i];
        struct origin origin = NO_ORIGIN;
        origin.status = status != NO_ID && row[status].kind == VALUE_TEXT ? row[status].text : NULL;
        origin.failed = origin.status && origin_trouble(&origin) && !status_is(origin.status, STATUS_PENDING);
        origin.stale = stale != NO_ID && value_is_true(row[stale]);
        answer->origins[i] = arena_copy(arena, &origin, sizeof origin);
    }
}

/* A query that failed, or that was never run on rows, may not have come to all of its tables. */
static void note_volatile_sources(const struct task *task, const char *sql)
{
    for (size_t i = 0; i < task->number; i++) {
        const struct report *report = &task->evaluation->reports->items[i];
        task->made->is_volatile |= report->is_volatile && strcasestr(sql, report->name);
        task->made->uses_history |= report->uses_history && strcasestr(sql, report->name);
    }
}

static bool run_query(struct report_query *query, struct value bindings, struct table *table)
{
    const struct task *task = query->task;
    struct strings names = task_table_names(task);
    query->sources = ARENA_ARRAY(task->arena, struct sql_source, names.len + 1);
    for (size_t i = 0; i < names.len; i++)
        query->sources[i] = (struct sql_source){.name = names.items[i], .load = load, .context = query};
    if (sql_query(task->arena, query->sql.text, query->sources, names.len, bindings, table, task->error))
        return true;
    if (query->refused) {
        *task->error = *query->refused;
        return false;
    }
    /* Without rows, a column may have been given to the wrong open table. And in a trial each parameter is null, which
     * LIMIT or a function may refuse. */
    *table = (struct table){0};
    bool about_column = strstr(task->error->message, "column") != NULL;
    if (task_is_trial(task) && bindings.len && !about_column && !strstr(task->error->message, "no such"))
        return query->read_open = true;
    return query->read_open && about_column;
}

bool query_sql(const struct task *task, struct mention sql, struct sheet *answer)
{
    struct report_query query = {.task = task, .sql = sql};
    struct value bindings;
    struct table table = {0};
    note_volatile_sources(task, sql.text);
    if (!bind_parameters(task, sql, &bindings) || !run_query(&query, bindings, &table)) {
        error_locate(task->error, sql.at);
        return false;
    }
    if (task_is_trial(task))
        table.row_count = 0;
    *answer = sheet_of_table(task->arena, &table);
    answer->open = query.read_open && !table.row_count;
    describe_columns(&query, answer);
    describe_rows(task->arena, answer);
    for (size_t i = 0; task->report && i < query.read.len; i++)
        row_origins_trace(task->arena, query.read.items[i], answer);
    return true;
}

bool reports_query(const struct reports *reports, const struct plan *plan, const struct results *results,
                   const char *sql, struct arena *arena, struct table *answer, struct error *error)
{
    struct evaluation evaluation;
    struct made made = {0};
    evaluation_start(&evaluation, reports, plan, results, arena);
    struct task task = {&evaluation, reports->len, NULL, &made, arena, error};
    if (!query_sql(&task, (struct mention){.text = sql}, &made.sheet))
        return false;
    *answer = made.sheet.table;
    return true;
}
