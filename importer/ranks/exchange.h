/* exchange.h: the sides of all ranks while they are matched. In order:
 *   match_messages, group_collectives   find the sides that belong together, and order the clocks
 *   align_clocks
 *   join_collectives, guess_receives    say who waits for whom, which takes the aligned times
 *   find_least_unbuffered               from which size on a sender waits for its receiver
 *   hold_members                        whom else the members of a rooted collective wait for
 *   await_returns                       who also waits for a rank to come back to MPI
 * When memory runs out, `failed` is set. */
#ifndef CRITLINE_IMPORTER_RANKS_EXCHANGE_H
#define CRITLINE_IMPORTER_RANKS_EXCHANGE_H

#include "analysis/machine/clock.h"
#include "importer/ranks/ranks.h"

enum {
    RANKS_ALWAYS_BUFFERED = 1 << 10, /* a message of fewer bytes is held only by a full queue */
    RANKS_LEAST_HOLD_NS = 100000,    /* a call may last this long without waiting for anyone */
};

/* A side of any rank. */
typedef struct {
    uint32_t rank;  /* a position in the exchange's `ranks` */
    uint32_t index; /* in that one's list */
} ranks_place;

/* What matching has found of a side. */
typedef struct {
    int64_t awaited_at;  /* when the last side that it needs was posted, on that one's clock */
    ranks_place awaited; /* that side, if `awaits` */

    /* The sides of a collective that another needs all together are a meeting. They are numbered
     * from 1, and 0 is none. */
    uint32_t meeting;
    uint32_t awaited_meeting; /* of which `awaited` is the last to come */
    uint32_t absent;
    bool awaits;
    bool is_awaited; /* by itself, or as one of the meeting */
    bool is_guessed;
} ranks_outcome;

/* A member of a rooted collective that had to wait for a further one. See rooted.c. */
typedef struct {
    int64_t at;      /* when that one was posted, on its own clock */
    uint32_t waiter; /* the side, as an index in its rank's list */
    ranks_place awaited;
} ranks_hold;

/* A rank's return to MPI, without which a side of another could not end. See progress.c. */
typedef struct {
    int64_t at;          /* on the returning rank's clock */
    uint32_t waiter;     /* the side, as an index in its rank's list */
    uint32_t rank;       /* the position of the one that returned */
    uint32_t completion; /* in which it did so */
    bool is_for_collective;
} ranks_return;

/* How a rank left a collective, beside another member. */
typedef struct {
    int64_t lead;   /* the other's end less its own, by their own clocks */
    int64_t inside; /* the least time that any member spent in it */
} ranks_exit;

typedef struct {
    cl_part *part;
    CL_VEC(ranks_outcome) outcomes; /* by side */
    uint32_t job;                   /* numbered from 1 */
    int32_t number;                 /* within its job */
    int64_t offset;
    int64_t shift; /* added to its times while sides are joined by their ends */
    CL_VEC(ranks_hold) holds;
    CL_VEC(ranks_return) awaited_returns;
    CL_VEC(ranks_return) own_returns;
    CL_VEC(int64_t) waits_end; /* by completion, while returns are looked for */
    CL_VEC(ranks_exit) exits;
    uint32_t compared_with; /* the earlier position that the exits are about */
} ranks_rank;

/* A side with what it is sorted by. */
typedef struct {
    uint32_t channel; /* a communicator or, for a message, that with both ranks and the tag */
    uint32_t turn;    /* of a collective, once that is known */
    int64_t posted;
    ranks_place place;
} ranks_entry;

typedef CL_VEC(ranks_entry) ranks_entries;

/* A job, as far as the lives of its ranks are known. Ranks are given by their positions. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t count;
    uint32_t last;        /* the rank that ended last */
    uint32_t predecessor; /* the job that ended last before this one began, or 0 */

    /* A stray is a rank that neither finished nor ended in a wait. This one left MPI first. */
    uint32_t stray;
    uint32_t stray_count;
    bool is_whole; /* all its ranks are here */
    bool is_cut_short;
} ranks_job;

struct cl_exchange {
    CL_VEC(ranks_rank) ranks;
    CL_VEC(ranks_job) jobs; /* by number */
    cl_map positions;       /* by job and number, each plus 1 */
    cl_intern channels;
    cl_warnings *warnings;
    ranks_entries unreceived;  /* sends */
    ranks_entries collectives; /* by channel and turn, after ranks_group_collectives */
    int64_t unmatched;         /* messages of which one end is missing from a log */
    int64_t least_unbuffered;  /* a send of this size needs its receive */
    uint32_t meeting_count;
    cl_map link_numbers;
    CL_VEC(cl_clock_link) links; /* the least latency from rank to rank */
    bool any_early;
    bool failed;
};

static inline cl_side *ranks_side(const cl_exchange *exchange, ranks_place place)
{
    return &exchange->ranks.items[place.rank].part->sides.list.items[place.index];
}

