/* The waits and tests. MPI clears a request that it completes, so the handles are copied first. */
#include <stdlib.h>
#include <string.h>

#include "recorder/mpi/wrappers/arguments.h"

enum { MOST_ON_STACK = 64 };

typedef struct {
    int count;
    MPI_Request *requests; /* as they were before the call */
    MPI_Status *statuses;
} request_list;

static int count_requests(const rec_mpi_call *call)
{
    if (has(call, 'Q'))
        return 1;
    int count = has(call, 'l') ? integer(call, 'l') : 1;
    return count > 0 && pointer(call, 'q') ? count : 0;
}

/* How many statuses the call has filled in. */
static int count_completed(const rec_mpi_call *call, const request_list *list, int result)
{
    const int *is_found = pointer(call, 'f');
    const int *completed = pointer(call, 'j');
    const int *index = pointer(call, 'i');
    if ((result != MPI_ERR_IN_STATUS && !took_effect(result)) || (is_found && !*is_found))
        return 0;
    if (completed)
        return *completed == MPI_UNDEFINED ? 0 : *completed;
    return index ? *index != MPI_UNDEFINED : list->count;
}

/* The request of the status at this place, or the null one if the call did nothing to it. */
static MPI_Request request_at(const rec_mpi_call *call, const request_list *list, int place,
                              int result)
{
    const int *indexes = pointer(call, 'i');
    int index = indexes ? indexes[place] : place;
    bool is_pending =
        result == MPI_ERR_IN_STATUS && list->statuses[place].MPI_ERROR == MPI_ERR_PENDING;
    return index < 0 || index >= list->count || is_pending ? MPI_REQUEST_NULL
                                                           : list->requests[index];
}

static void note_completed(const rec_mpi_call *call, const request_list *list, int result)
{
    int count = count_completed(call, list, result);
    for (int i = 0; i < count; i++) {
        MPI_Request request = request_at(call, list, i, result);
        const MPI_Status *status = &list->statuses[i];
        if (request != MPI_REQUEST_NULL)
            note_status(is_cancelled(status) ? CL_REC_MPI_CANCELLED : CL_REC_MPI_DONE,
                        HANDLE(request), status);
    }
}

static bool completed_any(const rec_mpi_call *call, const request_list *list, int result)
{
    int count = count_completed(call, list, result);
    for (int i = 0; i < count; i++) {
        if (request_at(call, list, i, result) != MPI_REQUEST_NULL)
            return true;
    }
    return false;
}

/* MPI_Test succeeds again and again on a persistent request that is at rest. It then gives the
 * source MPI_ANY_SOURCE, while a completed send may leave the source as it was. */
static int test_one(rec_mpi_call *call, const request_list *list, bool *is_at_rest)
{
    int *source = &list->statuses->MPI_SOURCE;
    int before = *source;
    *source = MPI_UNDEFINED;
    int result = critline_mpi_poll(call);
    const MPI_Request *request = pointer(call, 'q');
    *is_at_rest = *source == MPI_ANY_SOURCE && *request != MPI_REQUEST_NULL;
    if (*source == MPI_UNDEFINED)
        *source = before;
    return result;
}

static int test_requests(rec_mpi_call *call, const request_list *list)
{
    bool is_at_rest = false;
    bool tests_one = call->number == CL_MPI_CALL_Test && list->count && list->statuses;
    int result = tests_one ? test_one(call, list, &is_at_rest) : critline_mpi_poll(call);
    if (!is_at_rest && completed_any(call, list, result)) {
        critline_mpi_poll_found(call, 0);
        note_completed(call, list, result);
    } else {
        critline_mpi_poll_missed(call);
    }
    return result;
}

static int wait_for_requests(const rec_mpi_call *call, const request_list *list)
{
    critline_mpi_begin(call, 0);
    int result = critline_mpi_invoke(call);
    critline_mpi_end(false);
    note_completed(call, list, result);
    return result;
}

/* `room` has space for all the requests and statuses. */
static int complete(rec_mpi_call *call, request_list room)
{
    request_list list = room;
    if (has(call, 'Q'))
        *list.requests = (MPI_Request)*argument(call, 'Q');
    else if (list.count)
        memcpy(list.requests, pointer(call, 'q'), (size_t)list.count * sizeof(MPI_Request));

    rec_word *statuses = argument(call, has(call, 'A') ? 'A' : 'S');
    rec_word given = *statuses;

    /* In both MPIs, MPI_STATUSES_IGNORE has the same value. */
    if (given == (rec_word)MPI_STATUS_IGNORE) {
        memset(room.statuses, 0, (has(call, 'A') ? (size_t)list.count : 1) * sizeof(MPI_Status));
        *statuses = (rec_word)room.statuses;
    }
    list.statuses = (MPI_Status *)*statuses;
    int result =
        rec_mpi_is_poll(call->number) ? test_requests(call, &list) : wait_for_requests(call, &list);
    *statuses = given;
    return result;
}

int rec_wrap_completion(rec_mpi_call *call)
{
    int count = count_requests(call);
    if (count <= MOST_ON_STACK) {
        MPI_Request requests[MOST_ON_STACK];
        MPI_Status statuses[MOST_ON_STACK];
        return complete(call, (request_list){count, requests, statuses});
    }
    request_list room = {count, malloc((size_t)count * sizeof(MPI_Request)),
                         malloc((size_t)count * sizeof(MPI_Status))};
    int result = room.requests && room.statuses ? complete(call, room) : critline_mpi_invoke(call);
    free(room.requests);
    free(room.statuses);
    return result;
}
