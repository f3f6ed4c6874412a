/* The path's steps as a tree. A leaf lists some steps exactly, in columns. A branch is the route's
 * own picture of several leaves or branches. static/offline/answers/steps.js reads them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/path/path.h"
#include "export/site/answers/answers.h"
#include "export/site/answers/columns.h"

enum { LEAF_STEPS = 4096, BRANCH_PIXELS = 1024, FAN_OUT = 8 };

/* The columns of a leaf. A step's kind, name, line and doubt are numbers in its texts, or 0. */
enum { TEXTS, START, LENGTH, ABOUT, IS_INTERVAL, KIND, NAME, LINE, DOUBT, COLUMN_COUNT };

typedef struct {
    const cl_answer_job *job;
    cl_path_scope scope;
    int64_t count;
    bool lists_blind_steps;
    cl_graph graph;
} survey;

static cl_visit survey_step(void *context, const cl_step *step)
{
    survey *seen = context;
    cl_answers *answers = seen->job->answers;
    cl_graph *graph = &seen->graph;
    if (seen->count++ % LEAF_STEPS == 0)
        cl_graph_allocated(graph, cl_vec_push(&answers->leaf_bounds[seen->scope], step->start));
    bool is_blind = seen->lists_blind_steps && step->doubt == CL_DOUBT_BLIND;
    if (seen->scope != CL_PATH_FULL || !(is_blind || step->gap == CL_GAP_STALL))
        return graph->failed ? CL_STOP : CL_CONTINUE;
    cl_vertex_slot top = cl_vertex_at(graph, cl_graph_slot(graph, step->about_id))->top;
    cl_blind_step blind = {cl_vertex_at(graph, top)->id, step->start, step->stop};
    if (is_blind)
        cl_graph_allocated(graph, cl_vec_push(&answers->blind_steps, blind));
    if (step->gap == CL_GAP_STALL)
        cl_graph_allocated(graph, cl_map_put(&answers->stalled_tops, top, 1));
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
}

static int survey_scope(const cl_answer_job *job, cl_path *path, cl_path_scope scope)
{
    const cl_traits *traits = &job->answers->site->profile->traits;
    survey seen = {job, scope, .lists_blind_steps = !cl_shows_waits(traits, CL_WAITS_FOR_ANYTHING)};
    bool failed =
        cl_graph_open(&seen.graph, job->reader, job->answers->site->progress, job->error) ||
        cl_path_steps(path, scope, INT64_MIN, survey_step, &seen, job->error) ||
        cl_graph_check(&seen.graph, job->error);
    cl_graph_close(&seen.graph);
    if (failed)
        return -1;
    if (cl_vec_push(&job->answers->leaf_bounds[scope], path->stop))
        return cl_fail_memory(job->error);

    json_t *bounds = json_array();
    for (size_t i = 0; i < job->answers->leaf_bounds[scope].count; i++)
        bounds = cl_json_append(bounds, json_integer(job->answers->leaf_bounds[scope].items[i]));
    char key[32];
    (void)snprintf(key, sizeof key, "steps/%s", cl_path_scope_name(scope));
    return cl_record_tree(job, key,
                          json_pack("{sosisisi}", "bounds", bounds, "leaf_steps", LEAF_STEPS,
                                    "pixels", BRANCH_PIXELS, "fan_out", FAN_OUT));
}

static int compare_blind_steps(const void *first, const void *second)
{
    const cl_blind_step *a = first;
    const cl_blind_step *b = second;
    return a->top_id != b->top_id ? CL_COMPARE(a->top_id, b->top_id)
                                  : CL_COMPARE(a->start, b->start);
}

int cl_survey_path(const cl_answer_job *job)
{
    cl_path path;
    bool failed = cl_path_open(&path, job->reader, &CL_WHOLE_RUN, 0, job->answers->site->progress,
                               job->error) ||
                  survey_scope(job, &path, CL_PATH_APPLICATION) ||
                  survey_scope(job, &path, CL_PATH_FULL);
    cl_path_close(&path);
    if (job->answers->blind_steps.count)
        qsort(job->answers->blind_steps.items, job->answers->blind_steps.count,
              sizeof(cl_blind_step), compare_blind_steps);
    return failed ? -1 : 0;
}

/* A leaf or a branch. */
typedef struct {
    cl_path_scope scope;
    size_t first; /* of its leaves */
    size_t width; /* how many it would have, if the path went on */
} limb;

