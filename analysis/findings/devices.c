/* The host's waits for devices, on the path or not. The importer marks them `for_device`. */
#include "analysis/findings/findings.h"
#include "schema/metadata.h"

typedef struct {
    cl_inquiry *inquiry;
    cl_account *account;
} device_survey;

/* The time in which a waiting thread ran other tasks was not lost. */
static cl_visit charge_wait(void *context, const cl_interval *interval)
{
    const device_survey *survey = context;
    cl_inquiry *inquiry = survey->inquiry;
    cl_graph *graph = inquiry->graph;
    cl_datum other_tasks;
    if (cl_attribute_get(graph->reader, cl_attributes_id(interval), "other_tasks_ns", &other_tasks,
                         &graph->error) < 0)
        return CL_FAILED;
    cl_vertex_slot slot = cl_graph_slot(graph, interval->id);
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    cl_stretch wait = {vertex->start, vertex->stop, vertex->id};
    if (cl_vertex_at(graph, vertex->parent)->kind == CL_KIND_TARGET_TASK)
        slot = vertex->parent;
    int64_t length = wait.stop - wait.start;
    int64_t lent = CL_MIN(CL_MAX(other_tasks.integer, 0), length);
    cl_charge(inquiry, survey->account, cl_names_of_vertex(&inquiry->names, slot), length - lent,
              wait);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

void cl_survey_device_waits(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    device_survey survey = {inquiry, account};
    if (cl_marked_visit(graph->reader, "for_device", charge_wait, &survey, &graph->error))
        graph->failed = true;
}
