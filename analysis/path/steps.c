#include "analysis/path/steps.h"

#include <assert.h>

enum { FAN_OUT = 16 };

const char *const cl_path_scope_words[CL_PATH_SCOPES] = {"application", "full"};

#define WORD_OF(name, text) text,
static const char *const reason_words[] = {NULL, CL_GAP_REASONS(WORD_OF)};
const char *const cl_doubt_words[CL_DOUBT_COUNT] = {NULL, CL_DOUBTS(WORD_OF)};

static const cl_result_column step_columns[] = {
    {"scope", CL_PATH_SCOPE_AT(cl_step, scope)},
    {"start_ns", CL_TIME_AT(cl_step, start)},
    {"stop_ns", CL_TIME_AT(cl_step, stop)},
    {"duration_ns", CL_TIME_AT(cl_step, duration)},
    {"kind", CL_KIND_AT(cl_step, kind)},
    {"name", CL_TEXT_AT(cl_step, name)},
    {"interval_id", CL_ID_AT(cl_step, interval_id)},
    {"about_id", CL_ID_AT(cl_step, about_id)},
    {"reason", CL_WORD_AT(cl_step, gap, reason_words, CL_GAP_COUNT)},
    {"in_runtime", CL_FLAG_AT(cl_step, in_runtime)},
    {"inferred", CL_FLAG_AT(cl_step, inferred)},
    {"doubt", CL_WORD_AT(cl_step, doubt, cl_doubt_words, CL_DOUBT_COUNT)},
    {"source", CL_OPTIONAL_TEXT_AT(cl_step, source)},
    {0},
};

const cl_result_table cl_step_table = {
    "steps", "the critical path, once in each scope: application and full", step_columns, false};

/* The `index`-th block of a level. One of level 0 is a step. */
typedef struct {
    int64_t key;
    cl_step step;
    int level;
    int64_t index;
} block;

/* It repeats what its longest step says, which spares reading a page of steps for each pixel. */
static const cl_result_column block_columns[] = {
    {"key", CL_ID_AT(block, key)},
    {"start_ns", CL_TIME_AT(block, step.start)},
    {"stop_ns", CL_TIME_AT(block, step.stop)},
    {"count", CL_TIME_AT(block, step.count)},
    {"longest_ns", CL_TIME_AT(block, step.duration)},
    {"kind", CL_KIND_AT(block, step.kind)},
    {"name", CL_TEXT_AT(block, step.name)},
    {"interval_id", CL_ID_AT(block, step.interval_id)},
    {"about_id", CL_ID_AT(block, step.about_id)},
    {"reason", CL_WORD_AT(block, step.gap, reason_words, CL_GAP_COUNT)},
    {"doubt", CL_WORD_AT(block, step.doubt, cl_doubt_words, CL_DOUBT_COUNT)},
    {"source", CL_OPTIONAL_TEXT_AT(block, step.source)},
    {0},
};

const cl_result_table cl_step_block_table = {"step_blocks", NULL, block_columns, true};

static int64_t block_key(cl_path_scope scope, int level, int64_t index)
{
    return cl_id((int64_t)scope * 16 + level, 0) + index;
}

/* Joins `next`, which follows `merged`, to it. */
static void merge(cl_step *merged, const cl_step *next)
{
    int64_t start = merged->start;
    int64_t count = CL_MIN(merged->count + next->count, CL_MAX_RESULT_TIME);
    if (next->duration > merged->duration)
        *merged = *next;
    merged->start = start;
    merged->stop = next->stop;
    merged->count = count;
}

void cl_step_writer_add(cl_step_writer *writer, const cl_step *step)
{
    assert(step->count == 1 && step->duration == step->stop - step->start);
    cl_graph *graph = &writer->run->graph;
    if (graph->failed)
        return;
    cl_pass_add_row(writer->run, &cl_step_table, step);
    if (writer->rows.count++ % FAN_OUT)
        merge(cl_vec_last(&writer->blocks), step);
    else
        cl_graph_allocated(graph, cl_vec_push(&writer->blocks, *step));
}

