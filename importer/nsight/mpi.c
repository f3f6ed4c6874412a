/* Gives importer/ranks/ the sides of MPI's calls, and the calls in which those were completed. */
#include <strings.h>
#include <xxhash.h>

#include "importer/nsight/mpi_forms.h"
#include "importer/nsight/reader.h"
#include "importer/ranks/ranks.h"

/* MPI_REQUEST_NULL in MPICH and its kin. In Open MPI it is an address, which no export gives. */
#define NULL_REQUEST 0x2c000000

typedef struct {
    cl_side side;
    uint32_t done_in; /* the call that completed it, or 0 */
    uint32_t probe;   /* the call that found a receive's message, or 0 */
    bool is_unnamed;  /* a receive from any source, or with any tag */
    bool is_template; /* of a persistent request, which each MPI_Start posts */
    bool is_buffered; /* a send that never waits */
    bool is_void;     /* a send to nobody */
    bool is_blind;    /* the export does not say whom it waits for */
    uint32_t next;    /* the next that is open under the same request: its place plus 1, or 0 */
} posting;

typedef struct {
    nsight_reader *reader;
    CL_VEC(posting) postings;

    /* These three give places in `postings`, plus 1, by request. An MPI may give one request to all
     * the sends that are complete at once, so those form a queue. */
    cl_map templates;
    cl_map first_open;
    cl_map last_open;

    cl_map numbers;  /* a cl_mpi_number plus 1, by a call's name */
    cl_map unlisted; /* the numbers of the communicators that the export does not describe */
    cl_map turns;    /* by communicator */
    uint32_t probe;  /* the latest blocking one, until a receive takes its message */
    bool is_from_start;
    bool frees_requests; /* so a request may be used again with no wait between */
} mpi_reader;

/* The name without "MPI_". Fortran's names differ only in case. */
static const char *operation_of(const nsight_reader *reader, const nsight_row *row)
{
    const char *name = nsight_name_of(reader, row);
    return strncasecmp(name, "MPI_", strlen("MPI_")) == 0 ? name + strlen("MPI_") : name;
}

static bool starts_with(const char *operation, const char *start)
{
    return strncasecmp(operation, start, strlen(start)) == 0;
}

/* A call that the recorder does not know is taken to need no other rank. */
static const cl_mpi_row *kind_of(mpi_reader *mpi, const nsight_row *row)
{
    static const cl_mpi_row unknown = {"", "", CL_MPI_LOCAL};
    uint32_t known = cl_map_get(&mpi->numbers, row->name);
    cl_mpi_number number = known ? known - 1 : nsight_mpi_number(nsight_name_of(mpi->reader, row));
    mpi->reader->part->failed |= !known && cl_map_put(&mpi->numbers, row->name, number + 1);
    return number < CL_MPI_CALL_COUNT ? cl_mpi_row_of(number) : &unknown;
}

/* A role goes by a name, so a call that is blind only this time gets a name of its own. */
static void mark_blind(mpi_reader *mpi, uint32_t call)
{
    static const cl_trait role = {CL_TRAIT_BLIND, NSIGHT_NOT_FOLLOWED, CL_KIND_RANGE,
                                  .is_part = true};
    cl_part *part = mpi->reader->part;
    nsight_name_unfollowed(mpi->reader, call);
    cl_part_declare(part, &role, 1);
    if (!cl_warn_again(&part->warnings, "mpi_not_followed"))
        cl_warn(&part->warnings, "mpi_not_followed", 1,
                "the export does not show whom some calls wait for, such as %.40s; the path is "
                "blind in them",
                nsight_name_of(mpi->reader, nsight_row_of(mpi->reader, call)));
}

/* One that is not described is taken to hold the job's ranks in order, as the world does. Handles
 * differ from rank to rank, so such ones are told apart by the order of their first use. */
