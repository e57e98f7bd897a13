#include "graph/unkeyed.h"

#include "base/file.h"
#include "base/pack.h"
#include "base/path.h"
#include "base/text.h"
#include "graph/command.h"

#include <unistd.h>

enum { SHOWN_BYTES = 200 };

struct summary {
    struct lens watcher; /* sees which files are read */
    const struct places *places;
    struct arena *arena;
    struct error *error;
    struct buf counted, shown;
    struct strings seen;
};

/* Any other failure is in a branch that the real command did not take. */
static bool must_wait(const struct error *error)
{
    return error->kind == ERROR_NOT_YET || error->kind == ERROR_STALE;
}

static bool is_unkeyed_path(const struct summary *summary, const char *path)
{
    VEC_EACH (param, &summary->watcher.resolver->recipe->params)
        if (!param->keyed && param->value.kind == VALUE_TEXT &&
            text_equal(path, path_resolve(summary->arena, summary->places->root, param->value.text)))
            return true;
    return false;
}

static bool count_file(struct scope *scope, const char *path, struct error *error)
{
    struct summary *summary = (struct summary *)scope;
    if (is_unkeyed_path(summary, path))
        return true;
    struct stat status;
    struct hash content = {{0}};
    int fd = file_open(path, &status, error);
    pack_text(&summary->counted, places_fold(summary->places, summary->arena, path));
    pack_number(&summary->counted, fd < 0 ? file_exists(path) : 2 + hash_descriptor(fd, &content));
    pack_hash(&summary->counted, content);
    if (fd >= 0)
        close(fd);
    return true;
}

static bool count_value(struct summary *summary, const struct name_use *use, const char *label)
{
    struct scope *scope = summary->watcher.inner;
    struct value value;
    bool computed = scope->lookup(scope, use, summary->arena, &value, summary->error);
    pack_number(&summary->counted, computed);
    if (!computed)
        return !must_wait(summary->error);
    value = places_fold_value(summary->places, summary->arena, value);
    pack_value(&summary->counted, command_plain_numbers(value, summary->arena));
    size_t before = summary->shown.len;
    buf_printf(&summary->shown, " %s=", label);
    value_print(&summary->shown, value);
    if (summary->shown.len > SHOWN_BYTES)
        buf_truncate(&summary->shown, before);
    return true;
}

static bool count_expr(struct summary *summary, const struct expr *expr);

static bool count_use(struct summary *summary, const struct name_use *use)
{
    const struct resolver *resolver = summary->watcher.resolver;
    const struct name *name = names_find(resolver->names, use->name);
    bool is_outside = name && name->reach.flags & REACH_OUTSIDE_KEY;
    const char *label =
        use->field && !is_outside ? arena_printf(summary->arena, "%s.%s", use->name, use->field) : use->name;
    /* `here` alone depends on where it is written. */
    if (strings_contain(&summary->seen, label) && !(name && name->kind == NAME_HERE))
        return true;
    VEC_ADD(summary->arena, &summary->seen, label);
    if (!is_outside)
        return count_value(summary, use, label);
    const struct formula *formula = name->unkeyed ? NULL : resolver_formula(resolver, name);
    return !formula || count_expr(summary, formula->expr);
}

static bool count_expr(struct summary *summary, const struct expr *expr)
{
    struct buf text = {0};
    expr_describe(expr, &text);
    pack_bytes(&summary->counted, text.data, text.len);
    buf_release(&text);
    struct name_uses uses = {0};
    expr_names(expr, summary->arena, &uses);
    VEC_EACH (use, &uses)
        if (!count_use(summary, use))
            return false;
    struct value unused;
    return !expr_reads_files(expr) ||
           expr_eval(expr, &summary->watcher.scope, summary->arena, &unused, summary->error) ||
           !must_wait(summary->error);
}

static const char *stand_in(const struct summary *summary, bool in_script)
{
    struct hash hash = hash_bytes(summary->counted.data, summary->counted.len);
    if (!in_script) {
        /* The key is folded as a whole, later. */
        const char *shown = places_unfold(summary->places, summary->arena, buf_text(&summary->shown));
        return arena_printf(summary->arena, "<%s #%s>", shown, hash_format(hash).text);
    }
    struct buf digits = {0};
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        buf_printf(&digits, "%03u", hash.bytes[i]);
    return buf_finish(&digits, summary->arena);
}

bool unkeyed_stand_in(struct lens *lens, const struct expr *part, bool in_script, struct arena *arena,
                      struct value *out, struct error *error)
{
    struct summary summary = {.watcher = lens_make(&lens->frame->job, lens->resolver->scope, NULL),
                              .places = &lens->frame->job.places,
                              .arena = arena,
                              .error = error};
    summary.watcher.resolver = lens->resolver;
    summary.watcher.scope.admit = count_file;
    expr_describe(part, &summary.shown);
    if (summary.shown.len > SHOWN_BYTES)
        buf_truncate(&summary.shown, 0);
    bool ok = count_expr(&summary, part);
    *out = value_text(stand_in(&summary, in_script));
    buf_release(&summary.counted);
    buf_release(&summary.shown);
    return ok;
}
