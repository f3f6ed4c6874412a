/* Chrome Trace Event JSON, written as it is read. A node is a process, and a row is a thread. */
#include <inttypes.h>
#include <string.h>

#include "analysis/graph/gates.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "export/formats.h"
#include "schema/counters.h"
#include "schema/metadata.h"
#include "schema/tracks.h"

#define OPENING "{\"exportedBy\":\"critline\""

enum { FLUSH_SIZE = 1 << 20, NS_PER_US = 1000 };

typedef struct {
    cl_reader *reader;
    const cl_profile *profile;
    const cl_cut_options *options;
    cl_progress *progress;
    cl_error *error;
    int64_t start; /* the window, in shown time */
    int64_t stop;
    cl_map tracks; /* those that are kept */
    cl_lane lane;  /* the one being written */
    cl_graph graph;
    cl_gate gate;
    cl_draft draft;
    cl_buffer out;
    int64_t written;
    int64_t event_count;
    int64_t flow_count;
} trace;

static int flush(trace *to)
{
    if (to->out.failed)
        return cl_fail_memory(to->error);
    if (cl_write_at(to->draft.fd, to->out.bytes, to->out.size, to->written))
        return cl_fail_errno(to->error, "%s: cannot write", to->draft.path);
    to->written += (int64_t)to->out.size;
    to->out.size = 0;
    return cl_progress_check(to->progress, to->error);
}

static int flush_if_full(trace *to)
{
    return to->out.size < FLUSH_SIZE ? 0 : flush(to);
}

/* Microseconds, with no double on the way. */
static void add_time(cl_buffer *out, const char *before, int64_t ns)
{
    cl_buffer_add_text(out, before);
    if (ns < 0) {
        cl_buffer_add_text(out, "-");
        ns = -ns;
    }
    cl_buffer_add_integer(out, ns / NS_PER_US);
    int64_t rest = ns % NS_PER_US;
    char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                       (char)('0' + rest % 10)};
    if (rest)
        cl_buffer_add(out, decimals, sizeof decimals);
}

/* `place` is a lane's id, or a node's with the index 0. Viewers take process 0 for the idle one. */
static void begin_event(trace *to, const char *phase, const char *name, int64_t place)
{
    cl_json_add_text(&to->out, to->event_count++ ? ",\n{\"ph\":" : "\n{\"ph\":", phase);
    cl_json_add_text(&to->out, ",\"name\":", name);
    cl_json_add_integer(&to->out, ",\"pid\":", cl_id_node(place) + 1);
    cl_json_add_integer(&to->out, ",\"tid\":", cl_id_index(place));
}

static void add_label(trace *to, bool is_process, int64_t place, const char *text)
{
    begin_event(to, "M", is_process ? "process_name" : "thread_name", place);
    cl_json_add_text(&to->out, ",\"args\":{\"name\":", text);
    cl_buffer_add_text(&to->out, "}}");
    begin_event(to, "M", is_process ? "process_sort_index" : "thread_sort_index", place);
    cl_json_add_integer(&to->out, ",\"args\":{\"sort_index\":",
                        is_process ? cl_id_node(place) : cl_id_index(place));
    cl_buffer_add_text(&to->out, "}}");
}

/* Appends the members of a row of `attributes`, each followed by a comma. One named `cat` is left
 * out, and becomes `category`, which lasts until the next call. */
static int add_members(trace *to, int64_t id, const char **category)
{
    if (!cl_id_index(id))
        return 0;
    const char *json;
    const char *named;
    if (cl_attributes_split(to->reader, id, "$.cat", &json, &named, to->error))
        return -1;
    if (named)
        *category = named;
    size_t size = strlen(json);
    if (size > strlen("{}") && *json == '{') {
        (void)cl_text_add_utf8(&to->out, json + 1, size - 2);
        cl_buffer_add_text(&to->out, ",");
    }
    return 0;
}

/* Appends `args`, if there are any, and `cat`. */
static int add_arguments(trace *to, const cl_interval *interval)
{
    int64_t node = cl_id_node(interval->id);
    size_t before = to->out.size;
    cl_buffer_add_text(&to->out, ",\"args\":{");
    size_t empty = to->out.size;
    cl_operation_row operation = {0};
    const char *category;
    if (interval->operation && !interval->parent) {
        if (cl_operation_get(to->reader, node, interval->operation, &operation, to->error) < 0 ||
            add_members(to, operation.attributes_id, &category))
            return -1;
        cl_buffer_printf(&to->out, "\"operation\":\"%" PRIu64 "\",", interval->operation);
    }
    category = cl_kind_name(interval->kind);
    if (add_members(to, cl_id(node, interval->attributes), &category))
        return -1;
    if (to->out.size == empty)
        to->out.size = before;
    else
        to->out.bytes[to->out.size - 1] = '}';
    cl_json_add_text(&to->out, ",\"cat\":", category);
    return 0;
}

