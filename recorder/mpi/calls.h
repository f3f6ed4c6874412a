/* calls.h: the MPI calls that are recorded. The recorder and the reader of its logs share this.
 * A call's number in a log is its place in the list, so add new ones only at the end.
 *
 * A row has the C name and the Fortran name, each without its prefix, the number of arguments in C
 * and in Fortran, the form, and a letter for each C argument:
 *
 *   b n t  a buffer that may be MPI_IN_PLACE, and a count and type     c  the communicator
 *   N T    the count and type of the other direction                   C  a new one
 *   u v    those two counts, if there is one for each rank             k  one that is freed
 *   w W    the same for the two types
 *   d g    the destination and its tag                                 r  a new request
 *   s G    the source and its tag                                      p  a new persistent one
 *   o      the root                                                    q  requests
 *   m      a matched message                                           l  how many those are
 *   S A    a status, or an array of them                               Q  a request, by value
 *   f      whether a poll found anything                               i  which were completed
 *   -      anything else                                               j  how many those are
 *
 * The rows of DATA move the program's data, and so have further names for large counts. */
#ifndef CRITLINE_RECORDER_MPI_CALLS_H
#define CRITLINE_RECORDER_MPI_CALLS_H

typedef enum {
    CL_MPI_INIT,
    CL_MPI_FINALIZE,
    CL_MPI_LOCAL, /* it needs no other rank */
    CL_MPI_MESSAGE,
    CL_MPI_SYNCHRONOUS,
    CL_MPI_BUFFERED,
    CL_MPI_PROBE,
    CL_MPI_MATCHED_RECEIVE,
    CL_MPI_START,
    CL_MPI_CANCEL,
    CL_MPI_FREE_REQUEST,
    CL_MPI_COMPLETE,
    CL_MPI_BARRIER,
    CL_MPI_AMONG_ALL,
    CL_MPI_FROM_ROOT,
    CL_MPI_TO_ROOT,
    CL_MPI_SCAN,
    CL_MPI_NEIGHBOURS,
    CL_MPI_DUPLICATE,
    CL_MPI_DERIVE,  /* all members of a communicator make new ones */
    CL_MPI_CONVENE, /* only the members of the new communicator take part */
    CL_MPI_FREE_COMMUNICATOR,
    CL_MPI_UNFOLLOWED, /* it may wait for other ranks, and the log does not say for which */
} cl_mpi_form;

