/* Stands in for pthread_join, so that a wait for another thread does not look like work. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "recorder/modules.h"

typedef int joiner(pthread_t thread, void **result);

/* An OpenMP runtime joins its own workers as it shuts down, which is no wait of the program's. */
static bool is_in_runtime(uint64_t address)
{
    static const char *const runtimes[] = {"/libomp.so", "/libiomp5.so", "/libgomp.so"};
    const rec_module *module = rec_module_of(address);
    for (size_t i = 0; module && i < sizeof runtimes / sizeof *runtimes; i++) {
        if (strstr(module->path, runtimes[i]))
            return true;
    }
    return false;
}

static joiner *real_join(void)
{
    static joiner *_Atomic found;
    if (!found)
        found = (joiner *)dlsym(RTLD_NEXT, "pthread_join");
    return found;
}

/* A thread that has logged nothing stays out of the log. Otherwise every launcher and shell that
 * has threads would become a node of the profile. */
REC_EXPORT int pthread_join(pthread_t thread, void **result)
{
    joiner *join = real_join();
    uint64_t caller = (uintptr_t)__builtin_return_address(0);
    if (!join)
        return ENOSYS;
    if (!rec_self.chunk || is_in_runtime(caller))
        return join(thread, result);
    rec_write(CL_REC_JOIN_BEGIN, 0, 0, &caller, 1);
    int status = join(thread, result);
    rec_write(CL_REC_JOIN_END, 0, 0, NULL, 0);
    return status;
}
