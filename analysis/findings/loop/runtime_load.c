#include "analysis/findings/loop/runtime_load.h"

#include <assert.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/scope/scan.h"

enum { MOST_ITERATIONS = 200, SATURATED_PERCENT = 70, BUSY_PERCENT = 50, REPLAYED_PERCENT = 90 };

typedef struct {
    cl_inquiry *inquiry;
    cl_runtime_load *load;
    cl_scope scope;
    cl_map roles;       /* by name and kind; the top bit keeps each from being 0 */
    int64_t track_id;   /* a track's lanes are scanned one after another */
    int64_t track_time; /* the runtime's, on that track so far */
} survey;

static bool has_role(survey *job, cl_kind kind, uint32_t name, cl_trait_key role)
{
    cl_graph *graph = job->inquiry->graph;
    uint64_t key = (uint64_t)name << 8 | kind;
    uint32_t roles = cl_map_get(&job->roles, key);
    if (!roles) {
        const char *text = cl_names_text(&job->inquiry->names, name);
        roles = cl_roles_of(&graph->profile->traits, kind, text) | UINT32_C(1) << 31;
        cl_graph_allocated(graph, cl_map_put(&job->roles, key, roles));
    }
    return roles >> role & 1;
}

static void count_call(cl_runtime_load *load, uint32_t name, int64_t length)
{
    for (cl_call_lengths *own = load->calls; own < load->calls + CL_MOST_CALL_NAMES; own++) {
        if (own->count && own->name != name)
            continue;
        own->name = name;
        own->count++;
        own->of_length[length > 0 ? 63 - __builtin_clzll((uint64_t)length) : 0]++;
        return;
    }
}

static void add_runtime_time(survey *job, int64_t track_id, int64_t time)
{
    if (track_id != job->track_id)
        job->track_time = 0;
    job->track_id = track_id;
    job->track_time = cl_capped_sum(job->track_time, time);
    job->load->runtime_time = cl_capped_sum(job->load->runtime_time, time);
    job->load->busiest_time = CL_MAX(job->load->busiest_time, job->track_time);
}

static cl_visit count_interval(const cl_scanner *scanner, const cl_scanned *scanned)
{
    survey *job = scanner->context;
    cl_runtime_load *load = job->load;
    const cl_interval *interval = &scanned->interval;
    cl_kind kind = interval->kind;
    int64_t running = CL_MAX(scanned->length - scanned->blocked - scanned->ready, 0);
    if (kind == CL_KIND_TASK && scanned->length == interval->stop - interval->start) {
        load->tasks++;
        load->task_time = cl_capped_sum(load->task_time, running);
    }
    if (!scanned->parent && (kind == CL_KIND_META_TASK || kind == CL_KIND_MESSAGE))
        add_runtime_time(job, scanned->lane->track_id, running);
    if (kind != CL_KIND_META_TASK && kind != CL_KIND_MAPPER_CALL)
        return CL_CONTINUE;
    uint32_t name =
        cl_names_of_index(&job->inquiry->names, cl_id_node(interval->id), interval->name);
    load->replays += has_role(job, kind, name, CL_TRAIT_REPLAY);
    load->mappings += has_role(job, kind, name, CL_TRAIT_TASK_MAPPING);
    if (kind == CL_KIND_MAPPER_CALL)
        count_call(load, name, interval->stop - interval->start);
    return CL_CONTINUE;
}

const cl_runtime_load *cl_runtime_load_of(cl_inquiry *inquiry)
{
    cl_loop *loop = inquiry->loop;
    assert(loop);
    cl_runtime_load *load = &loop->runtime_load;
    if (load->is_measured)
        return load;
    cl_graph *graph = inquiry->graph;
    int64_t count = CL_MIN(loop->count, (int64_t)MOST_ITERATIONS);
    const cl_iteration *first =
        &loop->iterations->list.items[loop->first + (loop->count - count) / 2];
    survey job = {inquiry, load, .scope = inquiry->window};
    job.scope.start = first->start;
    job.scope.stop = first[count - 1].stop;
    load->is_measured = true;
    load->span = CL_MAX(job.scope.stop - job.scope.start, 1);
    cl_scan_visitor visitor = {.leave = count_interval, .contexts = {&job}};
    if (cl_scan_in_order(graph->reader, &job.scope, &visitor, NULL, &graph->error))
        graph->failed = true;
    cl_map_free(&job.roles);
    return load;
}

int cl_replayed_percent(const cl_runtime_load *load)
{
    if (!load->replays || load->mappings >= load->tasks)
        return 0;
    return (int)(100 * (load->tasks - load->mappings) / load->tasks);
}

int64_t cl_quick_call_length(const cl_runtime_load *load, uint32_t name)
{
    for (const cl_call_lengths *own = load->calls; own < load->calls + CL_MOST_CALL_NAMES; own++) {
        int64_t seen = 0;
        for (int power = 0; own->name == name && power < 58; power++) {
            seen += own->of_length[power];
            if (seen > own->count / 4)
                return INT64_C(2) << power;
        }
    }
    return 0;
}

static double busiest_percent(const cl_runtime_load *load)
{
    return 100 * (double)CL_MIN(load->busiest_time, load->span) / (double)load->span;
}

bool cl_runtime_is_saturated(const cl_runtime_load *load)
{
    return busiest_percent(load) >= SATURATED_PERCENT;
}

bool cl_loop_needs_tracing(const cl_runtime_load *load)
{
    return cl_replayed_percent(load) < REPLAYED_PERCENT &&
           (busiest_percent(load) >= BUSY_PERCENT || load->runtime_time >= load->task_time / 4);
}

void cl_note_runtime_load(cl_inquiry *inquiry, cl_verdict *verdict)
{
    const cl_runtime_load *load = cl_runtime_load_of(inquiry);
    if (!load->tasks || !load->runtime_time)
        return;
    cl_buffer text = {0};
    cl_buffer_printf(&text,
                     "%d%% of tasks are replayed. The runtime spends %s on each, and a task runs "
                     "for %s. Its busiest utility processor is %.0f%% busy.",
                     cl_replayed_percent(load),
                     cl_duration_text(load->runtime_time / load->tasks).text,
                     cl_duration_text(load->task_time / load->tasks).text, busiest_percent(load));
    cl_add_note(inquiry, verdict, &text, verdict->link);
}
