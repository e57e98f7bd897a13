## The manual.
EXTRA_DIST += docs
