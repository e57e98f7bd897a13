/* How far a search is, in words. */
#pragma once

#include "search/search.h"

/* "search, size=1024: 12 of 60 cells, best so far ms = 3.2 in size-1024_tile-8". Not printable. */
const char *search_view_progress(const struct search *search, uint32_t group, struct arena *arena);
/* Whether a run would choose more cells than the plan has. */
bool search_view_more_follows(const struct plan *plan);
