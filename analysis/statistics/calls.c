/* The pass's document has "names", and "calls" as pairs of places among those. */
#include "analysis/statistics/calls.h"

#include "analysis/graph/names.h"
#include "analysis/graph/points.h"
#include "analysis/passes/passes.h"
#include "analysis/statistics/census.h"

static const cl_result_column name_columns[] = {
    {"name", CL_TEXT_AT(cl_called_name, name)},
    {"kinds", CL_INTEGER_AT(cl_called_name, kinds)},
    {"file", CL_OPTIONAL_TEXT_AT(cl_called_name, file)},
    {"symbol", CL_OPTIONAL_TEXT_AT(cl_called_name, symbol)},
    {0},
};

const cl_result_table cl_called_name_table = {"called_names", NULL, name_columns, false};

static const cl_result_column call_columns[] = {
    {"caller", CL_TEXT_AT(cl_name_call, caller)},
    {"callee", CL_TEXT_AT(cl_name_call, callee)},
    {0},
};

const cl_result_table cl_name_call_table = {"calls", "which names call or launch which",
                                            call_columns, false};

typedef struct {
    uint64_t kinds;     /* a bit for each */
    int64_t attributes; /* the id of those of its first interval */
} name_entry;

typedef struct {
    cl_pass_run *run;
    cl_graph *graph;
    cl_names names;
    CL_VEC(name_entry) entries;
    CL_VEC(uint32_t) name_of; /* by slot; 0 for what is no activity */
    cl_map tasks;             /* names, by operation */
    cl_map seen;              /* calls */
    CL_VEC(cl_edge) launches; /* of one node, whose callers are still to be found */
    json_t *calls;
    cl_error *error;
} call_search;

static cl_visit note_call(call_search *pass, uint32_t from, uint32_t to)
{
    uint64_t key = (uint64_t)from << 32 | to;
    if (!from || !to || cl_map_get(&pass->seen, key))
        return CL_CONTINUE;
    cl_name_call call = {cl_names_text(&pass->names, from), cl_names_text(&pass->names, to)};
    cl_pass_add_row(pass->run, &cl_name_call_table, &call);
    json_t *pair = json_pack("[II]", (json_int_t)from - 1, (json_int_t)to - 1);
    if (json_array_append_new(pass->calls, pair) || cl_map_put(&pass->seen, key, 1))
        return cl_fail_memory(pass->error);
    return CL_CONTINUE;
}

static uint32_t name_at(const call_search *pass, int64_t id)
{
    return pass->name_of.items[cl_graph_slot(pass->graph, id)];
}

static cl_visit note_interval(void *context, const cl_interval *interval)
{
    call_search *pass = context;
    int64_t node = cl_id_node(interval->id);
    uint32_t parent = name_at(pass, cl_id(node, interval->parent));
    cl_progress_add(pass->graph->progress, 1);
    if (!cl_graph_rest(pass->graph))
        return CL_STOP;
    if (!cl_kind_is_activity(interval->kind))
        return CL_CONTINUE;
    uint32_t name = cl_names_of_index(&pass->names, node, interval->name);
    if (!name)
        return CL_STOP;
    if (name > pass->entries.count &&
        cl_vec_push(&pass->entries, (name_entry){.attributes = cl_id(node, interval->attributes)}))
        return cl_fail_memory(pass->error);
    pass->name_of.items[cl_graph_slot(pass->graph, interval->id)] = name;
    pass->entries.items[name - 1].kinds |= UINT64_C(1) << interval->kind;
    if (interval->kind == CL_KIND_TASK && interval->operation &&
        cl_map_put(&pass->tasks, interval->operation, name))
        return cl_fail_memory(pass->error);
    return note_call(pass, parent, name);
}

static bool is_runtime(const call_search *pass, uint32_t name)
{
    return name &&
           cl_kind_is_runtime((cl_kind)__builtin_ctzll(pass->entries.items[name - 1].kinds));
}

/* The runtime hands out work on behalf of a task, which note_parent finds. */
static cl_visit note_launch(void *context, const cl_edge *edge)
{
    call_search *pass = context;
    if (edge->kind != CL_EDGE_LAUNCH)
        return CL_CONTINUE;
    uint32_t from = name_at(pass, edge->from);
    uint32_t to = name_at(pass, edge->to);
    if (is_runtime(pass, from))
        return is_runtime(pass, to) ? note_call(pass, from, to) : CL_CONTINUE;
    if (!from || edge->at == CL_NO_TIME)
        return note_call(pass, from, to);
    return cl_vec_push(&pass->launches, *edge) ? cl_fail_memory(pass->error) : CL_CONTINUE;
}

