## The shipped recipes and their sources.
