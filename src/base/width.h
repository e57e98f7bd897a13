/* How wide a character is on a terminal. The C library's answer needs a locale's files, which a static program cannot
 * count on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* 0, 1 or 2 columns. */
size_t width_of_character(uint32_t character);
