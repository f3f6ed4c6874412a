/* ranks.h: one model of communication, for every format. See docs/ranks.md.
 * 1. Readers add sides and completions to their parts (builder/sides.h).
 * 2. cl_exchange_match takes all those parts, and sets their clocks' offsets.
 * 3. cl_exchange_link, for each part and on any thread, adds its waits, edges and `messages`. */
#ifndef CRITLINE_IMPORTER_RANKS_RANKS_H
#define CRITLINE_IMPORTER_RANKS_RANKS_H

#include "importer/builder/part.h"

/* The first returns the completion's number, or 0 if it has no call. A side with no call is left
 * out. When memory runs out, the part's `failed` is set. */
uint32_t cl_part_add_completion(cl_part *part, cl_completion completion);
void cl_part_add_side(cl_part *part, cl_side side);

/* For a log that shows what MPI's calls waited for. Only then is the rest of one its transfer. */
void cl_part_declare_mpi(cl_part *part);

/* Whether the call of that name returns as soon as any of its requests is complete. */
bool cl_mpi_takes_any_request(const char *name);

static inline bool cl_part_communicates(const cl_part *part)
{
    return part->sides.list.count || part->sides.completions.count;
}

/* For a reader's attributes: a side as some words of a note, and those as the members `peer` or
 * `root`, `tag`, `communicator` and `size` of a JSON object, each written after a comma. */
enum { CL_SIDE_NOTE_WORDS = 4 };
void cl_side_note(const cl_side *side, uint64_t *note);
void cl_side_add_members(cl_buffer *out, const uint64_t *note);

typedef struct cl_exchange cl_exchange;

/* It reads nothing of the parts but their sides, and they must stay where they are. Free the
 * exchange whether or not this succeeds. */
int cl_exchange_match(cl_part *const *parts, size_t count, cl_warnings *warnings,
                      cl_exchange **exchange, cl_error *error);

/* `position` is the part's among those that were matched. It frees the part's sides. */
int cl_exchange_link(cl_exchange *exchange, size_t position, cl_error *error);

/* Accepts NULL. */
void cl_exchange_free(cl_exchange *exchange);

#endif
