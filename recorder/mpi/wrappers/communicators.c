/* Who the members of a communicator are, and who a rank's neighbours are. */
#include <stdlib.h>
#include <unistd.h>

#include "recorder/mpi/wrappers/arguments.h"

enum { MOST_ON_STACK = 128 };

/* A program that has only sessions has no MPI_COMM_WORLD to number the ranks by. */
static _Atomic bool has_world;

void rec_note_world(void)
{
    int rank = 0;
    int size = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    uint64_t job = size > 1 ? critline_mpi_job() : (uint64_t)getpid();
    critline_mpi_note(CL_REC_MPI_WORLD,
                      (cl_rec_mpi_note){HANDLE(MPI_COMM_WORLD), (int64_t)job, rank, size});
    note_handle(CL_REC_MPI_SELF, HANDLE(MPI_COMM_SELF));
    has_world = true;
}

static void note_series(cl_rec_mpi_sort sort, const int *ranks, int count)
{
    for (int first = 0, end = 1; first < count; first = end++) {
        int step = end < count ? ranks[end] - ranks[first] : 0;
        while (end < count && ranks[end] - ranks[end - 1] == step)
            end++;
        critline_mpi_note(
            sort, (cl_rec_mpi_note){.size = end - first, .peer = ranks[first], .tag = step});
    }
}

/* It frees the group. Returns false unless all its members are ranks of this job. */
static bool note_members(cl_rec_mpi_sort sort, MPI_Group group)
{
    int count = 0;
    PMPI_Group_size(group, &count);
    int *places = calloc(2 * (size_t)count, sizeof *places);
    bool is_known = places != NULL;
    if (places) {
        int *ranks = places + count;
        for (int i = 0; i < count; i++)
            places[i] = i;
        MPI_Group world;
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
        PMPI_Group_translate_ranks(group, count, places, world, ranks);
        PMPI_Group_free(&world);
        for (int i = 0; i < count; i++)
            is_known &= ranks[i] != MPI_UNDEFINED;
        if (is_known)
            note_series(sort, ranks, count);
    }
    free(places);
    PMPI_Group_free(&group);
    return is_known;
}

static bool note_groups(MPI_Comm made)
{
    MPI_Group group;
    int is_between_groups = 0;
    PMPI_Comm_test_inter(made, &is_between_groups);
    PMPI_Comm_group(made, &group);
    if (!note_members(CL_REC_MPI_MEMBERS, group))
        return false;
    if (!is_between_groups)
        return true;
    PMPI_Comm_remote_group(made, &group);
    return note_members(CL_REC_MPI_REMOTE_MEMBERS, group);
}

/* A duplicate has its parent's members, and must not be used until MPI_Comm_idup is complete. */
void rec_note_communicator(const rec_mpi_call *call)
{
    MPI_Comm made = *(const MPI_Comm *)pointer(call, 'C');
    if (made == MPI_COMM_NULL || !has_world)
        return;
    cl_rec_mpi_note note = {HANDLE(made), .tag = has(call, 'g') ? integer(call, 'g') : 0};
    if (cl_mpi_row_of(call->number)->form != CL_MPI_DUPLICATE) {
        if (!note_groups(made))
            return;
        PMPI_Comm_rank(made, &note.peer);
    }
    critline_mpi_note(CL_REC_MPI_MADE, note);
}

/* An empty block may or may not be sent, so nothing is taken to wait for it. */
static void note_block(const rec_mpi_call *call, cl_rec_mpi_sort sort, int place, int neighbour)
{
    int64_t size =
        neighbour == MPI_PROC_NULL ? 0 : rec_size_of_block(call, sort == CL_REC_MPI_SEND, place);
    if (size)
        critline_mpi_note(sort, (cl_rec_mpi_note){0, size, neighbour, CL_REC_MPI_UNSTATED});
}

static void note_grid_neighbours(const rec_mpi_call *call, MPI_Comm grid)
{
    int dimensions = 0;
    PMPI_Cartdim_get(grid, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int neighbours[2];
        PMPI_Cart_shift(grid, dimension, 1, &neighbours[0], &neighbours[1]);
        for (int i = 0; i < 2; i++) {
            note_block(call, CL_REC_MPI_SEND, 2 * dimension + i, neighbours[i]);
            note_block(call, CL_REC_MPI_RECEIVE, 2 * dimension + i, neighbours[i]);
        }
    }
}

static void note_graph_neighbours(const rec_mpi_call *call, MPI_Comm graph, bool is_distributed)
{
    int rank = 0;
    int source_count = 0;
    int target_count = 0;
    int is_weighted;
    if (is_distributed) {
        PMPI_Dist_graph_neighbors_count(graph, &source_count, &target_count, &is_weighted);
    } else {
        PMPI_Comm_rank(graph, &rank);
        PMPI_Graph_neighbors_count(graph, rank, &source_count);
        target_count = source_count;
    }
    size_t count = (size_t)source_count + (size_t)target_count;
    int few[MOST_ON_STACK] = {0};
    int *sources = 2 * count < MOST_ON_STACK ? few : calloc(2 * count, sizeof *sources);
    if (!sources)
        return;
    int *targets = is_distributed ? sources + source_count : sources;
    int *weights = sources + count;
    if (is_distributed)
        PMPI_Dist_graph_neighbors(graph, source_count, sources, weights, target_count, targets,
                                  weights + source_count);
    else
        PMPI_Graph_neighbors(graph, rank, source_count, sources);
    for (int i = 0; i < target_count; i++)
        note_block(call, CL_REC_MPI_SEND, i, targets[i]);
    for (int i = 0; i < source_count; i++)
        note_block(call, CL_REC_MPI_RECEIVE, i, sources[i]);
    if (sources != few)
        free(sources);
}

/* A rank waits only for its own neighbours, so such a collective is logged as its messages. */
void rec_note_neighbours(const rec_mpi_call *call)
{
    MPI_Comm communicator = communicator_of(call);
    int topology = MPI_UNDEFINED;
    if (communicator != MPI_COMM_NULL)
        PMPI_Topo_test(communicator, &topology);
    if (topology == MPI_CART)
        note_grid_neighbours(call, communicator);
    else if (topology == MPI_GRAPH || topology == MPI_DIST_GRAPH)
        note_graph_neighbours(call, communicator, topology == MPI_DIST_GRAPH);
}
