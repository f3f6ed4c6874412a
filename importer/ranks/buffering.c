/* An MPI copies a small message aside and returns, but holds a larger one's sender until the
 * receive is posted. The limit differs between libraries and networks, and no log states it. It is
 * learnt from the sends that were held, so that a what-if can hold others of their size too. */
#include "base/sort.h"
#include "importer/ranks/exchange.h"

enum {
    NEVER_BUFFERED = 256 << 10, /* no usual library copies a message of this size aside */
    LEAST_WITNESSES = 2,        /* one sender may merely have lost its core */
};

typedef struct {
    int64_t largest_buffered;
    CL_VEC(int64_t) held; /* sizes */
} send_evidence;

static bool is_in_doubt(const cl_side *side, const ranks_outcome *outcome)
{
    return side->sort == CL_SEND && !side->is_synchronous && side->done && outcome->awaits &&
           !outcome->is_guessed && side->size >= RANKS_ALWAYS_BUFFERED &&
           side->size < NEVER_BUFFERED;
}

/* Lists the sends that lasted until their receives were posted, as their calls and sizes. */
static void judge_sends(cl_exchange *exchange, const ranks_rank *rank, send_evidence *evidence,
                        cl_pairs *held)
{
    const cl_sides *sides = &rank->part->sides;
    for (size_t i = 0; i < rank->outcomes.count && !exchange->failed; i++) {
        const cl_side *side = &sides->list.items[i];
        const ranks_outcome *outcome = &rank->outcomes.items[i];
        if (!is_in_doubt(side, outcome))
            continue;
        const cl_completion *done = &sides->completions.items[side->done];
        int64_t met = outcome->awaited_at + ranks_shift_from(exchange, outcome->awaited.rank, rank);
        if (met > done->stop)
            evidence->largest_buffered = CL_MAX(evidence->largest_buffered, side->size);
        else if (met - done->start >= CL_MAX(RANKS_LEAST_HOLD_NS, done->stop - met))
            exchange->failed |= cl_vec_push(held, (cl_pair){done->call, side->size}) != 0;
    }
}

/* A call that completes several sides may have been held by another of them. */
static void keep_lone_sends(cl_exchange *exchange, const cl_sides *sides, const cl_pairs *held,
                            send_evidence *evidence)
{
    cl_map counts = {0}; /* by call, how many sides it completes, plus 1 */
    for (size_t i = 0; i < held->count; i++)
        exchange->failed |= cl_map_put(&counts, (uint64_t)held->items[i].key, 1) != 0;
    for (size_t i = 0; i < sides->list.count && held->count; i++) {
        uint32_t done = sides->list.items[i].done;
        uint32_t call = done ? sides->completions.items[done].call : 0;
        uint32_t count = call ? cl_map_get(&counts, call) : 0;
        exchange->failed |= count && cl_map_put(&counts, call, count + 1) != 0;
    }
    for (size_t i = 0; i < held->count; i++) {
        if (cl_map_get(&counts, (uint64_t)held->items[i].key) == 2)
            exchange->failed |= cl_vec_push(&evidence->held, held->items[i].value) != 0;
    }
    cl_map_free(&counts);
}

void ranks_find_least_unbuffered(cl_exchange *exchange)
{
    send_evidence evidence = {0};
    for (size_t i = 0; i < exchange->ranks.count; i++) {
        const ranks_rank *rank = &exchange->ranks.items[i];
        cl_pairs held = {0};
        judge_sends(exchange, rank, &evidence, &held);
        keep_lone_sends(exchange, &rank->part->sides, &held, &evidence);
        cl_vec_free(&held);
    }
    int64_t least = NEVER_BUFFERED;
    size_t witnesses = 0;
    for (size_t i = 0; i < evidence.held.count; i++) {
        if (evidence.held.items[i] > evidence.largest_buffered) {
            least = CL_MIN(least, evidence.held.items[i]);
            witnesses++;
        }
    }
    exchange->least_unbuffered = witnesses >= LEAST_WITNESSES ? least : NEVER_BUFFERED;
    cl_vec_free(&evidence.held);
}
