/* A library of its own, preloaded only where libomp stands in for libgomp, so that it always has a
 * runtime to pass the calls on to. The call with which gcc starts a region or a task has no line of
 * its own, so all constructs in a loop would share that loop's line and name. The function that gcc
 * makes of a construct's body does have its line, and this tells the recorder which that is.
 * Each call is passed on as a tail call, so the runtime still sees the program as its caller. */
#include <dlfcn.h>

#include "recorder/outlined.h"

#define STAND_IN(type, name, parameters, arguments)             \
    REC_EXPORT type name parameters;                            \
    type name parameters                                        \
    {                                                           \
        static __typeof__(name) *_Atomic real;                  \
        if (!real)                                              \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
        critline_note_outlined(body);                           \
        RETURN_##type real arguments;                           \
    }
#define RETURN_void
#define RETURN_unsigned return

#define TEAM rec_outlined *body, void *data, unsigned threads

#define CHUNKED_LOOP(schedule)                                                    \
    STAND_IN(void, GOMP_parallel_loop_##schedule,                                 \
             (TEAM, long start, long end, long step, long chunk, unsigned flags), \
             (body, data, threads, start, end, step, chunk, flags))

#define RUNTIME_LOOP(schedule)                                        \
    STAND_IN(void, GOMP_parallel_loop_##schedule,                     \
             (TEAM, long start, long end, long step, unsigned flags), \
             (body, data, threads, start, end, step, flags))

STAND_IN(void, GOMP_parallel, (TEAM, unsigned flags), (body, data, threads, flags))
STAND_IN(unsigned, GOMP_parallel_reductions, (TEAM, unsigned flags), (body, data, threads, flags))
STAND_IN(void, GOMP_parallel_sections, (TEAM, unsigned count, unsigned flags),
         (body, data, threads, count, flags))
STAND_IN(void, GOMP_task,
         (rec_outlined * body, void *data, void *copier, long size, long alignment, bool may_wait,
          unsigned flags, void **dependences, int priority, void *event),
         (body, data, copier, size, alignment, may_wait, flags, dependences, priority, event))
CHUNKED_LOOP(static)
CHUNKED_LOOP(dynamic)
CHUNKED_LOOP(guided)
CHUNKED_LOOP(nonmonotonic_dynamic)
CHUNKED_LOOP(nonmonotonic_guided)
RUNTIME_LOOP(runtime)
RUNTIME_LOOP(nonmonotonic_runtime)
RUNTIME_LOOP(maybe_nonmonotonic_runtime)
