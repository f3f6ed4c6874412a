/* Logs what a call is asked to do, makes it, and logs what came of it. Handles are logged as they
 * are, and the importer works out what they stand for. So nothing here is shared between threads.
 */
#include "recorder/mpi/wrappers/arguments.h"

uint8_t rec_places[CL_MPI_CALL_COUNT]['z' + 1];

static __attribute__((constructor)) void find_places(void)
{
    for (cl_mpi_number number = 0; number < CL_MPI_CALL_COUNT; number++) {
        const char *letters = cl_mpi_row_of(number)->letters;
        for (uint8_t i = 0; letters[i]; i++)
            rec_places[number][(int)letters[i]] = i + 1;
    }
}

static void note_messages(const rec_mpi_call *call, int64_t size)
{
    if (has(call, 'd'))
        critline_mpi_note(CL_REC_MPI_SEND,
                          (cl_rec_mpi_note){.size = size,
                                            .peer = logged_rank(integer(call, 'd')),
                                            .tag = integer(call, 'g')});
    if (has(call, 's'))
        critline_mpi_note(CL_REC_MPI_RECEIVE,
                          (cl_rec_mpi_note){.size = CL_REC_MPI_UNSTATED,
                                            .peer = logged_rank(integer(call, 's')),
                                            .tag = integer(call, 'G')});
}

static void note_collective(const rec_mpi_call *call, int64_t size)
{
    int32_t root = has(call, 'o') ? logged_rank(integer(call, 'o')) : CL_REC_MPI_UNSTATED;
    critline_mpi_note(CL_REC_MPI_COLLECTIVE, (cl_rec_mpi_note){.size = size, .peer = root});
}

static void note_given_handles(const rec_mpi_call *call)
{
    const MPI_Request *requests = pointer(call, 'q');
    int count = has(call, 'l') ? integer(call, 'l') : 1;
    for (int i = 0; requests && i < count; i++)
        note_handle(CL_REC_MPI_GIVEN, HANDLE(requests[i]));
    const MPI_Message *message = pointer(call, 'm');
    if (message)
        note_handle(CL_REC_MPI_GIVEN, HANDLE(*message));
}

/* These notes come before the call, so a rank that dies in it has still taken its part. */
static void note_intent(const rec_mpi_call *call, cl_mpi_form form, int64_t size)
{
    const MPI_Comm *freed = pointer(call, 'k');
    switch (form) {
    case CL_MPI_MESSAGE:
    case CL_MPI_SYNCHRONOUS:
    case CL_MPI_BUFFERED:
        note_messages(call, size);
        break;
    case CL_MPI_MATCHED_RECEIVE:
    case CL_MPI_START:
    case CL_MPI_CANCEL:
    case CL_MPI_FREE_REQUEST:
        note_given_handles(call);
        break;
    case CL_MPI_AMONG_ALL:
    case CL_MPI_FROM_ROOT:
    case CL_MPI_TO_ROOT:
    case CL_MPI_SCAN:
        note_collective(call, size);
        break;
    default:
        if (freed)
            note_handle(CL_REC_MPI_FREED, HANDLE(*freed));
    }
}

static void note_outcome(const rec_mpi_call *call, cl_mpi_form form)
{
    const MPI_Status *status = pointer(call, 'S');
    const MPI_Message *message = pointer(call, 'm');
    const MPI_Request *request = pointer(call, 'r');
    const MPI_Request *persistent = pointer(call, 'p');
    if (form == CL_MPI_INIT)
        rec_note_world();
    if (form == CL_MPI_NEIGHBOURS)
        rec_note_neighbours(call);
    if (has(call, 'C'))
        rec_note_communicator(call);
    if (status)
        note_status(CL_REC_MPI_STATUS, message ? HANDLE(*message) : 0, status);
    if (request)
        note_handle(CL_REC_MPI_REQUEST, HANDLE(*request));
    if (persistent)
        note_handle(CL_REC_MPI_PERSISTENT, HANDLE(*persistent));
}

static int wrap_poll(rec_mpi_call *call, cl_mpi_form form)
{
    int result = critline_mpi_poll(call);
    const int *is_found = pointer(call, 'f');
    if (result == MPI_SUCCESS && *is_found) {
        critline_mpi_poll_found(call, HANDLE(communicator_of(call)));
        note_outcome(call, form);
    } else {
        critline_mpi_poll_missed(call);
    }
    return result;
}

static int wrap_plain(rec_mpi_call *call, cl_mpi_form form)
{
    critline_mpi_begin(call, HANDLE(communicator_of(call)));
    bool has_size = form != CL_MPI_NEIGHBOURS && (has(call, 't') || has(call, 'w'));
    int64_t size = has_size ? rec_size_before_call(call) : 0;
    note_intent(call, form, size);
    int result = critline_mpi_invoke(call);
    bool has_failed = !took_effect(result);
    critline_mpi_end(has_failed);
    if (!has_failed && size == CL_REC_MPI_UNSTATED)
        note_handle(CL_REC_MPI_SIZE, (uint64_t)rec_size_after_call(call));
    if (!has_failed)
        note_outcome(call, form);
    return result;
}

int critline_mpi_wrap(rec_mpi_call *call)
{
    cl_mpi_form form = cl_mpi_row_of(call->number)->form;
    if (form == CL_MPI_COMPLETE)
        return rec_wrap_completion(call);

    /* Only the status says which message a wildcard took, and how large it was. */
    MPI_Status status = {0};
    bool lends_status = has(call, 'S') && pointer(call, 'S') == MPI_STATUS_IGNORE;
    if (lends_status)
        *argument(call, 'S') = (rec_word)&status;
    int result = has(call, 'f') ? wrap_poll(call, form) : wrap_plain(call, form);
    if (lends_status)
        *argument(call, 'S') = (rec_word)MPI_STATUS_IGNORE;
    return result;
}
