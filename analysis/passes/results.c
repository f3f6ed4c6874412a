#include "analysis/passes/results.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "analysis/passes/sidecar.h"
#include "schema/sql.h"

/* One set of results: which it is, and what it must have been made from. */
typedef struct {
    const cl_profile *profile;
    const cl_pass *pass;
    cl_scope scope;
    int64_t subject;
    uint64_t variant; /* tells its file from the pass's others; 0 for the whole run's */
    char stamp[256];
} wanted;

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
    return part;
}

static int describe_wanted(const cl_pass *const *table, const cl_profile *profile,
                           const cl_pass *pass, const cl_scope *scope, int64_t subject, wanted *out,
                           cl_error *error)
{
    cl_plan used = {0};
    if (cl_plan_add(&used, table, pass->needs, error))
        return -1;
    uint64_t revisions = 0;
    for (size_t i = 0; i < used.count; i++)
        revisions = XXH3_64bits_withSeed(&used.passes[i]->revision, sizeof(int), revisions);
    *out = (wanted){profile, pass, followed_part(scope, profile, pass->follows), subject,
                    .variant = (uint64_t)subject};
    if (!cl_scope_is_whole(&out->scope, profile)) {
        const int64_t numbers[] = {subject, out->scope.start, out->scope.stop};
        out->variant =
            XXH3_64bits_withSeed(out->scope.nodes, out->scope.node_count * sizeof(int64_t),
                                 XXH3_64bits(numbers, sizeof numbers));
    }
    (void)snprintf(out->stamp, sizeof out->stamp,
                   "%s %d after %" PRIx64 " of %s at %" PRIu64 " with %s clocks", pass->name,
                   pass->revision, revisions, profile->fingerprint, out->variant,
                   profile->clock == CL_CLOCK_RAW ? "raw" : "aligned");
    return 0;
}

void cl_results_close(cl_results *results)
{
    cl_reader_close(results->reader);
    cl_profile_close(results->file);
    *results = (cl_results){0};
}

static int open_file(const char *path, cl_results *results, cl_error *error)
{
    if (cl_profile_open(path, CL_CLOCK_RAW, &results->file, error))
        return -1;
    return cl_reader_open(results->file, &results->reader, error);
}

static bool peek(const wanted *which, cl_results *results)
{
    const cl_profile *profile = which->profile;
    const cl_pass *pass = which->pass;
    cl_error ignored;
    *results = (cl_results){0};
    if (!pass->run && !cl_reader_open(profile, &results->reader, &ignored))
        return true;
    for (cl_sidecar_place place = 0; place < CL_SIDECAR_PLACES && pass->run; place++) {
        cl_sidecar sidecar;
        if (cl_sidecar_name(profile, pass->name, which->variant, place, false, &sidecar) &&
            !open_file(sidecar.path, results, &ignored) &&
            strcmp(results->file->format, which->stamp) == 0)
            return true;
        cl_results_close(results);
    }
    return false;
}

bool cl_results_peek(const cl_profile *profile, const cl_pass *pass, int64_t subject,
                     cl_results *results)
{
    wanted which;
    cl_error ignored;
    *results = (cl_results){0};
    return !describe_wanted(cl_passes, profile, pass, &CL_WHOLE_RUN, subject, &which, &ignored) &&
           peek(&which, results);
}

static int store_documents(cl_pass_run *run, cl_error *error)
{
    const char *name;
    json_t *tree;
    json_object_foreach(run->documents, name, tree)
    {
        cl_buffer text = {0};
        int status = cl_json_add_tree(&text, tree) || !cl_buffer_text(&text)
                         ? cl_fail_memory(error)
                         : cl_writer_add_result(run->writer, name, cl_buffer_text(&text), error);
        cl_buffer_free(&text);
        if (status)
            return -1;
    }
    return 0;
}

static int store(cl_pass_run *run, const wanted *which, cl_error *error)
{
    if (cl_graph_check(&run->graph, error) || cl_pass_seal(run, error) ||
        store_documents(run, error))
        return -1;
    char key[CL_RESULT_NAME_SIZE];
    const char *keys = which->pass->facts;
    for (int64_t id = 1; cl_next_name(&keys, key); id++) {
        if (cl_writer_add_fact_key(run->writer, id, key, error))
            return -1;
    }
    const cl_profile *profile = run->graph.profile;
    return cl_writer_publish(run->writer, which->stamp, profile->origin, error);
}

