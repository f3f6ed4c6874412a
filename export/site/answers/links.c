/* The metadata and the edges of each interval of a block. static/offline/answers/links.js reads it.
 */
#include "export/site/answers/block.h"
#include "schema/latency.h"

enum {
    CREATED, /* this and the next: how long before its start */
    READY,
    LATENCY,
    ATTRIBUTES,
    OPERATION,
    PARENT_OPERATION,
    INDEX_LAUNCH,
    OPERATION_ATTRIBUTES,
    CAUSE_COUNT,
    CAUSE, /* this and the next two have a number for each edge */
    CAUSE_KIND,
    CAUSE_TIME, /* how long before the effect's start, unless it is at the cause's end */
    EFFECT_COUNT,
    EFFECT,         /* each interval that it has edges to */
    REPEATED_EDGES, /* how many more edges than effects it has */
    FIRST_FACT,
};

_Static_assert(FIRST_FACT + CL_MAX_PASSES <= CL_MOST_COLUMNS, "each fact has a column");

/* The edges into one interval. */
typedef struct {
    const cl_answer_job *job;
    int64_t to;
    cl_pairs causes;
} edge_group;

static int count_repeats(edge_group *group)
{
    cl_map *repeated = &group->job->answers->repeated_edges;
    cl_pair *causes = group->causes.items;
    size_t count = group->causes.count;
    int status = count > 1 ? cl_sort_pairs(causes, count) : 0;
    for (size_t i = 1; i < count && !status; i++) {
        uint64_t from = (uint64_t)causes[i].key;
        if (causes[i].key == causes[i - 1].key)
            status = cl_map_put(repeated, from, cl_map_get(repeated, from) + 1);
    }
    group->causes.count = 0;
    return status ? cl_fail_memory(group->job->error) : 0;
}

static cl_visit group_edge(void *context, const cl_edge *edge)
{
    edge_group *group = context;
    if (edge->to != group->to && count_repeats(group))
        return CL_FAILED;
    group->to = edge->to;
    if (cl_vec_push(&group->causes, (cl_pair){edge->from, 0}))
        return cl_fail_memory(group->job->error);
    return CL_CONTINUE;
}

static cl_visit count_lane(void *count, const cl_lane *lane)
{
    (void)lane;
    ++*(size_t *)count;
    return CL_CONTINUE;
}

int cl_survey_edges(const cl_answer_job *job)
{
    const cl_profile *profile = job->answers->site->profile;
    edge_group group = {.job = job};
    int status = cl_lanes_visit(job->reader, count_lane, &job->answers->lane_count, job->error);
    for (size_t i = 0; i < profile->node_count && !status; i++) {
        const cl_node *node = &profile->nodes[i];
        status =
            cl_edges_visit(job->reader, cl_id(node->node, 1),
                           cl_id(node->node, node->interval_count), group_edge, &group, job->error);
    }
    if (!status)
        status = count_repeats(&group);
    cl_vec_free(&group.causes);
    return status;
}

static void add_earlier_time(cl_columns *columns, size_t column, int64_t start, int64_t time)
{
    cl_column_optional(columns, column, time != CL_NO_TIME, time == CL_NO_TIME ? 0 : start - time);
}

static void add_metadata(cl_block_writer *writer, size_t place)
{
    cl_columns *columns = &writer->columns;
    const cl_interval *interval = &writer->intervals[place];
    const cl_operation_row *operation = &writer->operations[place];
    int64_t latency = 0;
    int has_latency = cl_latency_get(writer->reader, interval, &latency, &writer->graph.error);
    writer->graph.failed |= has_latency < 0;
    add_earlier_time(columns, CREATED, interval->start, interval->created);
    add_earlier_time(columns, READY, interval->start, interval->ready);
    cl_column_optional(columns, LATENCY, has_latency > 0, latency);
    cl_column_count(columns, ATTRIBUTES, interval->attributes);
    cl_column_step(columns, OPERATION, (int64_t)interval->operation);
    cl_column_step(columns, PARENT_OPERATION, (int64_t)operation->parent);
    cl_column_step(columns, INDEX_LAUNCH, (int64_t)operation->launch);
    cl_column_step(columns, OPERATION_ATTRIBUTES, operation->attributes_id);
}

static void add_causes(cl_block_writer *writer, size_t place)
{
    cl_graph *graph = &writer->graph;
    cl_columns *columns = &writer->columns;
    cl_vertex_slot slot = writer->first_slot + (cl_vertex_slot)place;
    uint32_t count = cl_vertex_at(graph, slot)->edge_count;
    const cl_input_edge *edges = cl_vertex_edges(graph, slot);
    cl_column_count(columns, CAUSE_COUNT, count);
    for (uint32_t i = 0; i < count; i++) {
        cl_column_step(columns, CAUSE, cl_vertex_at(graph, edges[i].from)->id);
        cl_column_count(columns, CAUSE_KIND, edges[i].kind);
        add_earlier_time(columns, CAUSE_TIME, writer->intervals[place].start, edges[i].at);
    }
}

static void add_effects(cl_block_writer *writer)
{
    cl_columns *columns = &writer->columns;
    int64_t first = writer->intervals[0].id;
    int64_t end = first + (int64_t)writer->count;
    cl_pairs effects = {0};
    writer->graph.failed =
        writer->graph.failed ||
        cl_effect_ids_read(writer->reader, first, end - 1, &effects, &writer->graph.error);
    size_t next = 0;
    for (int64_t id = first; id < end; id++) {
        size_t before = next;
        for (; next < effects.count && effects.items[next].key == id; next++)
            cl_column_step(columns, EFFECT, effects.items[next].value);
        cl_column_count(columns, EFFECT_COUNT, next - before);
        cl_column_count(columns, REPEATED_EDGES,
                        cl_map_get(&writer->answers->repeated_edges, (uint64_t)id));
    }
    cl_vec_free(&effects);
}

/* Facts are few, so it goes from one to the next. */
static void add_facts(cl_block_writer *writer, size_t number)
{
    cl_fact fact = {0};
    for (size_t i = 0; i < writer->count && !writer->graph.failed; i++) {
        int64_t id = writer->intervals[i].id;
        if (fact.interval_id < id) {
            int found = cl_results_row(&writer->facts[number], &cl_fact_table, id, &fact,
                                       &writer->graph.error);
            writer->graph.failed = found < 0;
            if (found <= 0)
                fact.interval_id = INT64_MAX;
        }
        cl_column_optional(&writer->columns, FIRST_FACT + number, fact.interval_id == id,
                           fact.value);
    }
}

void cl_block_links(cl_block_writer *writer, cl_buffer *out)
{
    for (size_t i = 0; i < writer->count && cl_graph_rest(&writer->graph); i++) {
        add_metadata(writer, i);
        add_causes(writer, i);
    }
    add_effects(writer);
    for (size_t i = 0; i < writer->fact_count; i++)
        add_facts(writer, i);
    cl_columns_join(&writer->columns, FIRST_FACT + writer->fact_count, out);
}
