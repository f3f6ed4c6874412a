/* What and where each interval of a block is. static/offline/answers/places.js reads it. */
#include <string.h>

#include "export/site/answers/block.h"
#include "schema/metadata.h"

enum {
    NAMES,       /* JSON: the list of the block's names */
    LINES,       /* the same, of its lines and of the values of the metadata `source` */
    KIND,        /* as stored */
    KIND_TO_WHY, /* as the graph has it */
    NAME,        /* this and the next two count from 1 in those lists; 0 is none */
    LINE,
    SOURCE_VALUE,
    START,
    LENGTH,
    PARENT, /* this and the next: how many ids before its own; 0 for itself */
    TOP,
    DEPTH,
    TRACK,
    ROW,
    COLUMN_COUNT
};

/* A longer list is left out of the contents, and then every search reads the block. */
enum { MOST_LISTED_BYTES = 4096 };

static uint32_t number_of_line(cl_block_writer *writer, cl_text_column *lines, uint32_t line)
{
    return line ? cl_text_column_number(lines, line, cl_names_text(&writer->names, line)) : 0;
}

/* The value of `source` in some attributes, as a number of the writer's names; or 0. */
static uint32_t source_value_of(cl_block_writer *writer, int64_t attributes_id)
{
    enum { MOST_REMEMBERED = 1 << 16 };
    cl_graph *graph = &writer->graph;
    if (!cl_id_index(attributes_id) || graph->failed)
        return 0;
    uint32_t known = cl_map_get(&writer->source_values, (uint64_t)attributes_id);
    if (known)
        return known - 1;

    /* Looking for the key in the text first spares parsing most. */
    const char *text = cl_attributes_text(writer->reader, attributes_id, &graph->error);
    cl_datum datum;
    int found = text ? 0 : -1;
    if (text && strstr(text, "\"source\""))
        found = cl_attribute_get(writer->reader, attributes_id, "source", &datum, &graph->error);
    graph->failed = found < 0;
    uint32_t value = found > 0 ? cl_names_of_text(&writer->names, datum.text) : 0;
    if (writer->source_values.count == MOST_REMEMBERED)
        cl_map_free(&writer->source_values);
    cl_graph_allocated(graph,
                       cl_map_put(&writer->source_values, (uint64_t)attributes_id, value + 1));
    return value;
}

static void add_texts(cl_block_writer *writer, size_t place, cl_text_column *names,
                      cl_text_column *lines)
{
    const cl_interval *interval = &writer->intervals[place];
    cl_vertex_slot slot = writer->first_slot + (cl_vertex_slot)place;
    uint32_t name = cl_map_get(&names->numbers, interval->name);
    if (!name)
        name = cl_text_column_number(names, interval->name, cl_vertex_name(&writer->graph, slot));
    uint32_t value = source_value_of(writer, cl_attributes_id(interval));
    if (!value)
        value = source_value_of(writer, writer->operations[place].attributes_id);
    cl_column_count(&writer->columns, NAME, name);
    cl_column_count(&writer->columns, LINE,
                    number_of_line(writer, lines, cl_source_of(&writer->subjects, slot)));
    cl_column_count(&writer->columns, SOURCE_VALUE, number_of_line(writer, lines, value));
}

/* `depths` has those of the block's intervals before `place`. */
static uint32_t depth_of(cl_block_writer *writer, size_t place, const uint32_t *depths)
{
    cl_vertex_slot parent =
        cl_vertex_at(&writer->graph, writer->first_slot + (cl_vertex_slot)place)->parent;
    if (parent >= writer->first_slot && parent - writer->first_slot < place)
        return depths[parent - writer->first_slot] + 1;
    uint32_t depth = 0;
    for (; parent; depth++)
        parent = cl_vertex_at(&writer->graph, parent)->parent;
    return depth;
}

static void add_listed(cl_buffer *contents, const char *before, const cl_buffer *list)
{
    cl_buffer_add_text(contents, before);
    if (list->size > MOST_LISTED_BYTES || list->failed)
        cl_buffer_add_text(contents, "null");
    else
        cl_buffer_add(contents, list->bytes, list->size);
}

static void describe_contents(const cl_block_writer *writer, cl_buffer *contents)
{
    const cl_interval *first = writer->intervals;
    int64_t start = first->start;
    int64_t stop = first->stop;
    uint32_t last_track = 0;
    int64_t kinds = 0;
    for (const cl_interval *each = first; each < first + writer->count; each++) {
        start = CL_MIN(start, each->start);
        stop = CL_MAX(stop, each->stop);
        last_track = CL_MAX(last_track, each->track);
        kinds |= INT64_C(1) << each->kind;
    }
    _Static_assert(CL_KIND_COUNT < 32, "the browser tests the kinds as 32 bits");
    int64_t node = cl_id_node(first->id);
    cl_json_add_integer(contents, "{\"id\":", first->id);
    cl_json_add_integer(contents, ",\"start\":", start);
    cl_json_add_integer(contents, ",\"stop\":", stop);
    cl_json_add_integer(contents, ",\"first_track\":", cl_id(node, first->track));
    cl_json_add_integer(contents, ",\"last_track\":", cl_id(node, last_track));
    cl_json_add_integer(contents, ",\"kinds\":", kinds);
    add_listed(contents, ",\"names\":", &writer->columns.bytes[NAMES]);
    add_listed(contents, ",\"lines\":", &writer->columns.bytes[LINES]);
    cl_buffer_add_text(contents, "}");
}

void cl_block_places(cl_block_writer *writer, cl_buffer *out, cl_buffer *contents)
{
    cl_graph *graph = &writer->graph;
    cl_columns *columns = &writer->columns;
    cl_text_column names = cl_text_column_begin(columns, NAMES);
    cl_text_column lines = cl_text_column_begin(columns, LINES);
    cl_lane lane = {0};
    uint32_t depths[CL_BLOCK_INTERVALS];
    for (size_t i = 0; i < writer->count && cl_graph_rest(graph); i++) {
        const cl_interval *interval = &writer->intervals[i];
        if (interval->track && interval->id >= lane.first_id + lane.count)
            graph->failed = cl_lane_of(writer->reader, interval, &lane, &graph->error) < 0;
        cl_vertex_slot slot = writer->first_slot + (cl_vertex_slot)i;
        const cl_vertex *vertex = cl_vertex_at(graph, slot);
        depths[i] = depth_of(writer, i, depths);
        cl_column_count(columns, KIND, interval->kind);
        cl_column_count(columns, KIND_TO_WHY, vertex->kind);
        cl_column_step(columns, START, interval->start);
        cl_column_signed(columns, LENGTH, interval->stop - interval->start);
        cl_column_count(columns, PARENT, vertex->parent ? slot - vertex->parent : 0);
        cl_column_count(columns, TOP, slot - vertex->top);
        cl_column_count(columns, DEPTH, depths[i]);
        cl_column_step(columns, TRACK, interval->track);
        cl_column_step(columns, ROW, lane.row);
        add_texts(writer, i, &names, &lines);
    }
    cl_text_column_end(&names);
    cl_text_column_end(&lines);
    describe_contents(writer, contents);
    cl_columns_join(columns, COLUMN_COUNT, out);
}
