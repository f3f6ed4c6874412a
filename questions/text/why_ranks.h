/* why_ranks.h: an answer of `why` in the words of messages, where it is about another rank. */
#ifndef CRITLINE_QUESTIONS_TEXT_WHY_RANKS_H
#define CRITLINE_QUESTIONS_TEXT_WHY_RANKS_H

#include "base/json.h"

bool cl_why_is_among_ranks(const json_t *answer);

/* Such as: Rank 1's wait in MPI_Waitall at halo.c:19 (blocked 4294967369) */
void cl_add_wait_for_rank(cl_buffer *out, const json_t *answer);

/* A sentence that names the rank, the call and the line that came last. */
void cl_add_awaited_rank(cl_buffer *out, const json_t *answer);

#endif
