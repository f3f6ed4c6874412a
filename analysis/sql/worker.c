/* The worker's standard input is the profile, and its standard output a socket. On that the parent
 * sends an `order` and the SQL, and the worker sends messages. Both are the same program, so they
 * agree on the structs. */
#include "analysis/sql/worker.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "analysis/passes/results.h"
#include "base/memory.h"
#include "base/process.h"

enum { SECOND_US = 1000 * 1000, MICROSECOND_NS = 1000 };

/* Opening the profile is not the query's time, but it must end too. */
#define LEAST_TIME_TO_OPEN_NS (INT64_C(10) * SECOND_US * MICROSECOND_NS)

typedef struct {
    cl_query query; /* without its pointers */
    size_t sql_size;
    cl_clock clock;
    size_t memory_cap;
    /* With these, the worker finds the parent's results. */
    char path[PATH_MAX];
    char content_key[CL_FINGERPRINT_SIZE];
    char spill_folder[PATH_MAX];
} order;

typedef enum {
    WANTS_PASS,    /* `number` is its place in cl_passes; the parent sends a byte once it has run */
    WANTS_MENDING, /* the same, for a pass whose stored results are damaged */
    HAS_BYTES,     /* `number` of them follow */
    HAS_FAILED,    /* a cl_error follows */
    HAS_ENDED,
} message_type;

typedef struct {
    int64_t type;
    size_t number;
} message;

/* The worker's side. */

static int tell(message_type type, size_t number, const void *bytes, size_t size)
{
    return cl_process_send(STDOUT_FILENO, &(message){type, number}, sizeof(message)) ||
                   cl_process_send(STDOUT_FILENO, bytes, size)
               ? -1
               : 0;
}

