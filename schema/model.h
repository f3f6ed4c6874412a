/* model.h: the words that every part of critline shares: ids, kinds, intervals and edges. */
#ifndef CRITLINE_SCHEMA_MODEL_H
#define CRITLINE_SCHEMA_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* The version of the profiles that are written. */
enum { CL_FORMAT_VERSION = 2 };

/* Sets the error for a file whose content is impossible, and returns -1. */
#define cl_fail_damaged(error, path) \
    cl_fail_as(error, CL_DAMAGED, "%s: the profile is damaged", path)

/* An id is a node's number and an index within that node, from 1. So a node's rows are contiguous,
 * and keep their ids whichever other nodes are imported. 0 is no id. */
enum { CL_MAX_NODES = 1 << 20 };

static inline int64_t cl_id(int64_t node, uint32_t index)
{
    return node << 32 | index;
}

static inline int64_t cl_id_node(int64_t id)
{
    return id >> 32;
}

static inline uint32_t cl_id_index(int64_t id)
{
    return (uint32_t)id;
}

/* Stored times lie within this distance of 0 (nine years), so sums of a few cannot overflow. */
#define CL_MAX_TIME (INT64_C(1) << 58)
#define CL_NO_TIME INT64_MIN

/* The numbers are stored in profiles: add at the end. Tiles have room for 64. */
#define CL_KINDS(X)                 \
    X(EVENT, "event")               \
    X(META_TASK, "meta_task")       \
    X(TASK, "task")                 \
    X(KERNEL, "kernel")             \
    X(MESSAGE, "message")           \
    X(PROF_TASK, "prof_task")       \
    X(MAPPER_CALL, "mapper_call")   \
    X(RUNTIME_CALL, "runtime_call") \
    X(RANGE, "range")               \
    X(BLOCKED, "blocked")           \
    X(READY, "ready")               \
    X(COPY, "copy")                 \
    X(FILL, "fill")                 \
    X(PARTITION, "partition")       \
    X(INSTANCE, "instance")         \
    X(INSTANT, "instant")           \
    X(GAP, "gap")                   \
    X(RUNTIME, "runtime")           \
    X(TARGET_TASK, "target_task")   \
    X(CONSTRUCT, "construct")       \
    X(ASYNC, "async")

#define CL_KIND_CONSTANT(name, text) CL_KIND_##name,
typedef enum { CL_KINDS(CL_KIND_CONSTANT) CL_KIND_COUNT } cl_kind;

/* Stored too. See docs/schema.md for their meaning. */
#define CL_EDGE_KINDS(X)            \
    X(LAUNCH, "launch")             \
    X(PRECONDITION, "precondition") \
    X(TRIGGER, "trigger")           \
    X(ANY, "any")                   \
    X(MESSAGE, "message")           \
    X(INFERRED, "inferred")

#define CL_EDGE_CONSTANT(name, text) CL_EDGE_##name,
typedef enum { CL_EDGE_KINDS(CL_EDGE_CONSTANT) CL_EDGE_KIND_COUNT } cl_edge_kind;

/* The kinds' names, and then NULL. */
extern const char *const cl_kind_words[CL_KIND_COUNT + 1];

const char *cl_kind_name(cl_kind kind);
const char *cl_edge_kind_name(cl_edge_kind kind);

/* The kind with this name, or CL_KIND_COUNT. */
cl_kind cl_kind_named(const char *name);

static inline bool cl_kind_is_wait(cl_kind kind)
{
    return kind == CL_KIND_BLOCKED || kind == CL_KIND_READY;
}

/* What the application asked for, as opposed to what the runtime did about it. */
static inline bool cl_kind_is_work(cl_kind kind)
{
    return kind == CL_KIND_TASK || kind == CL_KIND_KERNEL || kind == CL_KIND_COPY ||
           kind == CL_KIND_FILL || kind == CL_KIND_PARTITION || kind == CL_KIND_TARGET_TASK;
}

/* Work that a device or a channel does, not a thread. */
static inline bool cl_kind_is_device_work(cl_kind kind)
{
    return kind == CL_KIND_KERNEL || kind == CL_KIND_COPY || kind == CL_KIND_FILL;
}

static inline bool cl_kind_is_runtime(cl_kind kind)
{
    return kind == CL_KIND_META_TASK || kind == CL_KIND_MESSAGE || kind == CL_KIND_PROF_TASK ||
           kind == CL_KIND_MAPPER_CALL || kind == CL_KIND_RUNTIME_CALL;
}

/* A row of `intervals`. Times are stored ones: the node's clock offset is not added. */
typedef struct {
    int64_t id;
    int64_t start;
    int64_t stop;
    int64_t created;    /* or CL_NO_TIME */
    int64_t ready;      /* or CL_NO_TIME */
    uint64_t operation; /* the format's own id of the work it is part of, or 0 */
    uint32_t parent;    /* this and the rest are indexes within the node, or 0 */
    uint32_t previous;  /* what it waited behind: see docs/schema.md */
    uint32_t track;
    uint32_t name;
    uint32_t attributes;
    cl_kind kind;
} cl_interval;

/* A row of `dependencies`. */
typedef struct {
    int64_t from;
    int64_t to;
    int64_t at; /* when it leaves `from`, in that node's stored time; CL_NO_TIME: at its end */
    cl_edge_kind kind;
} cl_edge;

/* A stretch of one row: a slice of an interval, or several short ones merged. Stored time. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t busy;      /* time running */
    int64_t waiting;   /* time blocked or ready */
    int64_t longest;   /* the length of the longest slice, which the last three fields describe */
    int64_t count;     /* slices merged */
    uint32_t interval; /* index within the node */
    uint32_t name;     /* index within the node */
    cl_kind kind;
} cl_segment;

/* What a visitor returns. After CL_STOP the visit ends with success. After CL_FAILED it ends with
 * -1, and the visitor has set the error. */
typedef enum { CL_FAILED = -1, CL_CONTINUE = 0, CL_STOP = 1 } cl_visit;

typedef cl_visit cl_segment_visitor(void *context, const cl_segment *segment);
typedef cl_visit cl_edge_visitor(void *context, const cl_edge *edge);

#endif
