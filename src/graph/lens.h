/* A scope that takes its names from another, and has its own way to substitute: for previews, and for keys. */
#pragma once

#include "graph/job_frame.h"

struct lens {
    struct scope scope;
    struct scope *inner;
    struct job_frame *frame;
    const struct resolver *resolver; /* says what the inner scope's names are */
};

typedef bool lens_substitute(struct scope *scope, const struct expr *part, struct arena *arena, struct value *out,
                             struct error *error);

struct lens lens_make(struct job_scope *job, struct scope *inner, lens_substitute *substitute);
struct reach lens_reach(const struct lens *lens, const struct expr *part, struct arena *arena);
/* Decides an `if` form (see expr_if_form_parts) in the inner scope, and evaluates its branch through the lens. */
bool lens_take_branch(struct lens *lens, const struct expr *const *form, struct arena *arena, struct value *out,
                      struct error *error);

/* For EXPAND_PREVIEW: what is not known yet gives its own text. */
lens_substitute lens_preview;

/* A script with the stand-ins for devices, and if `previews` for what is not known yet, put in as they are. That is for
 * places, such as a here-document, which would take the real value but refuse the dollar sign of a stand-in. */
bool lens_sketch_script(struct job_scope *job, const struct formula *shell, bool previews, struct arena *arena,
                        const char **script, struct error *error);
