/* Iterations that get longer as the run goes on. The cost is what the growing parts take beyond
 * their time in the first iterations. */
#include "analysis/findings/loop/loop.h"

enum { LEAST_PART = 10 }; /* a subject that grows by less of the whole growth is only noisy */

/* A least-squares line through the iterations that are not slow. */
typedef struct {
    double centre; /* their mean index */
    double spread; /* the sum of their squared distances from that */
    cl_map places; /* in `slopes`, from 1, by subject */
    CL_VEC(double) slopes;
    double slope; /* of all subjects together */
} trend;

static bool counts(const cl_loop *loop, int64_t iteration)
{
    return cl_loop_judges(loop, iteration) &&
           loop->iterations->list.items[iteration].class == CL_STEADY;
}

static void fit(cl_inquiry *inquiry, trend *line)
{
    const cl_loop *loop = inquiry->loop;
    double count = 0;
    for (int64_t i = loop->first; i < loop->first + loop->count; i++) {
        count += counts(loop, i);
        line->centre += counts(loop, i) ? (double)i : 0;
    }
    line->centre /= CL_MAX(count, 1);
    for (int64_t i = loop->first; i < loop->first + loop->count; i++)
        line->spread +=
            counts(loop, i) ? ((double)i - line->centre) * ((double)i - line->centre) : 0;
    for (size_t i = 0; i < loop->ledger.count && line->spread > 0; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (!counts(loop, own->iteration))
            continue;
        uint64_t key = cl_subject_key(own->subject);
        if (!cl_map_get(&line->places, key) &&
            !cl_graph_allocated(inquiry->graph,
                                cl_vec_push(&line->slopes, 0) ||
                                    cl_map_put(&line->places, key, (uint32_t)line->slopes.count)))
            return;
        double part = ((double)own->iteration - line->centre) * (double)own->time / line->spread;
        line->slopes.items[cl_map_get(&line->places, key) - 1] += part;
        line->slope += part;
    }
}

/* Each entry gives up the share of its subject's time that the line puts down to growth. */
static void move_growth(cl_inquiry *inquiry, const trend *line, cl_account *account)
{
    const cl_loop *loop = inquiry->loop;
    CL_VEC(double) means = {0};
    double count = 0;
    size_t entries = loop->ledger.count;
    if (!cl_graph_allocated(inquiry->graph, cl_vec_resize(&means, line->slopes.count + 1)))
        return;
    for (int64_t i = loop->first; i < loop->first + loop->count; i++)
        count += counts(loop, i);
    for (size_t i = 0; i < entries; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (counts(loop, own->iteration))
            means.items[cl_map_get(&line->places, cl_subject_key(own->subject))] +=
                (double)own->time / count;
    }
    for (size_t i = 0; i < entries; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        uint32_t place = cl_map_get(&line->places, cl_subject_key(own->subject));
        double slope = place ? line->slopes.items[place - 1] : 0;
        if (!cl_loop_judges(loop, own->iteration) || slope < line->slope / LEAST_PART)
            continue;
        double growth = slope * (double)(own->iteration - loop->first);
        double expected = means.items[place] + slope * ((double)own->iteration - line->centre);
        double share = growth < expected ? growth / expected : 1;
        cl_ledger_move(inquiry, i, account, (int64_t)(share * (double)own->time));
    }
    cl_vec_free(&means);
}

static void survey(cl_inquiry *inquiry, cl_account *account)
{
    trend line = {0};
    if (inquiry->loop->iterations->drifts)
        fit(inquiry, &line);
    if (line.slope > 0 && !inquiry->graph->failed)
        move_growth(inquiry, &line, account);
    *(double *)account->state = line.slope;
    cl_map_free(&line.places);
    cl_vec_free(&line.slopes);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    double growth = *(const double *)account->state * (double)(inquiry->loop->count - 1);
    int64_t mean = cl_cost_of(inquiry, cl_window_length(inquiry));
    cl_buffer_printf(&verdict->title, "Iterations grow from about %s to %s, most in ",
                     cl_duration_text(CL_MAX(mean - (int64_t)(growth / 2), 0)).text,
                     cl_duration_text(mean + (int64_t)(growth / 2)).text);
    if (cl_main_subject_of(inquiry, account).is_served)
        cl_buffer_add_text(&verdict->title, "overhead for ");
    cl_say_subject(inquiry, &verdict->title, verdict->subject);
    cl_buffer_add_text(&verdict->title, "; that averages ");
    cl_say_cost(inquiry, &verdict->title, account->time);
}

const cl_finding_rule cl_drift_rule = {
    .code = "drift",
    .extent = CL_LOOP_ONLY,
    .least_percent = 5,
    .moves_costs = true,
    .survey = survey,
    .state_size = sizeof(double),
    .judge = judge,
    .advice = {{NULL, "Look for what piles up from one iteration to the next, such as a list that "
                      "only grows, a mesh that is refined, or memory that is never freed."}},
};
