/* traits.h: what an importer says about a run, so that nothing after it need know the format.
 * Traits are a short list for the whole run. A role is a rule about a kind and a name, so nothing
 * is stored for each interval. A run with no traits is valid, and gets the most cautious answers.
 * `cl_traits traits = {0};` is an empty list. docs/schema.md gives the meaning of each trait. */
#ifndef CRITLINE_SCHEMA_TRAITS_H
#define CRITLINE_SCHEMA_TRAITS_H

#include "base/json.h"
#include "base/vec.h"
#include "schema/model.h"

/* The texts are stored, and a reader skips those that it does not know. The roles come first. */
#define CL_TRAIT_KEYS(X)                      \
    X(BACKGROUND, "background")               \
    X(BLIND, "blind")                         \
    X(COMMUNICATION, "communication")         \
    X(ENTRY_POINT, "entry_point")             \
    X(INPUT, "input")                         \
    X(ITERATION, "iteration")                 \
    X(LOCK, "lock")                           \
    X(MOVABLE, "movable")                     \
    X(REPLAY, "replay")                       \
    X(REPLAYABLE, "replayable")               \
    X(SCHEDULING_POINT, "scheduling_point")   \
    X(SET_UP, "set_up")                       \
    X(SHARED_LOOP, "shared_loop")             \
    X(TASK_MAPPING, "task_mapping")           \
    X(TRACE_BOUND, "trace_bound")             \
    X(UNAWAITED, "unawaited")                 \
    X(PROGRAMMING_MODEL, "programming_model") \
    X(LOGGING_ADVICE, "logging_advice")       \
    X(SERVICE_GROUP, "service_group")         \
    X(MAIN_GROUP, "main_group")               \
    X(KERNEL_GROUP, "kernel_group")           \
    X(BACKGROUND_GROUP, "background_group")   \
    X(DESCHEDULED_GROUP, "descheduled_group") \
    X(FIRST_VIEW, "first_view")               \
    X(UNSTATED, "unstated")                   \
    X(VISIBLE_WAITS, "visible_waits")

#define CL_TRAIT_CONSTANT(name, text) CL_TRAIT_##name,
typedef enum { CL_TRAIT_KEYS(CL_TRAIT_CONSTANT) CL_TRAIT_COUNT } cl_trait_key;

static inline bool cl_trait_is_role(cl_trait_key key)
{
    return key < CL_TRAIT_PROGRAMMING_MODEL;
}

/* The values of CL_TRAIT_PROGRAMMING_MODEL. A run may use several, or none. */
#define CL_USES_WORKERS "workers"           /* a runtime shares the work among the processors */
#define CL_USES_MAPPED_TASKS "mapped_tasks" /* a mapper places tasks and their regions of data */
#define CL_USES_OPENMP "openmp"
#define CL_USES_MPI "mpi"
#define CL_USES_GPU_STREAMS "gpu_streams" /* threads queue work for a GPU, and run ahead of it */
#define CL_USES_GPU_GRAPHS "gpu_graphs"   /* some of that work is replayed as graphs */
#define CL_USES_PYTORCH "pytorch"

/* The value of CL_TRAIT_UNSTATED: the logs do not give this, so some ranks' may be missing. */
#define CL_RANK_COUNT "rank_count"

/* The values of CL_TRAIT_VISIBLE_WAITS: the log shows every wait for these. */
#define CL_WAITS_FOR_ANYTHING "all"
#define CL_WAITS_FOR_DEVICES "devices"
#define CL_WAITS_FOR_RANKS "ranks"

typedef struct {
    cl_trait_key key;
    const char *value; /* for a role or a group, a name */
    cl_kind kind;      /* only for a role: the kind of interval that it is about */
    bool is_part;      /* it fits every name that contains `value`, in any case */
    bool at_start;     /* with `is_part`: only if the name starts with it */
} cl_trait;

/* What the column `is_part` holds for a trait with `at_start`. */
enum { CL_PART_AT_START = 2 };

/* The limits bound what a list and a look-up cost, whatever a file holds. */
enum { CL_MOST_TRAITS = 256, CL_LONGEST_TRAIT = 1024 };

/* It owns the values. */
typedef CL_VEC(cl_trait) cl_traits;

const char *cl_trait_name(cl_trait_key key);

/* NULL unless the trait is a role. */
static inline const char *cl_trait_kind_name(const cl_trait *trait)
{
    return cl_trait_is_role(trait->key) ? cl_kind_name(trait->kind) : NULL;
}

/* The key with this name, or CL_TRAIT_COUNT. */
cl_trait_key cl_trait_named(const char *name);

/* Copies those that the list lacks, and that are within the limits. Returns 0, or -1 if there is no
 * memory. */
int cl_traits_add(cl_traits *traits, const cl_trait *added, size_t count);
void cl_traits_free(cl_traits *traits);

/* The first value with this key, or NULL. */
const char *cl_traits_get(const cl_traits *traits, cl_trait_key key);

/* Whether a trait with this key, which is no role, fits the value. */
bool cl_traits_have(const cl_traits *traits, cl_trait_key key, const char *value);

/* The roles of intervals of this kind and name, as a set in which 1 << key stands for a role. */
uint32_t cl_roles_of(const cl_traits *traits, cl_kind kind, const char *name);

static inline bool cl_run_uses(const cl_traits *traits, const char *programming_model)
{
    return cl_traits_have(traits, CL_TRAIT_PROGRAMMING_MODEL, programming_model);
}

static inline bool cl_shows_waits(const cl_traits *traits, const char *awaited)
{
    return cl_traits_have(traits, CL_TRAIT_VISIBLE_WAITS, awaited);
}

/* A list with an object for each row of `traits`, or NULL if there is no memory. */
json_t *cl_traits_json(const cl_traits *traits);

#endif
