/* PCRE2 patterns, compiled to machine code where that is possible. Subjects may hold any bytes: a pattern that is all
 * ASCII sees bytes, and any other sees UTF-8 characters and never matches across a wrong byte. */
#pragma once

#include "base/error.h"

/* Holds the state of its last match, so it belongs to one thread. */
struct pattern;

enum pattern_result { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_FAILED };

/* The pattern lives as long as the arena. The error has no position. Returns NULL on failure. */
struct pattern *pattern_compile(struct arena *arena, const char *text, struct error *error);
/* The same pattern, for another thread. The original may be in use meanwhile. */
struct pattern *pattern_copy(struct arena *arena, const struct pattern *pattern);
const char *pattern_text(const struct pattern *pattern);

/* Looks for the first match at or after `from`. PATTERN_FAILED, with the error set, means that PCRE2 hit a limit: that
 * must never be taken for "no match". */
enum pattern_result pattern_find(struct pattern *pattern, const char *subject, size_t len, size_t from,
                                 struct error *error);

/* Where a match may start, both ends included. In a subject that is cut from a longer one, ^ or $ does not match at the
 * cut. */
struct pattern_window {
    size_t from, last_start;
    bool cut_before, cut_after;
};

enum pattern_result pattern_find_in(struct pattern *pattern, const char *subject, size_t len,
                                    struct pattern_window window, struct error *error);
/* Whether looking in one window after another gives what looking in all at once would, at about the same cost. */
bool pattern_can_resume(const struct pattern *pattern);

/* Capturing groups, not counting group 0, the whole match. */
size_t pattern_group_count(const struct pattern *pattern);
/* NULL if the group has no name. */
const char *pattern_group_name(const struct pattern *pattern, size_t group);
/* Where a group lies in the subject of the last match; false if it took no part. */
bool pattern_group(const struct pattern *pattern, size_t group, size_t *start, size_t *len);
