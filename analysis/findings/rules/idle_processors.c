/* How long the application's processors stood idle, on average. Only one kind is judged, because
 * idle CPUs beside busy GPUs are no fault: devices if any ran a kernel, or else the busiest. */
#include "analysis/findings/findings.h"
#include "analysis/scope/scan.h"
#include "schema/tracks.h"

typedef struct {
    uint32_t name;
    bool is_device;
    CL_VEC(int64_t) tracks;
} processor_kind;

typedef CL_VEC(processor_kind) kind_list;

static int list_kinds(cl_inquiry *inquiry, kind_list *kinds, cl_error *error)
{
    cl_map places = {0}; /* in `kinds`, from 1, by name */
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(inquiry->graph->reader, NULL, &track, error)) > 0) {
        if (!cl_track_is_worker(inquiry->graph->profile, &track) ||
            !cl_scope_holds_node(&inquiry->window, cl_id_node(track.id)))
            continue;
        processor_kind kind = {.name = cl_names_of_text(&inquiry->names, track.parent_name),
                               .is_device = cl_track_is(&track, "device")};
        bool failed =
            !cl_map_get(&places, kind.name) &&
            (cl_vec_push(kinds, kind) || cl_map_put(&places, kind.name, (uint32_t)kinds->count));
        processor_kind *own = failed ? NULL : &kinds->items[cl_map_get(&places, kind.name) - 1];
        if (!own || cl_vec_push(&own->tracks, track.id)) {
            found = cl_fail_memory(error);
            break;
        }
    }
    cl_map_free(&places);
    return found;
}

/* Wide enough for every processor's time, and exact, so the order of adding does not matter. */
__extension__ typedef __int128 time_sum;

static cl_visit add_running_time(const cl_scanner *scanner, const cl_scanned *scanned)
{
    if (!scanned->depth && cl_kind_is_work(scanned->interval.kind))
        *(time_sum *)scanner->context += scanned->length - scanned->blocked - scanned->ready;
    return CL_CONTINUE;
}

/* Some logs give a device's kernels as ranges. */
static cl_visit add_device_time(const cl_scanner *scanner, const cl_scanned *scanned)
{
    if (scanned->depth || scanned->interval.kind != CL_KIND_RANGE)
        return add_running_time(scanner, scanned);
    *(time_sum *)scanner->context += scanned->length;
    return CL_CONTINUE;
}

static int64_t mean_busy_time(cl_inquiry *inquiry, const processor_kind *kind)
{
    cl_graph *graph = inquiry->graph;
    time_sum sums[CL_SCANNERS] = {0};
    cl_scan_visitor visitor = {.leave = kind->is_device ? add_device_time : add_running_time};
    for (size_t i = 0; i < CL_SCANNERS; i++)
        visitor.contexts[i] = &sums[i];
    cl_scope scope = {inquiry->window.start, inquiry->window.stop, .tracks = kind->tracks.items,
                      .track_count = kind->tracks.count};
    if (cl_scan(graph->reader, &scope, &visitor, graph->progress, &graph->error))
        graph->failed = true;
    for (size_t i = 1; i < CL_SCANNERS; i++)
        sums[0] += sums[i];
    time_sum mean = sums[0] / (time_sum)CL_MAX(kind->tracks.count, 1);
    return (int64_t)CL_MIN(mean, (time_sum)cl_window_length(inquiry));
}

/* The finding links to the path's longest step, since that is what the processors waited for. */
static void watch(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_stretch *longest = account->state;
    cl_stretch inside = cl_stretch_clip(inquiry, step->stretch);
    if (!step->gap && inside.stop - inside.start > longest->stop - longest->start)
        *longest = inside;
}

static void survey(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    kind_list kinds = {0};
    if (list_kinds(inquiry, &kinds, &graph->error))
        graph->failed = true;
    const processor_kind *judged = NULL;
    int64_t judged_busy = 0;
    for (size_t i = 0; i < kinds.count && !graph->failed; i++) {
        const processor_kind *kind = &kinds.items[i];
        int64_t busy = mean_busy_time(inquiry, kind);
        bool is_alike = !judged || kind->is_device == judged->is_device;
        if (busy && (is_alike ? busy > judged_busy : kind->is_device)) {
            judged = kind;
            judged_busy = busy;
        }
    }
    const cl_stretch *longest = account->state;
    if (judged && longest->id)
        cl_charge(inquiry, account, judged->name, cl_window_length(inquiry) - judged_busy,
                  *longest);
    for (size_t i = 0; i < kinds.count; i++)
        cl_vec_free(&kinds.items[i].tracks);
    cl_vec_free(&kinds);
}

static void judge(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    bool is_whole = cl_scope_has_all_time(inquiry->asked, inquiry->graph->profile);
    cl_buffer_printf(&verdict->title, "The average %s is idle or waits for %s of the %s",
                     cl_largest_name(inquiry, account), cl_duration_text(verdict->cost).text,
                     is_whole ? "run" : "window");
}

const cl_finding_rule cl_idle_processors_rule = {
    .code = "idle_processors",
    .extent = CL_RUN_ONLY,
    .only_for = CL_USES_WORKERS,
    .least_percent = 50,
    .watch = watch,
    .survey = survey,
    .state_size = sizeof(cl_stretch),
    .judge = judge,
    .advice = {{NULL, "Shorten or split the path's longest steps, so that more work is ready at "
                      "once, or run on fewer processors."}},
};