static inline ranks_outcome *ranks_outcome_of(const cl_exchange *exchange, ranks_place place)
{
    return &exchange->ranks.items[place.rank].outcomes.items[place.index];
}

/* NULL if the side was never completed. */
static inline const cl_completion *ranks_completion(const cl_exchange *exchange, ranks_place place)
{
    uint32_t done = ranks_side(exchange, place)->done;
    return done ? &exchange->ranks.items[place.rank].part->sides.completions.items[done] : NULL;
}

static inline int64_t ranks_offset(const cl_exchange *exchange, ranks_place place)
{
    return exchange->ranks.items[place.rank].offset;
}

/* Adding this to a time of the rank at `position` puts it on the clock of `own`. */
static inline int64_t ranks_shift_from(const cl_exchange *exchange, uint32_t position,
                                       const ranks_rank *own)
{
    return exchange->ranks.items[position].offset - own->offset;
}

static inline int64_t ranks_aligned_posting(const cl_exchange *exchange, ranks_place place)
{
    return ranks_side(exchange, place)->posted + ranks_offset(exchange, place);
}

static inline const ranks_job *ranks_job_of(const cl_exchange *exchange, uint32_t position)
{
    return &exchange->jobs.items[exchange->ranks.items[position].job];
}

static inline bool ranks_is_root(const cl_exchange *exchange, ranks_place place)
{
    return ranks_side(exchange, place)->peer == exchange->ranks.items[place.rank].number;
}

/* exchange.c. The rank with this number in the job of the one at `position`, or NULL. */
const ranks_rank *ranks_peer(const cl_exchange *exchange, uint32_t position, int32_t number);

/* Lists the sides of a sort, by channel, rank and posting. */
void ranks_list(cl_exchange *exchange, cl_side_sort sort, ranks_entries *entries);
void ranks_await(cl_exchange *exchange, ranks_place waiter, ranks_place awaited);

/* Where the entries of the rank at `first` end. */
size_t ranks_end_of_rank(const ranks_entry *entries, size_t count, size_t first);

/* It sorts the times, of which there must be some. */
int64_t ranks_median(int64_t *times, size_t count);

/* jobs.c. The first comes before all other steps. The second adds a rank's edge from the job before
 * its own, and the wait in which it ended. */
void ranks_survey_jobs(cl_exchange *exchange);
void ranks_link_life(const cl_exchange *exchange, uint32_t position);

/* job_warnings.c */
void ranks_warn_of_jobs(cl_exchange *exchange);

/* lead_ups.c. Makes blind the work between polls that may have been a wait. */
void ranks_judge_lead_ups(const cl_exchange *exchange, const ranks_rank *rank);

/* messages.c */
void ranks_match_messages(cl_exchange *exchange);
void ranks_guess_receives(cl_exchange *exchange);

/* collectives.c */
void ranks_group_collectives(cl_exchange *exchange);
void ranks_join_collectives(cl_exchange *exchange);

typedef void ranks_collective_visitor(cl_exchange *exchange, const ranks_entry *members,
                                      size_t count);
void ranks_visit_collectives(cl_exchange *exchange, ranks_collective_visitor *visit);

/* buffering.c */
void ranks_find_least_unbuffered(cl_exchange *exchange);

/* rooted.c */
void ranks_hold_members(cl_exchange *exchange);

/* progress.c */
void ranks_await_returns(cl_exchange *exchange);

typedef struct {
    int64_t difference; /* to add to the times of the one that was paired */
    size_t together;    /* how many pairs end as nearly together as a GPU's collectives do */
} ranks_pairing;

/* windows.c. Gives each of `own` the turn of the one of `known` that it belongs with, or leaves it
 * 0. Each list is one rank's collectives on a communicator, in order. */
ranks_pairing ranks_pair_windows(cl_exchange *exchange, const ranks_entry *known,
                                 size_t known_count, ranks_entry *own, size_t own_count);

/* skew.c. The same as ranks_number_by_ends for one channel's collectives, listed by rank, whose
 * clocks may differ. */
void ranks_number_despite_skew(cl_exchange *exchange, ranks_entry *entries, size_t count);

/* unnamed.c. Puts the entries in order of end, and gives one turn to those that belong together.
 * That is the place of one of them, plus 1. They are all collectives, or all sends and receives. */
void ranks_number_by_ends(cl_exchange *exchange, ranks_entry *entries, size_t count);

/* Gives a peer to the sends and receives of windows that name none, where one fits. */
void ranks_guess_peers(cl_exchange *exchange);

/* clocks.c. The first notes that `later` cannot have ended before `earlier` was posted. The second
 * notes that two members left one collective, which took the last to come `inside` so long. */
void ranks_order_clocks(cl_exchange *exchange, ranks_place earlier, ranks_place later);
void ranks_compare_exits(cl_exchange *exchange, ranks_place first, ranks_place other,
                         int64_t inside);
int ranks_align_clocks(cl_exchange *exchange, cl_error *error);

#endif
