/* site.h: what the parts of a site write to. A site is a set of blocks of bytes, each with a key.
 * static/offline/store.js reads one block at a time, so a block is what one click should fetch:
 * 20 to 200 KB before it is deflated. The index takes memory for each, so prefer them large.
 * A key is ASCII, and is added once. The same calls give the same bytes on any number of threads.
 */
#ifndef CRITLINE_EXPORT_SITE_SITE_H
#define CRITLINE_EXPORT_SITE_SITE_H

#include "base/buffer.h"
#include "base/progress.h"
#include "importer/cut/cut.h"

/* The blocks of one job, which belong to that job's thread. */
typedef struct cl_site_batch cl_site_batch;

typedef struct {
    const cl_profile *profile;     /* the run, or the cut of it that was asked for */
    cl_reader *reader;             /* of `profile`, for the thread that calls cl_site_run */
    const cl_profile *source;      /* the whole run; the same as `profile` unless that is a cut */
    const cl_cut_options *options; /* which made the cut */
    const json_t *annotations;     /* the {"notes", "views"} of `source`, or NULL */
    const char *name;              /* of the run */
    cl_progress *progress; /* jobs and their passes count there, and stop if it is cancelled */
    struct cl_site_packer *packer;
} cl_site;

/* `reader` is the job's own, of the site's profile. */
typedef int cl_site_job(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                        cl_error *error);

/* Runs jobs 0 to count - 1 on all threads, and stores their blocks in that order. A job's blocks
 * wait in memory for those before them, so a job should make a few MB at most. */
int cl_site_run(cl_site *site, size_t count, cl_site_job *job, void *context, cl_error *error);

/* Deflates `content` into the batch, under the key that the format gives. It empties `content` for
 * the next block, and fails if that buffer has failed. */
int cl_site_add(cl_site_batch *batch, cl_buffer *content, cl_error *error, const char *key, ...)
    CL_PRINTF(4, 5);

/* Each part of a site is one of these, and a row in make.c. */
typedef int cl_site_part(cl_site *site, cl_error *error);

/* /names, /tiles and /utilization. */
cl_site_part cl_site_add_timeline;

/* Every other route. */
cl_site_part cl_site_add_answers;

#endif
