/* The plots and counters of a site, which static/offline/plots.js reads. Their tiles go in as the
 * profile stores them (schema/plots.c).
 *
 *   timeline/plot/TRACK/LEVEL/INDEX   a stored tile
 *   timeline/plots/NODE               a list of what there is to know of each of the node's plots
 *   timeline/groups                   the same, of the groups of all nodes */
#include <inttypes.h>

#include "export/site/timeline.h"
#include "schema/plots.h"
#include "schema/tile.h"
#include "schema/tracks.h"

enum { JOB_TILES = 256 };

typedef struct {
    int64_t track_id;
    int64_t index;
    int level;
} place;

typedef CL_VEC(place) places;

typedef struct {
    int first_screen_level; /* the finest */
    places first_screen;    /* these are packed together */
    places others;
} plan;

typedef struct {
    plan *all;
    place root; /* the first; its level is -1 until it is known */
    cl_error *error;
} plot;

static cl_visit plan_place(void *context, int level, int64_t index)
{
    plot *of = context;
    place at = {of->root.track_id, index, level};
    if (of->root.level < 0)
        of->root = at;
    bool is_first = level >= of->all->first_screen_level || level == of->root.level;
    return cl_vec_push(is_first ? &of->all->first_screen : &of->all->others, at)
               ? cl_fail_memory(of->error)
               : CL_CONTINUE;
}

static void describe(cl_buffer *list, const cl_track_row *track, int64_t offset, place root)
{
    cl_json_add_integer(list, list->size ? ",{\"id\":" : "[{\"id\":", track->id);
    if (cl_track_is(track, "group"))
        cl_json_add_text(list, ",\"group\":", track->name);
    cl_json_add_integer(list, ",\"offset\":", offset);
    cl_json_add_integer(list, ",\"capacity\":", track->capacity);
    cl_json_add_integer(list, ",\"peak\":", track->peak);
    cl_json_add_integer(list, ",\"level\":", root.level);
    cl_json_add_integer(list, ",\"index\":", root.index);
    cl_buffer_add_text(list, "}");
}

static cl_buffer *end_list(cl_buffer *list)
{
    cl_buffer_add_text(list, list->size ? "]" : "[]");
    return list;
}

static int plan_node(plan *all, cl_reader *reader, const cl_node *node, cl_buffer *own,
                     cl_buffer *groups, cl_error *error)
{
    cl_track_row track = {.id = cl_id(node->node, 0)};
    int found;
    while ((found = cl_track_next(reader, NULL, &track, error)) > 0 &&
           cl_id_node(track.id) == node->node) {
        if (!track.plot)
            continue;
        plot of = {all, {.track_id = track.id, .level = -1}, error};
        if (cl_plot_places_visit(reader, track.id, plan_place, &of, error))
            return -1;
        describe(own, &track, node->offset, of.root);
        if (cl_track_is(&track, "group"))
            describe(groups, &track, node->offset, of.root);
    }
    return found < 0 ? -1 : 0;
}

/* The only job of its run, so it may fill in the plan. */
static int plan_plots(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                      cl_error *error)
{
    (void)index;
    const cl_profile *profile = cl_reader_profile(reader);
    cl_buffer own = {0};
    cl_buffer groups = {0};
    bool failed = false;
    for (size_t i = 0; i < profile->node_count && !failed; i++) {
        const cl_node *node = &profile->nodes[i];
        failed = plan_node(context, reader, node, &own, &groups, error) ||
                 cl_site_add(batch, end_list(&own), error, "timeline/plots/%" PRId64, node->node);
    }
    failed = failed || cl_site_add(batch, end_list(&groups), error, "timeline/groups");
    cl_buffer_free(&own);
    cl_buffer_free(&groups);
    return failed ? -1 : 0;
}

static int copy_tiles(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                      cl_error *error)
{
    const places *jobs = context;
    size_t end = CL_MIN((index + 1) * JOB_TILES, jobs->count);
    cl_buffer tile = {0};
    bool failed = false;
    for (size_t i = index * JOB_TILES; i < end && !failed; i++) {
        place at = jobs->items[i];
        failed = cl_plot_stored_read(reader, at.track_id, at.level, at.index, &tile, error) ||
                 cl_site_add(batch, &tile, error, "timeline/plot/%" PRId64 "/%d/%" PRId64,
                             at.track_id, at.level, at.index);
    }
    cl_buffer_free(&tile);
    return failed ? -1 : 0;
}

static int run_places(cl_site *site, places *jobs, cl_error *error)
{
    return cl_site_run(site, (jobs->count + JOB_TILES - 1) / JOB_TILES, copy_tiles, jobs, error);
}

int cl_site_add_plots(cl_site *site, cl_error *error)
{
    plan all = {.first_screen_level = cl_site_first_screen_level(site)};
    bool failed = cl_site_run(site, 1, plan_plots, &all, error) ||
                  run_places(site, &all.first_screen, error) ||
                  run_places(site, &all.others, error);
    cl_vec_free(&all.first_screen);
    cl_vec_free(&all.others);
    return failed ? -1 : 0;
}
