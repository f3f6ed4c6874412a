#include "cli/job.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "cli/signals.h"
#include "cli/terminal.h"

enum { TICK_NS = 50 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

const cl_option cl_quiet_option = {
    .name = "quiet",
    .letter = 'q',
    .help = "show no progress and no remarks; warnings and errors are still printed",
};

typedef struct {
    cl_progress *progress;
    bool shows_bar;
    sem_t finished;
} watcher;

static bool finishes_within_tick(watcher *watching)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % SECOND_NS;
    return sem_timedwait(&watching->finished, &until) == 0;
}

/* Work that ends within the first tick shows no bar at all. */
static void *watch(void *context)
{
    watcher *watching = context;
    cl_progress *progress = watching->progress;
    while (!finishes_within_tick(watching)) {
        if (cl_signalled())
            progress->cancelled = true;
        const char *stage = progress->cancelled ? "stopping" : progress->stage;
        if (watching->shows_bar)
            cl_bar_draw(stage ? stage : "", cl_progress_fraction(progress));
    }
    cl_bar_erase();
    return NULL;
}

int cl_run_job(const cl_arguments *arguments, cl_work *work, void *context, cl_progress *progress,
               cl_error *error)
{
    cl_progress unwatched = {0};
    watcher watching = {
        .progress = progress ? progress : &unwatched,
        .shows_bar = !cl_option_given(arguments, &cl_quiet_option) && cl_bar_is_possible(),
    };
    sem_init(&watching.finished, 0, 0);
    cl_signals_catch();
    pthread_t thread;
    int result;
    errno = pthread_create(&thread, NULL, watch, &watching);
    if (errno) {
        result = cl_fail_errno(error, "cannot start a thread");
    } else {
        result = work(context, watching.progress, error);
        sem_post(&watching.finished);
        pthread_join(thread, NULL);
    }
    cl_signals_release();
    sem_destroy(&watching.finished);
    return cl_signalled() ? cl_fail(error, "interrupted") : result;
}
