/* A site's jobs and packs, and the limit that a single page sets on a cut. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/workers.h"
#include "export/site/packer.h"
#include "export/site/site.h"
#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(site, .fini = scratch_remove);

enum { JOBS = 700, NO_JOB = JOBS };

static sim_profile open_run(void)
{
    sim_run *run = sim_simulate(1, 200, false);
    sim_profile opened = sim_import(run, NULL);
    free(run);
    return opened;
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
    sim_profile run = open_run();
    cl_site_packer packer = {.sink = {keep_pack, out}};
    cl_site site = {.profile = run.profile, .packer = &packer};
    cl_workers_init(cl_shared_workers(), threads);
    cl_buffer manifest = {0};
    bool failed = cl_site_run(&site, JOBS, add_noise, &failing, &test_error) ||
                  cl_site_packer_finish(&packer, &manifest, &test_error);
    cl_buffer_add_text(out, cl_buffer_text(&manifest));
    cl_buffer_free(&manifest);
    cl_site_packer_free(&packer);
    sim_close(&run);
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
    sim_profile run = open_run();
    cl_cut_options options = {.scope = CL_WHOLE_RUN, .most_intervals = 20, .name = "run"};
    assert_fails(cl_cut_profile(run.reader, &options, scratch_path("cut.db"), NULL, &test_error),
                 "too many for this format, which holds 20");
    cr_assert(access(scratch_path("cut.db"), F_OK) != 0);
    char *end = strstr(test_error.message, "--start ");
    cr_assert(end);
    options.scope.start = strtoll(end + strlen("--start "), &end, 10);
    options.scope.stop = strtoll(end + strlen("ns --stop "), NULL, 10);
    assert_ok(cl_cut_profile(run.reader, &options, scratch_path("cut.db"), NULL, &test_error));
    sim_close(&run);
}