static nsight_communicator communicator_of(mpi_reader *mpi, const nsight_row *row)
{
    const nsight_reader *reader = mpi->reader;
    cl_part *part = reader->part;
    const nsight_communicator *known = nsight_find_communicator(
        reader->run, reader->process->mpi_rank, row->mpi.communicator, row->start);
    if (known && known->is_ambiguous && !cl_warn_again(&part->warnings, "unknown_communicator"))
        cl_warn(&part->warnings, "unknown_communicator", 1,
                "%s: it does not tell some communicators of one size apart, so their calls are not "
                "followed",
                part->source);
    if (known)
        return *known;
    uint64_t handle = (uint64_t)row->mpi.communicator;
    if (!cl_map_get(&mpi->unlisted, handle)) {
        part->failed |= cl_map_put(&mpi->unlisted, handle, (uint32_t)mpi->unlisted.count + 1) != 0;
        if (mpi->unlisted.count > 1)
            cl_warn(&part->warnings, "unknown_communicator", 1,
                    "%s: it does not say who is in some communicators, so they are taken to hold "
                    "all ranks, and their waits may be wrong",
                    part->source);
    }
    return (nsight_communicator){.place = (uint32_t)part->node, .size = reader->run->world_size};
}

static posting begin_posting(mpi_reader *mpi, const nsight_row *row, uint32_t call)
{
    const nsight_run *run = mpi->reader->run;
    nsight_communicator communicator = communicator_of(mpi, row);
    uint32_t unlisted = cl_map_get(&mpi->unlisted, (uint64_t)row->mpi.communicator);
    bool may_be_world = unlisted == 1 && !run->communicators.count;
    cl_side side = {
        .posted = nsight_span(mpi->reader, call).start,
        .communicator =
            unlisted && !may_be_world ? run->communicator_count + unlisted : communicator.number,
        .size = CL_MAX(row->mpi.size, CL_UNSTATED),
        .peer = nsight_rank_at(run, &communicator, row->mpi.peer),
        .tag = row->mpi.tag >= 0 && row->mpi.tag <= INT32_MAX ? (int32_t)row->mpi.tag : CL_UNSTATED,
        .call = call,
        .place = communicator.place,
        .members = communicator.size,
    };
    return (posting){.side = side, .is_blind = communicator.is_ambiguous};
}

static void open_request(mpi_reader *mpi, uint64_t request, uint32_t place)
{
    uint32_t last = cl_map_get(&mpi->last_open, request);
    posting *before = last ? &mpi->postings.items[last - 1] : NULL;
    bool is_shared = before && !before->done_in && !mpi->frees_requests &&
                     before->side.sort == CL_SEND &&
                     mpi->postings.items[place - 1].side.sort == CL_SEND;
    if (is_shared)
        before->next = place;
    mpi->reader->part->failed |= (!is_shared && cl_map_put(&mpi->first_open, request, place)) ||
                                 cl_map_put(&mpi->last_open, request, place);
}

static void post(mpi_reader *mpi, posting own, bool is_blocking, int64_t request)
{
    cl_part *part = mpi->reader->part;
    if (own.side.sort == CL_COLLECTIVE && mpi->is_from_start && !own.is_template && !own.is_blind) {
        own.side.turn = cl_map_get(&mpi->turns, (uint64_t)own.side.communicator) + 1;
        part->failed |=
            cl_map_put(&mpi->turns, (uint64_t)own.side.communicator, own.side.turn) != 0;
    }
    own.done_in = is_blocking ? own.side.call : 0;
    part->failed |= cl_vec_push(&mpi->postings, own) != 0;
    if (is_blocking || request == NSIGHT_NONE || part->failed)
        return;
    uint32_t place = (uint32_t)mpi->postings.count;
    if (own.is_template)
        part->failed |= cl_map_put(&mpi->templates, (uint64_t)request, place) != 0;
    else
        open_request(mpi, (uint64_t)request, place);
}

/* A program receives what it has probed for, so the next receive that fits is of that message. */
static void take_probe(mpi_reader *mpi, const nsight_row *row, posting *receive)
{
    const nsight_row *probe = mpi->probe ? nsight_row_of(mpi->reader, mpi->probe) : NULL;
    if (!probe || probe->thread != row->thread ||
        (probe->mpi.peer >= 0 && probe->mpi.peer != row->mpi.peer))
        return;
    receive->probe = mpi->probe;
    receive->side.is_probe_guessed = probe->mpi.peer < 0;
    mpi->probe = 0;
}

/* The first row of an MPI_Sendrecv is its send. A negative peer is nobody to a send; to a receive
 * it may also be anybody, since libraries differ in which number is which. */
