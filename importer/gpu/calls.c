#include "importer/gpu/calls.h"

#include <stdbool.h>
#include <string.h>

#include "base/vec.h"

/* Moves `name` past a prefix, if it has that. */
static bool skip(const char **name, const char *prefix)
{
    size_t size = strlen(prefix);
    if (strncmp(*name, prefix, size) != 0)
        return false;
    *name += size;
    return true;
}

/* Only the start of a name is compared, because the calls have many variants, such as
 * cuMemcpyDtoH_v2 and cudaStreamSynchronize_ptsz. The first row that fits holds. */
static const struct {
    const char *start;
    gpu_call_sort sort;
    gpu_call_sort if_async; /* the sort of a variant that has "Async" in its name */
} known_calls[] = {
    {"LaunchHostFunc", GPU_ENQUEUE, GPU_ENQUEUE},
    {"Launch", GPU_LAUNCH, GPU_LAUNCH},
    {"ExtLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"ModuleLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"ExtModuleLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"HccModuleLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"GraphLaunch", GPU_GRAPH_LAUNCH, GPU_GRAPH_LAUNCH},
    {"Memset", GPU_ENQUEUE, GPU_ENQUEUE},
    {"EventRecord", GPU_ENQUEUE, GPU_ENQUEUE},
    {"StreamWaitEvent", GPU_STREAM_WAIT, GPU_STREAM_WAIT},
    {"Memcpy", GPU_BLOCKING_COPY, GPU_ASYNC_COPY},
    {"Free", GPU_FREE, GPU_ENQUEUE},
    {"MemFree", GPU_FREE, GPU_ENQUEUE},
    {"HostFree", GPU_FREE, GPU_FREE},
    {"HostUnregister", GPU_FREE, GPU_FREE},
    {"MemHostUnregister", GPU_FREE, GPU_FREE},
    {"ArrayDestroy", GPU_FREE, GPU_FREE},
    {"ModuleUnload", GPU_FREE, GPU_FREE},
    {"DeviceReset", GPU_FREE, GPU_FREE},
    {"CtxDestroy", GPU_FREE, GPU_FREE},
    {"StreamSynchronize", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"EventSynchronize", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"DeviceSynchronize", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
    {"ThreadSynchronize", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
    {"CtxSynchronize", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
};

gpu_call_sort gpu_sort_of_call(const char *name)
{
    if (!skip(&name, "cuda") && !skip(&name, "cu") && !skip(&name, "hip"))
        return GPU_OTHER_CALL;
    for (size_t i = 0; i < CL_COUNT(known_calls); i++) {
        if (skip(&name, known_calls[i].start))
            return strstr(name, "Async") ? known_calls[i].if_async : known_calls[i].sort;
    }
    return GPU_OTHER_CALL;
}
