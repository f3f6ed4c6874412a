/* The queries of docs/selection.md, run over a small graph. An input that starts with a brace is
 * the graph instead. */
#include <stdlib.h>

#include "selection/metacg.h"
#include "selection/output.h"
#include "tests/fuzz/harness.h"

static const char small_graph[] = "{\"main\":{\"callees\":[\"_Z1fi\",\"g\"],\"numStatements\":2},"
                                  "\"_Z1fi\":{\"callees\":[\"g\",\"h\"],\"loopDepth\":2},"
                                  "\"h\":{\"callees\":[\"_Z1fi\"]}}";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = fuzz_text(bytes, size);
    bool is_graph = *text == '{';
    const char *query = is_graph ? "[roots, by_name(\"f\")] |> common_caller" : text;
    cl_error error = {0};
    cl_pipeline pipeline = {0};
    cl_call_graph graph = {0};
    cl_selection selection = {0};
    cl_buffer out = {0};
    cl_buffer graph_text = {0};
    cl_buffer_add_text(&graph_text, is_graph ? text : small_graph);
    if (cl_pipeline_parse(&pipeline, query, "query", &(cl_pipeline_options){0}, &error) ||
        cl_metacg_parse(&graph, &graph_text, &error) || cl_call_graph_link(&graph) ||
        cl_pipeline_run(&pipeline, &(cl_pipeline_context){.graph = &graph}, &selection, &error))
        fuzz_require(*error.message, "a refusal says why", text);
    else
        fuzz_require(!cl_selection_explain(&out, &pipeline, &graph, &selection) &&
                         !cl_selection_write(&out, &pipeline, &graph, &selection, CL_AS_CAPI_JSON),
                     "a selection can be written", text);
    cl_buffer_free(&out);
    cl_buffer_free(&graph_text);
    cl_selection_free(&selection);
    cl_call_graph_free(&graph);
    cl_pipeline_free(&pipeline);
    free(text);
    return 0;
}
