/* Strict JSON cannot hold every value, and a record must give back just what was put in. So a number whose spelling
 * JSON lacks (007, nan) is stored as {"@number": "007"}, and each byte that is not UTF-8 as a character from U+EF80 up.
 */
#pragma once

#include "base/value.h"

struct value record_json_encode(struct arena *arena, struct value value);
/* A number loses a spelling that it would be printed with anyway, so that it comes back the same by every way. */
struct value record_json_decode(struct arena *arena, struct value value);
