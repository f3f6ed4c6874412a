/* How many bytes a call moves. For a collective, that is all that this rank gives or, if it only
 * receives, all that it gets.
 * Asking MPI about a bad handle may abort a program that handles its own errors. So all but the
 * plainest sizes are worked out only once the call has succeeded. */
#include "recorder/mpi/wrappers/arguments.h"

/* The letters of the arguments that describe a buffer. A call has some of them. */
typedef struct {
    char count;
    char counts;
    char type;
    char types;
} buffer_letters;

static const buffer_letters sent = {'n', 'u', 't', 'w'};
static const buffer_letters other = {'N', 'v', 'T', 'W'};

static int64_t size_of(int64_t count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    MPI_Count each;
    int64_t size;
    if (!type || type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &each) != MPI_SUCCESS ||
        __builtin_mul_overflow(count, each, &size))
        return CL_REC_MPI_UNSTATED;
    return size;
}

static int64_t size_of_block(const rec_mpi_call *call, buffer_letters buffer, int place)
{
    const void *counts = pointer(call, buffer.counts);
    const MPI_Datatype *types = pointer(call, buffer.types);
    int64_t count;
    if (counts)
        count = call->has_large_counts ? ((const MPI_Count *)counts)[place]
                                       : ((const int *)counts)[place];
    else if (has(call, buffer.count))
        count = count_of(call, buffer.count);
    else
        return CL_REC_MPI_UNSTATED;
    if (types)
        return size_of(count, types[place]);
    return size_of(count, has(call, buffer.type) ? (MPI_Datatype)*argument(call, buffer.type) : 0);
}

int64_t rec_size_of_block(const rec_mpi_call *call, bool is_sent, int place)
{
    return size_of_block(call, is_sent ? sent : other, place);
}

static int64_t size_of_blocks(const rec_mpi_call *call, buffer_letters buffer, int count)
{
    bool are_alike = !has(call, buffer.counts);
    int64_t sum = 0;
    for (int place = 0; place < (are_alike ? 1 : count); place++) {
        int64_t size = size_of_block(call, buffer, place);
        if (size < 0 || __builtin_mul_overflow(size, are_alike ? count : 1, &size) ||
            __builtin_add_overflow(sum, size, &sum))
            return CL_REC_MPI_UNSTATED;
    }
    return sum;
}

/* The ranks that this one deals with: its own group, or the other of an inter-communicator. */
typedef struct {
    int own_rank;
    int own_count;
    int count;
    bool is_between_groups;
} partners;

static partners partners_of(const rec_mpi_call *call)
{
    MPI_Comm communicator = communicator_of(call);
    partners found = {0};
    int is_between_groups = 0;
    PMPI_Comm_rank(communicator, &found.own_rank);
    PMPI_Comm_size(communicator, &found.own_count);
    PMPI_Comm_test_inter(communicator, &is_between_groups);
    found.count = found.own_count;
    found.is_between_groups = is_between_groups;
    if (is_between_groups)
        PMPI_Comm_remote_size(communicator, &found.count);
    return found;
}

static bool is_all_to_all(cl_mpi_number number)
{
    return number >= CL_MPI_CALL_Alltoall && number <= CL_MPI_CALL_Ialltoallw;
}

static bool is_reduce_scatter(cl_mpi_number number)
{
    return number >= CL_MPI_CALL_Reduce_scatter && number <= CL_MPI_CALL_Ireduce_scatter_block;
}

/* Arguments that MPI ignores on this rank may hold anything, and must not be looked at. */
int64_t rec_size_after_call(const rec_mpi_call *call)
{
    int32_t root = has(call, 'o') ? logged_rank(integer(call, 'o')) : CL_REC_MPI_UNSTATED;
    if (root == CL_REC_MPI_NOBODY)
        return 0;
    if (!has(call, 'b') && !is_reduce_scatter(call->number))
        return size_of_block(call, sent, 0);
    partners ranks = partners_of(call);
    bool is_in_place = pointer(call, 'b') == MPI_IN_PLACE;
    bool scatters = cl_mpi_row_of(call->number)->form == CL_MPI_FROM_ROOT &&
                    !ranks.is_between_groups && root == ranks.own_rank;
    if (is_reduce_scatter(call->number))
        return size_of_blocks(call, sent, ranks.own_count);
    if (is_all_to_all(call->number))
        return size_of_blocks(call, is_in_place ? other : sent, ranks.count);
    if (scatters || root == CL_REC_MPI_OWN_ROOT)
        return size_of_blocks(call, other, ranks.count);
    return size_of_block(call, is_in_place ? other : sent, ranks.own_rank);
}

static bool is_common_type(MPI_Datatype type)
{
    return type == MPI_DOUBLE || type == MPI_INT || type == MPI_BYTE || type == MPI_CHAR ||
           type == MPI_FLOAT || type == MPI_LONG || type == MPI_DOUBLE_PRECISION ||
           type == MPI_INTEGER || type == MPI_REAL;
}

int64_t rec_size_before_call(const rec_mpi_call *call)
{
    bool is_plain = !has(call, 'b') && !is_reduce_scatter(call->number) &&
                    (!has(call, 'o') || logged_rank(integer(call, 'o')) != CL_REC_MPI_NOBODY);
    MPI_Datatype type = is_plain ? (MPI_Datatype)*argument(call, 't') : MPI_DATATYPE_NULL;
    return is_common_type(type) ? size_of(count_of(call, 'n'), type) : CL_REC_MPI_UNSTATED;
}