/* Gives the interval shown times within the window. False if it is not exported. */
static bool clip(const trace *to, cl_interval *interval)
{
    int64_t offset = cl_profile_offset(to->profile, interval->id);
    int64_t start = interval->start + offset;
    int64_t stop = interval->stop + offset;
    bool is_dropped = cl_cut_drops_call(to->options, interval);
    interval->start = CL_MAX(start, to->start);
    interval->stop = CL_MIN(stop, to->stop);
    return !is_dropped && cl_scope_holds_time(&to->options->scope, start, stop) &&
           cl_map_get(&to->tracks, (uint64_t)cl_id(cl_id_node(interval->id), interval->track));
}

/* A viewer binds a flow's end to the span that is open at its time, so the time must lie before
 * that span's end. */
static int64_t time_within(const cl_interval *span, int64_t time)
{
    return CL_MAX(CL_MIN(time, span->stop - 1), span->start);
}

static void add_flow_end(trace *to, const char *phase, const cl_link *link, int64_t lane,
                         int64_t time)
{
    begin_event(to, phase, link->sort == CL_LINK_LAUNCH ? "launch" : "precondition", lane);
    cl_json_add_integer(&to->out, ",\"cat\":\"dependency\",\"id\":", to->flow_count);
    add_time(&to->out, ",\"ts\":", time);
    cl_buffer_add_text(&to->out, *phase == 'f' ? ",\"bp\":\"e\"}" : "}");
}

static int add_flow(trace *to, const cl_link *link, const cl_lane *lane, const cl_interval *effect)
{
    cl_point source = cl_link_source(&to->graph, link);
    int64_t id = cl_vertex_at(&to->graph, cl_point_interval(&to->graph, source))->id;
    cl_interval cause;
    cl_lane from;
    if (cl_graph_check(&to->graph, to->error) ||
        cl_interval_need(to->reader, id, &cause, to->error))
        return -1;
    if (!clip(to, &cause) || source.time < to->start)
        return 0;
    int found = cl_lane_of(to->reader, &cause, &from, to->error);
    if (found <= 0)
        return found;
    to->flow_count++;

    /* Readers drop a flow that goes back in time, even by the 1 ns that its end was moved. */
    int64_t left = time_within(&cause, source.time);
    add_flow_end(to, "s", link, from.id, left);
    add_flow_end(to, "f", link, lane->id, CL_MAX(time_within(effect, to->gate.time), left));
    return 0;
}

/* A join has no span, so its flow comes from the input that came last. */
static int add_flows(trace *to, const cl_lane *lane, const cl_interval *effect)
{
    cl_vertex_slot slot = cl_graph_slot(&to->graph, effect->id);
    if (slot && cl_vertex_at(&to->graph, slot)->edge_count) {
        cl_gate_read(&to->gate, slot);
        bool arrives = to->gate.time >= to->start && to->gate.time <= to->stop;
        for (size_t i = 0; i < to->gate.links.count && arrives; i++) {
            const cl_link *link = &to->gate.links.items[i];
            bool is_edge = link->sort == CL_LINK_LAUNCH || link->sort == CL_LINK_PRECONDITION;
            if (is_edge && add_flow(to, link, lane, effect))
                return -1;
        }
    }
    (void)cl_graph_rest(&to->graph);
    return cl_graph_check(&to->graph, to->error);
}

static int add_span(trace *to, const cl_lane *lane, const cl_interval *span)
{
    const char *name = cl_name_get(to->reader, cl_id_node(span->id), span->name, to->error);
    if (!name)
        return -1;
    bool is_instant = span->kind == CL_KIND_INSTANT;
    begin_event(to, is_instant ? "i" : "X", name, lane->id);
    add_time(&to->out, ",\"ts\":", span->start);
    if (!is_instant)
        add_time(&to->out, ",\"dur\":", span->stop - span->start);
    if (add_arguments(to, span))
        return -1;
    cl_buffer_add_text(&to->out, "}");
    return add_flows(to, lane, span) || flush_if_full(to) ? -1 : 0;
}

static cl_visit add_if_kept(void *context, const cl_interval *interval)
{
    trace *to = context;
    cl_interval span = *interval;
    return clip(to, &span) && add_span(to, &to->lane, &span) ? CL_FAILED : CL_CONTINUE;
}