static int run_pass(const wanted *which, const char *path, cl_progress *progress, cl_error *error)
{
    cl_reader *reader = NULL;
    cl_pass_run run = {
        .scope = which->scope, .subject = which->subject, .documents = json_object()};
    unlink(path); /* it is stale or damaged, and a writer replaces only a sound file */
    int status = cl_reader_open(which->profile, &reader, error) ||
                 cl_graph_open(&run.graph, reader, progress, error) ||
                 cl_writer_open(path, &run.writer, error);
    if (!status) {
        cl_error ignored;
        run.facts = cl_batch_begin(run.writer);
        status = which->pass->run(&run, error) || store(&run, which, error);
        if (!run.sealed)
            cl_batch_end(run.facts, &ignored);
    }
    json_decref(run.documents);
    cl_writer_close(run.writer);
    cl_graph_close(&run.graph);
    cl_reader_close(reader);
    return status ? -1 : 0;
}

static int open_or_make(const wanted *which, cl_progress *progress, cl_results *results,
                        cl_error *error)
{
    const cl_profile *profile = which->profile;
    const cl_pass *pass = which->pass;
    if (!pass->run)
        return cl_reader_open(profile, &results->reader, error);
    if (peek(which, results))
        return 0;
    cl_sidecar sidecar;
    if (!cl_sidecar_name(profile, pass->name, which->variant, CL_SIDECAR_BESIDE, true, &sidecar) &&
        !cl_sidecar_name(profile, pass->name, which->variant, CL_SIDECAR_PRIVATE, true, &sidecar))
        return cl_fail_errno(error, "%s: cannot keep results beside it or in %s", profile->path,
                             cl_memory_spill_folder());
    cl_progress_stage(progress, pass->stage);
    int lock = cl_sidecar_lock(&sidecar, pass->name, progress);
    int status = cl_progress_check(progress, error);
    if (!status && !peek(which, results)) {
        if (which->variant)
            cl_sidecar_prune(&sidecar);
        status = run_pass(which, sidecar.path, progress, error) ||
                 open_file(sidecar.path, results, error);
    }
    if (lock >= 0)
        close(lock);
    return status ? -1 : 0;
}

int cl_results_open_from(const cl_pass *const *table, const cl_profile *profile, const char *name,
                         const cl_scope *scope, int64_t subject, cl_progress *progress,
                         cl_results *results, cl_error *error)
{
    *results = (cl_results){0};
    cl_plan plan = {0};
    if (cl_plan_add(&plan, table, name, error))
        return -1;
    if (!plan.count)
        return cl_fail(error, "no result was named");
    wanted last;
    if (describe_wanted(table, profile, plan.passes[plan.count - 1], scope, subject, &last, error))
        return -1;
    if (peek(&last, results))
        return 0;
    for (size_t i = 0; i + 1 < plan.count; i++) {
        wanted needed;
        int status =
            describe_wanted(table, profile, plan.passes[i], &last.scope, 0, &needed, error) ||
            open_or_make(&needed, progress, results, error);
        cl_results_close(results);
        if (status)
            return -1;
    }
    return open_or_make(&last, progress, results, error);
}

int cl_results_open(const cl_profile *profile, const char *name, const cl_scope *scope,
                    int64_t subject, cl_progress *progress, cl_results *results, cl_error *error)
{
    return cl_results_open_from(cl_passes, profile, name, scope, subject, progress, results, error);
}

json_t *cl_results_document(const cl_results *results, const char *name, cl_error *error)
{
    sqlite3_stmt *query =
        cl_reader_statement(results->reader, "SELECT json FROM results WHERE key = ?", error);
    if (!query)
        return NULL;
    sqlite3_bind_text(query, 1, name, -1, SQLITE_TRANSIENT);
    int found = cl_reader_step(results->reader, query, error);
    if (found <= 0)
        return found ? NULL : json_null();
    json_t *tree = json_loads(cl_sql_text(query, 0), JSON_DECODE_ANY, NULL);
    if (!tree)
        (void)cl_fail_damaged(error, cl_reader_profile(results->reader)->path);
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

static int add_facts(const cl_results *results, const cl_pass *pass, int64_t interval_id,
                     json_t *object, cl_error *error)
{
    char key[CL_RESULT_NAME_SIZE];
    const char *keys = pass->facts;
    for (int64_t number = 1; cl_next_name(&keys, key); number++) {
        int64_t value;
        int found = cl_fact_get(results->reader, interval_id, number, &value, error);
        if (found < 0)
            return -1;
        if (found && json_object_set_new(object, key, json_integer(value)))
            return cl_fail_memory(error);
    }
    return 0;
}

int cl_facts_gather(const cl_profile *profile, int64_t interval_id, json_t *object, cl_error *error)
{
    int status = 0;
    for (const cl_pass *const *pass = cl_passes; *pass && !status; pass++) {
        cl_results results;
        if (!(*pass)->facts || !cl_results_peek(profile, *pass, 0, &results))
            continue;
        status = add_facts(&results, *pass, interval_id, object, error);
        cl_results_close(&results);
    }
    return status;
}
