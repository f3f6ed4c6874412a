#include "analysis/passes/results.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "analysis/passes/sidecar.h"

static cl_scope followed_part(const cl_scope *scope, const cl_profile *profile, unsigned follows)
{
    cl_scope part = CL_WHOLE_RUN;
    if (follows & CL_FOLLOWS_WINDOW) {
        part.start = scope->start > profile->start ? scope->start : INT64_MIN;
        part.stop = scope->stop < profile->stop ? scope->stop : INT64_MAX;
    }
    if (follows & CL_FOLLOWS_NODES && !cl_scope_has_all_nodes(scope, profile)) {
        part.nodes = scope->nodes;
        part.node_count = scope->node_count;
    }
    if (follows & CL_FOLLOWS_ITERATION)
        part.iteration = scope->iteration;
    return part;
}

static uint64_t variant_of(const cl_results *results)
{
    const cl_scope *scope = &results->scope;
    if (cl_scope_is_whole(scope, results->profile) && !scope->iteration)
        return (uint64_t)results->subject;
    uint64_t marker =
        scope->iteration ? XXH3_64bits(scope->iteration, strlen(scope->iteration)) : 0;
    const int64_t numbers[] = {results->subject, scope->start, scope->stop, (int64_t)marker};
    return XXH3_64bits_withSeed(scope->nodes, scope->node_count * sizeof *scope->nodes,
                                XXH3_64bits(numbers, sizeof numbers));
}

static void list_tables(const cl_pass *pass, cl_result_layout *layout)
{
    layout->fact = pass->fact;
    layout->tables[layout->table_count++] = &cl_document_table;
    if (pass->fact)
        layout->tables[layout->table_count++] = &cl_fact_table;
    for (size_t i = 0; i < CL_MAX_PASS_TABLES && pass->tables[i]; i++)
        layout->tables[layout->table_count++] = pass->tables[i];
}

/* Works out which results are wanted, and what they must have been made from. Opens nothing. */
static int describe(const cl_pass *const *passes, const cl_profile *profile, const cl_pass *pass,
                    const cl_scope *scope, int64_t subject, cl_results *results, cl_error *error)
{
    *results = (cl_results){passes, profile, pass, followed_part(scope, profile, pass->follows),
                            .subject = subject};
    results->variant = variant_of(results);
    list_tables(pass, &results->layout);
    cl_plan used = {0};
    if (cl_plan_add(&used, passes, pass->needs, error))
        return -1;
    uint64_t revisions = 0;
    for (size_t i = 0; i < used.count; i++)
        revisions = XXH3_64bits_withSeed(&used.passes[i]->revision, sizeof(int), revisions);
    (void)snprintf(results->layout.stamp, CL_STAMP_SIZE,
                   "%s %d after %" PRIx64 " of %s at %" PRIu64 " with %s clocks", pass->name,
                   pass->revision, revisions, profile->content_key, results->variant,
                   profile->clock == CL_CLOCK_RAW ? "raw" : "aligned");
    return 0;
}

void cl_results_close(cl_results *results)
{
    cl_result_file_close(results->file);
    for (size_t i = 0; i < CL_COUNT(results->damaged); i++)
        cl_result_file_close(results->damaged[i]);
    *results = (cl_results){0};
}

/* Opens a file only if it seems sound, and is not one that has proved otherwise. */
static bool open_if_sound(cl_results *results, const char *path)
{
    cl_error ignored;
    if (cl_result_file_open(path, &results->layout, &results->file, &ignored))
        return false;
    for (size_t i = 0; i < CL_COUNT(results->damaged) && results->damaged[i]; i++) {
        if (cl_result_files_are_one(results->file, results->damaged[i])) {
            cl_result_file_close(results->file);
            results->file = NULL;
            return false;
        }
    }
    return true;
}

static bool name_file(const cl_results *results, cl_sidecar_place place, bool to_write,
                      cl_sidecar *sidecar)
{
    return cl_sidecar_name(results->profile, results->pass->name, results->variant, place, to_write,
                           sidecar);
}