/* A launch leaves a whole task or thread. Its caller is the function that was running there. */
static uint32_t launcher_name(call_search *pass, const cl_edge *launch)
{
    cl_graph *graph = pass->graph;
    cl_vertex_slot from = cl_graph_slot(graph, launch->from);
    int64_t time = launch->at + cl_profile_offset(graph->profile, launch->from);
    cl_vertex_slot slot = cl_point_interval(graph, cl_point_at(graph, from, time));
    for (; slot > from; slot = cl_vertex_at(graph, slot)->parent) {
        uint32_t name = pass->name_of.items[slot];
        if (name && !is_runtime(pass, name))
            return name;
    }
    return pass->name_of.items[from];
}

/* Apart from note_launch, because the graph reads with the cursor that visits the edges. */
static int note_launchers(call_search *pass)
{
    for (size_t i = 0; i < pass->launches.count && cl_graph_rest(pass->graph); i++) {
        const cl_edge *launch = &pass->launches.items[i];
        if (note_call(pass, launcher_name(pass, launch), name_at(pass, launch->to)) != CL_CONTINUE)
            return -1;
    }
    pass->launches.count = 0;
    return 0;
}

static cl_visit note_parent(void *context, const cl_interval *interval)
{
    call_search *pass = context;
    if (!cl_kind_is_work(interval->kind) || !interval->operation)
        return CL_CONTINUE;
    cl_operation_row row;
    int found = cl_operation_get(pass->graph->reader, cl_id_node(interval->id), interval->operation,
                                 &row, pass->error);
    if (found <= 0)
        return found ? CL_FAILED : CL_CONTINUE;
    return note_call(pass, cl_map_get(&pass->tasks, row.parent), name_at(pass, interval->id));
}

static int find_all(call_search *pass)
{
    cl_reader *reader = pass->graph->reader;
    const cl_profile *profile = pass->graph->profile;
    for (size_t i = 0; i < profile->node_count; i++) {
        const cl_node *node = &profile->nodes[i];
        if (cl_intervals_visit(reader, cl_id(node->node, 1), cl_id(node->node, node->tracked_count),
                               note_interval, pass, pass->error))
            return -1;
    }
    for (size_t i = 0; i < profile->node_count && cl_graph_rest(pass->graph); i++) {
        const cl_node *node = &profile->nodes[i];
        int64_t first = cl_id(node->node, 1);
        int64_t last = cl_id(node->node, node->tracked_count);
        if (cl_edges_visit(reader, first, last, note_launch, pass, pass->error) ||
            note_launchers(pass) ||
            cl_intervals_visit(reader, first, last, note_parent, pass, pass->error))
            return -1;
    }
    return cl_graph_check(pass->graph, pass->error);
}

/* A construct has the symbol of the function around it, which is not its own. */
static json_t *describe_name(call_search *pass, uint32_t number)
{
    cl_reader *reader = pass->graph->reader;
    const char *name = cl_names_text(&pass->names, number);
    const name_entry *entry = &pass->entries.items[number - 1];
    const char *attributes = cl_attributes_text(reader, entry->attributes, pass->error);
    if (!attributes)
        return NULL;
    json_t *about = cl_json_parsed(attributes);
    const char *function = json_string_value(json_object_get(about, "function"));
    bool is_own = !function || !strcmp(function, name);
    json_t *file = json_object_get(about, "file");
    json_t *symbol = is_own ? json_object_get(about, "symbol") : NULL;
    cl_called_name called = {name, (int64_t)entry->kinds, json_string_value(file),
                             json_string_value(symbol)};
    cl_pass_add_row(pass->run, &cl_called_name_table, &called);
    json_t *row = json_pack("{so sI sO* sO*}", "name", cl_json_text(name), "kinds",
                            (json_int_t)entry->kinds, "file", file, "symbol", symbol);
    json_decref(about);
    if (!row)
        cl_error_set_memory(pass->error);
    return row;
}

static int find_calls(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    call_search pass = {.run = run,
                        .graph = graph,
                        .names = {.graph = graph},
                        .calls = json_array(),
                        .error = error};
    json_t *names = json_array();
    cl_progress_begin(graph->progress, graph->profile->interval_count);
    int status = !names || cl_vec_resize(&pass.name_of, graph->slot_count + 1)
                     ? cl_fail_memory(error)
                     : find_all(&pass);
    for (uint32_t number = 1; number <= pass.entries.count && !status; number++)
        status = json_array_append_new(names, describe_name(&pass, number));
    if (!status)
        status = cl_pass_add_document(
            run, "calls", json_pack("{sOsO}", "names", names, "calls", pass.calls), error);
    json_decref(names);
    json_decref(pass.calls);
    cl_names_free(&pass.names);
    cl_vec_free(&pass.entries);
    cl_vec_free(&pass.name_of);
    cl_vec_free(&pass.launches);
    cl_map_free(&pass.tasks);
    cl_map_free(&pass.seen);
    return status;
}

const cl_pass cl_calls_pass = {
    .name = "calls",
    .summary = "which names call or launch which",
    .stage = "Finding calls",
    .documents = "calls",
    .tables = {&cl_name_call_table, &cl_called_name_table},
    .revision = 3,
    .run = find_calls,
};
