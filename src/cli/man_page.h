/* The part of the man page that comes from the tables of commands and options. The build puts it into docs/xbench.1.in.
 */
#pragma once

#include "base/buf.h"

#define MAN_PAGE_OPTION "--internal-man-page"

void man_page_write(struct buf *out);
