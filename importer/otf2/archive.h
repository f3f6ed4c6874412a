/* archive.h: an OTF2 archive in memory. In order:
 *   otf2_read_definitions   what ids stand for, and which node each location belongs to
 *   otf2_read_events        for each location: its spans, its sides of MPI's messages, and the
 *                           signals that it gives to its process's threads and needs from them
 *   otf2_count_signals
 *   otf2_emit               for each node, on any thread
 * Things are numbered from 1 and 0 is none. When memory runs out, `failed` is set. */
#ifndef CRITLINE_IMPORTER_OTF2_ARCHIVE_H
#define CRITLINE_IMPORTER_OTF2_ARCHIVE_H

#include <limits.h>

#include "importer/formats.h"
#include "importer/gpu/calls.h"

#define OTF2_NO_RANK UINT32_MAX
#define OTF2_CANCELLED UINT32_MAX /* as the call of a side */

typedef enum {
    ROLE_PLAIN,
    ROLE_BARRIER, /* of a team of threads */
    ROLE_TASK_WAIT,
    ROLE_WAIT_ONE, /* MPI's calls that complete requests */
    ROLE_WAIT_MANY,
    ROLE_TEST_ONE, /* and those that complete them only if they are done */
    ROLE_TEST_MANY,
    ROLE_PROBE,
    ROLE_POLL_PROBE, /* a probe that returns at once */
    ROLE_PAUSE,      /* what a loop may call between polls, and still be only waiting */
    ROLE_IDLE,       /* on a device, it says that nothing ran */
} otf2_role;

static inline bool otf2_is_poll(otf2_role role)
{
    return role == ROLE_POLL_PROBE || role == ROLE_TEST_ONE || role == ROLE_TEST_MANY;
}

/* Every name and file below is one of the archive's string ids, which otf2_string resolves. */
typedef struct {
    uint32_t name;
    uint32_t file;
    uint32_t line;
    otf2_role role;
    gpu_call_sort call;
    bool is_task; /* an explicit task began with it */
    bool takes_any_request;
} otf2_region;

typedef struct {
    uint32_t name;
    uint32_t place; /* the id of its node in the system tree */
    uint32_t creator;
    uint32_t node; /* its node plus 1, or 0 until that is known */
} otf2_process;

typedef struct {
    size_t first; /* in `members` */
    uint32_t count;
    uint8_t paradigm;
    bool is_self;
    bool has_global_ranks;
} otf2_group;

typedef struct {
    uint32_t group; /* both groups are the archive's ids, not numbers */
    uint32_t remote_group;
    bool is_inter;
} otf2_communicator;

typedef struct {
    uint32_t name;
    uint32_t unit;
    double scale;
} otf2_metric;

typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t region;
    bool is_outermost;
    bool signals;
} otf2_span;

typedef struct {
    int64_t time;
    double value;
    uint32_t metric;
} otf2_sample;

/* A moment of a location that others may wait for. */
typedef struct {
    int64_t time;
    uint32_t location;
    uint32_t span;
    uint32_t meeting;
} otf2_signal;

/* A set of signals. Whatever needs the meeting waits for the last of them. */
typedef struct {
    uint32_t count;
    uint32_t last; /* the latest */
} otf2_meeting;

typedef enum {
    NEED_FIRM,  /* the wait cannot have ended before its meeting */
    NEED_LOOSE, /* it is dropped if it ended before its meeting */
    NEED_IDLE,  /* a worker with no team, which waits for the thread that gave the signal */
} otf2_need_sort;

/* From `start`, a location may have been waiting for a meeting. By `stop` it no longer was. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t span;
    uint32_t meeting;
    otf2_need_sort sort;
} otf2_need;

typedef struct {
    uint64_t id;
    uint32_t name;
    uint32_t process; /* the archive's id, not a number */
    uint32_t node;
    bool is_thread;
    CL_VEC(otf2_span) spans; /* in order of entry; number 0 is the location's whole life */
    CL_VEC(otf2_need) needs;
    CL_VEC(uint32_t) signals;
    cl_sides sides; /* with spans in the place of items */
    CL_VEC(otf2_sample) samples;
    cl_pairs sites; /* (span, the id of its call site) of launches and kernels, in order */
} otf2_location;

