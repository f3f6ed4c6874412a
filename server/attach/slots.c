/* The two tiles of a slot: its items, and their descriptions. The viewer finds a description by its
 * item's position, so one walk writes both. */
#include "analysis/path/path.h"
#include "server/attach/answers.h"
#include "server/attach/fields.h"
#include "server/attach/look.h"
#include "server/attach/pieces.h"

/* A slot with many rows has coarser ones. */
enum { MOST_PIXELS_OF_SLOT = 64 * CL_ATTACH_PIXELS, LEAST_PIXELS_OF_ROW = 50 };

#define LEAST_MERGED_OPACITY 0.3

/* An interval's uid is its id, which is below 2^53. Other items have one of these bits. */
#define STEP_UID (INT64_C(1) << 61)
#define MERGED_UID (INT64_C(1) << 62)

typedef struct {
    cl_attach_ask *ask;
    cl_buffer *out;
    cl_describer *describer; /* NULL for a tile of items */
    cl_pieces pieces;
    CL_VEC(cl_step) steps;
    cl_step whole_step;
} tile;

static int64_t merged_uid(int64_t lane_id, int64_t start, int64_t stop)
{
    uint64_t hash = cl_mix(cl_mix(cl_mix((uint64_t)lane_id) + (uint64_t)start) + (uint64_t)stop);
    return MERGED_UID | (int64_t)(hash >> 2);
}

static void add_item(cl_buffer *out, int64_t uid, int64_t start, int64_t stop, cl_colour colour)
{
    cl_wire_map(out, 3);
    cl_wire_integer(cl_wire_key(out, "item_uid"), uid);
    cl_wire_interval(cl_wire_key(out, "interval"), start, stop);
    cl_wire_colour(cl_wire_key(out, "color"), colour);
}

static int rest(cl_attach_ask *ask)
{
    if (cl_progress_check(ask->progress, ask->error))
        return -1;
    return cl_packer_rest(&ask->packer, ask->error);
}

static int refuse_crowd(cl_attach_ask *ask)
{
    return cl_fail_as(ask->error, CL_QUERY_LIMIT,
                      "this lane has over %d items in view, too many to list unmerged: zoom in",
                      CL_MOST_UNMERGED);
}

/* A merged piece has the colour of its longest, and is paler the less of it was spent running. */
static int find_colour(cl_attach_ask *ask, int64_t node, const cl_segment *piece, cl_colour *colour)
{
    cl_interval interval = {cl_id(node, piece->interval), .name = piece->name, .kind = piece->kind};
    if ((cl_kind_is_wait(piece->kind) &&
         cl_interval_need(ask->reader, interval.id, &interval, ask->error)) ||
        cl_interval_look(ask->reader, &interval, NULL, colour, ask->error))
        return -1;
    if (piece->count > 1) {
        double running = (double)piece->busy / (double)(piece->stop - piece->start);
        colour->opacity = CL_MIN(CL_MAX(running, LEAST_MERGED_OPACITY), 1);
    }
    return 0;
}

static int add_piece(tile *made, const cl_lane *lane, const cl_segment *piece)
{
    int64_t node = cl_id_node(lane->track_id);
    bool is_merged = piece->count > 1;
    int64_t uid =
        is_merged ? merged_uid(lane->id, piece->start, piece->stop) : cl_id(node, piece->interval);
    if (made->describer)
        return is_merged ? cl_describe_merged(made->describer, uid, node, piece, made->out)
                         : cl_describe_interval(made->describer, uid, made->out);
    cl_colour colour;
    if (find_colour(made->ask, node, piece, &colour))
        return -1;
    add_item(made->out, uid, piece->start, piece->stop, colour);
    return 0;
}

static int get_lane(cl_attach_ask *ask, const cl_track_row *track, int64_t row, cl_lane *lane)
{
    int found = cl_lane_by_id(ask->reader, track->first_lane_id + row, lane, ask->error);
    if (!found)
        return cl_fail_damaged(ask->error, cl_reader_profile(ask->reader)->path);
    return found < 0 ? -1 : 0;
}

static int check_crowd(cl_attach_ask *ask, const cl_track_row *track, int64_t offset)
{
    int64_t total = 0;
    for (int64_t row = 0; row < track->rows && total <= CL_MOST_UNMERGED; row++) {
        cl_lane lane;
        int64_t count;
        if (get_lane(ask, track, row, &lane) ||
            cl_pieces_count(ask->reader, &lane, ask->start - offset, ask->stop - offset, &count,
                            ask->error))
            return -1;
        total += count;
    }
    return total > CL_MOST_UNMERGED ? refuse_crowd(ask) : 0;
}