static void take_message(mpi_reader *mpi, const nsight_row *row, uint32_t call, bool is_first_row)
{
    const char *operation = operation_of(mpi->reader, row);
    bool sends = strcasestr(operation, "send") && (is_first_row || !strcasestr(operation, "recv"));
    if (!sends && !strcasestr(operation, "recv"))
        return;
    posting own = begin_posting(mpi, row, call);
    own.side.sort = sends ? CL_SEND : CL_RECEIVE;
    own.side.is_synchronous = kind_of(mpi, row)->form == CL_MPI_SYNCHRONOUS;
    own.is_buffered = kind_of(mpi, row)->form == CL_MPI_BUFFERED;
    own.is_void = sends && row->mpi.peer < 0;
    own.is_unnamed =
        !sends && (row->mpi.peer < 0 || (row->mpi.tag < 0 && row->mpi.tag != NSIGHT_NONE));
    own.is_template = strcasestr(operation, "_init");
    if (!sends && !own.is_template)
        take_probe(mpi, row, &own);
    if (is_first_row && !own.is_void)
        nsight_show_side(mpi->reader, &own.side);
    post(mpi, own, !own.is_template && !starts_with(operation, "I"), row->mpi.request);
}

static void take_collective(mpi_reader *mpi, const nsight_row *row, uint32_t call)
{
    const char *operation = operation_of(mpi->reader, row);
    bool is_immediate = starts_with(operation, "I");
    operation += is_immediate;

    posting own = begin_posting(mpi, row, call);
    own.side.sort = CL_COLLECTIVE;
    const cl_mpi_row *kind = kind_of(mpi, row);
    own.is_blind |= kind->form == CL_MPI_NEIGHBOURS;
    own.side.flow = nsight_mpi_flow(kind->form);
    own.side.signature = (uint32_t)XXH3_64bits(operation, strlen(operation));

    /* With a count for each rank, a member may have nothing to exchange with the late one. */
    own.side.is_synchronous =
        kind->form == CL_MPI_BARRIER ||
        (kind->form == CL_MPI_AMONG_ALL && own.side.size > 0 && !strpbrk(kind->letters, "uv"));
    if (own.side.flow == CL_FLOW_ALL || own.side.flow == CL_FLOW_UPWARDS)
        own.side.peer = CL_UNSTATED;
    own.is_template = strcasestr(operation, "_init");
    nsight_show_side(mpi->reader, &own.side);
    post(mpi, own, !own.is_template && !is_immediate, row->mpi.request);
}

static bool is_sure_to_complete(const nsight_reader *reader, uint32_t call)
{
    const char *operation = operation_of(reader, nsight_row_of(reader, call));
    return strcasecmp(operation, "Wait") == 0 || strcasecmp(operation, "Waitall") == 0;
}

static void take_start(mpi_reader *mpi, const nsight_row *row, uint32_t call)
{
    uint32_t place = cl_map_get(&mpi->templates, (uint64_t)row->mpi.request);
    posting own = place ? mpi->postings.items[place - 1]
                        : (posting){.side.sort = CL_COLLECTIVE, .is_blind = true};
    own.is_template = false;
    own.side.call = call;
    own.side.posted = nsight_span(mpi->reader, call).start;
    post(mpi, own, false, row->mpi.request);
}

/* MPI_Waitany and the tests may name a request that they leave open. The last call to name it
 * before it is posted again is the one that completed it. A wait for a request that is not open was
 * for something that the export does not show, such as a call from before the session. */
static void take_completion(mpi_reader *mpi, const nsight_row *row, uint32_t call)
{
    uint64_t request = (uint64_t)row->mpi.request;
    uint32_t place = cl_map_get(&mpi->first_open, request);
    posting *own = place ? &mpi->postings.items[place - 1] : NULL;
    if (own && (!own->done_in || !is_sure_to_complete(mpi->reader, own->done_in))) {
        own->done_in = call;
        own->side.is_first_come = cl_mpi_takes_any_request(nsight_name_of(mpi->reader, row));
        mpi->reader->part->failed |= own->next && cl_map_put(&mpi->first_open, request, own->next);
        return;
    }
    bool is_inactive = !request || request == NULL_REQUEST || cl_map_get(&mpi->templates, request);
    if (!is_inactive && starts_with(operation_of(mpi->reader, row), "Wait"))
        mark_blind(mpi, call);
}

static void take_other(mpi_reader *mpi, const nsight_row *row)
{
    const cl_mpi_row *kind = kind_of(mpi, row);
    cl_trait role = {CL_TRAIT_BLIND, nsight_name_of(mpi->reader, row), .kind = CL_KIND_RANGE};
    mpi->is_from_start |= kind->form == CL_MPI_INIT;
    if (nsight_mpi_may_wait(kind))
        cl_part_declare(mpi->reader->part, &role, 1);
}