static bool open_stored(cl_results *results)
{
    if (!results->pass->run)
        return true;
    for (cl_sidecar_place place = 0; place < CL_SIDECAR_PLACES; place++) {
        cl_sidecar sidecar;
        if (name_file(results, place, false, &sidecar) && open_if_sound(results, sidecar.path))
            return true;
    }
    return false;
}

bool cl_results_are_stored(const cl_profile *profile, const cl_pass *pass, const cl_scope *scope,
                           int64_t subject)
{
    cl_results results;
    cl_error ignored;
    bool are_stored = !describe(cl_passes, profile, pass, scope, subject, &results, &ignored) &&
                      open_stored(&results);
    cl_results_close(&results);
    return are_stored;
}

static int run_pass(const cl_results *results, const char *path, cl_progress *progress,
                    cl_error *error)
{
    cl_reader *reader = NULL;
    cl_pass_run run = {.pass = results->pass, .scope = results->scope, .subject = results->subject};
    unlink(path); /* it is stale or damaged, and takes room */
    bool failed = cl_reader_open(results->profile, &reader, error) ||
                  cl_graph_open(&run.graph, reader, progress, error) ||
                  cl_result_writer_open(path, &results->layout, &run.writer, error) ||
                  results->pass->run(&run, error) || cl_graph_check(&run.graph, error);

    /* A profile that changed explains any other failure too. */
    failed = cl_profile_check_unchanged(results->profile, error) || failed ||
             cl_result_writer_publish(run.writer, error);
    cl_result_writer_close(run.writer);
    cl_graph_close(&run.graph);
    cl_reader_close(reader);
    return failed ? -1 : 0;
}

/* Runs the pass, unless another thread or process has by the time that its turn comes. */
static int make_file_once(cl_results *results, cl_progress *progress, cl_error *error)
{
    cl_sidecar sidecar;
    if (!name_file(results, CL_SIDECAR_BESIDE, true, &sidecar) &&
        !name_file(results, CL_SIDECAR_PRIVATE, true, &sidecar))
        return cl_fail_errno(error, "%s: cannot keep results beside it or in %s",
                             results->profile->path, cl_memory_spill_folder());
    cl_progress_stage(progress, results->pass->stage);
    cl_pass_lock lock;
    cl_sidecar_lock(&sidecar, results->pass->name, progress, &lock);
    int status = cl_progress_check(progress, error);
    if (!status && !open_if_sound(results, sidecar.path)) {
        if (results->variant)
            cl_sidecar_prune(&sidecar, results->pass->name);
        status = run_pass(results, sidecar.path, progress, error) ||
                 cl_result_file_open(sidecar.path, &results->layout, &results->file, error);
    }
    cl_sidecar_unlock(&lock);
    return status ? -1 : 0;
}

/* A profile's folder may be deleted under a pass. The next try then goes to the private one. */
static int make_file(cl_results *results, cl_progress *progress, cl_error *error)
{
    bool had_its_name = cl_profile_has_its_name(results->profile);
    int status = make_file_once(results, progress, error);
    if (status && error->code == CL_INTERNAL_ERROR && had_its_name &&
        !cl_profile_has_its_name(results->profile))
        status = make_file_once(results, progress, error);
    return status;
}

/* Making what a pass needs before it starts keeps one pass at a time in memory. */
static int make_with_needs(cl_results *results, cl_progress *progress, cl_error *error)
{
    cl_plan plan = {0};
    int status = cl_plan_add(&plan, results->passes, results->pass->needs, error);
    for (size_t i = 0; i < plan.count && !status; i++) {
        cl_results needed;
        status = describe(results->passes, results->profile, plan.passes[i], &results->scope, 0,
                          &needed, error);
        if (!status && !open_stored(&needed))
            status = make_file(&needed, progress, error);
        cl_results_close(&needed);
    }
    return status ? -1 : make_file(results, progress, error);
}

