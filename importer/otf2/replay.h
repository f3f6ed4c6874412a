/* replay.h: one location's events being read, in order of time. */
#ifndef CRITLINE_IMPORTER_OTF2_REPLAY_H
#define CRITLINE_IMPORTER_OTF2_REPLAY_H

#include "importer/otf2/library.h"

/* The library fixes the callbacks' parameters, and few of them matter here. */
#define UNUSED __attribute__((unused))
#define EVENT                                                                                    \
    UNUSED OTF2_LocationRef where, OTF2_TimeStamp tick, UNUSED uint64_t position, void *context, \
        UNUSED OTF2_AttributeList *attributes

typedef struct {
    uint32_t communicator;
    uint32_t turn;     /* it is the nth team of that communicator */
    uint32_t barriers; /* passed so far */
    uint32_t outer_task;
    uint32_t first_span;
    bool is_master;
} otf2_team;

typedef struct {
    uint32_t parent; /* each task is named by the meeting of its end */
    uint32_t child;
} otf2_child;

/* Polls that follow each other with no work between them. */
typedef struct {
    uint32_t count; /* 0 if there is no loop */
    uint32_t first; /* these two are spans */
    uint32_t last;
    size_t depth;   /* how many spans are open around them */
    bool has_found; /* the last has completed something */
} otf2_loop;

/* The start of a side, which only a later event describes. */
typedef struct {
    int64_t time;
    uint32_t span;
    uint32_t probe; /* a completion, or 0 */
    bool is_probe_guessed;
} otf2_posting;

typedef struct {
    otf2_archive *archive;
    otf2_location *location;
    uint32_t number;
    int64_t now;
    int64_t active; /* when it was last seen to do something: a wait starts no earlier */
    int64_t first;
    CL_VEC(uint32_t) open; /* spans */

    CL_VEC(otf2_posting) postings;
    cl_map requests;        /* from a receive's or a collective's request to its posting */
    cl_map send_requests;   /* from a send's request to its place among the sides, plus 1 */
    uint32_t open_receives; /* posted, and not seen to end */
    uint32_t collective;    /* the posting of the collective that has begun, or 0 */
    uint32_t sending;       /* the open blocking send's place among the sides, plus 1 */

    otf2_loop loop;
    cl_indexes probes;   /* the completions of the latest probes that came in a row */
    size_t probes_taken; /* by receives */

    CL_VEC(otf2_team) teams;
    cl_map team_turns;
    otf2_team left;   /* the team that it was in last */
    bool is_idle;     /* a worker between teams */
    uint32_t fork;    /* the signal of a fork whose team has yet to begin */
    uint32_t task;    /* the meeting of the running explicit task's end */
    bool begins_task; /* a task has started, and has yet to enter a region */
    cl_map started;   /* the tasks that have run here, by the meetings of their ends */
    CL_VEC(otf2_child) children;
} otf2_replay;

/* Moves the replay in `context` to an event's time. NULL if that time is impossible. */
otf2_replay *otf2_advance(void *context, OTF2_TimeStamp tick);

/* The span that is open innermost. */
static inline uint32_t otf2_span_now(const otf2_replay *replay)
{
    return replay->open.count ? *cl_vec_last(&replay->open) : 0;
}

otf2_role otf2_role_now(const otf2_replay *replay);

/* Since when the call that is open can have been waiting. */
static inline int64_t otf2_waiting_since(const otf2_replay *replay)
{
    return replay->open.count ? replay->active : replay->now;
}

/* These add a signal at `time`, and a need from `start` until now. `meeting` may be 0, to be filled
 * in later. They return its number, or 0 if a device is outside any region. */
uint32_t otf2_give(otf2_replay *replay, uint32_t meeting, int64_t time);
uint32_t otf2_await(otf2_replay *replay, uint32_t meeting, int64_t start, otf2_need_sort sort);

void otf2_listen_to_mpi(OTF2_EvtReaderCallbacks *on);
void otf2_listen_to_threads(OTF2_EvtReaderCallbacks *on);

/* Called while the span that ends is still open. */
void otf2_leave_mpi(otf2_replay *replay);
void otf2_leave_threads(otf2_replay *replay);
void otf2_leave_polls(otf2_replay *replay);

/* mpi.c. Adds a call that may have completed receives, unless the archive names them. */
void otf2_add_blind_wait(otf2_replay *replay, cl_completion call, bool takes_many);

/* polls.c. The first is called before a span is added. */
void otf2_enter_polls(otf2_replay *replay, otf2_role role);
void otf2_end_loop(otf2_replay *replay);

/* Notes that the open call has completed something. Returns the first span of the loop that the
 * call ends, or 0. */
uint32_t otf2_loop_found(otf2_replay *replay);

/* For a receive that is being posted: notes the probe that found its message, if any did. */
void otf2_take_probe(otf2_replay *replay, otf2_posting *posting);

#endif
