/* Stands in for the calls in which a thread can only be waiting for another, so that such a wait
 * does not look like work. Those with a time limit are left alone, as they also serve to sleep.
 * The C library's headers would give the parameters other names, so the calls are declared here. */
#include <dlfcn.h>
#include <string.h>
#include <sys/types.h>

#include "recorder/modules.h"

typedef int joiner(pthread_t thread, void **result);
typedef int condition_waiter(pthread_cond_t *condition, pthread_mutex_t *mutex);
typedef int semaphore_waiter(void *semaphore);

REC_EXPORT joiner pthread_join;
REC_EXPORT condition_waiter pthread_cond_wait;
REC_EXPORT semaphore_waiter sem_wait;

/* On some processors glibc keeps older condition variables too, and dlsym may give those. */
static void *real_call(void *_Atomic *known, const char *name)
{
    if (!*known) {
        void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
        *known = newer ? newer : dlsym(RTLD_NEXT, name);
    }
    return *known;
}

/* An OpenMP runtime reports the waits that matter itself. */
static bool is_in_runtime(uint64_t address)
{
    static const char *const runtimes[] = {"/libomp", "/libiomp5", "/libgomp"};
    const rec_module *module = rec_module_of(address);
    const char *name = module ? strrchr(module->path, '/') : NULL;
    for (size_t i = 0; name && i < sizeof runtimes / sizeof *runtimes; i++) {
        if (!strncmp(name, runtimes[i], strlen(runtimes[i])))
            return true;
    }
    return false;
}

/* Returns whether the wait is logged. A thread that has logged nothing stays out of the log, or
 * every launcher and shell that has threads would become a node of the profile. */
static bool begin_wait(const void *caller)
{
    uint64_t code = (uintptr_t)caller;
    if (!rec_self.chunk || is_in_runtime(code))
        return false;
    rec_write(CL_REC_THREAD_WAIT_BEGIN, 0, 0, &code, 1);
    return true;
}

/* Passes on the status of the call that waited. */
static int end_wait(bool is_logged, int status)
{
    if (is_logged)
        rec_write(CL_REC_THREAD_WAIT_END, 0, 0, NULL, 0);
    return status;
}

int pthread_join(pthread_t thread, void **result)
{
    static void *_Atomic known;
    joiner *join = (joiner *)real_call(&known, "pthread_join");
    bool is_logged = begin_wait(__builtin_return_address(0));
    return end_wait(is_logged, join(thread, result));
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    static void *_Atomic known;
    condition_waiter *wait = (condition_waiter *)real_call(&known, "pthread_cond_wait");
    bool is_logged = begin_wait(__builtin_return_address(0));
    return end_wait(is_logged, wait(condition, mutex));
}

int sem_wait(void *semaphore)
{
    static void *_Atomic known;
    semaphore_waiter *wait = (semaphore_waiter *)real_call(&known, "sem_wait");
    bool is_logged = begin_wait(__builtin_return_address(0));
    return end_wait(is_logged, wait(semaphore));
}
