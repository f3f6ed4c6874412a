#include "cli/terminal/job.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/terminal.h"
#include "base/workers.h"
#include "cli/terminal/signals.h"

enum { TICK_MS = 50 };

const cl_option cl_quiet_option = {
    .name = "quiet",
    .letter = 'q',
    .help = "show no progress and no remarks; warnings and errors are still printed",
};

typedef struct {
    cl_progress *progress;
    bool as_lines; /* for a program to read, in place of the bar */
    sem_t finished;
} watcher;

static bool wants_lines(void)
{
    return getenv("CRITLINE_PROGRESS_LINES") != NULL;
}

/* Work that ends within the first tick shows no bar at all. */
static void *watch(void *context)
{
    watcher *watching = context;
    cl_progress *progress = watching->progress;
    while (!cl_semaphore_take(&watching->finished, TICK_MS)) {
        const char *stage = progress->cancelled ? "stopping" : progress->stage;
        double fraction = cl_progress_fraction(progress);
        if (watching->as_lines)
            fprintf(stderr, "progress %.4f %s\n", fraction, stage ? stage : "starting");
        else
            cl_bar_draw(stage ? stage : "", fraction);
    }
    if (!watching->as_lines)
        cl_bar_erase();
    return NULL;
}

static int work_under_bar(cl_work *work, void *context, cl_progress *progress, cl_error *error)
{
    watcher watching = {.progress = progress, .as_lines = wants_lines()};
    sem_init(&watching.finished, 0, 0);
    pthread_t thread;
    bool watched = pthread_create(&thread, NULL, watch, &watching) == 0;
    int result = work(context, progress, error);
    sem_post(&watching.finished);
    if (watched)
        pthread_join(thread, NULL);
    sem_destroy(&watching.finished);
    return result;
}

int cl_run_job(const cl_arguments *arguments, cl_work *work, void *context, cl_progress *progress,
               cl_error *error)
{
    /* A job inside a job, such as the import of a run that is compared, shares its bar. */
    static cl_progress *running;
    if (running)
        return work(context, running, error);

    cl_progress own = {0};
    if (!progress)
        progress = &own;
    running = progress;
    cl_signals_catch();
    cl_signals_cancel(progress);
    bool wants_bar = !cl_option_given(arguments, &cl_quiet_option) && cl_bar_is_possible();
    int result = wants_bar || wants_lines() ? work_under_bar(work, context, progress, error)
                                            : work(context, progress, error);
    running = NULL;
    cl_signals_cancel(NULL);
    cl_signals_release();
    return result && cl_signalled() ? cl_fail(error, "interrupted") : result;
}
