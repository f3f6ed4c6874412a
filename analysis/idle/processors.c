/* Which processors the account covers, and when they ran. */
#include "analysis/idle/idle.h"
#include "schema/tracks.h"

/* A driver starts queued work within microseconds. Work that starts far later than its logged
 * causes allow waited for something else, most often an event of another stream. */
enum { LONGEST_LAUNCH_NS = 200000 };

typedef struct {
    cl_idle *idle;
    CL_VEC(cl_spell_source) sources;
    cl_map kind_places; /* from 1, by name */
    int64_t last_group; /* of streams */
} census;

static void add_processor(census *all, const char *kind_name, bool is_device)
{
    cl_idle *idle = all->idle;
    cl_graph *graph = idle->names.graph;
    cl_processor_kind kind = {cl_names_of_text(&idle->names, kind_name), .is_device = is_device};
    if (!cl_map_get(&all->kind_places, kind.name) &&
        !cl_graph_allocated(
            graph, cl_vec_push(&idle->kinds, kind) ||
                       cl_map_put(&all->kind_places, kind.name, (uint32_t)idle->kinds.count)))
        return;
    cl_processor_kind *own = &idle->kinds.items[cl_map_get(&all->kind_places, kind.name) - 1];
    cl_graph_allocated(graph, cl_vec_push(&own->processors, (uint32_t)idle->spells.count) ||
                                  cl_vec_push(&idle->spells, (cl_spells){0}));
}

/* Without a runtime's workers, a thread's time between spans is not known to be idle. Devices are
 * then streams, and a GPU is idle when all of its streams are. */
static void add_track(census *all, const cl_track_row *track)
{
    cl_graph *graph = all->idle->names.graph;
    const cl_traits *traits = &graph->profile->traits;
    bool is_device = cl_track_is(track, "device");
    if (cl_traits_have(traits, CL_TRAIT_BACKGROUND_GROUP, track->parent_name) ||
        cl_traits_have(traits, CL_TRAIT_DESCHEDULED_GROUP, track->parent_name))
        return;
    if (cl_run_uses(traits, CL_USES_WORKERS)) {
        add_processor(all, track->parent_name, is_device);
    } else if (!is_device) {
        return;
    } else if (track->parent_id != all->last_group) {
        add_processor(all, "GPU", true);
        all->last_group = track->parent_id;
    }
    cl_spell_source source = {track->id, (uint32_t)all->idle->spells.count - 1,
                              cl_traits_have(traits, CL_TRAIT_KERNEL_GROUP, track->parent_name)};
    cl_graph_allocated(graph, cl_vec_push(&all->sources, source));
}

void cl_idle_read(cl_idle *idle, cl_graph *graph, const cl_scope *scope, const cl_path *path)
{
    *idle = (cl_idle){.names = {.graph = graph}, .first_work = INT64_MAX};
    idle->subjects = (cl_subjects){.names = &idle->names};
    idle->tracer.shortest_stall = path->heads[CL_PATH_FULL].shortest_stall;
    int64_t *stall = &idle->tracer.shortest_stall;
    if (cl_run_uses(&graph->profile->traits, CL_USES_GPU_STREAMS))
        *stall = *stall > 0 ? CL_MIN(*stall, LONGEST_LAUNCH_NS) : LONGEST_LAUNCH_NS;
    idle->tracer.lacks_events = cl_profile_warning(graph->profile, "no_events") != NULL;
    cl_gate_init(&idle->tracer.gate, graph);
    census all = {.idle = idle};
    cl_track_row track = {0};
    int found = 0;
    while (!graph->failed &&
           (found = cl_track_next(graph->reader, NULL, &track, &graph->error)) > 0) {
        if (cl_track_is_worker(graph->profile, &track) &&
            cl_scope_holds_node(scope, cl_id_node(track.id)))
            add_track(&all, &track);
    }
    graph->failed |= found < 0;
    if (!graph->failed)
        cl_spells_read(graph, all.sources.items, all.sources.count, idle->spells.items,
                       idle->spells.count);
    for (size_t i = 0; i < idle->spells.count; i++) {
        if (idle->spells.items[i].count)
            idle->first_work = CL_MIN(idle->first_work, idle->spells.items[i].items[0].start);
    }

    /* A GPU's first kernel follows the program's own code, which the account can name. */
    if (!cl_run_uses(&graph->profile->traits, CL_USES_WORKERS))
        idle->first_work = INT64_MIN;
    cl_vec_free(&all.sources);
    cl_map_free(&all.kind_places);
}

void cl_idle_free(cl_idle *idle)
{
    for (size_t i = 0; i < idle->kinds.count; i++)
        cl_vec_free(&idle->kinds.items[i].processors);
    for (size_t i = 0; i < idle->spells.count; i++)
        cl_vec_free(&idle->spells.items[i]);
    cl_vec_free(&idle->kinds);
    cl_vec_free(&idle->spells);
    cl_gate_free(&idle->tracer.gate);
    cl_subjects_free(&idle->subjects);
    cl_names_free(&idle->names);
}
