/* The names that the pass `imbalance` flags, less those that owe it to a name inside them. */
#include "analysis/findings/findings.h"
#include "analysis/passes/results.h"

static int64_t integer_of(const json_t *object, const char *key)
{
    int64_t value = json_integer_value(json_object_get(object, key));
    return CL_MIN(CL_MAX(value, -4 * CL_MAX_TIME), 4 * CL_MAX_TIME);
}

void cl_survey_imbalance(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    json_t *document = cl_document_get(graph->profile, "imbalance", NULL, &graph->error);
    graph->failed |= !document;
    const json_t *rows = json_object_get(document, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *straggler = json_object_get(row, "straggler");
        const char *name = json_string_value(json_object_get(row, "name"));
        cl_stretch example = {integer_of(straggler, "start_ns"), integer_of(straggler, "stop_ns"),
                              integer_of(straggler, "interval_id")};
        if (name && json_is_null(json_object_get(row, "because_of")))
            cl_charge(inquiry, account, cl_names_of_text(&inquiry->names, name),
                      integer_of(row, "gain_ns"), example);
    }
    json_decref(document);
}
