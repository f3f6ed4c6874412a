/* block.h: the three blocks that a site has for each run of consecutive intervals. Their places say
 * what and where they are, and are all that a search reads. Their links hold the rest of their
 * details, and their gates what `why` decides. A failure is left in the writer's graph. */
#ifndef CRITLINE_EXPORT_SITE_ANSWERS_BLOCK_H
#define CRITLINE_EXPORT_SITE_ANSWERS_BLOCK_H

#include "analysis/path/trail.h"
#include "analysis/sources/subjects.h"
#include "export/site/answers/answers.h"
#include "export/site/answers/columns.h"

enum { CL_RECENT_OPERATIONS = 4096 };

/* One thread's tools. It keeps them from block to block, since they cost much to set up. */
typedef struct {
    const cl_answers *answers;
    cl_reader *reader;
    cl_graph graph;
    cl_names names;
    cl_subjects subjects;
    cl_trail trail;
    cl_lost_time lost; /* its samples are borrowed */
    cl_results facts[CL_MAX_PASSES];
    size_t fact_count;
    cl_results path;
    cl_operation_row recent_operations[CL_RECENT_OPERATIONS];
    cl_map source_values; /* by the id of attributes: 1 more than their `source` in `names` */
    size_t lane_searches; /* how many each block may spend on guesses */
    cl_columns columns;

    /* The block at hand. Its times are shown ones. */
    size_t count;
    cl_vertex_slot first_slot;
    cl_interval intervals[CL_BLOCK_INTERVALS];
    cl_operation_row operations[CL_BLOCK_INTERVALS]; /* zeroed where the node has no such row */
} cl_block_writer;

/* Each appends its block to `out`. The first also describes the block, as JSON, in `contents`. */
void cl_block_places(cl_block_writer *writer, cl_buffer *out, cl_buffer *contents);
void cl_block_links(cl_block_writer *writer, cl_buffer *out);
void cl_block_gates(cl_block_writer *writer, cl_buffer *out);

#endif
