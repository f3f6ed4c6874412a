#include "analysis/sources/operations.h"

#include <assert.h>

#include "schema/metadata.h"

/* Searching all attributes for a line pays only for a caller who asks about many intervals. */
enum { LOOKUPS_BEFORE_SEARCH = 1000 };

/* A point belongs to a slice, and that to a launch. */
enum { MOST_LAUNCH_LEVELS = 3 };

/* Or each operation that no log describes would cost a look at every node. */
enum { MOST_NODES_SEARCHED = 64 };

#define NO_HOME UINT32_MAX

static cl_visit note_presence(void *presence, const cl_operation_row *row)
{
    (void)row;
    *(cl_presence *)presence = CL_HAS_SOME;
    return CL_STOP;
}

static bool has_operations(cl_operation_finder *finder, cl_graph *graph)
{
    if (!finder->operations && !graph->failed) {
        finder->operations = CL_HAS_NONE;
        graph->failed =
            cl_operations_visit(graph->reader, note_presence, &finder->operations, &graph->error);
    }
    return finder->operations == CL_HAS_SOME;
}

bool cl_operations_may_have_lines(cl_operation_finder *finder, cl_graph *graph)
{
    if (!finder->lines && finder->lookups >= LOOKUPS_BEFORE_SEARCH && !graph->failed) {
        int found = cl_attributes_mention(graph->reader, "\"" CL_OPERATION_LINE_KEY, &graph->error);
        graph->failed = found < 0;
        finder->lines = found > 0 ? CL_HAS_SOME : CL_HAS_NONE;
    }
    return finder->lines != CL_HAS_NONE && has_operations(finder, graph);
}

static bool read_row(cl_graph *graph, int64_t node, uint64_t operation, cl_operation_row *row)
{
    if (graph->failed)
        return false;
    int found = cl_operation_get(graph->reader, node, operation, row, &graph->error);
    graph->failed = found < 0;
    return found > 0;
}

/* The places of the nodes to search, in turn. Runtimes deal ids to their nodes in turn, so the
 * first is the one whose turn it was. The others are the asker's neighbours, the nearest first. */
static size_t place_to_search(size_t count, size_t asker, uint64_t operation, size_t attempt)
{
    if (!attempt)
        return operation % count;
    size_t distance = (attempt + 1) / 2;
    return (attempt % 2 ? asker + distance : asker + count - distance) % count;
}

/* A message may serve an operation that only another node describes. */
static bool find_row(cl_operation_finder *finder, cl_graph *graph, int64_t node, uint64_t operation,
                     cl_operation_row *row)
{
    const cl_profile *profile = graph->profile;
    const cl_node *asker = cl_profile_node(profile, node);
    if (read_row(graph, node, operation, row))
        return true;
    uint64_t key = cl_mix(operation) + (uint64_t)node;
    uint32_t home = asker && profile->node_count > 1 ? cl_map_get(&finder->homes, key) : NO_HOME;
    if (home)
        return home != NO_HOME && read_row(graph, profile->nodes[home - 1].node, operation, row);
    home = NO_HOME;
    size_t attempts = CL_MIN(profile->node_count, (size_t)MOST_NODES_SEARCHED);
    for (size_t i = 0; i < attempts && home == NO_HOME; i++) {
        size_t place =
            place_to_search(profile->node_count, (size_t)(asker - profile->nodes), operation, i);
        if (read_row(graph, profile->nodes[place].node, operation, row))
            home = (uint32_t)place + 1;
    }
    cl_graph_allocated(graph, cl_map_put(&finder->homes, key, home));
    return home != NO_HOME;
}

/* What a point does not say of itself, its launch may. */
static cl_operation_facts gather(cl_operation_finder *finder, cl_clues *clues, cl_names *names,
                                 int64_t node, uint64_t operation)
{
    cl_operation_facts facts = {0};
    uint32_t kind = 0;
    cl_operation_row row;
    for (int level = 0; level < MOST_LAUNCH_LEVELS && operation; level++) {
        if (!find_row(finder, names->graph, node, operation, &row))
            break;
        cl_clue clue = cl_clue_of_attributes(clues, names, row.attributes_id);
        facts.is_known = true;
        facts.task_id = level ? facts.task_id : row.interval_id;
        facts.source = facts.source ? facts.source : clue.source;
        facts.name = facts.name ? facts.name : clue.launched;
        kind = kind ? kind : clue.operation_kind;
        if ((facts.source || finder->lines == CL_HAS_NONE) && (facts.name || facts.task_id))
            break;
        operation = row.launch;
    }
    facts.name = facts.name ? facts.name : kind;
    return facts;
}

cl_operation_facts cl_operation_find(cl_operation_finder *finder, cl_clues *clues, cl_names *names,
                                     int64_t node, uint64_t operation)
{
    assert(operation);
    if (!has_operations(finder, names->graph))
        return (cl_operation_facts){0};
    if (operation != finder->last_operation || node != finder->last_node) {
        finder->lookups++;
        finder->last = gather(finder, clues, names, node, operation);
        finder->last_node = node;
        finder->last_operation = operation;
    }
    return finder->last;
}

void cl_operation_finder_free(cl_operation_finder *finder)
{
    cl_map_free(&finder->homes);
}
