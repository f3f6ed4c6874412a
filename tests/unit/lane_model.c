#include "tests/unit/lane_model.h"

#include <criterion/criterion.h>

#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

#define push(vec, ...) check(!cl_vec_push(vec, __VA_ARGS__), "no memory")

enum { NAME_COUNT = 5 };

/* A random walk that opens and closes intervals, in stretches that are dense or sparse. */
static void make_boxes(lane_model *model, uint64_t seed, int size_bits)
{
    static const cl_kind kinds[] = {CL_KIND_TASK, CL_KIND_RANGE, CL_KIND_BLOCKED, CL_KIND_READY};
    size_t count = 1 + (size_t)random_between(&seed, 0, (1 << size_bits) - 2);
    int64_t deepest = 1 + random_magnitude(&seed, 4);
    int widest_bits = (int)random_between(&seed, 0, random_next(&seed) % 4 ? 34 : 1);
    int step_bits = widest_bits;
    int64_t time = random_magnitude(&seed, 56) * (random_next(&seed) % 3 ? 1 : -1);
    uint32_t open = 0;
    uint32_t depth = 0;
    while (open || model->boxes.count < count) {
        if (random_next(&seed) % 2000 == 0)
            step_bits = (int)random_between(&seed, 0, widest_bits);
        time += random_next(&seed) % 4 ? random_magnitude(&seed, step_bits) : 0;
        time += random_next(&seed) % 500 ? 0 : random_magnitude(&seed, widest_bits + 6);
        bool may_open = model->boxes.count < count && depth < deepest;
        if (open && (!may_open || random_next(&seed) % 2)) {
            model->boxes.items[open - 1].stop = time;
            open = model->boxes.items[open - 1].parent;
            depth--;
            continue;
        }
        cl_box box = {.start = time, .index = (uint32_t)model->boxes.count + 1, .parent = open};
        box.name = (uint32_t)random_between(&seed, 1, NAME_COUNT);
        box.kind = kinds[random_next(&seed) % CL_COUNT(kinds)];
        push(&model->boxes, box);
        push(&model->depths, depth);
        open = box.index;
        depth++;
        model->lane.depth = CL_MAX(model->lane.depth, depth);
    }
    model->lane.id = cl_id(MODEL_NODE, 1);
    model->lane.track_id = cl_id(MODEL_NODE, MODEL_TRACK);
    model->lane.first_id = cl_id(MODEL_NODE, 1);
    model->lane.count = (int64_t)count;
    model->lane.start = model->boxes.items[0].start;
    model->lane.stop = time;
}

static void extend(segment_list *list, const cl_box *box, int64_t start, int64_t stop)
{
    cl_segment *last = list->count ? cl_vec_last(list) : NULL;
    if (last && last->interval == box->index && last->stop == start)
        *last = cl_box_segment(box, last->start, stop);
    else
        push(list, cl_box_segment(box, start, stop));
}

/* Cuts time at every end of an interval, and paints the pieces: inner intervals come later. */
static void paint_slices(lane_model *model)
{
    const cl_box *boxes = model->boxes.items;
    const cl_box *end = boxes + model->boxes.count;
    cl_pairs cuts = {0}; /* a time, and the owner from then on */
    for (const cl_box *box = boxes; box < end; box++) {
        push(&cuts, (cl_pair){box->start, 0});
        push(&cuts, (cl_pair){box->stop, 0});
    }
    check(!cl_sort_pairs(cuts.items, cuts.count), "no memory");
    for (const cl_box *box = boxes; box < end; box++) {
        size_t at = cl_pairs_lower_bound(cuts.items, cuts.count, box->start);
        for (; cuts.items[at].key < box->stop; at++)
            cuts.items[at].value = box->index;
    }
    const cl_box *next = boxes;
    for (const cl_pair *cut = cuts.items; cut < cuts.items + cuts.count; cut++) {
        for (; next < end && next->start <= cut->key; next++) {
            if (next->start == next->stop)
                extend(&model->tile_slices, next, next->start, next->stop);
        }
        if (cut->value && cut[1].key > cut->key) {
            extend(&model->slices, &boxes[cut->value - 1], cut->key, cut[1].key);
            extend(&model->tile_slices, &boxes[cut->value - 1], cut->key, cut[1].key);
        }
    }
    cl_vec_free(&cuts);
}

void model_make(lane_model *model, uint64_t seed, int size_bits)
{
    *model = (lane_model){0};
    make_boxes(model, seed, size_bits);
    paint_slices(model);
}

