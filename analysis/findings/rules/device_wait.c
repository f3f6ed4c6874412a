/* The host's waits for devices, on the path or not. The importer marks them `for_device`. */
#include <math.h>

#include "analysis/findings/findings.h"
#include "schema/metadata.h"

typedef struct {
    cl_inquiry *inquiry;
    cl_account *account;
} device_survey;

/* The time in which a waiting thread ran other tasks was not lost. The log does not say when that
 * was, so a window gets its share of it. */
static cl_visit charge_wait(void *context, const cl_interval *interval)
{
    const device_survey *survey = context;
    cl_inquiry *inquiry = survey->inquiry;
    cl_graph *graph = inquiry->graph;
    cl_vertex_slot slot = cl_graph_slot(graph, interval->id);
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
    int64_t inside = cl_scope_overlap(&inquiry->window, wait.start, wait.stop);
    if (!inside || !cl_scope_holds_node(&inquiry->window, cl_id_node(wait.id)))
        return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
    cl_datum other_tasks;
    if (cl_attribute_get(graph->reader, cl_attributes_id(interval), "other_tasks_ns", &other_tasks,
                         &graph->error) < 0)
        return CL_FAILED;
    if (cl_vertex_at(graph, vertex->parent)->kind == CL_KIND_TARGET_TASK)
        slot = vertex->parent;
    int64_t length = wait.stop - wait.start;
    int64_t lent = CL_MIN(CL_MAX(other_tasks.integer, 0), length);
    int64_t lost = inside - llroundl((long double)lent * inside / length);
    cl_charge(inquiry, survey->account, cl_names_of_vertex(&inquiry->names, slot), lost, wait);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static void survey_waits(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    device_survey survey = {inquiry, account};
    if (cl_marked_visit(graph->reader, "for_device", charge_wait, &survey, &graph->error))
        graph->failed = true;
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    verdict->cost = CL_MIN(account->time, cl_window_length(inquiry));
    cl_buffer_printf(&verdict->title, "The host waits for devices for %s%s",
                     cl_duration_text(account->time).text,
                     account->count > 1 ? ", summed over its waits" : "");
}

const cl_finding_rule cl_device_wait_rule = {
    .code = "device_wait",
    .extent = CL_RUN_ONLY,
    .only_for = CL_USES_OPENMP,
    .least_percent = 1,
    .survey = survey_waits,
    .judge = judge,
    .advice = {{NULL, "Give the host work to do meanwhile, with `nowait` and `depend`, and move "
                      "less data. Device times are as the host saw them."}},
};