static int add_lanes(trace *to, int64_t track_id, const char *name)
{
    cl_buffer label = {0};
    cl_lane *lane = &to->lane;
    int found;
    for (int64_t row = 0; (found = cl_lane_get(to->reader, track_id, row, lane, to->error)) > 0;
         row++) {
        label.size = 0;
        cl_buffer_add_text(&label, name);
        if (row)
            cl_buffer_printf(&label, " (row %" PRId64 ")", row + 1);
        const char *text = cl_buffer_text(&label);
        add_label(to, false, lane->id, text ? text : name);
        found =
            cl_cut_visit_lane(to->reader, &to->options->scope, lane, add_if_kept, to, to->error);
        if (found)
            break;
        cl_progress_add(to->progress, lane->count);
    }
    cl_buffer_free(&label);
    return found;
}

static int add_counter(trace *to, int64_t track_id, const char *name)
{
    int64_t offset = cl_profile_offset(to->profile, track_id);
    cl_pairs samples = {0};
    int status = cl_counter_read(to->reader, track_id, to->start - offset, to->stop - offset,
                                 &samples, to->error);
    for (size_t i = 0; i < samples.count && !status; i++) {
        begin_event(to, "C", name, track_id - cl_id_index(track_id));
        add_time(&to->out, ",\"ts\":", samples.items[i].key + offset);
        cl_buffer_printf(&to->out, ",\"args\":{\"value\":%.17g}}",
                         cl_sample_value(samples.items[i].value));
        status = flush_if_full(to);
    }
    cl_vec_free(&samples);
    return status;
}

static int add_node_label(trace *to, const cl_node *node)
{
    cl_node_source source;
    if (cl_node_source_get(to->reader, node, &source, to->error))
        return -1;
    cl_buffer label = {0};
    cl_buffer_printf(&label, "Node %lld", (long long)node->node);
    if (source.host)
        cl_buffer_printf(&label, " (%s)", source.host);
    add_label(to, true, cl_id(node->node, 0), cl_buffer_text(&label));
    to->out.failed |= label.failed;
    cl_buffer_free(&label);
    return 0;
}

/* A node's label comes before the first of its tracks that is kept. */
static int add_tracks(trace *to)
{
    const cl_node *labelled = NULL;
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(to->reader, NULL, &track, to->error)) > 0) {
        const cl_node *node = cl_profile_node(cl_reader_profile(to->reader), cl_id_node(track.id));
        if (!node || !cl_map_get(&to->tracks, (uint64_t)track.id))
            continue;
        if (node != labelled && add_node_label(to, node))
            return -1;
        labelled = node;
        if ((cl_track_is(&track, "counter") ? add_counter : add_lanes)(to, track.id, track.name))
            return -1;
    }
    return found;
}

static int write_trace(trace *to)
{
    cl_gate_init(&to->gate, &to->graph);
    cl_json_add_integer(&to->out, OPENING ",\"displayTimeUnit\":\"ns\",\"baseTimeNanoseconds\":",
                        to->profile->origin);
    cl_buffer_add_text(&to->out, ",\"traceEvents\":[");
    if (add_tracks(to))
        return -1;
    cl_buffer_add_text(&to->out, "\n]}\n");
    return flush(to);
}

int cl_export_chrome(cl_reader *source, const cl_export_options *chosen, const char *path,
                     cl_progress *progress, cl_error *error)
{
    const cl_cut_options *options = &chosen->cut;
    if (cl_export_check_replaceable(path, cl_export_starts_with(path, OPENING), "an exported trace",
                                    error))
        return -1;
    trace to = {source,
                cl_reader_profile(source),
                options,
                progress,
                error,
                .start = CL_MAX(options->scope.start, -4 * CL_MAX_TIME),
                .stop = CL_MIN(options->scope.stop, 4 * CL_MAX_TIME)};
    cl_progress_stage(progress, "Writing");
    cl_progress_begin(progress, to.profile->interval_count);
    bool failed = cl_draft_open(&to.draft, path, error) ||
                  cl_cut_list_tracks(source, options, &to.tracks, error) ||
                  cl_graph_open(&to.graph, source, NULL, error) || write_trace(&to) ||
                  cl_profile_check_unchanged(to.profile, error) ||
                  cl_draft_publish(&to.draft, error);
    cl_draft_close(&to.draft);
    cl_gate_free(&to.gate);
    cl_graph_close(&to.graph);
    cl_map_free(&to.tracks);
    cl_buffer_free(&to.out);
    return failed ? -1 : 0;
}
