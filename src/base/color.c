#include "base/color.h"

#include "base/text.h"

void color_add(struct buf *out, enum color color, const char *text, size_t len)
{
    static const char *const codes[] = {
        [COLOR_BOLD] = "1", [COLOR_FAINT] = "2", [COLOR_GOOD] = "32", [COLOR_WARNING] = "33", [COLOR_BAD] = "1;31"};
    if (color && len)
        buf_printf(out, "\033[%sm", codes[color]);
    text_add_printable(out, text, len);
    if (color && len)
        buf_puts(out, COLOR_RESET);
}
