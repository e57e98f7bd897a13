#include "run/signals.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* The third signal ends xbench at once, wherever it is stuck. The workers then end the jobs. */
enum { PATIENCE = 3 };

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGWINCH};

static volatile sig_atomic_t first, count;
static int wake[2] = {-1, -1};

static void die_by(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    (void)signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    (void)raise(number);
}

static void note(int number)
{
    int saved = errno;
    if (number != SIGWINCH) {
        first = first ? first : number;
        count = count + 1;
        if (count >= PATIENCE)
            die_by(number);
    }
    (void)!write(wake[1], "", 1);
    errno = saved;
}

void signals_catch(void)
{
    if (wake[0] >= 0 || pipe2(wake, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART}, before;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&action.sa_mask, numbers[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

void signals_release(void)
{
    struct sigaction now;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &now) == 0 && now.sa_handler == note)
            (void)signal(numbers[i], SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(wake) && wake[i] >= 0; i++) {
        close(wake[i]);
        wake[i] = -1;
    }
}

int signals_received(void)
{
    return first;
}

int signals_count(void)
{
    return count;
}

int signals_descriptor(void)
{
    return wake[0];
}

void signals_drain(void)
{
    char bytes[64];
    while (read(wake[0], bytes, sizeof bytes) > 0)
        continue;
}

void signals_die(void)
{
    if (first)
        die_by(first);
}
