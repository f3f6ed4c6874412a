/* Tells what a file is by its content, and remembers that for as long as the file stays as it is.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "importer/containers/foreign.h"
#include "importer/nsight/report.h"
#include "importer/runs/search.h"

typedef struct {
    cl_intern paths;
    CL_VEC(runs_facts *) facts; /* by a path's number less 1; NULL once they have moved on */
} generation;

struct cl_examined {
    generation earlier, present;
};

static int probe(cl_stream *stream, cl_log *log, cl_error *error)
{
    if (log->format->archive)
        return 0;
    if (log->format->bundle)
        return log->format->bundle->check(log->path, &log->header, error);
    if (log->format->probe(stream, &log->header, error))
        return -1;
    if (log->header.node >= CL_MAX_NODES)
        return cl_fail(error, "it claims to be of node %" PRId64 ", and a run has at most %d nodes",
                       log->header.node, CL_MAX_NODES);
    return 0;
}

/* Fails unless it is a log. */
static int identify(cl_stream *stream, runs_facts *facts, cl_error *error)
{
    /* This comes first, because the text logs in a tar file would be taken for its own content. */
    facts->is_container = cl_stream_is_container(stream);
    if (facts->is_container)
        return cl_fail(error, "a container is opened only if it is named, or ends in .zip, .tar.gz "
                              "or the like");
    cl_log *log = &facts->log;
    log->supplements = cl_supplement->sniff(stream);
    cl_stream_need(stream, CL_SNIFF_SIZE);
    size_t size = CL_MIN(cl_stream_left(stream), (size_t)CL_SNIFF_SIZE);
    const char *problem = cl_stream_problem(stream);
    const char *advice = cl_foreign_advice(stream->at, size);
    facts->is_foreign = advice != NULL;
    if (advice)
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s", advice);
    log->format = size ? cl_format_sniff(stream->at, size) : NULL;
    log->needs_export = !log->format && nsight_is_report(log->path, stream->at, size);
    if (log->needs_export) {
        nsight_advise_export(log->path, error);
        return -1;
    }
    if (!size)
        return cl_fail(error, "byte 0: %s", problem ? problem : "the file is empty");
    if (log->format)
        return probe(stream, log, error);
    advice = cl_foreign_advice_by_name(log->path);
    facts->is_foreign = advice != NULL;
    if (advice)
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s", advice);
    cl_buffer titles = {0};
    cl_formats_list(&titles);
    const char *text = cl_buffer_text(&titles);
    cl_error_set(error, "byte 0: not %s", text ? text : "a log");
    cl_buffer_free(&titles);
    return -1;
}

static int list_archive(runs_facts *facts, cl_error *error)
{
    cl_archive_listing listing = {.files = &facts->members};
    if (facts->log.format->archive->list(facts->log.path, &listing, error))
        return -1;
    if (listing.node_count < 1)
        return cl_fail(error, "it has no processes");
    if (listing.node_count > CL_MAX_NODES)
        return cl_fail(error, "it has more than %d processes", CL_MAX_NODES);
    facts->log.header = (cl_log_header){0, listing.node_count, .origin = listing.origin,
                                        .identity = listing.identity};
    return 0;
}

/* An archive's listing comes from its first member. */
static uint64_t stamp_of(const runs_facts *facts, const struct stat *file)
{
    uint64_t stamp = cl_file_state_stamp(file, 0);
    struct stat member;
    if (facts->members.count && stat(facts->members.items[0], &member) == 0)
        stamp = cl_file_state_stamp(&member, stamp);
    return stamp | 1;
}

/* A file that cannot be opened gets no stamp, and nor does an archive that lacks a part: both may
 * mend while the file itself stays as it is. */
