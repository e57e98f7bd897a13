#include "report/names.h"

#include "base/text.h"
#include "graph/job_scope.h"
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

struct names {
    struct scope scope;
    const struct task *task;
    const struct recipe *recipe;
    struct sheet *sheet;
    size_t row;
    VEC(struct binding *) bindings;
};

static struct binding *find_binding(const struct names *names, const struct name_use *use)
{
    VEC_EACH (item, &names->bindings) {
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

static bool field_value(const struct names *names, const struct binding *binding, struct arena *arena,
                        struct value *out, struct error *error)
{
    const struct graph *graph = names->task->evaluation->reports->graph;
    const struct origin *origin = names->sheet->origins[names->row];
    *out = value_null();
    if (origin->cell == NO_ID || !(graph->cells.items[origin->cell].axes >> binding->number & 1))
        return true;
    uint32_t job =
        origin->job != NO_ID ? origin->job : graph_group(graph, graph->cells.items[origin->cell].jobs).items[0];
    struct job_scope *scope = job_scope_new(arena, graph, job);
    scope->of_need = refuse_need;
    return scope->scope.lookup(&scope->scope, &binding->use, arena, out, error);
}

static bool binding_value(struct names *names, struct binding *binding, struct arena *arena, struct value *out,
                          struct error *error)
{
    if (binding->meaning == MEANS_COLUMN) {
        *out = names->sheet->table.rows[names->row][binding->number];
        return true;
    }
    if (binding->meaning == MEANS_FIELD)
        return field_value(names, binding, arena, out, error);
    if (binding->by_row)
        return expr_eval(binding->let, &names->scope, arena, out, error);
    if (!binding->known)
        binding->known = binding->meaning == MEANS_LET
                             ? expr_eval(binding->let, &names->scope, names->task->arena, &binding->value, error)
                             : subject_value(names->task, &binding->use, &binding->value);
    *out = binding->value;
    return binding->known;
}

static bool look_up(struct scope *scope, const struct name_use *use, struct arena *arena, struct value *out,
                    struct error *error)
{
    struct names *names = (struct names *)scope;
    struct binding *binding = find_binding(names, use);
    if (!binding || binding->meaning == MEANS_CONSTANT)
        return recipe_scope(names->recipe)->lookup(recipe_scope(names->recipe), use, arena, out, error);
    if (!binding_value(names, binding, arena, out, error))
        return false;
    return binding->meaning == MEANS_SUBJECT || scope_finish_lookup(use, *out, out, error);
}

struct names *names_new(const struct task *task, struct sheet *sheet)
{
    struct names *names = ARENA_NEW(task->arena, struct names);
    const struct recipe *recipe = task->evaluation->reports->graph->recipe;
    *names = (struct names){
        .scope = {.lookup = look_up, .root = recipe->root}, .task = task, .recipe = recipe, .sheet = sheet};
    return names;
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

static bool refuse_name(const struct names *names, const struct name_use *use)
{
    const struct task *task = names->task;
    struct strings valid = names->sheet ? sheet_share(names->sheet).table.columns : task_table_names(task);
    VEC_EACH (param, &names->recipe->params)
        VEC_ADD(task->arena, &valid, param->name);
    error_at(task->error, use->at, "unknown name '%s'", use->name);
    error_suggest(task->error, use->name, valid.items, valid.len);
    VEC_EACH (report, task->evaluation->reports)
        if (text_equal(report->name, use->name))
            error_hint(task->error, "a report sees only the reports before it");
    return false;
}

static bool bind_uses(struct names *names, const struct expr *expr, bool *by_row);

static bool bind_let(struct names *names, const struct node *node, struct binding *binding)
{
    binding->meaning = MEANS_LET;
    binding->let = expr_compile(names->task->arena, node, names->task->error);
    return binding->let && bind_uses(names, binding->let, &binding->by_row);
}

static bool find_meaning(struct names *names, const struct name_use *use, struct binding *binding)
{
    const struct task *task = names->task;
    const struct param *param = find_param(names->recipe, use->name);
    bool is_column = names->sheet && table_column(&names->sheet->table, use->name) != NO_ID;
    if (!is_column && (param || is_built_in(use->name))) {
        binding->meaning = MEANS_CONSTANT;
        task->made->is_volatile |= text_equal(use->name, "env");
        return !param || param->is_constant ||
               FAIL_AT(task->error, use->at, "a report cannot use '%s', whose default depends on a job", use->name);
    }
    if (!is_column && recipe_let(names->recipe, use->name))
        return bind_let(names, recipe_let(names->recipe, use->name), binding);
    if (!is_column && names->sheet && (binding->number = axis_of_field(names->recipe, use->name)) != NO_ID) {
        binding->meaning = MEANS_FIELD;
        binding->by_row = true;
        return true;
    }
    if (!is_column && subject_is_named(task, use)) {
        *binding = (struct binding){.use = *use, .meaning = MEANS_SUBJECT};
        return subject_check(task, use);
    }
    if (!is_column && !(names->sheet && names->sheet->open))
        return refuse_name(names, use);
    binding->meaning = MEANS_COLUMN;
    binding->by_row = true;
    return names_own_column(task, names->sheet, (struct mention){use->name, use->at}, &binding->number);
}

/* Returns NULL on failure. */
static struct binding *bind_use(struct names *names, const struct name_use *use)
{
    struct binding *binding = find_binding(names, use);
    if (binding)
        return binding;
    binding = ARENA_NEW(names->task->arena, struct binding);
    binding->use = (struct name_use){.name = use->name, .at = use->at};
    VEC_ADD(names->task->arena, &names->bindings, binding);
    return find_meaning(names, use, binding) ? binding : NULL;
}

static bool bind_uses(struct names *names, const struct expr *expr, bool *by_row)
{
    struct name_uses uses = {0};
    expr_names(expr, names->task->arena, &uses);
    names->task->made->is_volatile |= expr_reads_files(expr);
    VEC_EACH (use, &uses) {
        const struct binding *binding = bind_use(names, use);
        if (!binding)
            return false;
        *by_row |= binding->by_row;
    }
    return true;
}

bool names_bind(struct names *names, const struct expr *expr)
{
    bool by_row = false;
    return bind_uses(names, expr, &by_row);
}

bool names_evaluate(struct names *names, const struct expr *expr, size_t row, struct arena *arena, struct value *out)
{
    names->row = row;
    return expr_eval(expr, &names->scope, arena, out, names->task->error);
}

bool names_value(const struct task *task, struct mention name, struct value *out)
{
    struct names *names = names_new(task, NULL);
    struct name_use use = {.name = name.text, .at = name.at};
    *out = value_null();
    return bind_use(names, &use) &&
           (task_is_trial(task) || look_up(&names->scope, &use, task->arena, out, task->error));
}

bool names_own_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column)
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
    struct names *names = names_new(task, sheet);
    struct name_use use = {.name = name.text, .at = name.at};
    const struct binding *binding = bind_use(names, &use);
    if (!binding)
        return false;
    size_t count = sheet->columns.len;
    const struct value **rows = ARENA_ARRAY(task->arena, const struct value *, sheet->table.row_count);
    for (names->row = 0; names->row < sheet->table.row_count; names->row++) {
        struct value *row = arena_alloc(task->arena, (count + 1) * sizeof *row);
        rows[names->row] = memcpy(row, sheet->table.rows[names->row], count * sizeof *row);
        if (look_up(&names->scope, &use, task->arena, &row[count], task->error))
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

bool names_column(const struct task *task, struct sheet *sheet, struct mention name, uint32_t *column)
{
    if (table_column(&sheet->table, name.text) == NO_ID &&
        is_recipe_name(task->evaluation->reports->graph->recipe, name.text) && !add_computed(task, sheet, name))
        return false;
    return names_own_column(task, sheet, name, column);
}

bool names_columns(const struct task *task, struct sheet *sheet, const struct mentions *all, struct ids *columns)
{
    VEC_EACH (name, all) {
        uint32_t column;
        if (!names_column(task, sheet, *name, &column))
            return false;
        VEC_ADD(task->arena, columns, column);
    }
    return true;
}
