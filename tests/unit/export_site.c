/* A site's jobs and packs, and the limit that a single page sets on a cut. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/workers.h"
#include "export/site/packer.h"
#include "export/site/site.h"
#include "tests/unit/lane_model.h"
#include "tests/unit/random.h"
#include "tests/unit/scratch.h"

TestSuite(site, .fini = scratch_remove);

enum { JOBS = 700, NO_JOB = JOBS };

static cl_reader *open_model(lane_model *model, int least_count)
{
    for (uint64_t seed = 0;; seed++) {
        model_make(model, seed, 10);
        if (model->lane.count >= least_count && model->lane.start >= 0)
            return open_reader(model_write(model, &(cl_summaries){0}));
        model_free(model);
    }
}

static int keep_pack(void *packs, const char *name, const cl_buffer *pack, cl_error *error)
{
    (void)error;
    cl_buffer_add_text(packs, name);
    cl_buffer_add(packs, pack->bytes, pack->size);
    return 0;
}

/* Blocks of very different sizes, so that jobs end out of order. */
static int add_noise(void *failing, size_t index, cl_reader *reader, cl_site_batch *batch,
                     cl_error *error)
{
    (void)reader;
    if (index == *(size_t *)failing)
        return cl_fail(error, "job %zu failed", index);
    uint64_t seed = index;
    cl_buffer block = {0};
    for (size_t i = 0; i < (index % 200 ? index % 7 : 300000); i++)
        cl_buffer_add_varint(&block, (uint64_t)random_magnitude(&seed, 60));
    int status = cl_site_add(batch, &block, error, "noise/%zu", index);
    cl_buffer_free(&block);
    return status;
}

/* Appends the packs and the manifest. */
static int pack_noise(int threads, size_t failing, cl_buffer *out)
{
    lane_model model = {0};
    cl_reader *reader = open_model(&model, 1);
    cl_site_packer packer = {.sink = {keep_pack, out}};
    cl_site site = {.profile = cl_reader_profile(reader), .packer = &packer};
    cl_workers_init(cl_shared_workers(), threads);
    cl_buffer manifest = {0};
    bool failed = cl_site_run(&site, JOBS, add_noise, &failing, &test_error) ||
                  cl_site_packer_finish(&packer, &manifest, &test_error);
    cl_buffer_add_text(out, cl_buffer_text(&manifest));
    cl_buffer_free(&manifest);
    cl_site_packer_free(&packer);
    close_reader(reader);
    model_free(&model);
    return failed ? -1 : 0;
}

Test(site, any_number_of_threads_gives_the_same_bytes)
{
    cl_buffer alone = {0};
    cl_buffer together = {0};
    assert_ok(pack_noise(1, NO_JOB, &alone));
    assert_ok(pack_noise(8, NO_JOB, &together));
    cr_assert(alone.size > 4 << 20 && alone.size == together.size);
    cr_assert(memcmp(alone.bytes, together.bytes, alone.size) == 0);
    cl_buffer_free(&alone);
    cl_buffer_free(&together);
}

Test(site, a_job_that_fails_ends_those_that_wait_for_it)
{
    cl_buffer packs = {0};
    assert_fails(pack_noise(8, 201, &packs), "job 201 failed");
    cl_buffer_free(&packs);
}

Test(site, a_cut_over_its_limit_is_refused_with_a_window_that_fits)
{
    lane_model model = {0};
    cl_reader *reader = open_model(&model, 400);
    cl_cut_options options = {.scope = CL_WHOLE_RUN, .most_intervals = 300, .name = "run"};
    assert_fails(cl_cut_profile(reader, &options, scratch_path("cut.db"), NULL, &test_error),
                 "too many for this format, which holds 300");
    char *end = strstr(test_error.message, "--start ");
    cr_assert(end);
    int64_t start = strtoll(end + strlen("--start "), &end, 10);
    int64_t stop = strtoll(end + strlen("ns --stop "), NULL, 10);
    size_t count = 0;
    for (size_t i = 0; i < model.boxes.count; i++)
        count += model.boxes.items[i].start >= start && model.boxes.items[i].start < stop;
    cr_assert(start < stop && count <= 300, "%zu intervals", count);
    close_reader(reader);
    model_free(&model);
}
