/* What the files behind expand.h share. */
#pragma once

#include "expand/expand.h"
#include "graph/private.h"

static inline const struct formula *job_key(struct job_scope *scope, enum target_key key)
{
    return scope->target->keys->of[key];
}

/* After the failure of something with this reach: whether it is ERROR_NOT_YET, which is_early may make it. */
bool job_must_wait(struct job_scope *scope, struct reach reach, struct error *error);
/* Adds to an error's message the cell that it arose in. Returns false. */
bool job_blame(struct job_scope *scope, struct error *error);

/* A scope that takes its names from another, and has its own way to substitute: for previews, and for keys. */
struct substituter {
    struct scope scope;
    struct scope *inner;
    struct job_scope *job;
    const struct resolver *resolver; /* says what the inner scope's names are */
};

typedef bool substitute_function(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                                 struct error *error);

struct substituter substituter_make(struct job_scope *job, struct scope *inner, substitute_function *substitute);
struct reach substituter_reach(const struct substituter *outer, const struct expr *part, struct arena *arena);
/* Decides an `if` form (see expr_if_form_parts) in the inner scope, and evaluates its branch through the substituter.
 */
bool substituter_take_branch(struct substituter *outer, const struct expr *const *form, struct arena *arena,
                             struct value *out, struct error *error);
/* Takes the branch of an `if` form, and evaluates any other part in the inner scope. */
bool substituter_try(struct substituter *outer, const struct expr *part, struct arena *arena, struct value *out,
                     struct error *error);

/* For EXPAND_PREVIEW: what is not known yet gives its own text. */
substitute_function substituter_preview;

/* A script with the stand-ins for devices, and if `previews` for what is not known yet, put in as they are. That is for
 * places, such as a here-document, which would take the real value but refuse the dollar sign of a stand-in. */
bool substituter_sketch_script(struct job_scope *job, const struct formula *shell, bool previews, struct arena *arena,
                               const char **script, struct error *error);

struct strings command_for_script(const char *script, struct arena *arena);
/* Text as it is, and anything else as JSON. */
struct value command_file_content(struct value value, struct arena *arena);
/* The value without the spellings that its numbers would have anyway, so that 2 packs the same whether it was written
 * or came from a range. */
struct value command_plain_numbers(struct value value, struct arena *arena);
/* Sets *name to the tidy, relative form of a path that must be inside the job's folder. */
bool command_name_in_folder(const struct formula *formula, const char *folder, const char *text, struct arena *arena,
                            const char **name, struct error *error);

/* A job's `uses`, as it is written. */
struct resource_uses {
    struct ids resources, amounts;
};

bool command_resources(struct job_scope *scope, struct arena *arena, struct resource_uses *uses, struct error *error);

/* A job's `env`: a mapping to text or null, with the defaults' variables first. `substitute` may be NULL. With
 * `for_key`, an inherited part stands for itself, and is not read. */
bool variables_expand(struct job_scope *scope, substitute_function *substitute, bool for_key, struct arena *arena,
                      struct value *env, struct error *error);