typedef struct {
    uint32_t process; /* a number in `processes` */
    CL_VEC(uint32_t) locations;
} otf2_node;

typedef struct {
    const char *anchor;
    char stem[PATH_MAX]; /* the definitions are STEM.def, and the events in STEM/ */
    uint64_t ticks_per_second;
    uint64_t first_tick;
    bool uses_mpi;
    bool uses_openmp;
    bool has_gpu_calls; /* these two say what regions are defined */
    bool has_probes_or_polls;
    bool failed;
    cl_warnings warnings;

    /* These maps lead from the archive's ids to numbers. */
    cl_intern texts;
    cl_map strings, place_names, context_regions, metric_classes;
    cl_map region_numbers, process_numbers, location_numbers, group_numbers;
    cl_map communicator_numbers, metric_numbers, class_starts, parameter_names;
    cl_map ranks;                   /* (group's number, node) to rank + 1 */
    uint32_t worlds[UINT8_MAX + 1]; /* by paradigm: the group that lists its locations */
    CL_VEC(uint64_t) members;
    CL_VEC(uint32_t) class_members; /* for each class, a count and then as many ids */
    CL_VEC(otf2_region) regions;
    CL_VEC(otf2_process) processes;
    CL_VEC(otf2_location) locations;
    CL_VEC(otf2_group) groups;
    CL_VEC(otf2_communicator) communicators;
    CL_VEC(otf2_metric) metrics;
    CL_VEC(otf2_node) nodes; /* numbered from 0, unlike the lists above */

    cl_intern keys; /* of meetings */
    CL_VEC(otf2_meeting) meetings;
    CL_VEC(otf2_signal) signals;
    bool has_rank_waits;
    bool names_completions; /* it has a record of a non-blocking receive's end */
} otf2_archive;

/* Appends to a vector that leaves its first place unused. Gives the item's number, or 0. */
#define otf2_add(archive, vec, ...)                                                \
    (((vec)->count == 0 && cl_vec_resize(vec, 1)) || cl_vec_push(vec, __VA_ARGS__) \
         ? ((archive)->failed = true, 0U)                                          \
         : (uint32_t)(vec)->count - 1)

static inline void otf2_put(otf2_archive *archive, cl_map *map, uint64_t key, uint32_t number)
{
    archive->failed |= number && cl_map_put(map, key, number);
}

static inline uint64_t otf2_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Valid UTF-8, and empty if the id is unknown. */
static inline const char *otf2_string(const otf2_archive *archive, uint32_t id)
{
    uint32_t number = cl_map_get(&archive->strings, id);
    return number ? cl_intern_get(&archive->texts, number) : "";
}

static inline bool otf2_is_idle(const otf2_archive *archive, const otf2_span *span)
{
    return span->region && archive->regions.items[span->region].role == ROLE_IDLE;
}

typedef enum {
    KEY_FORK,
    KEY_JOIN,
    KEY_BARRIER,
    KEY_TASK_CREATED,
    KEY_TASK_DONE,
    KEY_LOCK,
    KEY_THREAD_CREATED,
    KEY_THREAD_DONE,
} otf2_key_sort;

uint32_t otf2_key(otf2_archive *archive, otf2_key_sort sort, uint32_t node, uint64_t first,
                  uint64_t second);

/* The node of a rank as `node` sees it, or OTF2_NO_RANK. */
uint32_t otf2_node_of_rank(const otf2_archive *archive, uint32_t communicator, uint32_t rank,
                           uint32_t node);

int otf2_read_definitions(otf2_archive *archive, cl_error *error);
void otf2_read_events(otf2_archive *archive, uint32_t number);
int otf2_count_signals(otf2_archive *archive, cl_error *error);

/* attributes.c. The attributes of a span: its region's place in the code, and the side that it
 * posts unless that is NULL. */
uint32_t otf2_attributes(const otf2_archive *archive, cl_part *part, uint32_t region,
                         const cl_side *side);
cl_describer otf2_describe;

void otf2_emit(const otf2_archive *archive, cl_part *part);

#endif
