/* Which threads and GPUs are judged, and over what time. */
#include "analysis/efficiency/usage.h"
#include "schema/messages.h"
#include "schema/tracks.h"

/* A track that may belong to a unit. */
typedef struct {
    int64_t id;
    uint32_t name; /* of the unit */
    cl_unit_kind kind;
    int64_t first;
    int64_t last;
} candidate;

typedef struct {
    cl_usage *usage;
    cl_graph *graph;
    CL_VEC(candidate) candidates;
    cl_map kind_places;   /* from 1, by name */
    cl_map crew_places;   /* from 1, by node and kind */
    cl_map device_places; /* in the units, from 1, by crew and name */
} census;

/* A runtime's device is one track, unless several say in their details that they are streams of
 * one. Without a runtime, a group of streams is a GPU. */
static uint32_t name_of_device(census *all, const cl_track_row *track)
{
    cl_names *names = &all->usage->names;
    if (!all->usage->has_workers)
        return cl_names_of_text(names, track->parent_name);
    const char *text = cl_track_details(all->graph->reader, track->id, &all->graph->error);
    all->graph->failed |= !text;
    json_t *details = cl_json_parsed(text);
    const char *device = json_string_value(json_object_get(details, "device"));
    uint32_t name = cl_names_of_text(names, device ? device : track->name);
    json_decref(details);
    return name;
}

/* A device's lanes may hold only labels, such as its copies of the program's annotations. */
static bool holds_device_work(cl_graph *graph, const cl_lane *lane)
{
    cl_vertex_slot slot = cl_graph_slot(graph, lane->first_id);
    return slot && cl_kind_is_device_work(cl_vertex_at(graph, slot)->kind);
}

static void find_lifetime(cl_graph *graph, const cl_track_row *track, candidate *own)
{
    int64_t offset = cl_profile_offset(graph->profile, track->id);
    own->first = INT64_MAX;
    own->last = INT64_MIN;
    for (int64_t row = 0; row < track->rows && cl_graph_rest(graph); row++) {
        cl_lane lane;
        int found = cl_lane_get(graph->reader, track->id, row, &lane, &graph->error);
        graph->failed |= found < 0;
        if (found <= 0)
            return;
        if (own->kind.is_device && !holds_device_work(graph, &lane))
            continue;
        own->first = CL_MIN(own->first, lane.start + offset);
        own->last = CL_MAX(own->last, lane.stop + offset);
    }
}

static void add_candidate(census *all, const cl_track_row *track)
{
    cl_usage *usage = all->usage;
    const cl_traits *traits = &all->graph->profile->traits;
    if (!cl_track_is_worker(all->graph->profile, track) ||
        !cl_scope_holds_node(&usage->window, cl_id_node(track->id)) ||
        cl_traits_have(traits, CL_TRAIT_BACKGROUND_GROUP, track->parent_name))
        return;
    bool is_device = cl_track_is(track, "device");
    const char *plain_kind = is_device ? "GPU" : "Thread";
    const char *kind = usage->has_workers ? track->parent_name : plain_kind;
    candidate own = {track->id, .kind = {cl_names_of_text(&usage->names, kind), is_device}};
    own.name =
        is_device ? name_of_device(all, track) : cl_names_of_text(&usage->names, track->name);
    find_lifetime(all->graph, track, &own);
    if (usage->has_workers || own.first <= own.last)
        cl_graph_allocated(all->graph, cl_vec_push(&all->candidates, own));
}

/* Returns a place from 1, or 0 on failure. */
static uint32_t crew_of(census *all, const candidate *track)
{
    cl_usage *usage = all->usage;
    uint64_t kind_key = (uint64_t)track->kind.name << 1 | track->kind.is_device;
    if (!cl_map_get(&all->kind_places, kind_key) &&
        (cl_vec_push(&usage->kinds, track->kind) ||
         cl_map_put(&all->kind_places, kind_key, (uint32_t)usage->kinds.count)))
        return 0;
    cl_crew crew = {cl_id_node(track->id), .kind = cl_map_get(&all->kind_places, kind_key) - 1};
    uint64_t key = (uint64_t)cl_id(crew.node, crew.kind);
    if (!cl_map_get(&all->crew_places, key) &&
        (cl_vec_push(&usage->crews, crew) ||
         cl_map_put(&all->crew_places, key, (uint32_t)usage->crews.count)))
        return 0;
    return cl_map_get(&all->crew_places, key);
}

