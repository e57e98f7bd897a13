/* What a terminal shows while jobs run. */
#pragma once

#include "cli/activity.h"
#include "cli/screen.h"

void display_draw(struct screen *screen, const struct activity *activity);
