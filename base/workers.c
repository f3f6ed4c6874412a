#include "base/workers.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <time.h>

enum { MAX_THREADS = 1024 };

typedef struct {
    cl_workers *workers;
    cl_job *job;
    void *context;
    size_t count;
    cl_error *error;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t finished;
    size_t next;
    size_t failed; /* the lowest job that has failed, or `count` if none has */
    size_t running;
    size_t started;
    pthread_t threads[MAX_THREADS];
} loop;

void cl_workers_init(cl_workers *workers, int jobs)
{
    cpu_set_t allowed;
    if (jobs <= 0)
        jobs = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    workers->jobs = jobs;
    workers->idle = jobs - 1;
}

static cl_workers shared_workers;

static void init_shared_workers(void)
{
    cl_workers_init(&shared_workers, 0);
}

cl_workers *cl_shared_workers(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_shared_workers);
    return &shared_workers;
}

bool cl_workers_claim(cl_workers *workers)
{
    int idle = workers ? workers->idle : 0;
    while (idle > 0) {
        if (atomic_compare_exchange_weak(&workers->idle, &idle, idle - 1))
            return true;
    }
    return false;
}

void cl_workers_release(cl_workers *workers)
{
    assert(workers && "only a thread that was claimed can be released");
    workers->idle++;
}

static void *run_jobs(void *argument);

static void start_threads(loop *shared)
{
    size_t waiting = shared->count - shared->next;
    for (; waiting && shared->started < MAX_THREADS; waiting--) {
        if (!cl_workers_claim(shared->workers))
            return;
        if (pthread_create(&shared->threads[shared->started], NULL, run_jobs, shared)) {
            cl_workers_release(shared->workers);
            return;
        }
        shared->started++;
        shared->running++;
    }
}

/* A thread that runs out of jobs gives its place in the allowance back. The last one does not,
 * because the caller of the loop then goes on in that place. */
static void *run_jobs(void *argument)
{
    loop *shared = argument;
    pthread_mutex_lock(&shared->lock);
    while (shared->next < shared->count && shared->failed == shared->count) {
        size_t index = shared->next++;
        start_threads(shared);
        pthread_mutex_unlock(&shared->lock);
        cl_error error = {0};
        int status = shared->job(shared->context, index, &error);
        pthread_mutex_lock(&shared->lock);
        if (status && index < shared->failed) {
            shared->failed = index;
            *shared->error = error;
        }
    }
    if (--shared->running)
        cl_workers_release(shared->workers);
    else
        pthread_cond_signal(&shared->finished);
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

int cl_parallel_for(cl_workers *workers, size_t count, cl_job *job, void *context, cl_error *error)
{
    loop shared = {
        .workers = workers,
        .job = job,
        .context = context,
        .count = count,
        .error = error,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .finished = PTHREAD_COND_INITIALIZER,
        .failed = count,
        .running = 1,
    };
    run_jobs(&shared);
    pthread_mutex_lock(&shared.lock);
    while (shared.running)
        pthread_cond_wait(&shared.finished, &shared.lock);
    pthread_mutex_unlock(&shared.lock);
    for (size_t i = 0; i < shared.started; i++)
        pthread_join(shared.threads[i], NULL);
    return shared.failed < count ? -1 : 0;
}

bool cl_semaphore_take(sem_t *semaphore, int milliseconds)
{
    enum { MILLISECOND_NS = 1000 * 1000, SECOND_NS = 1000 * MILLISECOND_NS };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t ns = until.tv_nsec + (int64_t)milliseconds * MILLISECOND_NS;
    until.tv_sec += ns / SECOND_NS;
    until.tv_nsec = ns % SECOND_NS;
    return sem_timedwait(semaphore, &until) == 0;
}