/* Returns 0, or -1 if there is no memory. */
static int add_track(census *all, const candidate *track)
{
    cl_usage *usage = all->usage;
    uint32_t crew = crew_of(all, track);
    if (!crew)
        return -1;
    uint64_t key = (uint64_t)crew << 32 | track->name;
    uint32_t place = track->kind.is_device ? cl_map_get(&all->device_places, key) : 0;
    if (!place) {
        cl_unit added = {track->id, track->name, crew - 1, INT64_MAX, .last = INT64_MIN};
        place = (uint32_t)usage->units.count + 1;
        if (cl_vec_push(&usage->units, added) ||
            (track->kind.is_device && cl_map_put(&all->device_places, key, place)))
            return -1;
    }
    cl_unit *unit = &usage->units.items[place - 1];
    unit->first = CL_MIN(unit->first, track->first);
    unit->last = CL_MAX(unit->last, track->last);
    if (cl_vec_push(&usage->tracks, track->id))
        return -1;
    return cl_map_put(&usage->unit_of_track, (uint64_t)track->id, place);
}

/* Threads that are no runtime's workers are judged only as ranks that communicate. Beside GPUs they
 * run far ahead of the work, and so say nothing of it, unless it is they that call MPI. */
static bool judges_threads(const census *all)
{
    if (all->usage->has_workers || cl_run_uses(&all->graph->profile->traits, CL_USES_MPI))
        return true;
    for (size_t i = 0; i < all->candidates.count; i++) {
        if (all->candidates.items[i].kind.is_device)
            return false;
    }
    return all->usage->has_messages;
}

/* MPI's ranks are launched one after another, and cannot work together until the last is there.
 * That does not hold among the ranks of jobs that follow each other. */
static cl_scope judged_stretch(const cl_usage *usage, bool awaits_all_ranks)
{
    int64_t earliest = INT64_MAX;
    int64_t latest_rank = INT64_MIN;
    int64_t stop = INT64_MIN;
    int64_t first_end = INT64_MAX;
    for (size_t i = 0; i < usage->units.count;) {
        int64_t node = cl_id_node(usage->units.items[i].track_id);
        int64_t first = INT64_MAX;
        int64_t last = INT64_MIN;
        for (; i < usage->units.count && cl_id_node(usage->units.items[i].track_id) == node; i++) {
            first = CL_MIN(first, usage->units.items[i].first);
            last = CL_MAX(last, usage->units.items[i].last);
        }
        earliest = CL_MIN(earliest, first);
        stop = CL_MAX(stop, last);
        if (first != INT64_MAX) {
            latest_rank = CL_MAX(latest_rank, first);
            first_end = CL_MIN(first_end, last);
        }
    }
    if (earliest > stop)
        return cl_scope_clamp(&usage->window, usage->window.start, usage->window.start);
    bool ran_together = latest_rank <= first_end;
    return cl_scope_clamp(&usage->window, awaits_all_ranks && ran_together ? latest_rank : earliest,
                          stop);
}

static cl_scope active_stretch(const census *all)
{
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < all->candidates.count; i++) {
        first = CL_MIN(first, all->candidates.items[i].first);
        last = CL_MAX(last, all->candidates.items[i].last);
    }
    return first <= last ? cl_scope_clamp(&all->usage->window, first, last) : all->usage->window;
}

static cl_visit note_message(void *context, const cl_message_row *row)
{
    (void)row;
    *(bool *)context = true;
    return CL_STOP;
}

void cl_usage_list(cl_usage *usage, cl_graph *graph, const cl_scope *scope)
{
    const cl_profile *profile = graph->profile;
    *usage = (cl_usage){
        .names = {.graph = graph},
        .window = cl_scope_clamp(scope, profile->start, profile->stop),
        .has_workers = cl_run_uses(&profile->traits, CL_USES_WORKERS),
    };
    if (!graph->failed)
        graph->failed = cl_messages_visit(graph->reader, 0, INT64_MAX, note_message,
                                          &usage->has_messages, &graph->error);
    census all = {.usage = usage, .graph = graph};
    cl_track_row track = {0};
    int found = 0;
    while (!graph->failed &&
           (found = cl_track_next(graph->reader, NULL, &track, &graph->error)) > 0)
        add_candidate(&all, &track);
    graph->failed |= found < 0;
    bool has_threads = judges_threads(&all);
    for (size_t i = 0; i < all.candidates.count && !graph->failed; i++) {
        if (has_threads || all.candidates.items[i].kind.is_device)
            cl_graph_allocated(graph, add_track(&all, &all.candidates.items[i]));
    }
    usage->active = active_stretch(&all);
    usage->judged = judged_stretch(usage, cl_run_uses(&profile->traits, CL_USES_MPI));
    cl_vec_free(&all.candidates);
    cl_map_free(&all.kind_places);
    cl_map_free(&all.crew_places);
    cl_map_free(&all.device_places);
}

void cl_usage_free(cl_usage *usage)
{
    cl_names_free(&usage->names);
    cl_vec_free(&usage->kinds);
    cl_vec_free(&usage->crews);
    cl_vec_free(&usage->units);
    cl_vec_free(&usage->tracks);
    cl_map_free(&usage->unit_of_track);
}
