#include "base/clock.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

int clock_poll_timeout(double deadline)
{
    return isinf(deadline) ? -1 : (int)fmin(fmax(ceil((deadline - clock_steady()) * 1000), 0), INT_MAX);
}

struct clock_text clock_format_duration(double seconds)
{
    struct clock_text out;
    int whole = (int)fmin(round(seconds), INT_MAX);
    if (seconds < 0.9995)
        (void)snprintf(out.text, sizeof out.text, "%.0fms", seconds * 1000);
    else if (seconds < 59.95)
        (void)snprintf(out.text, sizeof out.text, "%.*fs", fabs(seconds - whole) < 0.05 ? 0 : 1, seconds);
    else if (whole < 3600)
        (void)snprintf(out.text, sizeof out.text, "%dm%02ds", whole / 60, whole % 60);
    else
        (void)snprintf(out.text, sizeof out.text, "%dh%02dm", whole / 3600, whole / 60 % 60);
    return out;
}

struct clock_text clock_format_moment(double wall)
{
    struct clock_text out = {{0}};
    long long milliseconds = llround(fmin(fmax(wall, 0), 2e11) * 1000);
    time_t whole = (time_t)(milliseconds / 1000);
    struct tm parts;
    size_t len = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&whole, &parts));
    (void)snprintf(out.text + len, sizeof out.text - len, ".%03dZ", (int)(milliseconds % 1000));
    return out;
}
