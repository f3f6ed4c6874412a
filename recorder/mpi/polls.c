/* Polls that find nothing may come by the million, so those in a row share one record, which is
 * changed in place. A spin is a run of them with nothing in between but short sleeps. If a poll
 * that finds something ends a spin, the whole spin counts as that call, and so can be its wait. */
#include "recorder/mpi/polls.h"

#include <errno.h>
#include <sys/resource.h>

#include "recorder/modules.h"
#include "recorder/mpi/call.h"

enum {
    LONGEST_TURN_NS = 2000,       /* a longer pause between two polls is taken for work */
    LONGEST_COLD_TURN_NS = 30000, /* the same after a sleep, which leaves the caches cold */
    SURE_SPIN = 8,                /* after this many polls, a pause may be the scheduler's doing */
    PAUSED_PARTS = 8,             /* brief interruptions may take this part of a spin */
    LASTING_NS = 200000,          /* a spin or a loop that lasts this long is worth showing */
    FEWEST_PAUSES = 2,            /* with fewer, some polls are not taken for a loop */
};

typedef struct {
    uint64_t *fields; /* in the log */
    int64_t first_start;
    int64_t paused; /* within the spin */
    int64_t napped; /* since the last poll */
    long preemptions;
    long pauses; /* that ended a spin */
} poll_loop;

static _Thread_local poll_loop loop __attribute__((tls_model("initial-exec")));

static long count_preemptions(void)
{
    int saved = errno;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    errno = saved;
    return usage.ru_nivcsw;
}

/* Whether the loop's record is still the thread's last. A later chunk may lie at the same address,
 * so the record's time is compared too. The thread must be busy from here on while it uses the
 * record, or a signal handler that logs could unmap it. */
static bool is_in_loop(void)
{
    return loop.fields && loop.fields + CL_REC_POLLS_FIELDS == rec_self.at &&
           (int64_t)loop.fields[-1] == loop.first_start;
}

static int64_t spin_length(void)
{
    return (int64_t)(loop.fields[CL_REC_SPIN_STOP] - loop.fields[CL_REC_SPIN_START]);
}

int64_t rec_mpi_begin_nap(void)
{
    if (!loop.fields || rec_is_busy())
        return 0;
    rec_set_busy(true);
    int64_t start = is_in_loop() ? rec_read_clock(CLOCK_MONOTONIC) : 0;
    rec_set_busy(false);
    return start;
}

void rec_mpi_end_nap(int64_t start)
{
    if (start)
        loop.napped += rec_read_clock(CLOCK_MONOTONIC) - start;
}

static bool goes_on_spinning(int64_t start)
{
    int64_t pause = start - (int64_t)loop.fields[CL_REC_SPIN_STOP] - loop.napped;
    if (pause <= (loop.napped ? LONGEST_COLD_TURN_NS : LONGEST_TURN_NS))
        return true;
    if (loop.fields[CL_REC_SPIN_POLLS] < SURE_SPIN)
        return false;
    if (loop.paused + pause <= spin_length() / PAUSED_PARTS) {
        loop.paused += pause;
        return true;
    }
    long before = loop.preemptions;
    loop.preemptions = count_preemptions();
    return loop.preemptions != before;
}

static bool is_spin_worth_keeping(void)
{
    return loop.fields[CL_REC_SPIN_POLLS] >= SURE_SPIN && spin_length() >= LASTING_NS &&
           loop.fields[CL_REC_POLLS_SHOWN] == CL_REC_SHOW_SPIN;
}

/* Returns false if the poll needs a record of its own. */
static bool join_loop(int64_t start)
{
    if (!is_in_loop())
        return false;
    uint64_t *fields = loop.fields;
    if (!goes_on_spinning(start)) {
        if (is_spin_worth_keeping())
            return false;
        loop.pauses++;
        loop.paused = 0;
        fields[CL_REC_POLLS_SHOWN] = CL_REC_SHOW_SPIN;
        fields[CL_REC_SPIN_START] = (uint64_t)start;
        fields[CL_REC_SPIN_POLLS] = 0;
    } else if (loop.napped) {
        /* Until a poll finds something, the sleeps may have another purpose. */
        fields[CL_REC_POLLS_SHOWN] = CL_REC_SHOW_NOTHING;
    }
    loop.napped = 0;
    fields[CL_REC_POLLS]++;
    if (++fields[CL_REC_SPIN_POLLS] == SURE_SPIN)
        loop.preemptions = count_preemptions();
    return true;
}

int critline_mpi_poll(rec_mpi_call *call)
{
    call->poll_start = rec_read_clock(CLOCK_MONOTONIC);
    return critline_mpi_invoke(call);
}

void critline_mpi_poll_missed(const rec_mpi_call *call)
{
    rec_set_busy(true);
    if (!join_loop(call->poll_start)) {
        rec_set_busy(false);
        uint64_t fields[CL_REC_POLLS_FIELDS] = {
            [CL_REC_POLLS_CODE] = call->code,
            [CL_REC_POLLS] = 1,
            [CL_REC_SPIN_START] = (uint64_t)call->poll_start,
            [CL_REC_SPIN_STOP] = (uint64_t)call->poll_start,
            [CL_REC_SPIN_POLLS] = 1,
        };
        (void)rec_module_of(call->code);
        loop = (poll_loop){.first_start = call->poll_start};
        loop.fields = rec_write_at(call->poll_start, CL_REC_MPI_POLLS, call->number, fields,
                                   CL_REC_POLLS_FIELDS);
        rec_set_busy(true);
    }
    if (is_in_loop())
        loop.fields[CL_REC_SPIN_STOP] = (uint64_t)rec_read_clock(CLOCK_MONOTONIC);
    rec_set_busy(false);
}

void critline_mpi_poll_found(const rec_mpi_call *call, uint64_t communicator)
{
    uint64_t fields[CL_REC_MPI_FIELDS] = {call->code, communicator};
    size_t count = CL_REC_MPI_COMMUNICATOR + 1;
    rec_set_busy(true);
    if (join_loop(call->poll_start)) {
        fields[CL_REC_MPI_SPIN_START] = loop.fields[CL_REC_SPIN_START];
        fields[CL_REC_MPI_POLL_COUNT] = loop.fields[CL_REC_POLLS];
        count = CL_REC_MPI_FIELDS;
        int64_t lead_up = (int64_t)loop.fields[CL_REC_SPIN_START] - loop.first_start;
        bool may_have_waited = loop.pauses >= FEWEST_PAUSES && lead_up >= LASTING_NS;
        loop.fields[CL_REC_POLLS_SHOWN] =
            may_have_waited ? CL_REC_SHOW_LEAD_UP : CL_REC_SHOW_NOTHING;
    }
    rec_set_busy(false);
    (void)rec_module_of(call->code);
    rec_write_at(call->poll_start, CL_REC_MPI_BEGIN, call->number, fields, count);
    critline_mpi_end(false);
}
