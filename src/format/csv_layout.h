/* Finds the separator and the header of separated text by looking at its first rows. */
#pragma once

#include "format/text_input.h"

enum { CSV_SAMPLE_ROWS = 500 };

struct csv_layout {
    char separator;       /* 0 to have it found */
    char usual_separator; /* by the file's name: it wins a tie */
    bool header_is_first; /* the input already stands at the header, or there is none */
    bool no_header;
};

/* Sets the separator, and moves the input to the header, or without one to the first row. */
bool csv_layout_find(struct text_input *input, struct csv_layout *layout, struct error *error);
