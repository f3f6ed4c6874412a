#include "cli/terminal/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "base/vec.h"

/* Wrappers such as timeout(1) deliver one signal twice, so a repeat within this time is ignored. */
enum { PATIENCE_MS = 1000 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier[CL_COUNT(stop_signals)];
static int catchers;

static _Atomic(cl_progress *) job;
static atomic_int caught;
static atomic_int_fast64_t caught_at;
static int wakeup = -1; /* readable once a signal has come, whichever thread it came to */

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void die_by(int number)
{
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void cancel_job(void)
{
    cl_progress *progress = job;
    if (progress)
        progress->cancelled = true;
}

static void on_signal(int number)
{
    int64_t now = milliseconds_now();
    if (!caught) {
        caught_at = now;
        caught = number;
        cancel_job();
        if (wakeup >= 0)
            eventfd_write(wakeup, 1);
    } else if (now - caught_at >= PATIENCE_MS) {
        die_by(number);
    }
}

void cl_signals_catch(void)
{
    if (catchers++)
        return;
    if (wakeup < 0)
        wakeup = eventfd(0, EFD_CLOEXEC);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < CL_COUNT(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &earlier[i]);
        bool under_nohup = stop_signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(stop_signals[i], &action, NULL);
    }
}

void cl_signals_release(void)
{
    /* Once a signal has come the handlers stay, so that a repeat cannot cut the cleaning up short.
     */
    if (--catchers || caught)
        return;
    for (size_t i = 0; i < CL_COUNT(stop_signals); i++)
        sigaction(stop_signals[i], &earlier[i], NULL);
}

void cl_signals_cancel(cl_progress *progress)
{
    job = progress;
    if (caught)
        cancel_job();
}

bool cl_signalled(void)
{
    return caught != 0;
}

bool cl_signals_wait(int milliseconds)
{
    struct pollfd watched = {.fd = wakeup, .events = POLLIN};
    do {
        poll(&watched, 1, milliseconds < 0 ? PATIENCE_MS : milliseconds);
    } while (milliseconds < 0 && !caught);
    return cl_signalled();
}

void cl_signals_resend(void)
{
    if (caught)
        die_by(caught);
}