static int add_row(tile *made, const cl_lane *lane, int64_t offset, int64_t pixels)
{
    cl_attach_ask *ask = made->ask;
    if (cl_pieces_read(ask->reader, lane, ask->start - offset, ask->stop - offset, pixels,
                       &made->pieces, ask->error))
        return -1;
    cl_wire_array(made->out, made->pieces.count);
    for (size_t i = 0; i < made->pieces.count; i++) {
        cl_segment *piece = &made->pieces.items[i];
        piece->start += offset;
        piece->stop += offset;
        if (add_piece(made, lane, piece) || rest(ask))
            return -1;
    }
    return 0;
}

static int add_track(tile *made)
{
    cl_attach_ask *ask = made->ask;
    cl_track_row track;
    if (ask->place.slot == CL_PLOT_SLOT)
        return cl_refuse_place(ask->place, ask->error);
    if (cl_outline_track_at(&ask->outline, ask->place, &track, ask->error))
        return -1;
    int64_t offset = cl_profile_offset(cl_reader_profile(ask->reader), track.id);
    if (ask->is_full && check_crowd(ask, &track, offset))
        return -1;
    int64_t pixels = CL_MIN(MOST_PIXELS_OF_SLOT / CL_MAX(track.rows, 1), CL_ATTACH_PIXELS);
    pixels = ask->is_full ? 0 : CL_MAX(pixels, LEAST_PIXELS_OF_ROW);
    cl_wire_array(made->out, (size_t)track.rows);
    for (int64_t row = 0; row < track.rows; row++) {
        cl_lane lane;
        if (get_lane(ask, &track, row, &lane) || add_row(made, &lane, offset, pixels))
            return -1;
    }
    return 0;
}

static cl_visit keep_step(void *context, const cl_step *step)
{
    tile *made = context;
    if (made->steps.count == CL_MOST_UNMERGED)
        return refuse_crowd(made->ask);
    return cl_vec_push(&made->steps, *step) ? cl_fail_memory(made->ask->error) : CL_CONTINUE;
}

static cl_visit keep_whole_step(void *context, const cl_step *step)
{
    ((tile *)context)->whole_step = *step;
    return CL_STOP;
}

/* A step that the tile cuts is still one item, which is named by its own start. */
static int add_step(tile *made, cl_path *path, const cl_step *step)
{
    cl_attach_ask *ask = made->ask;
    made->whole_step = *step;
    bool may_be_cut = step->count == 1 && (step->start == ask->start || step->stop == ask->stop);
    if (may_be_cut &&
        cl_path_step_at(path, CL_PATH_APPLICATION, step->start, keep_whole_step, made, ask->error))
        return -1;
    int64_t uid = step->count > 1 ? merged_uid(0, step->start, step->stop)
                                  : STEP_UID | (made->whole_step.start - path->start);
    if (made->describer)
        return cl_describe_step(made->describer, uid, &made->whole_step, made->out);
    add_item(made->out, uid, step->start, step->stop, cl_step_colour(step));
    return 0;
}

static int add_steps(tile *made, cl_path *path)
{
    cl_attach_ask *ask = made->ask;
    if (ask->is_full
            ? cl_path_steps(path, CL_PATH_APPLICATION, INT64_MIN, keep_step, made, ask->error)
            : cl_path_merged_steps(path, CL_PATH_APPLICATION, CL_ATTACH_PIXELS, keep_step, made,
                                   ask->error))
        return -1;
    cl_wire_array(made->out, 1);
    cl_wire_array(made->out, made->steps.count);
    for (size_t i = 0; i < made->steps.count; i++) {
        if (add_step(made, path, &made->steps.items[i]) || rest(ask))
            return -1;
    }
    return 0;
}

static int add_path(tile *made)
{
    cl_attach_ask *ask = made->ask;
    cl_scope window = {.start = ask->start, .stop = ask->stop};
    cl_path path;
    bool failed = cl_path_open(&path, ask->reader, &window, 0, ask->progress, ask->error) ||
                  add_steps(made, &path);
    cl_path_close(&path);
    return failed ? -1 : 0;
}

static int write_slot(cl_attach_ask *ask, cl_describer *describer)
{
    tile made = {ask, cl_wire_key(&ask->packer.plain, "items"), .describer = describer};
    int status = cl_place_is_path(ask->place) ? add_path(&made) : add_track(&made);
    cl_vec_free(&made.pieces);
    cl_vec_free(&made.steps);
    return status;
}

int cl_attach_items(cl_attach_ask *ask)
{
    return write_slot(ask, NULL);
}

int cl_attach_descriptions(cl_attach_ask *ask)
{
    cl_describer describer;
    bool failed =
        cl_describer_open(&describer, &ask->outline, ask->is_full, ask->progress, ask->error) ||
        write_slot(ask, &describer);
    cl_describer_close(&describer);
    return failed ? -1 : 0;
}
