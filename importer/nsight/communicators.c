/* MPI's calls are logged with a rank's own handle, and with places in that communicator. The ranks'
 * rows together give each communicator one number, and each place its rank in the job. */
#include <stdlib.h>
#include <string.h>

#include "importer/nsight/run.h"
#include "schema/model.h"

static uint64_t member_key(uint32_t number, int64_t place)
{
    return (uint64_t)number << 32 | (uint64_t)place;
}

static int compare_views(const void *left, const void *right)
{
    const nsight_communicator *a = left;
    const nsight_communicator *b = right;
    if (a->rank != b->rank)
        return CL_COMPARE(a->rank, b->rank);
    if (a->handle != b->handle)
        return CL_COMPARE(a->handle, b->handle);
    return CL_COMPARE(a->created, b->created);
}

/* MPI_COMM_SELF has no parent either. */
static bool is_world(const nsight_run *run, const nsight_membership *member)
{
    return (member->parent == NSIGHT_NONE || !member->parent) && member->size == run->world_size &&
           member->place == member->rank;
}

typedef struct {
    cl_intern identities;
    cl_map worlds; /* the ranks whose world is known, since a later copy of it looks the same */
    cl_map copies; /* by rank, how many anonymous communicators of all ranks it has made */
} numbering;

static int add_view(nsight_run *run, numbering *known, const nsight_membership *member)
{
    nsight_communicator view = {member->rank, member->handle, member->created,
                                .place = (uint32_t)member->place, .size = (uint32_t)member->size};
    uint64_t rank = (uint64_t)member->rank;
    if (is_world(run, member) && !cl_map_get(&known->worlds, rank))
        return cl_map_put(&known->worlds, rank, 1) || cl_vec_push(&run->communicators, view);
    int64_t own[] = {member->rank};
    int64_t shared[CL_COUNT(member->identity)];
    memcpy(shared, member->identity, sizeof shared);
    if (member->is_anonymous && member->size == run->world_size) {
        /* Every rank makes these in the same order. */
        shared[CL_COUNT(shared) - 1] = cl_map_get(&known->copies, rank);
        if (cl_map_put(&known->copies, rank, cl_map_get(&known->copies, rank) + 1))
            return -1;
    }
    view.is_ambiguous = member->is_anonymous && member->size > 1 && member->size < run->world_size;
    view.number = member->size == 1 ? cl_intern_add(&known->identities, own, sizeof own)
                                    : cl_intern_add(&known->identities, shared, sizeof shared);
    return !view.number || cl_vec_push(&run->communicators, view) ||
           cl_map_put(&run->members, member_key(view.number, member->place),
                      (uint32_t)member->rank + 1);
}

int nsight_gather_communicators(nsight_run *run)
{
    for (size_t i = 0; i < run->exports.count; i++) {
        const nsight_export *export = &run->exports.items[i];
        for (size_t j = 0; j < export->memberships.count; j++)
            run->world_size = CL_MAX(run->world_size, (uint32_t) export->memberships.items[j].size);
    }
    numbering known = {0};
    int status = 0;
    for (size_t i = 0; i < run->exports.count; i++) {
        const nsight_export *export = &run->exports.items[i];
        for (size_t j = 0; j < export->memberships.count && !status; j++)
            status = add_view(run, &known, &export->memberships.items[j]);
    }
    run->communicator_count = cl_intern_count(&known.identities) + 1;
    cl_intern_free(&known.identities);
    cl_map_free(&known.worlds);
    cl_map_free(&known.copies);
    if (run->communicators.count)
        qsort(run->communicators.items, run->communicators.count, sizeof(nsight_communicator),
              compare_views);
    return status ? -1 : 0;
}

/* A handle is used again once its communicator has been freed, so the latest one holds. */
const nsight_communicator *nsight_find_communicator(const nsight_run *run, int64_t rank,
                                                    int64_t handle, int64_t time)
{
    const nsight_communicator *views = run->communicators.items;
    nsight_communicator wanted = {rank, handle, .created = time};
    size_t after = 0;
    for (size_t limit = run->communicators.count; after < limit;) {
        size_t middle = after + (limit - after) / 2;
        if (compare_views(&views[middle], &wanted) <= 0)
            after = middle + 1;
        else
            limit = middle;
    }
    for (size_t at = after ? after - 1 : 0; at <= after && at < run->communicators.count; at++) {
        if (views[at].rank == rank && views[at].handle == handle)
            return &views[at];
    }
    return NULL;
}

int32_t nsight_rank_at(const nsight_run *run, const nsight_communicator *communicator,
                       int64_t place)
{
    if (place < 0 || place >= CL_MAX_NODES)
        return -1;
    if (!communicator->number)
        return (int32_t)place;
    return (int32_t)cl_map_get(&run->members, member_key(communicator->number, place)) - 1;
}
