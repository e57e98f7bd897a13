#include "report/bindings.h"

#include "base/path.h"
#include "base/text.h"
#include "expand/job_scope.h"
#include "report/evaluation.h"
#include "store/status.h"

static bool is_table(const struct task *task, const char *name)
{
    return task_find_report(task, name) != NO_ID || results_has_table(task->evaluation->results, name) ||
           task_names_history(task, name);
}

static bool is_run_field(const char *field)
{
    return field && (text_equal(field, "passed") || text_equal(field, "error"));
}

/* A target or a report may be named `run` too. */
static bool names_run(const struct task *task, const struct name_use *use)
{
    return text_equal(use->name, "run") && (is_run_field(use->field) || !is_table(task, "run"));
}

/* The names that only reports have: `run`, earlier reports and tables, and T.dir, T.log, T.rows and T.VALUE over all of
 * a target's jobs. */
static bool report_name_exists(const struct task *task, const struct name_use *use)
{
    return names_run(task, use) || is_table(task, use->name);
}

/* The target of which the use names a field, or NO_ID. */
static uint32_t named_target(const struct task *task, const struct name_use *use)
{
    return use->field ? recipe_find_target(task->evaluation->reports->graph->recipe, use->name) : NO_ID;
}

static bool check_field(const struct task *task, const struct name_use *use, const struct strings *valid)
{
    if (!use->field || strings_contain(valid, use->field))
        return true;
    error_at(task->error, use->at, "'%s' has no field '%s'", use->name, use->field);
    error_suggest(task->error, use->field, valid->items, valid->len);
    return false;
}

/* Finds what can be found wrong before the run. */
static bool report_name_check(const struct task *task, const struct name_use *use)
{
    struct strings fields = {0};
    uint32_t target = named_target(task, use), report = task_find_report(task, use->name);
    if (names_run(task, use)) {
        task->made->is_volatile = true;
        VEC_ADD(task->arena, &fields, "passed");
        VEC_ADD(task->arena, &fields, "error");
        return check_field(task, use, &fields);
    }
    if (target == NO_ID)
        return report == NO_ID || task_report(task, report, use->at);
    VEC_ADD(task->arena, &fields, "dir");
    VEC_ADD(task->arena, &fields, "log");
    VEC_ADD(task->arena, &fields, "rows");
    VEC_EACH (value, &task->evaluation->reports->graph->recipe->targets.items[target].read->values)
        VEC_ADD(task->arena, &fields, value->name);
    return check_field(task, use, &fields);
}

/* A job that failed says more than one that was skipped or never reached. */
static const char *job_error(const struct task *task)
{
    const struct graph *graph = task->evaluation->reports->graph;
    const struct outcome *outcomes = plan_outcomes(task->evaluation->plan);
    uint32_t found = NO_ID;
    for (uint32_t job = 0; job < graph->jobs.len; job++) {
        const struct outcome *outcome = &outcomes[job];
        if (!outcome->selected || ((outcome->passed || outcome->expected) && !outcome->stale))
            continue;
        if (outcome->reason && outcome->cause == NO_ID && !status_is(outcome->status, STATUS_PENDING))
            return arena_printf(task->arena, "%s: %s", graph_job_name(graph, job, task->arena), outcome->reason);
        found = found == NO_ID ? job : found;
    }
    if (found == NO_ID || outcomes[found].reason)
        return found == NO_ID ? NULL : outcomes[found].reason;
    return arena_printf(task->arena, "%s is %s", graph_job_name(graph, found, task->arena),
                        outcomes[found].stale ? "stale" : outcomes[found].status);
}

static struct value run_value(const struct task *task)
{
    const char *reason = job_error(task);
    for (size_t i = 0; i < task->number && !reason; i++) {
        if (!task->evaluation->reports->items[i].checks.len)
            continue;
        const struct made *made = evaluation_report(task->evaluation, i);
        if (made->error)
            reason = error_line(made->error, task->arena);
        else if (made->failures.len)
            reason = made->failures.items[0];
    }
    struct field fields[] = {{"passed", value_bool(!reason)}, {"error", value_text(reason)}};
    return value_map(arena_copy(task->arena, fields, sizeof fields), COUNT_OF(fields));
}

static struct value job_field(const struct task *task, uint32_t job, const char *field)
{
    const struct graph *graph = task->evaluation->reports->graph;
    task->made->is_stale |= plan_outcomes(task->evaluation->plan)[job].stale;
    if (!text_equal(field, "dir") && !text_equal(field, "log")) {
        const struct result *result = plan_outcomes(task->evaluation->plan)[job].result;
        return result ? value_get(result->values, field) : value_null();
    }
    const char *dir = path_join(task->arena, graph->recipe->output, graph_job_name(graph, job, task->arena));
    return value_text(text_equal(field, "dir") ? dir : path_join(task->arena, dir, "run.log"));
}

