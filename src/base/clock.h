/* Time, in seconds. */
#pragma once

#include "base/buf.h"

/* For deadlines and durations: it never jumps. */
double clock_steady(void);
/* Since 1970. */
double clock_wall(void);
/* A timeout for poll that does not end before the steady deadline; -1 if that is infinite. */
int clock_poll_timeout(double deadline);

struct clock_text {
    char text[32];
};
/* A duration for people: 250ms, 3.2s, 4m05s, 2h07m. */
struct clock_text clock_format_duration(double seconds);
/* 2026-01-02T03:04:05.678Z */
struct clock_text clock_format_moment(double wall);
