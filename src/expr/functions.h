/* The functions that expressions can call. */
#pragma once

#include "expr/eval.h"

struct call_arguments {
    struct eval *eval;
    const struct call *call;
    const struct value *values;
    size_t count;
};

struct function {
    const char *name;
    const char *usage;
    size_t least, most; /* arguments */
    bool (*apply)(const struct call_arguments *arguments, struct value *out);
    bool reads_files;
    /* Optional. Does at compile time what need not be done for each call. */
    bool (*prepare)(struct arena *arena, struct expr *call, struct error *error);
};

/* Each table ends with a NULL name. */
extern const struct function number_functions[], list_functions[], text_functions[], file_functions[], git_functions[];

/* Finds the function for a call, and checks the count of its arguments. */
bool function_bind(struct arena *arena, const char *name, struct expr *call, struct error *error);

/* Fails with a message that names the function. */
bool argument_wrong(const struct call_arguments *arguments, const char *wanted, struct value value);
/* These check an argument's kind. */
bool argument_number(const struct call_arguments *arguments, size_t index);
bool argument_text(const struct call_arguments *arguments, size_t index);
bool argument_integer(const struct call_arguments *arguments, size_t index, int64_t *integer);
/* As access_items. */
bool argument_items(const struct call_arguments *arguments, size_t index, struct value *list);
/* Text without a NUL. A number stands for its spelling, since a file may be named 3. */
bool argument_string(const struct call_arguments *arguments, size_t index, const char **string);