/* One value for a target that can have only one job; else a list, of those that passed. */
static struct value target_field(const struct task *task, uint32_t number, const char *field)
{
    const struct graph *graph = task->evaluation->reports->graph;
    const struct target *target = &graph->recipe->targets.items[number];
    const struct ids *jobs = &graph->target_jobs[number];
    if (!target->axes && target->repeat == 1)
        return jobs->len ? job_field(task, jobs->items[0], field) : value_null();
    struct values values = {0};
    VEC_EACH (job, jobs)
        if (plan_outcomes(task->evaluation->plan)[*job].passed)
            VEC_ADD(task->arena, &values, job_field(task, *job, field));
    return value_list(values.items, values.len);
}

/* With use->field applied. It lives in the task's arena. */
static bool report_name_value(const struct task *task, const struct name_use *use, struct value *out)
{
    if (names_run(task, use))
        return scope_finish_lookup(use, run_value(task), out, task->error);
    uint32_t target = named_target(task, use), report = task_find_report(task, use->name);
    if (target != NO_ID && !text_equal(use->field, "rows")) {
        *out = target_field(task, target, use->field);
        return true;
    }
    if (report != NO_ID && task->evaluation->reports->items[report].kind == REPORT_VALUE) {
        const struct made *made = task_report(task, report, use->at);
        return made && scope_finish_lookup(use, made->value, out, task->error);
    }
    const struct sheet *sheet = task_table(task, (struct mention){use->name, use->at}, true);
    if (!sheet)
        return false;
    *out = table_to_mappings(task->arena, &sheet->table);
    return target != NO_ID || scope_finish_lookup(use, *out, out, task->error);
}

enum meaning { MEANS_COLUMN, MEANS_CONSTANT, MEANS_LET, MEANS_FIELD, MEANS_REPORT_NAME };

struct binding {
    struct name_use use; /* with its field only if it MEANS_REPORT_NAME */
    enum meaning meaning;
    uint32_t number; /* of a column, or of a field's axis */
    const struct expr *let;
    bool by_row; /* it can differ from row to row */
    bool known;  /* `value` holds it */
    struct value value;
};

struct bindings {
    struct scope scope;
    const struct task *task;
    const struct recipe *recipe;
    struct sheet *sheet;
    size_t row;
    bool warned;
    VEC(struct binding *) all;
};

static struct binding *find_binding(const struct bindings *bindings, const struct name_use *use)
{
    VEC_EACH (item, &bindings->all) {
        struct binding *binding = *item;
        const char *field = binding->use.field;
        if (text_equal(binding->use.name, use->name) &&
            (binding->meaning != MEANS_REPORT_NAME ||
             (field && use->field ? text_equal(field, use->field) : field == use->field)))
            return binding;
    }
    return NULL;
}

static bool refuse_need(struct job_scope *scope, size_t need, const struct name_use *use, struct arena *arena,
                        struct value *out, struct error *error)
{
    (void)scope, (void)need, (void)arena, (void)out;
    return FAIL_AT(error, use->at, "a report cannot use a case's field that depends on '%s'", use->name);
}

static bool field_value(const struct bindings *bindings, const struct binding *binding, struct arena *arena,
                        struct value *out, struct error *error)
{
    const struct graph *graph = bindings->task->evaluation->reports->graph;
    const struct origin *origin = bindings->sheet->origins[bindings->row];
    *out = value_null();
    if (origin->cell == NO_ID || !(graph->cells.items[origin->cell].axes >> binding->number & 1))
        return true;
    struct ids jobs = graph_group(graph, graph->cells.items[origin->cell].jobs);
    if (!jobs.items)
        return true;
    struct job_scope *scope = job_scope_new(arena, graph, origin->job != NO_ID ? origin->job : jobs.items[0]);
    scope->of_need = refuse_need;
    return scope->scope.lookup(&scope->scope, &binding->use, arena, out, error);
}

static bool binding_value(struct bindings *bindings, struct binding *binding, struct arena *arena, struct value *out,
                          struct error *error)
{
    if (binding->meaning == MEANS_COLUMN) {
        *out = bindings->sheet->table.rows[bindings->row][binding->number];
        return true;
    }
    if (binding->meaning == MEANS_FIELD)
        return field_value(bindings, binding, arena, out, error);
    if (binding->by_row)
        return expr_eval(binding->let, &bindings->scope, arena, out, error);
    if (!binding->known)
        binding->known = binding->meaning == MEANS_LET
                             ? expr_eval(binding->let, &bindings->scope, bindings->task->arena, &binding->value, error)
                             : report_name_value(bindings->task, &binding->use, &binding->value);
    *out = binding->value;
    return binding->known;
}