static void take_row(mpi_reader *mpi, uint32_t place)
{
    nsight_reader *reader = mpi->reader;
    const nsight_row *row = &reader->process->rows.items[place];
    uint32_t call = reader->row_items.items[place];
    const char *operation = operation_of(reader, row);
    cl_mpi_form form = kind_of(mpi, row)->form;
    if (starts_with(operation, "Probe") || starts_with(operation, "Mprobe"))
        mpi->probe = call;
    else if (form == CL_MPI_FREE_REQUEST)
        mpi->frees_requests = true;
    else if (row->table == NSIGHT_MPI_MESSAGE)
        take_message(mpi, row, call, reader->items.items[call].row == place);
    else if (row->table == NSIGHT_MPI_COLLECTIVE)
        take_collective(mpi, row, call);
    else if (form == CL_MPI_START)
        take_start(mpi, row, call);
    else if (form == CL_MPI_COMPLETE)
        take_completion(mpi, row, call);
    else
        take_other(mpi, row);
}

static void add_sides(mpi_reader *mpi)
{
    cl_part *part = mpi->reader->part;
    cl_map completions = {0}; /* by call */
    for (size_t i = 0; i < mpi->postings.count && !part->failed; i++) {
        posting own = mpi->postings.items[i];
        if (own.is_blind && own.done_in && !own.is_void)
            mark_blind(mpi, own.done_in);
        if (own.is_template || own.is_void || own.is_blind)
            continue;
        own.done_in = own.is_buffered ? 0 : own.done_in;
        own.side.done = cl_map_get(&completions, own.done_in);
        if (own.done_in && !own.side.done) {
            cl_item span = nsight_span(mpi->reader, own.done_in);
            own.side.done = cl_part_add_completion(
                part, (cl_completion){span.start, span.stop, .call = own.done_in});
            part->failed |= own.side.done && cl_map_put(&completions, own.done_in, own.side.done);
        }
        if (own.probe && !own.is_unnamed) {
            cl_item span = nsight_span(mpi->reader, own.probe);
            own.side.probe = cl_part_add_completion(
                part, (cl_completion){span.start, span.stop, .call = own.probe});
        }
        if (!own.is_unnamed)
            cl_part_add_side(part, own.side);
        else if (own.side.done)
            part->sides.completions.items[own.side.done].most_unnamed++;
    }
    cl_map_free(&completions);
}

void nsight_add_mpi(nsight_reader *reader)
{
    static const cl_trait set_up[] = {
        {CL_TRAIT_SET_UP, "MPI_Init", .kind = CL_KIND_RANGE},
        {CL_TRAIT_SET_UP, "MPI_Init_thread", .kind = CL_KIND_RANGE},
        {CL_TRAIT_SET_UP, "MPI_Finalize", .kind = CL_KIND_RANGE},
    };
    cl_part *part = reader->part;
    cl_pairs order = {0};
    for (uint32_t i = 0; i < reader->process->rows.count; i++) {
        const nsight_row *row = &reader->process->rows.items[i];
        if (nsight_is_mpi(row->table) && reader->row_items.items[i])
            part->failed |= cl_vec_push(&order, (cl_pair){row->start, i}) != 0;
    }
    part->failed |= cl_sort_pairs(order.items, order.count) != 0;
    mpi_reader mpi = {.reader = reader};
    for (size_t i = 0; i < order.count && !part->failed; i++)
        take_row(&mpi, (uint32_t)order.items[i].value);
    add_sides(&mpi);
    if (order.count)
        cl_part_declare(part, set_up, CL_COUNT(set_up));
    if (mpi.postings.count)
        cl_part_declare_mpi(part);
    if (mpi.postings.count && reader->process->mpi_rank < 0)
        cl_warn(&part->warnings, "guessed_rank", 1,
                "%s: it does not give a process's MPI rank, so that is taken from the names of the "
                "files and the pids",
                part->source);
    cl_vec_free(&order);
    cl_vec_free(&mpi.postings);
    cl_map_free(&mpi.templates);
    cl_map_free(&mpi.first_open);
    cl_map_free(&mpi.last_open);
    cl_map_free(&mpi.numbers);
    cl_map_free(&mpi.unlisted);
    cl_map_free(&mpi.turns);
}
