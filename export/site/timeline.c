/* What a site's timeline draws: names, lanes and plots. static/offline/timeline.js reads it.
 *
 *   timeline/names/NODE/BLOCK      the answer to /names
 *   timeline/kinds                 the names of the kinds
 *   timeline/utilization/TRACK     the answer for the whole run, for the groups named as this one
 */
#include "export/site/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/intern.h"
#include "questions/questions.h"
#include "schema/tracks.h"

enum { NAMES_IN_BLOCK = 1024 };

/* With more nodes than this, the first screen would read too many plots to draw its heat map. */
enum { FEW_NODES = 8 };

typedef CL_VEC(int64_t) ids;

typedef struct {
    char text[24];
} decimal;

static decimal in_decimal(int64_t value)
{
    decimal number;
    (void)snprintf(number.text, sizeof number.text, "%" PRId64, value);
    return number;
}

static int ask(cl_reader *reader, const cl_question *question, const char *const *parameters,
               cl_buffer *out, cl_error *error)
{
    cl_ask asked = {.question = question, .profile = cl_reader_profile(reader), .reader = reader};
    return cl_ask_directly(&asked, parameters, out, error);
}

static int add_kinds(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                     cl_error *error)
{
    (void)context;
    (void)index;
    (void)reader;
    cl_buffer list = {0};
    for (int kind = 0; kind < CL_KIND_COUNT; kind++)
        cl_json_add_text(&list, kind ? "," : "[", cl_kind_name((cl_kind)kind));
    cl_buffer_add_text(&list, "]");
    int status = cl_site_add(batch, &list, error, "timeline/kinds");
    cl_buffer_free(&list);
    return status;
}

static int add_name_block(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                          cl_error *error)
{
    int64_t id = ((const ids *)context)->items[index];
    decimal node = in_decimal(cl_id_node(id));
    decimal block = in_decimal(cl_id_index(id) / NAMES_IN_BLOCK);
    const char *const parameters[] = {"node", node.text, "block", block.text, NULL};
    cl_buffer answer = {0};
    bool failed = ask(reader, &cl_names_question, parameters, &answer, error) ||
                  cl_site_add(batch, &answer, error, "timeline/names/%s/%s", node.text, block.text);
    cl_buffer_free(&answer);
    return failed ? -1 : 0;
}

static int add_names(cl_site *site, cl_error *error)
{
    ids blocks = {0};
    int64_t id = -1;
    const char *name;
    int found;
    while ((found = cl_name_next(site->reader, &id, &name, error)) > 0) {
        if (cl_vec_push(&blocks, id)) {
            found = cl_fail_memory(error);
            break;
        }
        id |= NAMES_IN_BLOCK - 1;
    }
    int status = found < 0 ? -1 : cl_site_run(site, blocks.count, add_name_block, &blocks, error);
    cl_vec_free(&blocks);
    return status;
}

/* As many as static/core/data/machine.js asks for. If the two differ, the page works them out. */
static int64_t bins_of_whole_run(const cl_profile *profile)
{
    enum { MOST_VALUES = 1 << 17, FEWEST_BINS = 32, MOST_BINS = 1000 };
    int64_t bins = CL_MAX(MOST_VALUES / (int64_t)profile->node_count, FEWEST_BINS);
    return CL_MAX(CL_MIN(CL_MIN(bins, MOST_BINS), profile->stop - profile->start), 1);
}

static int add_utilization(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                           cl_error *error)
{
    cl_track_row group;
    if (cl_track_require(reader, ((const ids *)context)->items[index], &group, error))
        return -1;
    decimal bins = in_decimal(bins_of_whole_run(cl_reader_profile(reader)));
    cl_buffer name = {0};
    cl_buffer answer = {0};
    cl_buffer_add_text(&name, group.name);
    const char *const parameters[] = {"group", cl_buffer_text(&name), "bins", bins.text, NULL};
    int status = name.failed ? cl_fail_memory(error)
                             : ask(reader, &cl_utilization_question, parameters, &answer, error);
    if (!status)
        status = cl_site_add(batch, &answer, error, "timeline/utilization/%" PRId64, group.id);
    cl_buffer_free(&name);
    cl_buffer_free(&answer);
    return status;
}

/* Lists the first group of each name, on a machine of many nodes. A `*` would make it a pattern. */
static int list_groups(cl_reader *reader, ids *groups, cl_error *error)
{
    if (cl_reader_profile(reader)->node_count <= FEW_NODES)
        return 0;
    cl_intern names = {0};
    cl_track_row group = {0};
    int found = 1;
    while (found > 0 && (found = cl_track_next(reader, "group", &group, error)) > 0) {
        if (!group.plot || !*group.name || strchr(group.name, '*'))
            continue;
        uint32_t number = cl_intern_add_text(&names, group.name);
        if (!number || (number > groups->count && cl_vec_push(groups, group.id)))
            found = cl_fail_memory(error);
    }
    cl_intern_free(&names);
    return found;
}

int cl_site_add_timeline(cl_site *site, cl_error *error)
{
    ids groups = {0};
    bool failed = cl_site_run(site, 1, add_kinds, NULL, error) || add_names(site, error) ||
                  list_groups(site->reader, &groups, error) ||
                  cl_site_run(site, groups.count, add_utilization, &groups, error) ||
                  cl_site_add_plots(site, error) || cl_site_add_lanes(site, error);
    cl_vec_free(&groups);
    return failed ? -1 : 0;
}
