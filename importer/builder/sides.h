/* sides.h: what one rank says of its communication, in any format.
 * A side is its end of a message, or its share of a collective. A reader adds the calls as items,
 * and their sides here. Once all logs are read, importer/ranks/ matches the sides, aligns the
 * clocks, and adds the waits and edges. What is left of a call after its wait is the transfer.
 * Times are stored ones, on the part's own clock. Ranks are those of the whole job. */
#ifndef CRITLINE_IMPORTER_BUILDER_SIDES_H
#define CRITLINE_IMPORTER_BUILDER_SIDES_H

#include "schema/messages.h"

/* A stretch of a call in which its thread may have been waiting for other ranks. The call must
 * hold no other item then. Those of one call that overlap make one wait. */
typedef struct {
    int64_t start;
    int64_t stop;
    uint32_t call; /* an item */

    /* If the call ends a loop that only polled, the loop's first item; else 0. All the items whose
     * numbers lie between the two belong to the loop. */
    uint32_t first_poll;

    /* It may have completed up to this many receives that the log does not name. */
    uint32_t most_unnamed;

    /* The item before the call in which the rank worked between polls for the same, or 0. */
    uint32_t lead_up;
} cl_completion;

/* Who waits for whom in a collective. */
typedef enum {
    CL_FLOW_ALL,
    CL_FLOW_FROM_ROOT, /* a broadcast or a scatter */
    CL_FLOW_TO_ROOT,   /* a reduction or a gather */
    CL_FLOW_UPWARDS,   /* a scan */
} cl_flow;

/* What a log says of a collective's members. Unless it names them, times decide who they were,
 * and `members` is the size of the whole job. */
typedef enum {
    CL_GROUP_NAMED,          /* `communicator` stands for one group */
    CL_GROUP_UNNAMED,        /* it may be the whole job, or any of several groups */
    CL_GROUP_ONE_OF_SEVERAL, /* the job is known to have several */
} cl_group_naming;

typedef struct {
    int64_t posted;
    int64_t communicator; /* the same number on all its ranks, from 0 and below 2^53 */
    int64_t size;         /* in bytes; this and the next two may be CL_UNSTATED */
    int32_t peer;         /* the other end, or a collective's root */
    int32_t tag;
    uint32_t call;  /* the item in which it was posted */
    uint32_t done;  /* its completion, or 0 if it has none */
    uint32_t probe; /* of a receive: the completion of the probe that found its message, or 0 */

    /* From 1, if the log numbers a communicator's collectives, or a channel's receives; else 0, and
     * they go by when they were posted. */
    uint32_t turn;

    /* These three are for a collective. */
    uint32_t place;     /* among the members, which orders a scan */
    uint32_t members;   /* or 0 if that is unknown */
    uint32_t signature; /* in a window, only collectives with the same one are matched */

    uint8_t sort;  /* a cl_side_sort */
    uint8_t flow;  /* a cl_flow */
    uint8_t group; /* a cl_group_naming */

    /* A send or a collective that cannot end before the other ranks have come. Any other is taken
     * to have waited only if its times allow that. */
    bool is_synchronous;
    bool is_probe_guessed;

    /* A receive from any source, or one whose call would have returned for any of several. */
    bool is_first_come;
} cl_side;

/* How a rank ended. Any after CL_EXITED_EARLY means that its job was cut short. */
typedef enum {
    CL_ENDING_UNKNOWN,
    CL_ENDED_WELL,
    CL_EXITED_EARLY, /* without leaving the job in order */
    CL_ABORTED,
    CL_ENDED_WORKING, /* it crashed or was killed, outside any call */
    CL_ENDED_WAITING, /* the same, in a call that may wait for others */
} cl_ending;

/* A rank's process from its start to its end. The rest means nothing if the ending is unknown. */
typedef struct {
    int64_t start;
    int64_t stop;
    int64_t since;       /* when it entered `call` or, if there is none, left its last one */
    uint32_t first_item; /* these two are top-level */
    uint32_t last_item;
    uint32_t call;  /* the nested item of the call in which it ended, or 0 */
    uint32_t place; /* a text: the call or the range in which it ended; or 0 */
    uint32_t job_size;
    cl_ending ending;
} cl_life;

/* Zeros stand for a log of a whole run, whose rank is its node's number. */
typedef struct {
    CL_VEC(cl_side) list;
    CL_VEC(cl_completion) completions; /* its first place is unused */
    uint64_t job;                      /* only ranks of one job are matched */
    uint64_t clock; /* if not 0, all logs with this number were timed by one clock */
    cl_life life;
    int32_t rank;
    bool has_rank;

    /* The log shows only a part of the run, so the ranks' first collectives need not be the same
     * one, and some may be missing. They are then matched by their order and their ends. */
    bool is_window;
} cl_sides;

#endif