/* clang-format off */
#define CL_MPI_CALLS(CALL, DATA) \
    CALL(Init, init, 2, 1, INIT, "") \
    CALL(Init_thread, init_thread, 4, 3, INIT, "") \
    CALL(Finalize, finalize, 1, 1, FINALIZE, "") \
    CALL(Abort, abort, 2, 3, LOCAL, "") \
    DATA(Send, send, 6, 7, MESSAGE, "-ntdgc") \
    DATA(Rsend, rsend, 6, 7, MESSAGE, "-ntdgc") \
    DATA(Ssend, ssend, 6, 7, SYNCHRONOUS, "-ntdgc") \
    DATA(Bsend, bsend, 6, 7, BUFFERED, "-ntdgc") \
    DATA(Isend, isend, 7, 8, MESSAGE, "-ntdgcr") \
    DATA(Irsend, irsend, 7, 8, MESSAGE, "-ntdgcr") \
    DATA(Issend, issend, 7, 8, SYNCHRONOUS, "-ntdgcr") \
    DATA(Ibsend, ibsend, 7, 8, BUFFERED, "-ntdgcr") \
    DATA(Send_init, send_init, 7, 8, MESSAGE, "-ntdgcp") \
    DATA(Rsend_init, rsend_init, 7, 8, MESSAGE, "-ntdgcp") \
    DATA(Ssend_init, ssend_init, 7, 8, SYNCHRONOUS, "-ntdgcp") \
    DATA(Bsend_init, bsend_init, 7, 8, BUFFERED, "-ntdgcp") \
    DATA(Recv, recv, 7, 8, MESSAGE, "---sGcS") \
    DATA(Irecv, irecv, 7, 8, MESSAGE, "---sGcr") \
    DATA(Recv_init, recv_init, 7, 8, MESSAGE, "---sGcp") \
    DATA(Sendrecv, sendrecv, 12, 13, MESSAGE, "-ntdg---sGcS") \
    DATA(Isendrecv, isendrecv, 12, 13, MESSAGE, "-ntdg---sGcr") \
    DATA(Sendrecv_replace, sendrecv_replace, 9, 10, MESSAGE, "-ntdgsGcS") \
    DATA(Isendrecv_replace, isendrecv_replace, 9, 10, MESSAGE, "-ntdgsGcr") \
    CALL(Probe, probe, 4, 5, PROBE, "--cS") \
    CALL(Iprobe, iprobe, 5, 6, PROBE, "--cfS") \
    CALL(Mprobe, mprobe, 5, 6, PROBE, "--cmS") \
    CALL(Improbe, improbe, 6, 7, PROBE, "--cfmS") \
    DATA(Mrecv, mrecv, 5, 6, MATCHED_RECEIVE, "---m-") \
    DATA(Imrecv, imrecv, 5, 6, MATCHED_RECEIVE, "---mr") \
    CALL(Start, start, 1, 2, START, "q") \
    CALL(Startall, startall, 2, 3, START, "lq") \
    CALL(Cancel, cancel, 1, 2, CANCEL, "q") \
    CALL(Request_free, request_free, 1, 2, FREE_REQUEST, "q") \
    CALL(Wait, wait, 2, 3, COMPLETE, "qS") \
    CALL(Waitall, waitall, 3, 4, COMPLETE, "lqA") \
    CALL(Waitany, waitany, 4, 5, COMPLETE, "lqiS") \
    CALL(Waitsome, waitsome, 5, 6, COMPLETE, "lqjiA") \
    CALL(Test, test, 3, 4, COMPLETE, "qfS") \
    CALL(Testall, testall, 4, 5, COMPLETE, "lqfA") \
    CALL(Testany, testany, 5, 6, COMPLETE, "lqifS") \
    CALL(Testsome, testsome, 5, 6, COMPLETE, "lqjiA") \
    CALL(Request_get_status, request_get_status, 3, 4, COMPLETE, "QfS") \
    CALL(Barrier, barrier, 1, 2, BARRIER, "c") \
    CALL(Ibarrier, ibarrier, 2, 3, BARRIER, "cr") \
    DATA(Bcast, bcast, 5, 6, FROM_ROOT, "-ntoc") \
    DATA(Ibcast, ibcast, 6, 7, FROM_ROOT, "-ntocr") \
    DATA(Scatter, scatter, 8, 9, FROM_ROOT, "-NTbntoc") \
    DATA(Iscatter, iscatter, 9, 10, FROM_ROOT, "-NTbntocr") \
    DATA(Scatterv, scatterv, 9, 10, FROM_ROOT, "-v-Tbntoc") \
    DATA(Iscatterv, iscatterv, 10, 11, FROM_ROOT, "-v-Tbntocr") \
    DATA(Gather, gather, 8, 9, TO_ROOT, "bnt-NToc") \
    DATA(Igather, igather, 9, 10, TO_ROOT, "bnt-NTocr") \
    DATA(Gatherv, gatherv, 9, 10, TO_ROOT, "bnt-v-Toc") \
    DATA(Igatherv, igatherv, 10, 11, TO_ROOT, "bnt-v-Tocr") \
    DATA(Reduce, reduce, 7, 8, TO_ROOT, "--nt-oc") \
    DATA(Ireduce, ireduce, 8, 9, TO_ROOT, "--nt-ocr") \
    DATA(Allreduce, allreduce, 6, 7, AMONG_ALL, "--nt-c") \
    DATA(Iallreduce, iallreduce, 7, 8, AMONG_ALL, "--nt-cr") \
    DATA(Allgather, allgather, 7, 8, AMONG_ALL, "bnt-NTc") \
    DATA(Iallgather, iallgather, 8, 9, AMONG_ALL, "bnt-NTcr") \
    DATA(Allgatherv, allgatherv, 8, 9, AMONG_ALL, "bnt-v-Tc") \
    DATA(Iallgatherv, iallgatherv, 9, 10, AMONG_ALL, "bnt-v-Tcr") \
    DATA(Alltoall, alltoall, 7, 8, AMONG_ALL, "bnt-NTc") \
    DATA(Ialltoall, ialltoall, 8, 9, AMONG_ALL, "bnt-NTcr") \
    DATA(Alltoallv, alltoallv, 9, 10, AMONG_ALL, "bu-t-v-Tc") \
    DATA(Ialltoallv, ialltoallv, 10, 11, AMONG_ALL, "bu-t-v-Tcr") \
    DATA(Alltoallw, alltoallw, 9, 10, AMONG_ALL, "bu-w-v-Wc") \
    DATA(Ialltoallw, ialltoallw, 10, 11, AMONG_ALL, "bu-w-v-Wcr") \
    DATA(Reduce_scatter, reduce_scatter, 6, 7, AMONG_ALL, "--ut-c") \
    DATA(Ireduce_scatter, ireduce_scatter, 7, 8, AMONG_ALL, "--ut-cr") \
    DATA(Reduce_scatter_block, reduce_scatter_block, 6, 7, AMONG_ALL, "--nt-c") \
    DATA(Ireduce_scatter_block, ireduce_scatter_block, 7, 8, AMONG_ALL, "--nt-cr") \
    DATA(Scan, scan, 6, 7, SCAN, "--nt-c") \
    DATA(Iscan, iscan, 7, 8, SCAN, "--nt-cr") \
    DATA(Exscan, exscan, 6, 7, SCAN, "--nt-c") \
    DATA(Iexscan, iexscan, 7, 8, SCAN, "--nt-cr") \
    DATA(Neighbor_allgather, neighbor_allgather, 7, 8, NEIGHBOURS, "-nt-NTc") \
    DATA(Ineighbor_allgather, ineighbor_allgather, 8, 9, NEIGHBOURS, "-nt-NTcr") \
    DATA(Neighbor_allgatherv, neighbor_allgatherv, 8, 9, NEIGHBOURS, "-nt-v-Tc") \
    DATA(Ineighbor_allgatherv, ineighbor_allgatherv, 9, 10, NEIGHBOURS, "-nt-v-Tcr") \
    DATA(Neighbor_alltoall, neighbor_alltoall, 7, 8, NEIGHBOURS, "-nt-NTc") \
    DATA(Ineighbor_alltoall, ineighbor_alltoall, 8, 9, NEIGHBOURS, "-nt-NTcr") \
    DATA(Neighbor_alltoallv, neighbor_alltoallv, 9, 10, NEIGHBOURS, "-u-t-v-Tc") \
    DATA(Ineighbor_alltoallv, ineighbor_alltoallv, 10, 11, NEIGHBOURS, "-u-t-v-Tcr") \
    DATA(Neighbor_alltoallw, neighbor_alltoallw, 9, 10, NEIGHBOURS, "-u-w-v-Wc") \
    DATA(Ineighbor_alltoallw, ineighbor_alltoallw, 10, 11, NEIGHBOURS, "-u-w-v-Wcr") \
    CALL(Comm_dup, comm_dup, 2, 3, DUPLICATE, "cC") \
    CALL(Comm_dup_with_info, comm_dup_with_info, 3, 4, DUPLICATE, "c-C") \
    CALL(Comm_idup, comm_idup, 3, 4, DUPLICATE, "cCr") \
    CALL(Comm_idup_with_info, comm_idup_with_info, 4, 5, DUPLICATE, "c-Cr") \
    CALL(Comm_split, comm_split, 4, 5, DERIVE, "c--C") \
    CALL(Comm_split_type, comm_split_type, 5, 6, DERIVE, "c---C") \
    CALL(Comm_create, comm_create, 3, 4, DERIVE, "c-C") \
    CALL(Cart_create, cart_create, 6, 7, DERIVE, "c----C") \
    CALL(Cart_sub, cart_sub, 3, 4, DERIVE, "c-C") \
    CALL(Graph_create, graph_create, 6, 7, DERIVE, "c----C") \
    CALL(Dist_graph_create, dist_graph_create, 9, 10, DERIVE, "c-------C") \
    CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent, 10, 11, DERIVE, "c--------C") \
    CALL(Intercomm_merge, intercomm_merge, 3, 4, DERIVE, "c-C") \
    CALL(Comm_create_group, comm_create_group, 4, 5, CONVENE, "c-gC") \
    CALL(Intercomm_create, intercomm_create, 6, 7, CONVENE, "----gC") \
    CALL(Comm_create_from_group, comm_create_from_group, 5, 7, CONVENE, "----C") \
    CALL(Intercomm_create_from_groups, intercomm_create_from_groups, 8, 10, CONVENE, "-------C") \
    CALL(Comm_free, comm_free, 1, 2, FREE_COMMUNICATOR, "k") \
    CALL(Comm_disconnect, comm_disconnect, 1, 2, UNFOLLOWED, "k") \
    CALL(Comm_spawn, comm_spawn, 8, 11, UNFOLLOWED, "") \
    CALL(Comm_spawn_multiple, comm_spawn_multiple, 9, 12, UNFOLLOWED, "") \
    CALL(Comm_accept, comm_accept, 5, 7, UNFOLLOWED, "") \
    CALL(Comm_connect, comm_connect, 5, 7, UNFOLLOWED, "") \
    CALL(Comm_join, comm_join, 2, 3, UNFOLLOWED, "") \
    CALL(Buffer_detach, buffer_detach, 2, 3, UNFOLLOWED, "") \
    DATA(Win_create, win_create, 6, 7, UNFOLLOWED, "") \
    DATA(Win_allocate, win_allocate, 6, 7, UNFOLLOWED, "") \
    DATA(Win_allocate_shared, win_allocate_shared, 6, 7, UNFOLLOWED, "") \
    CALL(Win_create_dynamic, win_create_dynamic, 3, 4, UNFOLLOWED, "") \
    CALL(Win_free, win_free, 1, 2, UNFOLLOWED, "") \
    CALL(Win_fence, win_fence, 2, 3, UNFOLLOWED, "") \
    CALL(Win_post, win_post, 3, 4, UNFOLLOWED, "") \
    CALL(Win_start, win_start, 3, 4, UNFOLLOWED, "") \
    CALL(Win_complete, win_complete, 1, 2, UNFOLLOWED, "") \
    CALL(Win_wait, win_wait, 1, 2, UNFOLLOWED, "") \
    CALL(Win_test, win_test, 2, 3, UNFOLLOWED, "-f") \
    CALL(Win_lock, win_lock, 4, 5, UNFOLLOWED, "") \
    CALL(Win_lock_all, win_lock_all, 2, 3, UNFOLLOWED, "") \
    CALL(Win_unlock, win_unlock, 2, 3, UNFOLLOWED, "") \
    CALL(Win_unlock_all, win_unlock_all, 1, 2, UNFOLLOWED, "") \
    CALL(Win_flush, win_flush, 2, 3, UNFOLLOWED, "") \
    CALL(Win_flush_all, win_flush_all, 1, 2, UNFOLLOWED, "") \
    CALL(Win_flush_local, win_flush_local, 2, 3, UNFOLLOWED, "") \
    CALL(Win_flush_local_all, win_flush_local_all, 1, 2, UNFOLLOWED, "") \
    DATA(Put, put, 8, 9, UNFOLLOWED, "") \
    DATA(Rput, rput, 9, 10, UNFOLLOWED, "") \
    DATA(Get, get, 8, 9, UNFOLLOWED, "") \
    DATA(Rget, rget, 9, 10, UNFOLLOWED, "") \
    DATA(Accumulate, accumulate, 9, 10, UNFOLLOWED, "") \
    DATA(Raccumulate, raccumulate, 10, 11, UNFOLLOWED, "") \
    DATA(Get_accumulate, get_accumulate, 12, 13, UNFOLLOWED, "") \
    DATA(Rget_accumulate, rget_accumulate, 13, 14, UNFOLLOWED, "") \
    DATA(Fetch_and_op, fetch_and_op, 7, 8, UNFOLLOWED, "") \
    DATA(Compare_and_swap, compare_and_swap, 7, 8, UNFOLLOWED, "") \
    CALL(Parrived, parrived, 3, 4, UNFOLLOWED, "--f") \
    CALL(File_open, file_open, 5, 7, UNFOLLOWED, "") \
    CALL(File_close, file_close, 1, 2, UNFOLLOWED, "") \
    CALL(File_sync, file_sync, 1, 2, UNFOLLOWED, "") \
    CALL(File_set_view, file_set_view, 6, 8, UNFOLLOWED, "") \
    CALL(File_set_size, file_set_size, 2, 3, UNFOLLOWED, "") \
    CALL(File_set_info, file_set_info, 2, 3, UNFOLLOWED, "") \
    CALL(File_set_atomicity, file_set_atomicity, 2, 3, UNFOLLOWED, "") \
    CALL(File_preallocate, file_preallocate, 2, 3, UNFOLLOWED, "") \
    CALL(File_seek_shared, file_seek_shared, 3, 4, UNFOLLOWED, "") \
    DATA(File_read_all, file_read_all, 5, 6, UNFOLLOWED, "") \
    DATA(File_write_all, file_write_all, 5, 6, UNFOLLOWED, "") \
    DATA(File_read_at_all, file_read_at_all, 6, 7, UNFOLLOWED, "") \
    DATA(File_write_at_all, file_write_at_all, 6, 7, UNFOLLOWED, "") \
    DATA(File_read_ordered, file_read_ordered, 5, 6, UNFOLLOWED, "") \
    DATA(File_write_ordered, file_write_ordered, 5, 6, UNFOLLOWED, "") \
    DATA(File_iread_all, file_iread_all, 5, 6, UNFOLLOWED, "") \
    DATA(File_iwrite_all, file_iwrite_all, 5, 6, UNFOLLOWED, "") \
    DATA(File_iread_at_all, file_iread_at_all, 6, 7, UNFOLLOWED, "") \
    DATA(File_iwrite_at_all, file_iwrite_at_all, 6, 7, UNFOLLOWED, "") \
    DATA(File_read_all_begin, file_read_all_begin, 4, 5, UNFOLLOWED, "") \
    DATA(File_write_all_begin, file_write_all_begin, 4, 5, UNFOLLOWED, "") \
    DATA(File_read_at_all_begin, file_read_at_all_begin, 5, 6, UNFOLLOWED, "") \
    DATA(File_write_at_all_begin, file_write_at_all_begin, 5, 6, UNFOLLOWED, "") \
    DATA(File_read_ordered_begin, file_read_ordered_begin, 4, 5, UNFOLLOWED, "") \
    DATA(File_write_ordered_begin, file_write_ordered_begin, 4, 5, UNFOLLOWED, "") \
    DATA(File_read, file_read, 5, 6, UNFOLLOWED, "") \
    DATA(File_write, file_write, 5, 6, UNFOLLOWED, "") \
    DATA(File_read_at, file_read_at, 6, 7, UNFOLLOWED, "") \
    DATA(File_write_at, file_write_at, 6, 7, UNFOLLOWED, "") \
    DATA(File_read_shared, file_read_shared, 5, 6, UNFOLLOWED, "") \
    DATA(File_write_shared, file_write_shared, 5, 6, UNFOLLOWED, "") \
    CALL(File_read_all_end, file_read_all_end, 3, 4, UNFOLLOWED, "") \
    CALL(File_write_all_end, file_write_all_end, 3, 4, UNFOLLOWED, "") \
    CALL(File_read_at_all_end, file_read_at_all_end, 3, 4, UNFOLLOWED, "") \
    CALL(File_write_at_all_end, file_write_at_all_end, 3, 4, UNFOLLOWED, "") \
    CALL(File_read_ordered_end, file_read_ordered_end, 3, 4, UNFOLLOWED, "") \
    CALL(File_write_ordered_end, file_write_ordered_end, 3, 4, UNFOLLOWED, "")
/* clang-format on */

#define CL_MPI_NUMBER(name, ...) CL_MPI_CALL_##name,
typedef enum { CL_MPI_CALLS(CL_MPI_NUMBER, CL_MPI_NUMBER) CL_MPI_CALL_COUNT } cl_mpi_number;

_Static_assert(CL_MPI_CALL_COUNT <= 256, "a record has one byte for the call's number");

typedef struct {
    const char *name;
    const char *letters;
    cl_mpi_form form;
} cl_mpi_row;

static inline const cl_mpi_row *cl_mpi_row_of(cl_mpi_number number)
{
#define CL_MPI_ROW(name, fortran, count, fortran_count, form, letters) \
    {"MPI_" #name, letters, CL_MPI_##form},
    static const cl_mpi_row rows[] = {CL_MPI_CALLS(CL_MPI_ROW, CL_MPI_ROW)};
    return &rows[number];
}

#endif