static int read_facts(runs_facts *facts, const struct stat *file, cl_error *problem)
{
    cl_log *log = &facts->log;
    log->size = file->st_size;
    if (cl_profile_sniff(log->path)) {
        facts->sort = RUNS_PROFILE;
        facts->stamp = stamp_of(facts, file);
        return 0;
    }
    cl_stream stream;
    bool is_open = cl_stream_open(&stream, log->path, NULL, NULL, problem) == 0;
    bool is_log = is_open && identify(&stream, facts, problem) == 0;
    cl_stream_close(&stream);
    if (!is_open)
        return -1;
    bool lacks_part = is_log && log->format->archive && list_archive(facts, problem);
    facts->stamp = lacks_part ? 0 : stamp_of(facts, file);
    if (is_log && !lacks_part) {
        facts->sort = RUNS_LOG;
        return 0;
    }
    facts->sort = log->supplements ? RUNS_SUPPLEMENT : RUNS_USELESS;
    cl_error_prefix(problem, "%s", log->path);
    return -1;
}

static void free_facts(runs_facts *facts)
{
    if (!facts)
        return;
    for (size_t i = 0; i < facts->members.count; i++)
        free(facts->members.items[i]);
    cl_vec_free(&facts->members);
    free((char *)facts->log.path);
    free(facts->problem);
    free(facts);
}

static runs_facts *new_facts(const char *path)
{
    runs_facts *facts = calloc(1, sizeof *facts);
    if (facts && (facts->log.path = strdup(path)))
        return facts;
    free(facts);
    return NULL;
}

/* Where the present search keeps the facts of a path, or NULL if there is no memory. */
static runs_facts **slot_for(cl_examined *examined, const char *path)
{
    generation *present = &examined->present;
    uint32_t number = cl_intern_add_text(&present->paths, path);
    if (!number || (number > present->facts.count && cl_vec_resize(&present->facts, number)))
        return NULL;
    return &present->facts.items[number - 1];
}

static runs_facts *take_if_unchanged(generation *earlier, const char *path, const struct stat *file)
{
    uint32_t number = cl_intern_find(&earlier->paths, path, strlen(path));
    runs_facts *facts =
        number && number <= earlier->facts.count ? earlier->facts.items[number - 1] : NULL;
    if (!facts || facts->stamp != stamp_of(facts, file))
        return NULL;
    earlier->facts.items[number - 1] = NULL;
    return facts;
}

runs_facts *runs_examine(cl_examined *examined, const char *path, const struct stat *file)
{
    assert(S_ISREG(file->st_mode));
    runs_facts **slot = slot_for(examined, path);
    if (!slot)
        return NULL;
    if (!*slot)
        *slot = take_if_unchanged(&examined->earlier, path, file);
    if (*slot)
        return *slot;
    runs_facts *facts = new_facts(path);
    cl_error problem;
    if (facts && read_facts(facts, file, &problem) && !(facts->problem = strdup(problem.message))) {
        free_facts(facts);
        return NULL;
    }
    return *slot = facts;
}

runs_facts *runs_note_problem(cl_examined *examined, const char *path, const cl_error *problem)
{
    runs_facts **slot = slot_for(examined, path);
    if (!slot || (!*slot && !(*slot = new_facts(path))))
        return NULL;
    runs_facts *facts = *slot;
    free(facts->problem);
    facts->sort = RUNS_USELESS;
    facts->stamp = 0;
    facts->problem = strdup(problem->message);
    return facts->problem ? facts : NULL;
}

void runs_probe_end(runs_facts *facts, bool only_if_quick)
{
    cl_log *log = &facts->log;
    if (!log->header.is_partial || (only_if_quick && facts->was_probed_quickly))
        return;
    facts->was_probed_quickly = true;
    log->format->probe_end(log->path, only_if_quick, &log->header);
}

static void free_generation(generation *old)
{
    for (size_t i = 0; i < old->facts.count; i++)
        free_facts(old->facts.items[i]);
    cl_vec_free(&old->facts);
    cl_intern_free(&old->paths);
    *old = (generation){0};
}

void runs_begin_examining(cl_examined *examined)
{
    assert(!examined->earlier.facts.count);
    examined->earlier = examined->present;
    examined->present = (generation){0};
}

void runs_end_examining(cl_examined *examined)
{
    free_generation(&examined->earlier);
}

cl_examined *cl_examined_new(void)
{
    return calloc(1, sizeof(cl_examined));
}

void cl_examined_free(cl_examined *examined)
{
    if (!examined)
        return;
    free_generation(&examined->earlier);
    free_generation(&examined->present);
    free(examined);
}
