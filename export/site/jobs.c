/* Runs a site's jobs on all threads, and packs their blocks in the order of the jobs. */
#include <pthread.h>

#include "base/workers.h"
#include "export/site/packer.h"
#include "export/site/site.h"

/* No job starts further than this past the first one that is not packed, which bounds memory. */
enum { WINDOW = 128 };

typedef struct {
    cl_site_batch batch;
    bool is_done;
} slot;

typedef struct {
    cl_site *site;
    cl_site_job *job;
    void *context;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t moved;
    size_t packed; /* how many jobs */
    bool is_packing;
    bool has_failed;
    slot slots[WINDOW];
    cl_reader *readers[WINDOW]; /* idle ones */
    size_t reader_count;
} queue;

/* False if the job should not run, because another has failed. `reader` may be left NULL. */
static bool wait_for_turn(queue *jobs, size_t index, cl_reader **reader)
{
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->has_failed && index >= jobs->packed + WINDOW)
        pthread_cond_wait(&jobs->moved, &jobs->lock);
    bool runs = !jobs->has_failed;
    if (runs && jobs->reader_count)
        *reader = jobs->readers[--jobs->reader_count];
    pthread_mutex_unlock(&jobs->lock);
    return runs;
}

/* With the lock held. It is let go while a batch is written, so that other jobs can end. */
static int pack_what_is_done(queue *jobs, cl_error *error)
{
    int status = 0;
    jobs->is_packing = true;
    while (!status && jobs->slots[jobs->packed % WINDOW].is_done) {
        slot *next = &jobs->slots[jobs->packed % WINDOW];
        pthread_mutex_unlock(&jobs->lock);
        status = cl_site_packer_add(jobs->site->packer, &next->batch, error);
        cl_site_batch_free(&next->batch);
        pthread_mutex_lock(&jobs->lock);
        *next = (slot){0};
        jobs->packed++;
        pthread_cond_broadcast(&jobs->moved);
    }
    jobs->is_packing = false;
    return status;
}

static int run_job(void *context, size_t index, cl_error *error)
{
    queue *jobs = context;
    cl_site *site = jobs->site;
    slot *own = &jobs->slots[index % WINDOW];
    cl_reader *reader = NULL;
    if (!wait_for_turn(jobs, index, &reader))
        return 0;
    bool failed = cl_progress_check(site->progress, error) ||
                  (!reader && cl_reader_open(site->profile, &reader, error)) ||
                  jobs->job(jobs->context, index, reader, &own->batch, error);
    cl_progress_add(site->progress, 1);

    pthread_mutex_lock(&jobs->lock);
    if (reader)
        jobs->readers[jobs->reader_count++] = reader;
    own->is_done = !failed;
    if (!failed && !jobs->has_failed && !jobs->is_packing)
        failed = pack_what_is_done(jobs, error);
    jobs->has_failed |= failed;
    pthread_cond_broadcast(&jobs->moved);
    pthread_mutex_unlock(&jobs->lock);
    return failed ? -1 : 0;
}

int cl_site_run(cl_site *site, size_t count, cl_site_job *job, void *context, cl_error *error)
{
    queue jobs = {
        .site = site,
        .job = job,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .moved = PTHREAD_COND_INITIALIZER,
    };
    cl_progress_stage(site->progress, "Writing");
    cl_progress_begin(site->progress, (int64_t)count);
    int status = cl_parallel_for(cl_shared_workers(), count, run_job, &jobs, error);
    for (size_t i = 0; i < WINDOW; i++)
        cl_site_batch_free(&jobs.slots[i].batch);
    for (size_t i = 0; i < jobs.reader_count; i++)
        cl_reader_close(jobs.readers[i]);
    return status;
}