static bool look_up(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                    struct error *error)
{
    struct bindings *bindings = (struct bindings *)scope;
    struct binding *binding = find_binding(bindings, use);
    if (!binding || binding->meaning == MEANS_CONSTANT)
        return recipe_scope(bindings->recipe)->lookup(recipe_scope(bindings->recipe), use, arena, out, error);
    if (!binding_value(bindings, binding, arena, out, error))
        return false;
    return binding->meaning == MEANS_REPORT_NAME || scope_finish_lookup(use, *out, out, error);
}

static const char *locate(struct scope *scope, const char *path, struct arena *arena)
{
    return evaluation_locate(((struct bindings *)scope)->task->evaluation, path, arena);
}

/* Restoring a result brings back only its folder. */
static bool admit(struct scope *scope, const char *path, struct error *error)
{
    (void)error;
    struct bindings *bindings = (struct bindings *)scope;
    const struct task *task = bindings->task;
    if (task_is_trial(task) || bindings->warned || path_below(bindings->recipe->output, path))
        return true;
    uint32_t job = plan_lost_writer(task->evaluation->plan, path, task->arena);
    if (job == NO_ID)
        return true;
    struct error warning;
    error_set(&warning, "%s is not as %s wrote it, so it may be another result's", path,
              graph_target(task->evaluation->reports->graph, job)->name);
    error_hint(&warning, "write it in $dir, or run that target with -B");
    task_warn(task, &warning);
    bindings->warned = true;
    return true;
}

struct bindings *bindings_new(const struct task *task, struct sheet *sheet)
{
    struct bindings *bindings = ARENA_NEW(task->arena, struct bindings);
    const struct recipe *recipe = task->evaluation->reports->graph->recipe;
    *bindings = (struct bindings){
        .scope = {.lookup = look_up, .admit = admit, .locate = locate, .root = recipe->root, .orders_by_size = true},
        .task = task,
        .recipe = recipe,
        .sheet = sheet};
    return bindings;
}

static const struct param *find_param(const struct recipe *recipe, const char *name)
{
    VEC_EACH (param, &recipe->params)
        if (text_equal(param->name, name))
            return param;
    return NULL;
}

static uint32_t axis_of_field(const struct recipe *recipe, const char *name)
{
    for (uint32_t i = 0; i < recipe->axes.len; i++)
        if (strings_contain(&recipe->axes.items[i].fields, name))
            return i;
    return NO_ID;
}

static bool is_built_in(const char *name)
{
    return text_equal(name, "root") || text_equal(name, "here") || text_equal(name, "output") ||
           text_equal(name, "env");
}

static bool is_recipe_name(const struct recipe *recipe, const char *name)
{
    return find_param(recipe, name) || recipe_let(recipe, name) || axis_of_field(recipe, name) != NO_ID ||
           is_built_in(name);
}

static bool refuse_name(const struct bindings *bindings, const struct name_use *use)
{
    const struct task *task = bindings->task;
    struct strings valid = bindings->sheet ? sheet_share(bindings->sheet).table.columns : task_table_names(task);
    VEC_EACH (param, &bindings->recipe->params)
        VEC_ADD(task->arena, &valid, param->name);
    return task_refuse_name(task, "name", (struct mention){use->name, use->at}, valid);
}

static bool bind_uses(struct bindings *bindings, const struct expr *expr, bool *by_row);

static bool bind_let(struct bindings *bindings, const struct node *node, struct binding *binding)
{
    binding->meaning = MEANS_LET;
    binding->let = expr_compile(bindings->task->arena, node, bindings->task->error);
    return binding->let && bind_uses(bindings, binding->let, &binding->by_row);
}

static bool find_meaning(struct bindings *bindings, const struct name_use *use, struct binding *binding)
{
    const struct task *task = bindings->task;
    const struct param *param = find_param(bindings->recipe, use->name);
    bool is_column = bindings->sheet && table_column(&bindings->sheet->table, use->name) != NO_ID;
    if (!is_column && (param || is_built_in(use->name))) {
        binding->meaning = MEANS_CONSTANT;
        task->made->is_volatile |= text_equal(use->name, "env");
        return !param || param->is_constant ||
               FAIL_AT(task->error, use->at, "a report cannot use '%s', whose default depends on a job", use->name);
    }
    if (!is_column && recipe_let(bindings->recipe, use->name))
        return bind_let(bindings, recipe_let(bindings->recipe, use->name), binding);
    if (!is_column && bindings->sheet && (binding->number = axis_of_field(bindings->recipe, use->name)) != NO_ID) {
        binding->meaning = MEANS_FIELD;
        binding->by_row = true;
        return true;
    }
    if (!is_column && report_name_exists(task, use)) {
        *binding = (struct binding){.use = *use, .meaning = MEANS_REPORT_NAME};
        return report_name_check(task, use);
    }
    if (!is_column && !(bindings->sheet && bindings->sheet->open))
        return refuse_name(bindings, use);
    binding->meaning = MEANS_COLUMN;
    binding->by_row = true;
    return bindings_own_column(task, bindings->sheet, (struct mention){use->name, use->at}, &binding->number);
}

