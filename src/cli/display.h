/* What a terminal shows while jobs run. */
#pragma once

#include "console/activity.h"
#include "console/screen.h"

void display_draw(struct screen *screen, const struct activity *activity);
