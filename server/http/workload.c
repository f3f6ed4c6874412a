#include "server/http/workload.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/workers.h"
#include "server/api/routes.h"
#include "server/http/json.h"

enum { WATCH_PAUSE_MS = 20, TURN_PAUSE_MS = 50 };

/* How many requests of each cost may hold a reader at once. This bounds memory, and as each cost
 * has its own queue, slow requests cannot take the turns of quick ones. */
static const unsigned turns_of_cost[CL_COST_COUNT] = {
    [CL_COST_QUICK] = 16,        [CL_COST_BULK] = 2,          [CL_COST_SLOW] = 4,
    [CL_COST_ATTACHED_VIEW] = 2, [CL_COST_ATTACHED_SLOW] = 4, [CL_COST_WHOLE_MACHINE] = 1,
};

struct cl_workload {
    sem_t turns[CL_COST_COUNT];
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    pthread_t watcher;
    cl_slow_request *first;
    bool stopping;
};

static bool has_hung_up(int socket)
{
    struct pollfd watched = {.fd = socket, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

/* Cancels the requests whose clients have hung up. libmicrohttpd would not notice, because it does
 * not look at a connection while its handler runs. */
static void *watch_clients(void *context)
{
    cl_workload *workload = context;
    pthread_mutex_lock(&workload->lock);
    while (!workload->stopping) {
        if (!workload->first) {
            pthread_cond_wait(&workload->changed, &workload->lock);
            continue;
        }
        for (cl_slow_request *slow = workload->first; slow; slow = slow->next) {
            if (has_hung_up(slow->socket))
                slow->progress.cancelled = true;
        }
        pthread_mutex_unlock(&workload->lock);
        poll(NULL, 0, WATCH_PAUSE_MS);
        pthread_mutex_lock(&workload->lock);
    }
    pthread_mutex_unlock(&workload->lock);
    return NULL;
}

static void destroy(cl_workload *workload)
{
    for (int cost = 0; cost < CL_COST_COUNT; cost++)
        sem_destroy(&workload->turns[cost]);
    pthread_cond_destroy(&workload->changed);
    pthread_mutex_destroy(&workload->lock);
    free(workload);
}

int cl_workload_create(cl_workload **workload, cl_error *error)
{
    cl_workload *made = calloc(1, sizeof *made);
    if (!made)
        return cl_fail_memory(error);
    for (int cost = 0; cost < CL_COST_COUNT; cost++)
        sem_init(&made->turns[cost], 0, turns_of_cost[cost]);
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    int failure = pthread_create(&made->watcher, NULL, watch_clients, made);
    if (failure) {
        destroy(made);
        errno = failure;
        return cl_fail_errno(error, "cannot start a thread");
    }
    *workload = made;
    return 0;
}

void cl_workload_cancel(cl_workload *workload)
{
    pthread_mutex_lock(&workload->lock);
    workload->stopping = true;
    for (cl_slow_request *slow = workload->first; slow; slow = slow->next)
        slow->progress.cancelled = true;
    pthread_cond_signal(&workload->changed);
    pthread_mutex_unlock(&workload->lock);
}

void cl_workload_free(cl_workload *workload)
{
    if (!workload)
        return;
    cl_workload_cancel(workload);
    pthread_join(workload->watcher, NULL);
    destroy(workload);
}

int cl_workload_take_turn(cl_request *request, cl_cost cost)
{
    while (!cl_progress_check(request->progress, &request->error)) {
        if (cl_semaphore_take(&request->workload->turns[cost], TURN_PAUSE_MS))
            return 0;
    }
    return -1;
}

void cl_workload_end_turn(cl_request *request, cl_cost cost)
{
    sem_post(&request->workload->turns[cost]);
}

static json_t *describe_address(const cl_request *request)
{
    json_t *query = json_array();
    const cl_request_field *field;
    for (size_t place = 0; (field = cl_request_next(request, MHD_GET_ARGUMENT_KIND, &place));)
        query = cl_json_append(
            query, json_pack("[oo]", cl_json_text(field->name), cl_json_text(field->value)));
    const cl_json_member members[] = {{"path", cl_json_text(request->path)}, {"query", query}, {0}};
    return cl_json_extend(json_object(), members);
}

/* The link that points at a request, or for NULL the last link. */
static cl_slow_request **link_to(cl_workload *workload, const cl_slow_request *slow)
{
    cl_slow_request **link = &workload->first;
    while (*link != slow)
        link = &(*link)->next;
    return link;
}

int cl_workload_enter(cl_request *request, cl_slow_request *slow)
{
    *slow = (cl_slow_request){
        .entry = request->entry, .address = describe_address(request), .socket = request->socket};
    if (!slow->address)
        return cl_fail_memory(&request->error);
    request->progress = &slow->progress;
    cl_progress_stage(request->progress, "Waiting for a turn");

    cl_workload *workload = request->workload;
    pthread_mutex_lock(&workload->lock);
    slow->progress.cancelled = workload->stopping;
    *link_to(workload, NULL) = slow;
    pthread_cond_signal(&workload->changed);
    pthread_mutex_unlock(&workload->lock);
    return 0;
}

void cl_workload_leave(cl_request *request, cl_slow_request *slow)
{
    cl_workload *workload = request->workload;
    pthread_mutex_lock(&workload->lock);
    *link_to(workload, slow) = slow->next;
    pthread_mutex_unlock(&workload->lock);
    json_decref(slow->address);
    request->progress = NULL;
}

/* What others ask, such as their SQL or the runs that they compare, is not for a guest to see. */
static json_t *describe_request(const cl_slow_request *slow, bool hides_query)
{
    const cl_json_member members[] = {
        {"query",
         hides_query ? json_array() : json_deep_copy(json_object_get(slow->address, "query"))},
        {"stage", cl_json_text(slow->progress.stage)},
        {"fraction", json_real(cl_progress_fraction(&slow->progress))},
        {0},
    };
    return cl_json_extend(json_deep_copy(slow->address), members);
}

/* The requests about one profile, the oldest first. */
static json_t *list_work(const cl_request *request)
{
    cl_workload *workload = request->workload;
    bool hides_query = cl_request_hides_paths(request);
    json_t *list = json_array();
    pthread_mutex_lock(&workload->lock);
    for (const cl_slow_request *slow = workload->first; slow && list; slow = slow->next) {
        if (slow->entry == request->entry)
            list = cl_json_append(list, describe_request(slow, hides_query));
    }
    pthread_mutex_unlock(&workload->lock);
    return list;
}

static int get_work(cl_request *request)
{
    cl_bookmark from;
    if (cl_request_bookmark(request, &from))
        return -1;
    json_t *answer = json_pack("{so}", "work", list_work(request));
    int status = cl_page_cut(&request->route->paging, &from, answer, &request->error);
    return cl_json_answer(request, answer) ? -1 : status;
}

const cl_route cl_work_routes[] = {
    {
        .method = "GET",
        .path = CL_PROFILE_PATH "/work",
        .operation = "listWork",
        .summary = "list the slow requests that are running or waiting, the oldest first",
        .notes = "`query` is a list of names and values, which is empty for a guest. `fraction`, "
                 "from 0 to 1, is that of the stage.",
        .paging = CL_WHOLE_LISTS("work"),
        .gives = "{work: [{path: string, query: [[string?]], stage: string?, fraction: number}], "
                 "next: string?}",
        .handle = get_work,
    },
    {0},
};