/* How many blocks a level has. */
static int64_t level_size(const cl_step_rows *rows, int level)
{
    int64_t size = rows->count;
    while (level--)
        size = (size + FAN_OUT - 1) / FAN_OUT;
    return size;
}

/* The last level that is stored. All its blocks would fit in one of the next. */
static int top_level(const cl_step_rows *rows)
{
    int level = 0;
    while (level_size(rows, level) > FAN_OUT)
        level++;
    return level;
}

/* Each level takes the place of the one below it in memory. */
void cl_step_writer_end(cl_step_writer *writer)
{
    cl_step *blocks = writer->blocks.items;
    for (int level = 1; level <= top_level(&writer->rows) && !writer->run->graph.failed; level++) {
        int64_t size = level_size(&writer->rows, level);
        for (int64_t index = 0; index < size; index++) {
            block row = {block_key(writer->rows.scope, level, index), .step = blocks[index]};
            cl_pass_add_row(writer->run, &cl_step_block_table, &row);
            if (index % FAN_OUT)
                merge(&blocks[index / FAN_OUT], &row.step);
            else
                blocks[index / FAN_OUT] = row.step;
        }
    }
    cl_vec_free(&writer->blocks);
}

static int read_block(cl_results *results, const cl_step_rows *rows, int level, int64_t index,
                      block *out, cl_error *error)
{
    *out = (block){.step = {rows->scope, .count = 1}, .level = level, .index = index};
    int found =
        level ? cl_results_row(results, &cl_step_block_table, block_key(rows->scope, level, index),
                               out, error)
              : cl_results_row(results, &cl_step_table, rows->first + index, &out->step, error);
    if (found < 0)
        return -1;
    const cl_step *step = &out->step;
    if (!found || step->start >= step->stop || step->count < 1)
        return cl_fail_forged_path(error, results->profile);
    return 0;
}

int cl_steps_visit(cl_results *results, const cl_step_rows *rows, int64_t start, int64_t stop,
                   cl_step_visitor *visit, void *context, cl_error *error)
{
    block found;
    int64_t low = 0;
    for (int64_t high = rows->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (read_block(results, rows, 0, middle, &found, error))
            return -1;
        if (found.step.stop <= start)
            low = middle + 1;
        else
            high = middle;
    }
    cl_visit verdict = CL_CONTINUE;
    for (int64_t index = low; index < rows->count && start < stop && verdict == CL_CONTINUE;
         index++) {
        if (read_block(results, rows, 0, index, &found, error))
            return -1;
        if (found.step.start >= stop)
            break;
        if (found.step.stop > start)
            verdict = visit(context, &found.step);
        start = CL_MAX(start, found.step.stop);
    }
    return verdict == CL_FAILED ? -1 : 0;
}

cl_step cl_step_clip(const cl_step *step, int64_t start, int64_t stop)
{
    assert(step->count == 1);
    cl_step clipped = *step;
    clipped.start = CL_MAX(step->start, start);
    clipped.stop = CL_MIN(step->stop, stop);
    clipped.duration = clipped.stop - clipped.start;
    return clipped;
}

/* A window of the path, as pieces that are made finer one level at a time. A piece of level 0 is
 * final, and any other is a block that is still to be opened. */
typedef struct {
    int64_t start;
    int64_t stop;
    double pixel; /* its length in time */
    CL_VEC(block) pieces;
} picture;

static int64_t pixel_of(const picture *window, int64_t time)
{
    return (int64_t)((double)(time - window->start) / window->pixel);
}

static bool stands_alone(const picture *window, const cl_step *step)
{
    return step->count == 1 && (double)(step->stop - step->start) >= window->pixel &&
           (step->stop == window->stop ||
            pixel_of(window, step->stop) > pixel_of(window, step->start));
}

