/* The loop: every iteration with its costs, and charts of all of them for the first screen. */
#include <stdio.h>

#include "analysis/findings/loop/loop.h"
#include "export/site/answers/answers.h"

typedef struct {
    cl_iterations iterations;
    cl_results findings;
    cl_pairs rows; /* (iteration, row of its cost), in order */
    size_t next;   /* the first of those that is not written */
} loop;

static int list_costs(loop *found, cl_error *error)
{
    for (int64_t row = 1;; row++) {
        cl_iteration_cost cost;
        int has = cl_results_row(&found->findings, &cl_iteration_cost_table, row, &cost, error);
        if (has < 0)
            return -1;
        if (!has)
            return cl_sort_pairs(found->rows.items, found->rows.count) ? cl_fail_memory(error) : 0;
        if (cl_vec_push(&found->rows, (cl_pair){cost.iteration, row}))
            return cl_fail_memory(error);
    }
}

static void add_cost(cl_buffer *out, const cl_iteration_cost *cost)
{
    const struct {
        const char *before;
        const char *text;
    } texts[] = {{"[", cost->cause}, {",", cost->name}, {",", cost->source}};
    for (size_t i = 0; i < CL_COUNT(texts); i++) {
        if (texts[i].text)
            cl_json_add_text(out, texts[i].before, texts[i].text);
        else
            cl_buffer_printf(out, "%snull", texts[i].before);
    }
    cl_json_add_integer(out, ",", cost->time);
    cl_json_add_integer(out, ",", cost->interval_id);
    cl_buffer_add_text(out, "]");
}

/* [start, stop, class, cost...], with each cost as [cause, name, source, time, interval]. */
static int add_iteration(loop *found, const cl_iteration *iteration, cl_buffer *out,
                         cl_error *error)
{
    cl_json_add_integer(out, "[", iteration->start);
    cl_json_add_integer(out, ",", iteration->stop);
    cl_json_add_text(out, ",", cl_iteration_class_words[iteration->class]);
    for (; found->next < found->rows.count; found->next++) {
        cl_pair row = found->rows.items[found->next];
        if (row.key > iteration->index)
            break;
        cl_iteration_cost cost;
        int has =
            cl_results_row(&found->findings, &cl_iteration_cost_table, row.value, &cost, error);
        if (has < 0)
            return -1;
        if (has && row.key == iteration->index) {
            cl_buffer_add_text(out, ",");
            add_cost(out, &cost);
        }
    }
    cl_buffer_add_text(out, "]");
    return 0;
}

static int write_blocks(const cl_answer_job *job, loop *found)
{
    size_t count = found->iterations.list.count;
    cl_buffer out = {0};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        cl_buffer_add_text(&out, i % CL_BLOCK_ITERATIONS ? "," : "[");
        status = add_iteration(found, &found->iterations.list.items[i], &out, job->error);
        if (!status && (i + 1 == count || (i + 1) % CL_BLOCK_ITERATIONS == 0)) {
            cl_buffer_add_text(&out, "]");
            status = cl_site_add(job->batch, &out, job->error, "answers/iterations/%zu",
                                 i / CL_BLOCK_ITERATIONS);
        }
    }
    cl_buffer_free(&out);
    return status;
}

static int record_chart(const cl_answer_job *job, size_t bars)
{
    char pixels[24];
    char key[64];
    (void)snprintf(pixels, sizeof pixels, "%zu", bars);
    (void)snprintf(key, sizeof key, "/iteration-bars?pixels=%s", pixels);
    return cl_record_answer(job, key, &cl_iteration_bars_question,
                            (const char *[]){"pixels", pixels, NULL});
}

/* With these, a long loop's blocks are fetched only by one who zooms in. */
static int write_charts(const cl_answer_job *job, size_t count)
{
    enum { FEWEST_BARS = 128, MOST_BARS = 512 };
    int status = record_chart(job, 1);
    for (size_t bars = FEWEST_BARS; bars <= MOST_BARS && count > CL_BLOCK_ITERATIONS && !status;
         bars *= 2)
        status = record_chart(job, bars);
    return status;
}

int cl_write_loop_efficiency(const cl_answer_job *job)
{
    const cl_site *site = job->answers->site;
    cl_iterations found = {0};
    int status =
        cl_iterations_get(site->profile, &CL_WHOLE_RUN, site->progress, &found, job->error);
    if (!status && found.list.count)
        status = cl_record_answer(job, "/efficiency?iterations=steady", &cl_efficiency_question,
                                  (const char *[]){"iterations", "steady", NULL});
    cl_iterations_free(&found);
    return status;
}

int cl_write_iterations(const cl_answer_job *job)
{
    const cl_site *site = job->answers->site;
    loop found = {0};
    bool failed = cl_iterations_get(site->profile, &CL_WHOLE_RUN, site->progress, &found.iterations,
                                    job->error) ||
                  write_charts(job, found.iterations.list.count);
    if (!failed && found.iterations.list.count)
        failed = cl_results_open(site->profile, "findings", &CL_WHOLE_RUN, 0, site->progress,
                                 &found.findings, job->error) ||
                 list_costs(&found, job->error) || write_blocks(job, &found);
    cl_vec_free(&found.rows);
    cl_results_close(&found.findings);
    cl_iterations_free(&found.iterations);
    return failed ? -1 : 0;
}
