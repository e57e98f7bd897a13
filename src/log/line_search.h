/* Finds the lines that one pattern matches in a block of clean text, as if it were tried on each line by itself. A
 * pattern that takes far more time than the text's size explains fails, like one that hits a limit of PCRE2's. */
#pragma once

#include "base/pattern.h"
#include "log/literal.h"

struct line_search {
    struct pattern *pattern;
    struct literals literals;
    const char *text;
    size_t len, at;
    size_t next[LITERALS_MOST]; /* where each literal is next found */
    double credit;              /* seconds of CPU time that the pattern may still take */
    double cpu;                 /* the thread's CPU time when last looked at; negative before that */
    long tick;
    unsigned calls;
};

void line_search_init(struct line_search *search, struct pattern *pattern);
/* Turns to another text, which the functions below then work on. False if the pattern surely matches nothing in it. */
bool line_search_start(struct line_search *search, const char *text, size_t len);

/* For a text of whole lines that each end in LF: gives the next one that matches, without its end. The pattern holds
 * the line's first match. */
enum pattern_result line_search_next(struct line_search *search, const char **line, size_t *len, struct error *error);
/* Looks for one match in one line of the text, or in a piece of a line. */
enum pattern_result line_search_find(struct line_search *search, const char *line, size_t len,
                                     struct pattern_window window, struct error *error);