static void set_timer(int64_t ns)
{
    int64_t us = ns ? CL_MAX(ns / MICROSECOND_NS, 1) : 0;
    struct itimerval timer = {.it_value = {us / SECOND_US, us % SECOND_US}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* If the parent has gone, the next message fails too. */
static void ask_for_pass(const cl_pass *pass, bool is_damaged)
{
    size_t place = 0;
    while (cl_passes[place] != pass)
        place++;
    char done;
    if (!tell(is_damaged ? WANTS_MENDING : WANTS_PASS, place, NULL, 0))
        (void)cl_process_receive(STDOUT_FILENO, &done, 1, NULL);
}

static int pass_on(cl_buffer *out, cl_error *error)
{
    if (tell(HAS_BYTES, out->size, out->bytes, out->size))
        return cl_fail(error, "nobody waits for the answer");
    out->size = 0;
    return 0;
}

static int carry_out(const order *given, const char *sql, cl_error *error)
{
    static const cl_query_host parent = {set_timer, ask_for_pass, pass_on};
    cl_query query = given->query;
    query.sql = sql;
    query.host = &parent;
    cl_profile *profile = NULL;
    set_timer(CL_MAX(query.time_ns, LEAST_TIME_TO_OPEN_NS));
    cl_memory_configure(given->memory_cap, given->spill_folder);
    if (cl_profile_open_descriptor(STDIN_FILENO, given->path, given->clock, &profile, error))
        return -1;
    memcpy(profile->content_key, given->content_key, CL_FINGERPRINT_SIZE);
    cl_buffer out = {0};
    bool failed = cl_query_run(profile, &query, NULL, &out, error) || pass_on(&out, error);
    cl_buffer_free(&out);
    cl_profile_close(profile);
    return failed ? -1 : 0;
}

int cl_query_worker_main(void)
{
    static order given;
    static char sql[CL_MAX_QUERY_BYTES + 1];
    if (cl_process_receive(STDOUT_FILENO, &given, sizeof given, NULL) ||
        given.sql_size > CL_MAX_QUERY_BYTES ||
        cl_process_receive(STDOUT_FILENO, sql, given.sql_size, NULL))
        return EXIT_FAILURE;
    cl_error error = {0};
    int status = carry_out(&given, sql, &error) ? tell(HAS_FAILED, 0, &error, sizeof error)
                                                : tell(HAS_ENDED, 0, NULL, 0);
    _exit(status ? EXIT_FAILURE
                 : EXIT_SUCCESS); /* it is about to be killed, so nothing more runs */
}

/* The parent's side. */

static bool has_workers;

void cl_query_use_workers(void)
{
    has_workers = true;
}

typedef enum { GOES_ON, ANSWERED, FAILED, FELL_SILENT } outcome;

typedef struct {
    const cl_profile *profile;
    cl_progress *progress;
    cl_buffer *out;
    cl_error *error;
    cl_process worker;
} supervision;

static outcome send_order(supervision *job, const cl_query *query)
{
    order given;
    memset(&given, 0, sizeof given); /* its padding is sent too */
    given.query = *query;
    given.query.sql = NULL;
    given.sql_size = strlen(query->sql);
    given.clock = job->profile->clock;
    given.memory_cap = cl_memory_cap();
    (void)snprintf(given.path, sizeof given.path, "%s", job->profile->path);
    (void)snprintf(given.spill_folder, sizeof given.spill_folder, "%s", cl_memory_spill_folder());
    memcpy(given.content_key, job->profile->content_key, CL_FINGERPRINT_SIZE);
    bool failed = cl_process_send(job->worker.socket, &given, sizeof given) ||
                  cl_process_send(job->worker.socket, query->sql, given.sql_size);
    return failed ? FELL_SILENT : GOES_ON;
}

static outcome run_pass(supervision *job, size_t place, bool is_damaged)
{
    const cl_pass *const *pass = cl_passes;
    for (size_t i = 0; i < place && *pass; i++)
        pass++;
    if (!*pass)
        return FELL_SILENT;
    cl_results results;
    int status = cl_query_open_results(job->profile, *pass, job->progress, &results, job->error);
    if (!status && is_damaged) {
        job->error->code = CL_DAMAGED;
        status = cl_results_mend(&results, job->progress, job->error);
    }
    cl_results_close(&results);
    if (status)
        return FAILED;
    cl_query_show_stage(job->progress);
    return cl_process_send(job->worker.socket, "", 1) ? FELL_SILENT : GOES_ON;
}

static outcome take_bytes(supervision *job, size_t size)
{
    if (!size)
        return GOES_ON;
    uint8_t *room = cl_buffer_room(job->out, size);
    if (!room) {
        cl_error_set_memory(job->error);
        return FAILED;
    }
    if (cl_process_receive(job->worker.socket, room, size, job->progress))
        return FELL_SILENT;
    job->out->size += size;
    return GOES_ON;
}

static outcome take_message(supervision *job)
{
    message next;
    if (cl_process_receive(job->worker.socket, &next, sizeof next, job->progress))
        return FELL_SILENT;
    if (next.type == WANTS_PASS || next.type == WANTS_MENDING)
        return run_pass(job, next.number, next.type == WANTS_MENDING);
    if (next.type == HAS_BYTES)
        return take_bytes(job, next.number);
    if (next.type == HAS_ENDED)
        return ANSWERED;
    return cl_process_receive_error(job->worker.socket, job->error, job->progress) ? FELL_SILENT
                                                                                   : FAILED;
}

int cl_query_run_apart(const cl_profile *profile, const cl_query *query, cl_progress *progress,
                       cl_buffer *out, cl_error *error)
{
    if (strlen(query->sql) > CL_MAX_QUERY_BYTES)
        return cl_fail_as(error, CL_QUERY_LIMIT, "the query is too long: the limit is %d KiB",
                          CL_MAX_QUERY_BYTES >> 10);
    if (!has_workers)
        return cl_query_run(profile, query, progress, out, error);
    supervision job = {profile, progress, out, .error = error};
    if (cl_process_start(CL_QUERY_WORKER_WORD, cl_profile_descriptor(profile), &job.worker))
        return cl_fail_errno(error, "cannot start a process for the query");
    cl_query_show_stage(progress);
    outcome state = send_order(&job, query);
    while (state == GOES_ON)
        state = take_message(&job);
    int ended_by = cl_process_end(&job.worker);
    if (state != FELL_SILENT)
        return state == ANSWERED ? 0 : -1;
    if (cl_progress_check(progress, error))
        return -1;
    if (ended_by == SIGALRM)
        return cl_query_fail_late(query, error);
    return cl_fail(error, "the query's process ended with no answer%s%s", ended_by ? ": " : "",
                   ended_by ? strsignal(ended_by) : "");
}
