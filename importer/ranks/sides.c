/* What readers call. */
#include <assert.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "importer/ranks/ranks.h"
#include "schema/mpi_calls.h"

/* Each side may become an interval and a key, and their number must fit beside the items'. */
enum { MOST_SIDES = 1 << 27 };

uint32_t cl_part_add_completion(cl_part *part, cl_completion completion)
{
    if (!completion.call || part->failed)
        return 0;
    assert(completion.call < part->items.count && completion.first_poll < part->items.count);
    cl_sides *sides = &part->sides;
    const cl_item *call = &part->items.items[completion.call];
    completion.stop = CL_MIN(CL_MAX(completion.stop, call->start), call->stop);
    completion.start = CL_MIN(CL_MAX(completion.start, call->start), completion.stop);
    part->failed = sides->completions.count >= MOST_SIDES ||
                   (!sides->completions.count && cl_vec_resize(&sides->completions, 1)) ||
                   cl_vec_push(&sides->completions, completion);
    return part->failed ? 0 : (uint32_t)sides->completions.count - 1;
}

void cl_part_add_side(cl_part *part, cl_side side)
{
    if (!side.call || part->failed)
        return;
    cl_sides *sides = &part->sides;
    assert(side.call < part->items.count && side.sort < CL_SIDE_SORTS);
    assert(CL_MAX(side.done, side.probe) < CL_MAX(sides->completions.count, 1));
    const cl_item *call = &part->items.items[side.call];
    side.posted = CL_MIN(CL_MAX(side.posted, call->start), call->stop);
    side.size = side.size >= 0 && side.size <= CL_LARGEST_MESSAGE ? side.size : CL_UNSTATED;
    side.peer = side.peer >= 0 && side.peer < CL_MAX_NODES ? side.peer : CL_UNSTATED;
    side.tag = side.sort == CL_COLLECTIVE ? CL_UNSTATED : CL_MAX(side.tag, CL_UNSTATED);
    part->failed = sides->list.count >= MOST_SIDES || cl_vec_push(&sides->list, side);
}

#define TRANSFERS_FROM(start) \
    {CL_TRAIT_COMMUNICATION, start, CL_KIND_RANGE, .is_part = true, .at_start = true},
#define TRANSFER_NAMED(name) {CL_TRAIT_COMMUNICATION, name, .kind = CL_KIND_RANGE},

void cl_part_declare_mpi(cl_part *part)
{
    static const cl_trait traits[] = {{CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_MPI},
                                      {CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_RANKS},
                                      CL_MPI_TRANSFERS(TRANSFERS_FROM, TRANSFER_NAMED)};
    cl_part_declare(part, traits, CL_COUNT(traits));
}

bool cl_mpi_takes_any_request(const char *name)
{
    static const char *const calls[] = {"MPI_Waitany", "MPI_Waitsome", "MPI_Testany",
                                        "MPI_Testsome"};
    for (size_t i = 0; i < CL_COUNT(calls); i++) {
        if (strncasecmp(name, calls[i], strlen(calls[i])) == 0)
            return true;
    }
    return false;
}

enum { NOTE_SORT, NOTE_PEER_AND_TAG, NOTE_COMMUNICATOR, NOTE_SIZE };

void cl_side_note(const cl_side *side, uint64_t *note)
{
    int32_t tag = side->sort == CL_COLLECTIVE ? CL_UNSTATED : side->tag;
    note[NOTE_SORT] = side->sort;
    note[NOTE_PEER_AND_TAG] = (uint64_t)(uint32_t)side->peer << 32 | (uint32_t)tag;
    note[NOTE_COMMUNICATOR] = (uint64_t)side->communicator;
    note[NOTE_SIZE] = (uint64_t)(side->size <= CL_LARGEST_MESSAGE ? side->size : CL_UNSTATED);
}

static void add_if_stated(cl_buffer *out, const char *key, int64_t value)
{
    if (value >= 0)
        cl_json_add_integer(out, key, value);
}

void cl_side_add_members(cl_buffer *out, const uint64_t *note)
{
    add_if_stated(out, note[NOTE_SORT] == CL_COLLECTIVE ? ",\"root\":" : ",\"peer\":",
                  (int32_t)(note[NOTE_PEER_AND_TAG] >> 32));
    add_if_stated(out, ",\"tag\":", (int32_t)(uint32_t)note[NOTE_PEER_AND_TAG]);
    add_if_stated(out, ",\"communicator\":", (int64_t)note[NOTE_COMMUNICATOR]);
    add_if_stated(out, ",\"size\":", (int64_t)note[NOTE_SIZE]);
}
