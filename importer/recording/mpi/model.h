/* model.h: a rank's MPI calls, and what its handles stand for at each moment.
 * feed.c collects the calls and their notes. replay.c goes through those of all threads in order,
 * and makes the postings. emit.c adds both to the part. Things are numbered from 1, and place 0 of
 * each list is a blank. */
#ifndef CRITLINE_IMPORTER_RECORDING_MPI_MODEL_H
#define CRITLINE_IMPORTER_RECORDING_MPI_MODEL_H

#include "importer/recording/mpi/calls.h"
#include "recorder/mpi/calls.h"

typedef struct {
    int64_t start; /* stored times */
    int64_t stop;
    int64_t entered; /* later than the start if the call ends a spin */
    uint64_t code;
    uint64_t communicator; /* a handle */
    uint64_t polls;        /* how many it stands for, if it is more than one call */
    uint32_t thread;
    uint32_t track;
    uint32_t lead_up; /* the call that stands for the work between polls before it, or 0 */
    uint32_t first_note;
    uint32_t last_note;
    uint32_t shown_posting; /* the one that its attributes describe */
    uint32_t item;
    uint32_t completion;
    uint8_t number; /* a cl_mpi_number */
    bool has_ended;
    bool has_failed;
    bool is_spin;      /* polls that found nothing */
    bool is_lead_up;   /* polls with work in between, up to one that found something */
    bool is_blind;     /* it may have waited for something that is not followed */
    bool has_receiver; /* of a probe: a receive has taken its message */
} mpi_call;

typedef struct {
    cl_rec_mpi_note is;
    uint32_t next;
    cl_rec_mpi_sort sort;
} mpi_note;

/* Members whose ranks in the job rise, or fall, in equal steps. */
typedef struct {
    int32_t first_place;
    int32_t first_rank;
    int32_t step;
} mpi_series;

typedef struct {
    uint32_t first_series;
    uint32_t series_count;
    int32_t size;
    uint64_t hash;
} mpi_group;

typedef struct {
    int64_t number;
    mpi_group own;
    mpi_group remote; /* empty unless it is an inter-communicator */
    int32_t place;    /* of this rank */
    uint32_t turns;   /* how many collectives it has had */
    bool is_freed;
} mpi_communicator;

/* Here a side's `call`, `done` and `probe` are all calls. */
typedef struct {
    cl_side side;
    uint32_t communicator;
    bool is_void;       /* it was cancelled, or only describes a persistent request */
    bool is_buffered;   /* a send that never waits */
    bool awaits_status; /* a receive whose message is not known yet */
} mpi_posting;

typedef struct {
    uint32_t first;
    uint32_t count;
} mpi_postings;

typedef struct {
    mpi_postings active;
    mpi_postings described; /* by a persistent request */

    /* MPI gives one handle to all requests that are complete at once. Those queue behind the
     * oldest, which is the one that the handle stands for. */
    uint32_t next;
    uint32_t last;
    bool is_held; /* the program has yet to complete or free it */
    bool is_persistent;
    bool is_blind;
    bool is_cancelling;
} mpi_request;

struct cl_mpi_calls {
    cl_part *part;
    cl_omp_model *threads;
    CL_VEC(mpi_call) calls;
    CL_VEC(mpi_note) notes;
    CL_VEC(mpi_series) series;
    CL_VEC(mpi_communicator) communicators;
    CL_VEC(mpi_posting) postings;
    CL_VEC(mpi_request) requests;
    cl_map latest_calls;         /* by thread */
    cl_map communicator_numbers; /* this and the next two are by handle */
    cl_map request_numbers;
    cl_map matched_postings;
    cl_map probes;      /* calls, by the channel of the message that they found */
    cl_map made_counts; /* how many communicators were made alike, by a hash of how */
    uint32_t world;     /* a communicator, or 0 */
};

/* Appends to one of the model's lists, and gives the new number or 0. */
#define mpi_add(model, list, ...)                                                  \
    ((model)->list.count >= UINT32_MAX || cl_vec_push(&(model)->list, __VA_ARGS__) \
         ? ((model)->part->failed = true, 0U)                                      \
         : (uint32_t)(model)->list.count - 1)

static inline void mpi_put(cl_mpi_calls *model, cl_map *map, uint64_t key, uint32_t value)
{
    model->part->failed |= value && cl_map_put(map, key, value);
}

/* The call's first note, the one after another, or NULL. */
static inline const mpi_note *mpi_first_note(const cl_mpi_calls *model, const mpi_call *call)
{
    return call->first_note ? &model->notes.items[call->first_note] : NULL;
}

static inline const mpi_note *mpi_next_note(const cl_mpi_calls *model, const mpi_note *note)
{
    return note->next ? &model->notes.items[note->next] : NULL;
}

/* The call's first note of this sort, or NULL. */
static inline const cl_rec_mpi_note *mpi_find_note(const cl_mpi_calls *model, const mpi_call *call,
                                                   cl_rec_mpi_sort sort)
{
    const mpi_note *note = mpi_first_note(model, call);
    while (note && note->sort != sort)
        note = mpi_next_note(model, note);
    return note ? &note->is : NULL;
}

static inline cl_mpi_form mpi_form_of(const mpi_call *call)
{
    return cl_mpi_row_of(call->number)->form;
}

/* communicators.c. Those that give a communicator give 0 if it is not known. */
uint32_t mpi_communicator_of(const cl_mpi_calls *model, uint64_t handle);
void mpi_start_world(cl_mpi_calls *model, const mpi_call *call);
uint32_t mpi_make_communicator(cl_mpi_calls *model, const mpi_call *call, uint32_t parent);
void mpi_free_communicator(cl_mpi_calls *model, uint64_t handle);

/* The job's rank for one that a call on the communicator names, or CL_UNSTATED. */
int32_t mpi_job_rank(const cl_mpi_calls *model, uint32_t communicator, int32_t place);

/* postings.c. Each adds what the call of that number posts, and marks the call blind if that cannot
 * be known. */
void mpi_post_messages(cl_mpi_calls *model, uint32_t number);
void mpi_post_collective(cl_mpi_calls *model, uint32_t number, uint32_t communicator);
void mpi_post_probe(cl_mpi_calls *model, uint32_t number);
void mpi_post_again(cl_mpi_calls *model, uint32_t call, mpi_postings described);

/* `status` may be NULL. */
void mpi_complete(cl_mpi_calls *model, mpi_postings postings, uint32_t call,
                  const cl_rec_mpi_note *status);

/* A hash of the communicator, the peer and the tag. */
uint64_t mpi_channel_of(const mpi_posting *posting);

/* ending.c. The first comes before the replay, and the second after mpi_emit. */
void mpi_close_calls(cl_mpi_calls *model, const cl_mpi_end *end);
void mpi_note_ending(cl_mpi_calls *model, const cl_mpi_end *end);

/* replay.c, order.c and emit.c, in that order */
void mpi_replay(cl_mpi_calls *model);
void mpi_order_receives(cl_mpi_calls *model);
void mpi_emit(cl_mpi_calls *model);

#endif