int cl_results_open_from(const cl_pass *const *passes, const cl_profile *profile, const char *name,
                         const cl_scope *scope, int64_t subject, cl_progress *progress,
                         cl_results *results, cl_error *error)
{
    *results = (cl_results){0};
    const cl_pass *pass = cl_pass_giving(passes, name);
    if (!pass)
        return cl_fail_as(error, CL_NOT_FOUND, "no pass gives \"%s\"", name);
    if (describe(passes, profile, pass, scope, subject, results, error))
        return -1;
    return open_stored(results) ? 0 : make_with_needs(results, progress, error);
}

int cl_results_open(const cl_profile *profile, const char *name, const cl_scope *scope,
                    int64_t subject, cl_progress *progress, cl_results *results, cl_error *error)
{
    return cl_results_open_from(cl_passes, profile, name, scope, subject, progress, results, error);
}

int cl_results_try_row(cl_results *results, const cl_result_table *table, int64_t key, void *row,
                       cl_error *error)
{
    if (!results->file)
        return cl_fail(error, "%s: its results could not be made again", results->profile->path);
    return cl_result_file_row(results->file, table, key, row, error);
}

int cl_results_mend(cl_results *results, cl_progress *progress, cl_error *error)
{
    size_t place = 0;
    while (place < CL_COUNT(results->damaged) && results->damaged[place])
        place++;
    if (error->code != CL_DAMAGED || place == CL_COUNT(results->damaged))
        return -1;
    *error = (cl_error){0};
    results->damaged[place] = results->file;
    results->file = NULL;
    return make_with_needs(results, progress, error);
}

int cl_results_row(cl_results *results, const cl_result_table *table, int64_t key, void *row,
                   cl_error *error)
{
    int found;
    do {
        found = cl_results_try_row(results, table, key, row, error);
    } while (found < 0 && !cl_results_mend(results, NULL, error));
    return found;
}

int cl_results_fact(cl_results *results, int64_t interval_id, int64_t *value, cl_error *error)
{
    cl_fact fact;
    int found = cl_results_row(results, &cl_fact_table, CL_MAX(interval_id, 1), &fact, error);
    if (found <= 0 || fact.interval_id != interval_id)
        return CL_MIN(found, 0);
    *value = fact.value;
    return 1;
}

/* What the import has found is in the profile itself. */
static json_t *document_of_import(const cl_profile *profile, const char *name, cl_error *error)
{
    cl_reader *reader;
    const char *text;
    int found = cl_reader_open(profile, &reader, error)
                    ? -1
                    : cl_stored_json_get(reader, name, &text, error);
    json_t *tree = found > 0 ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    cl_reader_close(reader);
    if (found > 0 && !tree)
        (void)cl_fail_damaged(error, profile->path);
    return found ? tree : json_null();
}

json_t *cl_results_document(cl_results *results, const char *name, cl_error *error)
{
    if (!results->pass->run)
        return document_of_import(results->profile, name, error);
    int64_t number = cl_name_number(results->pass->documents, name);
    assert(number);
    json_t *tree = NULL;
    do {
        cl_document document;
        int found = cl_results_try_row(results, &cl_document_table, number, &document, error);
        if (found > 0)
            tree = json_loads(document.json, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        if (found >= 0 && !tree)
            (void)cl_fail_as(error, CL_DAMAGED, "%s: its stored '%s' cannot be read",
                             results->profile->path, name);
    } while (!tree && !cl_results_mend(results, NULL, error));
    return tree;
}

json_t *cl_document_get(const cl_profile *profile, const char *name, cl_progress *progress,
                        cl_error *error)
{
    cl_results results;
    json_t *tree = NULL;
    if (!cl_results_open(profile, name, &CL_WHOLE_RUN, 0, progress, &results, error))
        tree = cl_results_document(&results, name, error);
    cl_results_close(&results);
    return tree;
}
