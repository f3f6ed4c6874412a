#include "importer/gpu/calls.h"

#include <stdbool.h>
#include <string.h>

#include "base/vec.h"

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

/* A vendor's prefix, such as cuda, hip, ur or musa, is left out. Only the start of the rest is
 * compared, because the calls have many variants, such as cuMemcpyDtoH_v2 and
 * cudaStreamSynchronize_ptsz. The first row that fits holds. */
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

    /* Intel's Unified Runtime, the plug-in interface before it, and Level Zero. */
    {"EnqueueKernelLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"EnqueueCooperativeKernelLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"CommandListAppendLaunch", GPU_LAUNCH, GPU_LAUNCH},
    {"EnqueueUSMMemcpy", GPU_ASYNC_COPY, GPU_ASYNC_COPY},
    {"USMEnqueueMemcpy", GPU_ASYNC_COPY, GPU_ASYNC_COPY},
    {"CommandListAppendMemoryCopy", GPU_ASYNC_COPY, GPU_ASYNC_COPY},
    {"EnqueueEventsWait", GPU_STREAM_WAIT, GPU_STREAM_WAIT},
    {"Enqueue", GPU_ENQUEUE, GPU_ENQUEUE},
    {"USMEnqueue", GPU_ENQUEUE, GPU_ENQUEUE},
    {"CommandListAppend", GPU_ENQUEUE, GPU_ENQUEUE},
    {"QueueFinish", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"CommandListHostSynchronize", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"CommandQueueSynchronize", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"EventWait", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"EventsWait", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"EventHostSynchronize", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"FenceHostSynchronize", GPU_EVENT_SYNC, GPU_EVENT_SYNC},

    /* Some vendors put the verb first. MTIA's names have no prefix. */
    {"SynchronizeStream", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"SynchronizeEvent", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"SynchronizeDevice", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
    {"QueueSync", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"SyncDevice", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
    {"synchronizeStream", GPU_STREAM_SYNC, GPU_STREAM_SYNC},
    {"synchronizeEvent", GPU_EVENT_SYNC, GPU_EVENT_SYNC},
    {"synchronizeDevice", GPU_DEVICE_SYNC, GPU_DEVICE_SYNC},
    {"runFunction", GPU_LAUNCH, GPU_LAUNCH},
};

gpu_call_sort gpu_sort_of_call(const char *name)
{
    const char *unprefixed = name + strspn(name, "abcdefghijklmnopqrstuvwxyz_");
    for (size_t i = 0; i < CL_COUNT(known_calls); i++) {
        const char *start = known_calls[i].start;
        if (starts_with(name, start) || starts_with(unprefixed, start))
            return strstr(name, "Async") ? known_calls[i].if_async : known_calls[i].sort;
    }
    return GPU_OTHER_CALL;
}