typedef struct {
    cl_answers *answers;
    CL_VEC(limb) limbs;
} tree;

typedef struct {
    cl_columns columns;
    cl_text_column texts;
    int64_t stop; /* of the step before */
} leaf;

/* The texts stay where they are while the path is open, so an address will do for a key. */
static void add_text(leaf *made, size_t column, const char *text)
{
    cl_column_count(&made->columns, column,
                    cl_text_column_number(&made->texts, (uintptr_t)text, text));
}

static cl_visit add_step(void *context, const cl_step *step)
{
    leaf *made = context;
    cl_column_signed(&made->columns, START, step->start - made->stop);
    cl_column_signed(&made->columns, LENGTH, step->stop - step->start);
    cl_column_step(&made->columns, ABOUT, step->about_id);
    cl_column_count(&made->columns, IS_INTERVAL, step->interval_id != 0);
    add_text(made, KIND, cl_kind_name(step->kind));
    add_text(made, NAME, step->name);
    add_text(made, LINE, step->source);
    add_text(made, DOUBT, cl_doubt_words[step->doubt]);
    made->stop = step->stop;
    return CL_CONTINUE;
}

static int write_leaf(const cl_answer_job *job, const char *key, cl_path_scope scope,
                      const cl_scope *window)
{
    cl_path path;
    leaf made = {0};
    cl_buffer out = {0};
    made.texts = cl_text_column_begin(&made.columns, TEXTS);
    bool failed = cl_path_open(&path, job->reader, window, 0, NULL, job->error) ||
                  cl_path_steps(&path, scope, INT64_MIN, add_step, &made, job->error);
    cl_path_close(&path);
    cl_text_column_end(&made.texts);
    cl_columns_join(&made.columns, COLUMN_COUNT, &out);
    failed = failed || cl_site_add(job->batch, &out, job->error, "answers/%s", key);
    cl_columns_free(&made.columns);
    cl_buffer_free(&out);
    return failed ? -1 : 0;
}

static int write_branch(const cl_answer_job *job, const char *key, cl_path_scope scope,
                        const cl_scope *window)
{
    char start[24], stop[24], pixels[24];
    (void)snprintf(start, sizeof start, "%" PRId64, window->start);
    (void)snprintf(stop, sizeof stop, "%" PRId64, window->stop);
    (void)snprintf(pixels, sizeof pixels, "%d", BRANCH_PIXELS);
    const char *parameters[] = {
        "scope", cl_path_scope_name(scope), "start_ns", start, "stop_ns", stop, "pixels", pixels,
        NULL,
    };
    return cl_record_answer(job, key, &cl_steps_question, parameters);
}

static int write_limb(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                      cl_error *error)
{
    const tree *all = context;
    const limb *own = &all->limbs.items[index];
    const int64_t *bounds = all->answers->leaf_bounds[own->scope].items;
    size_t leaves = all->answers->leaf_bounds[own->scope].count - 1;
    cl_scope window = {.start = bounds[own->first],
                       .stop = bounds[CL_MIN(own->first + own->width, leaves)]};
    char key[80];
    (void)snprintf(key, sizeof key, "steps/%s/%zu/%zu", cl_path_scope_name(own->scope), own->width,
                   own->first);
    const cl_answer_job job = {all->answers, reader, batch, error};
    return (own->width > 1 ? write_branch : write_leaf)(&job, key, own->scope, &window);
}

/* The root is left out, since the outline of the whole path serves in its place. */
static int list_limbs(tree *all, cl_path_scope scope)
{
    size_t leaves = all->answers->leaf_bounds[scope].count - 1;
    for (size_t width = 1; width == 1 || width < leaves; width *= FAN_OUT) {
        for (size_t first = 0; first < leaves; first += width) {
            if (cl_vec_push(&all->limbs, (limb){scope, first, width}))
                return -1;
        }
    }
    return 0;
}

int cl_write_steps(cl_answers *answers, cl_error *error)
{
    tree all = {.answers = answers};
    int status = list_limbs(&all, CL_PATH_APPLICATION) || list_limbs(&all, CL_PATH_FULL)
                     ? cl_fail_memory(error)
                     : cl_site_run(answers->site, all.limbs.count, write_limb, &all, error);
    cl_vec_free(&all.limbs);
    return status;
}
