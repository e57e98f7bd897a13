## The shipped recipes and their sources.
EXTRA_DIST += recipes
