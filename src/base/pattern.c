#include "base/pattern.h"

#include <pcre2.h>

enum { JIT_STACK_START = 32 * 1024, JIT_STACK_MOST = 32 * 1024 * 1024, HEAP_MOST_KIB = 32 * 1024 };

struct pattern {
    const char *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    size_t last_start; /* as the context has it */
    bool prepared, native, can_resume;
};

static void release(void *object)
{
    struct pattern *pattern = object;
    pcre2_jit_stack_free(pattern->stack);
    pcre2_match_context_free(pattern->context);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Not if it is anchored, starts with .* or cares where the search began. */
static bool can_resume(const pcre2_code *code, const char *text)
{
    uint32_t options = 0, first = 0;
    pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODETYPE, &first);
    return !(options & PCRE2_ANCHORED) && first != 2 && !strstr(text, "\\G") && !strstr(text, "(*");
}

struct pattern *pattern_compile(struct arena *arena, const char *text, struct error *error)
{
    int problem;
    PCRE2_SIZE offset;
    uint32_t options = is_ascii(text) ? PCRE2_NEVER_UTF : PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    options |= PCRE2_USE_OFFSET_LIMIT;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR why[256];
        pcre2_get_error_message(problem, why, sizeof why);
        error_set(error, "wrong pattern '%.200s': %s, at offset %zu", text, why, offset);
        return NULL;
    }
    struct pattern *pattern = ARENA_NEW(arena, struct pattern);
    *pattern = (struct pattern){.text = arena_strdup(arena, text),
                                .code = code,
                                .last_start = PCRE2_UNSET,
                                .can_resume = can_resume(code, text)};
    arena_defer(arena, release, pattern);
    return pattern;
}

struct pattern *pattern_copy(struct arena *arena, const struct pattern *pattern)
{
    struct error error;
    struct pattern *copy = pattern_compile(arena, pattern->text, &error);
    if (!copy)
        out_of_memory();
    return copy;
}

bool pattern_can_resume(const struct pattern *pattern)
{
    return pattern->can_resume;
}

const char *pattern_text(const struct pattern *pattern)
{
    return pattern->text;
}

/* Waits for the first match, since a run with nothing to do only checks its patterns. */
static void prepare(struct pattern *pattern)
{
    pattern->prepared = true;
    pattern->native = pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0;
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->context)
        out_of_memory();
    pcre2_set_heap_limit(pattern->context, HEAP_MOST_KIB);
}

static int run(const struct pattern *pattern, const char *subject, size_t len, struct pattern_window window)
{
    uint32_t options = (window.cut_before ? PCRE2_NOTBOL : 0) | (window.cut_after ? PCRE2_NOTEOL : 0);
    return (pattern->native ? pcre2_jit_match : pcre2_match)(pattern->code, (PCRE2_SPTR)subject, len, window.from,
                                                             options, pattern->match, pattern->context);
}

enum pattern_result pattern_find(struct pattern *pattern, const char *subject, size_t len, size_t from,
                                 struct error *error)
{
    return pattern_find_in(pattern, subject, len, (struct pattern_window){.from = from, .last_start = len}, error);
}

enum pattern_result pattern_find_in(struct pattern *pattern, const char *subject, size_t len,
                                    struct pattern_window window, struct error *error)
{
    if (!pattern->prepared)
        prepare(pattern);
    size_t last_start = window.last_start < len ? window.last_start : PCRE2_UNSET;
    if (last_start != pattern->last_start)
        pcre2_set_offset_limit(pattern->context, last_start);
    pattern->last_start = last_start;
    int result = run(pattern, subject, len, window);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT && !pattern->stack) {
        pattern->stack = pcre2_jit_stack_create(JIT_STACK_START, JIT_STACK_MOST, NULL);
        pcre2_jit_stack_assign(pattern->context, NULL, pattern->stack);
        result = run(pattern, subject, len, window);
    }
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH)
        return result >= 0 ? PATTERN_MATCH : PATTERN_NO_MATCH;
    PCRE2_UCHAR why[256];
    pcre2_get_error_message(result, why, sizeof why);
    error_set(error, "the pattern '%.200s' backtracks too much (%s)", pattern->text, why);
    return PATTERN_FAILED;
}

static uint32_t count_of(const struct pattern *pattern, uint32_t what)
{
    uint32_t count = 0;
    pcre2_pattern_info(pattern->code, what, &count);
    return count;
}

size_t pattern_group_count(const struct pattern *pattern)
{
    return count_of(pattern, PCRE2_INFO_CAPTURECOUNT);
}

const char *pattern_group_name(const struct pattern *pattern, size_t group)
{
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    size_t size = count_of(pattern, PCRE2_INFO_NAMEENTRYSIZE);
    for (uint32_t left = count_of(pattern, PCRE2_INFO_NAMECOUNT); entry && left; left--, entry += size)
        if ((size_t)(entry[0] << 8 | entry[1]) == group)
            return (const char *)entry + 2;
    return NULL;
}

bool pattern_group(const struct pattern *pattern, size_t group, size_t *start, size_t *len)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(pattern->match) + 2 * group;
    if (group >= pcre2_get_ovector_count(pattern->match) || ends[0] == PCRE2_UNSET)
        return false;
    *start = ends[0];
    *len = ends[1] > ends[0] ? ends[1] - ends[0] : 0;
    return true;
}