void model_free(lane_model *model)
{
    cl_vec_free(&model->boxes);
    cl_vec_free(&model->depths);
    cl_vec_free(&model->slices);
    cl_vec_free(&model->tile_slices);
}

int64_t model_time(const lane_model *model, uint64_t *seed)
{
    const cl_box *box = &model->boxes.items[random_next(seed) % model->boxes.count];
    int64_t time = random_next(seed) % 2 ? box->start : box->stop;
    int64_t distance = random_magnitude(seed, random_next(seed) % 2 ? 2 : 40);
    return random_next(seed) % 2 ? time + distance : time - distance;
}

static void box_at(const void *model, size_t position, cl_box *box)
{
    *box = ((const lane_model *)model)->boxes.items[position];
}

static void write_intervals(const lane_model *model, cl_writer *writer)
{
    cl_batch *intervals = cl_batch_begin(writer);
    cl_batch *edges = cl_batch_begin(writer);
    for (size_t i = 0; i < model->boxes.count; i++) {
        const cl_box *box = &model->boxes.items[i];
        cl_interval interval = {
            .id = cl_id(MODEL_NODE, box->index),
            .start = box->start,
            .stop = box->stop,
            .created = box->start - box->name,
            .ready = CL_NO_TIME,
            .parent = box->parent,
            .track = MODEL_TRACK,
            .name = box->name,
            .kind = box->kind,
        };
        cl_edge edge = {cl_id(MODEL_NODE, box->index / 2), interval.id,
                        box->index % 2 ? box->start : CL_NO_TIME, CL_EDGE_LAUNCH};
        cl_batch_add_interval(intervals, &interval);
        if (i)
            cl_batch_add_edge(edges, &edge);
    }
    check(!(cl_batch_end(intervals, &test_error) | cl_batch_end(edges, &test_error)), "%s",
          test_error.message);
}

static void write_lane_and_names(const lane_model *model, cl_writer *writer)
{
    cl_batch *lanes = cl_batch_begin(writer);
    cl_batch *names = cl_batch_begin(writer);
    cl_batch_add_lane(lanes, &model->lane);
    for (uint32_t name = 1; name <= NAME_COUNT; name++)
        cl_batch_add_name(names, cl_id(MODEL_NODE, name), "abcde", name);
    check(!(cl_batch_end(lanes, &test_error) | cl_batch_end(names, &test_error)), "%s",
          test_error.message);
}

const char *model_write(const lane_model *model, cl_summaries *summaries)
{
    const char *path = scratch_path("model.db");
    const cl_lane *lane = &model->lane;
    cl_error *error = &test_error;
    cl_writer *writer;
    check(!cl_writer_open(path, &writer, error), "%s", error->message);
    write_intervals(model, writer);
    write_lane_and_names(model, writer);
    cl_node_row node = {MODEL_NODE, "",          "",          1000, lane->start,
                        lane->stop, lane->count, lane->count, NULL};
    bool failed = cl_summarise_lane(summaries, lane, box_at, model, error) ||
                  cl_writer_add_summaries(writer, MODEL_NODE, summaries, 1, error) ||
                  cl_writer_seal(writer, error) || cl_writer_add_node(writer, &node, error) ||
                  cl_writer_publish(writer, "model", 0, error);
    check(!failed, "%s", error->message);
    cl_writer_close(writer);
    cl_summaries_free(summaries);
    return path;
}

cl_reader *open_reader(const char *path)
{
    cl_profile *profile;
    cl_reader *reader = NULL;
    check(!cl_profile_open(path, CL_CLOCK_ALIGNED, &profile, &test_error) &&
              !cl_reader_open(profile, &reader, &test_error),
          "%s", test_error.message);
    return reader;
}

void close_reader(cl_reader *reader)
{
    cl_profile *profile = (cl_profile *)cl_reader_profile(reader);
    cl_reader_close(reader);
    cl_profile_close(profile);
}

cl_visit collect_segment(void *list, const cl_segment *segment)
{
    push((segment_list *)list, *segment);
    return CL_CONTINUE;
}

bool same_segment(const cl_segment *a, const cl_segment *b)
{
    return a->start == b->start && a->stop == b->stop && a->busy == b->busy &&
           a->waiting == b->waiting && a->longest == b->longest && a->count == b->count &&
           a->interval == b->interval && a->name == b->name && a->kind == b->kind;
}
