/* calls.h: what a call to a device's runtime does, to judge by its name. */
#ifndef CRITLINE_IMPORTER_GPU_CALLS_H
#define CRITLINE_IMPORTER_GPU_CALLS_H

typedef enum {
    GPU_OTHER_CALL,
    GPU_LAUNCH,
    GPU_GRAPH_LAUNCH,
    GPU_ENQUEUE,     /* it puts a fill or an event on a stream */
    GPU_STREAM_WAIT, /* it makes a stream wait for an event */
    GPU_ASYNC_COPY,
    GPU_BLOCKING_COPY,
    GPU_FREE, /* it lets the device finish before it does its own work */
    GPU_STREAM_SYNC,
    GPU_EVENT_SYNC,
    GPU_DEVICE_SYNC,
} gpu_call_sort;

/* Knows CUDA, HIP, Intel's runtimes, MTIA, and other vendors' that name their calls alike. */
gpu_call_sort gpu_sort_of_call(const char *name);

#endif
