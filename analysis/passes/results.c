#include "analysis/passes/results.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/passes/sidecar.h"
#include "schema/btree/cursor.h"
#include "schema/sql.h"

/* Stands where a profile has its format, and tells whether stored results still hold. */
typedef struct {
    char text[256];
} stamp;

static stamp stamp_of(const cl_profile *profile, const cl_pass *pass, int64_t subject)
{
    stamp made;
    (void)snprintf(made.text, sizeof made.text, "%s %d of %s at %" PRId64 " with %s clocks",
                   pass->name, pass->revision, profile->fingerprint, subject,
                   profile->clock == CL_CLOCK_RAW ? "raw" : "aligned");
    return made;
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

bool cl_results_peek(const cl_profile *profile, const cl_pass *pass, int64_t subject,
                     cl_results *results)
{
    cl_error ignored;
    *results = (cl_results){0};
    if (!pass->run && !cl_reader_open(profile, &results->reader, &ignored))
        return true;
    for (cl_sidecar_place place = 0; place < CL_SIDECAR_PLACES && pass->run; place++) {
        cl_sidecar sidecar;
        if (cl_sidecar_name(profile, pass->name, subject, place, false, &sidecar) &&
            !open_file(sidecar.path, results, &ignored) &&
            strcmp(results->file->format, stamp_of(profile, pass, subject).text) == 0)
            return true;
        cl_results_close(results);
    }
    return false;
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
                         : cl_writer_insert(run->writer, error, "INSERT INTO results VALUES(?, ?)",
                                            "tt", name, cl_buffer_text(&text));
        cl_buffer_free(&text);
        if (status)
            return -1;
    }
    return 0;
}

static int store(cl_pass_run *run, const cl_pass *pass, cl_error *error)
{
    if (cl_graph_check(&run->graph, error) || cl_pass_seal(run, error) ||
        store_documents(run, error))
        return -1;
    char key[CL_RESULT_NAME_SIZE];
    const char *keys = pass->facts;
    for (int64_t id = 1; cl_next_name(&keys, key); id++) {
        if (cl_writer_insert(run->writer, error, "INSERT INTO fact_keys VALUES(?, ?)", "it", id,
                             key))
            return -1;
    }
    const cl_profile *profile = run->graph.profile;
    return cl_writer_publish(run->writer, stamp_of(profile, pass, run->subject).text,
                             profile->origin, 0, error);
}

static int run_pass(const cl_profile *profile, const cl_pass *pass, int64_t subject,
                    const char *path, cl_progress *progress, cl_error *error)
{
    cl_reader *reader = NULL;
    cl_pass_run run = {.subject = subject, .documents = json_object()};
    unlink(path); /* it is stale or damaged, and a writer replaces only a sound file */
    int status = cl_reader_open(profile, &reader, error) ||
                 cl_graph_open(&run.graph, reader, progress, error) ||
                 cl_writer_open(path, &run.writer, error);
    if (!status) {
        cl_error ignored;
        cl_writer_begin_run(run.writer, CL_TABLE_FACTS, &run.facts);
        status = pass->run(&run, error) || store(&run, pass, error);
        if (!run.sealed)
            cl_run_end(&run.facts, &ignored);
    }
    json_decref(run.documents);
    cl_writer_close(run.writer);
    cl_graph_close(&run.graph);
    cl_reader_close(reader);
    return status ? -1 : 0;
}

static int open_or_make(const cl_profile *profile, const cl_pass *pass, int64_t subject,
                        cl_progress *progress, cl_results *results, cl_error *error)
{
    if (!pass->run)
        return cl_reader_open(profile, &results->reader, error);
    if (cl_results_peek(profile, pass, subject, results))
        return 0;
    cl_sidecar sidecar;
    if (!cl_sidecar_name(profile, pass->name, subject, CL_SIDECAR_BESIDE, true, &sidecar) &&
        !cl_sidecar_name(profile, pass->name, subject, CL_SIDECAR_PRIVATE, true, &sidecar))
        return cl_fail_errno(error, "%s: cannot keep results beside it or in %s", profile->path,
                             cl_memory_spill_folder());
    cl_progress_stage(progress, pass->stage);
    int lock = cl_sidecar_lock(&sidecar, pass->name, progress);
    int status = cl_progress_check(progress, error);
    if (!status && !cl_results_peek(profile, pass, subject, results)) {
        if (subject)
            cl_sidecar_prune(&sidecar);
        status = run_pass(profile, pass, subject, sidecar.path, progress, error) ||
                 open_file(sidecar.path, results, error);
    }
    if (lock >= 0)
        close(lock);
    return status ? -1 : 0;
}

int cl_results_open_from(const cl_pass *const *table, const cl_profile *profile, const char *name,
                         int64_t subject, cl_progress *progress, cl_results *results,
                         cl_error *error)
{
    *results = (cl_results){0};
    cl_plan plan = {0};
    if (cl_plan_add(&plan, table, name, error))
        return -1;
    if (plan.count && cl_results_peek(profile, plan.passes[plan.count - 1], subject, results))
        return 0;
    for (size_t i = 0; i < plan.count; i++) {
        cl_results_close(results);
        if (open_or_make(profile, plan.passes[i], i + 1 == plan.count ? subject : 0, progress,
                         results, error))
            return -1;
    }
    return plan.count ? 0 : cl_fail(error, "no result was named");
}

int cl_results_open(const cl_profile *profile, const char *name, int64_t subject,
                    cl_progress *progress, cl_results *results, cl_error *error)
{
    return cl_results_open_from(cl_passes, profile, name, subject, progress, results, error);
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
    if (!cl_results_open(profile, name, 0, progress, &results, error))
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