/* Fails only for lack of memory. */
static int add_piece(picture *window, block piece)
{
    cl_step *step = &piece.step;
    if (step->stop <= window->start || step->start >= window->stop)
        return 0;
    if (step->start < window->start || step->stop > window->stop) {
        if (!piece.level)
            *step = cl_step_clip(step, window->start, window->stop);
    } else if ((double)(step->stop - step->start) < window->pixel) {
        piece.level = 0;
    }
    block *last = window->pieces.count ? cl_vec_last(&window->pieces) : NULL;
    if (!last || last->level || piece.level || stands_alone(window, step) ||
        pixel_of(window, last->step.start) != pixel_of(window, step->start))
        return cl_vec_push(&window->pieces, piece);
    merge(&last->step, step);
    return 0;
}

static int open_block(cl_results *results, const cl_step_rows *rows, const block *parent,
                      picture *window, cl_error *error)
{
    int level = parent->level - 1;
    int64_t end = CL_MIN((parent->index + 1) * FAN_OUT, level_size(rows, level));
    for (int64_t index = parent->index * FAN_OUT; index < end; index++) {
        block child;
        if (read_block(results, rows, level, index, &child, error))
            return -1;
        if (add_piece(window, child))
            return cl_fail_memory(error);
    }
    return 0;
}

static int refine(cl_results *results, const cl_step_rows *rows, picture *window, cl_error *error)
{
    picture coarse = *window;
    *window = (picture){coarse.start, coarse.stop, .pixel = coarse.pixel};
    int status = 0;
    for (size_t i = 0; i < coarse.pieces.count && !status; i++) {
        const block *piece = &coarse.pieces.items[i];
        if (piece->level)
            status = open_block(results, rows, piece, window, error);
        else if (add_piece(window, *piece))
            status = cl_fail_memory(error);
    }
    cl_vec_free(&coarse.pieces);
    return status;
}

int cl_steps_visit_merged(cl_results *results, const cl_step_rows *rows, int64_t start,
                          int64_t stop, int64_t pixels, cl_step_visitor *visit, void *context,
                          cl_error *error)
{
    assert(pixels > 0 && start >= -CL_MAX_RESULT_TIME && stop <= CL_MAX_RESULT_TIME);
    if (start >= stop)
        return 0;
    /* A shade wider than exact, so that rounding cannot make one pixel too many. */
    picture window = {start, stop, .pixel = (double)(stop - start) / (double)pixels * (1 + 1e-12)};
    int top = top_level(rows);
    int status = open_block(results, rows, &(block){.level = top + 1}, &window, error);
    for (int level = top; level > 0 && !status; level--)
        status = refine(results, rows, &window, error);
    cl_visit verdict = status ? CL_FAILED : CL_CONTINUE;
    for (size_t i = 0; i < window.pieces.count && verdict == CL_CONTINUE; i++)
        verdict = visit(context, &window.pieces.items[i].step);
    cl_vec_free(&window.pieces);
    return verdict == CL_FAILED ? -1 : 0;
}

void cl_step_add_json(cl_buffer *out, const cl_step *step)
{
    cl_json_add_integer(out, "{\"start_ns\":", step->start);
    cl_json_add_integer(out, ",\"stop_ns\":", step->stop);
    cl_json_add_text(out, ",\"kind\":", cl_kind_name(step->kind));
    cl_json_add_text(out, ",\"name\":", step->name);
    if (step->interval_id) {
        cl_json_add_integer(out, ",\"interval_id\":", step->interval_id);
    } else {
        cl_buffer_add_text(out, ",\"interval_id\":null");
        cl_json_add_integer(out, ",\"about_id\":", step->about_id);
    }
    if (step->kind == CL_KIND_GAP)
        cl_json_add_text(out, ",\"reason\":", step->name);
    cl_json_add_integer(out, ",\"node\":", cl_id_node(step->about_id));
    if (step->source)
        cl_json_add_text(out, ",\"source\":", step->source);
    if (step->doubt)
        cl_json_add_text(out, ",\"doubt\":", cl_doubt_words[step->doubt]);
    if (step->doubt == CL_DOUBT_INFERRED)
        cl_buffer_add_text(out, ",\"inferred\":true");
    if (step->count > 1)
        cl_json_add_integer(out, ",\"count\":", step->count);
}