/* Returns NULL on failure. */
static struct binding *bind_use(struct bindings *bindings, const struct name_use *use)
{
    struct binding *binding = find_binding(bindings, use);
    if (binding)
        return binding;
    binding = ARENA_NEW(bindings->task->arena, struct binding);
    binding->use = (struct name_use){.name = use->name, .at = use->at};
    VEC_ADD(bindings->task->arena, &bindings->all, binding);
    return find_meaning(bindings, use, binding) ? binding : NULL;
}

static bool bind_uses(struct bindings *bindings, const struct expr *expr, bool *by_row)
{
    struct name_uses uses = {0};
    expr_names(expr, bindings->task->arena, &uses);
    bindings->task->made->is_volatile |= expr_reads_files(expr);
    VEC_EACH (use, &uses) {
        const struct binding *binding = bind_use(bindings, use);
        if (!binding)
            return false;
        *by_row |= binding->by_row;
    }
    return true;
}

bool bindings_bind(struct bindings *bindings, const struct expr *expr)
{
    bool by_row = false;
    return bind_uses(bindings, expr, &by_row);
}

bool bindings_evaluate(struct bindings *bindings, const struct expr *expr, size_t row, struct arena *arena,
                       struct value *out)
{
    bindings->row = row;
    return expr_eval(expr, &bindings->scope, arena, out, bindings->task->error);
}

bool bindings_value(const struct task *task, struct mention name, struct value *out)
{
    struct bindings *bindings = bindings_new(task, NULL);
    struct name_use use = {.name = name.text, .at = name.at};
    *out = value_null();
    return bind_use(bindings, &use) &&
           (task_is_trial(task) || look_up(&bindings->scope, &use, task->arena, out, task->error));
}

bool bindings_own_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column)
{
    *column = table_column(&sheet->table, name.text);
    if (*column == NO_ID && !sheet->open) {
        error_at(task->error, name.at, "unknown column '%s'", name.text);
        error_suggest(task->error, name.text, sheet->table.columns.items, sheet->table.columns.len);
        return false;
    }
    if (*column == NO_ID) {
        *column = (uint32_t)sheet->columns.len;
        sheet_add_column(task->arena, sheet, (struct column){.name = name.text});
    }
    task->made->uses_commands |= sheet->columns.items[*column].role == COLUMN_COMMAND;
    return true;
}

static bool add_computed(const struct task *task, struct sheet *sheet, struct mention name)
{
    struct bindings *bindings = bindings_new(task, sheet);
    struct name_use use = {.name = name.text, .at = name.at};
    const struct binding *binding = bind_use(bindings, &use);
    if (!binding)
        return false;
    size_t count = sheet->columns.len;
    const struct value **rows = ARENA_ARRAY(task->arena, const struct value *, sheet->table.row_count);
    for (bindings->row = 0; bindings->row < sheet->table.row_count; bindings->row++) {
        struct value *row = arena_alloc(task->arena, (count + 1) * sizeof *row);
        rows[bindings->row] = memcpy(row, sheet->table.rows[bindings->row], count * sizeof *row);
        if (look_up(&bindings->scope, &use, task->arena, &row[count], task->error))
            continue;
        if (task->error->kind != ERROR_NULL)
            return false;
        row[count] = value_null();
    }
    sheet->table.rows = rows;
    sheet->table.row_cap = sheet->table.row_count;
    bool is_measured = binding->meaning == MEANS_LET && binding->by_row;
    sheet_add_column(task->arena, sheet,
                     (struct column){.name = name.text, .role = is_measured ? COLUMN_VALUE : COLUMN_OTHER});
    return true;
}

bool bindings_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column)
{
    if (table_column(&sheet->table, name.text) == NO_ID &&
        is_recipe_name(task->evaluation->reports->graph->recipe, name.text) && !add_computed(task, sheet, name))
        return false;
    return bindings_own_column(task, sheet, name, column);
}

bool bindings_columns(const struct task *task, struct sheet *sheet, const struct mentions *all, struct ids *columns)
{
    VEC_EACH (name, all) {
        uint32_t column;
        if (!bindings_column(task, sheet, *name, &column))
            return false;
        VEC_ADD(task->arena, columns, column);
    }
    return true;
}
