#include "report/bindings.h"

#include "base/text.h"
#include "expand/job_scope.h"
#include "report/subjects.h"

enum meaning { MEANS_COLUMN, MEANS_CONSTANT, MEANS_LET, MEANS_FIELD, MEANS_SUBJECT };

struct binding {
    struct name_use use; /* with its field only if it MEANS_SUBJECT */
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
    VEC(struct binding *) all;
};

static struct binding *find_binding(const struct bindings *bindings, const struct name_use *use)
{
    VEC_EACH (item, &bindings->all) {
        struct binding *binding = *item;
        const char *field = binding->use.field;
        if (text_equal(binding->use.name, use->name) &&
            (binding->meaning != MEANS_SUBJECT ||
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
                             : subject_value(bindings->task, &binding->use, &binding->value);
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
    return binding->meaning == MEANS_SUBJECT || scope_finish_lookup(use, *out, out, error);
}

struct bindings *bindings_new(const struct task *task, struct sheet *sheet)
{
    struct bindings *bindings = ARENA_NEW(task->arena, struct bindings);
    const struct recipe *recipe = task->evaluation->reports->graph->recipe;
    *bindings = (struct bindings){
        .scope = {.lookup = look_up, .root = recipe->root}, .task = task, .recipe = recipe, .sheet = sheet};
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

static bool refuse_column(const struct task *task, const struct sheet *sheet, struct mention name)
{
    error_at(task->error, name.at, "unknown column '%s'", name.text);
    error_suggest(task->error, name.text, sheet->table.columns.items, sheet->table.columns.len);
    return false;
}

static bool refuse_name(const struct bindings *bindings, const struct name_use *use)
{
    const struct task *task = bindings->task;
    struct strings valid = bindings->sheet ? sheet_share(bindings->sheet).table.columns : task_table_names(task);
    VEC_EACH (param, &bindings->recipe->params)
        VEC_ADD(task->arena, &valid, param->name);
    error_at(task->error, use->at, "unknown name '%s'", use->name);
    error_suggest(task->error, use->name, valid.items, valid.len);
    VEC_EACH (report, task->evaluation->reports)
        if (text_equal(report->name, use->name))
            error_hint(task->error, "a report sees only the reports before it");
    return false;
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
    if (!is_column && subject_is_named(task, use)) {
        *binding = (struct binding){.use = *use, .meaning = MEANS_SUBJECT};
        return subject_check(task, use);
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
    if (*column == NO_ID && !sheet->open)
        return refuse_column(task, sheet, name);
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
