/* What is left of messages and collectives after their waits, and copies between devices. */
#include "analysis/findings/findings.h"

/* From this mean length on, the calls' time depends on their size and not on their number. */
enum { LONG_CALL_NS = 100000 };

typedef struct {
    int64_t with_absent; /* the time in calls with ranks that are not in the profile */
    int64_t blind;       /* and in those whose waits the log does not show */
    int64_t on_devices;
} transfers;

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    if (step->gap || !cl_vertex_has_role(inquiry->graph, step->slot, CL_TRAIT_COMMUNICATION))
        return false;
    transfers *seen = account->state;
    int64_t before = account->time;
    cl_charge_step(inquiry, account, step, step->slot);
    seen->with_absent += step->doubt == CL_DOUBT_ABSENT ? account->time - before : 0;
    seen->blind += step->doubt == CL_DOUBT_BLIND ? account->time - before : 0;
    seen->on_devices += cl_kind_is_device_work(step->vertex.kind) ? account->time - before : 0;
    return true;
}

static const char *advise(const cl_traits *traits, const cl_account *account)
{
    const transfers *seen = account->state;
    if (seen->blind > account->time / 2)
        return "The log does not show whether this was a transfer or a wait for a late rank.";
    if (!cl_run_uses(traits, CL_USES_MPI) || seen->on_devices > account->time / 2)
        return NULL;
    int64_t calls = 0;
    for (size_t i = 0; i < account->entries.count; i++)
        calls += account->entries.items[i].count;
    return account->time / CL_MAX(calls, 1) < LONG_CALL_NS
               ? "It comes in many short calls. Pack small messages together, and reduce several "
                 "values in one collective."
               : "The other ranks had come by then. Send less, or overlap it with work through "
                 "non-blocking calls. Ranks that share a core are slow to answer too.";
}

/* Logs that do not give the job's size may be of only some of its ranks, and nothing shows that. */
static void doubt_rank_count(const cl_inquiry *inquiry, const cl_account *account,
                             cl_verdict *verdict)
{
    const transfers *seen = account->state;
    if (!cl_traits_have(&inquiry->graph->profile->traits, CL_TRAIT_UNSTATED, CL_RANK_COUNT) ||
        seen->on_devices <= account->time / 2)
        return;
    verdict->advice = "The logs do not say how many ranks the job had. If a rank's log is missing, "
                      "this may be a wait for it. If all are here, overlap it with computation, or "
                      "send less.";
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const transfers *seen = account->state;
    const char *advice = advise(&inquiry->graph->profile->traits, account);
    verdict->advice = advice ? advice : verdict->advice;
    doubt_rank_count(inquiry, account, verdict);
    if (seen->with_absent <= account->time / 10)
        return;
    verdict->states_doubt = true;
    if (seen->with_absent > account->time / 10 * 9)
        cl_buffer_add_text(&verdict->title, ". Any of it");
    else
        cl_buffer_printf(&verdict->title, ". Up to %s of it",
                         cl_duration_text(cl_cost_of(inquiry, seen->with_absent)).text);
    cl_buffer_add_text(&verdict->title, " may be a wait for a rank that is not in the profile");
    verdict->advice = "Open the logs of all the ranks together, to tell waiting from transfer. For "
                      "the transfer, overlap it with computation, or send less.";
}

const cl_finding_rule cl_communication_rule = {
    .code = "communication",
    .least_percent = 5,
    .take = take,
    .state_size = sizeof(transfers),
    .subject = "Communication takes",
    .names_largest = true,
    .judge = judge,
    .advice = {{NULL, "Overlap it with computation, or send less."}},
};
