/* How long the application's processors stood idle, on average. Only one kind is judged, because
 * idle CPUs beside busy GPUs are no fault: devices if any ran a kernel, or else the busiest. */
#include "analysis/findings/findings.h"
#include "analysis/scope/scan.h"

typedef struct {
    uint32_t name;
    bool is_device;
    CL_VEC(int64_t) tracks;
} processor_kind;

typedef CL_VEC(processor_kind) kind_list;

static int list_kinds(cl_inquiry *inquiry, kind_list *kinds, cl_error *error)
{
    cl_reader *reader = inquiry->graph->reader;
    sqlite3_stmt *row = cl_reader_statement(
        reader,
        "SELECT ifnull(g.name, ''), t.kind = 'device', t.id"
        " FROM tracks t JOIN tracks g ON g.id = t.parent_id WHERE t.kind IN ('processor', 'device')"
        " AND g.name NOT IN ('Utility', 'I/O') ORDER BY 1",
        error);
    int found = -1;
    while (row && (found = cl_reader_step(reader, row, error)) > 0) {
        const char *text = (const char *)sqlite3_column_text(row, 0);
        processor_kind kind = {.name = cl_names_of_text(&inquiry->names, text ? text : ""),
                               .is_device = sqlite3_column_int(row, 1)};
        bool is_new = !kinds->count || cl_vec_last(kinds)->name != kind.name;
        if (is_new && cl_vec_push(kinds, kind))
            return cl_fail_memory(error);
        processor_kind *last = cl_vec_last(kinds);
        if (cl_vec_push(&last->tracks, sqlite3_column_int64(row, 2)))
            return cl_fail_memory(error);
    }
    return found;
}

/* Wide enough for every processor's time, and exact, so the order of adding does not matter. */
__extension__ typedef __int128 time_sum;

static cl_visit add_running_time(const cl_scanner *scanner, const cl_scanned *scanned)
{
    if (!scanned->depth && cl_kind_is_work(scanned->interval.kind))
        *(time_sum *)scanner->context += scanned->length - scanned->blocked - scanned->ready;
    return CL_CONTINUE;
}

static int64_t mean_busy_time(cl_inquiry *inquiry, const processor_kind *kind)
{
    cl_graph *graph = inquiry->graph;
    time_sum sums[CL_SCANNERS] = {0};
    cl_scan_visitor visitor = {.leave = add_running_time};
    for (size_t i = 0; i < CL_SCANNERS; i++)
        visitor.contexts[i] = &sums[i];
    cl_scope region = {inquiry->start, inquiry->stop, .tracks = kind->tracks.items,
                       .track_count = kind->tracks.count};
    if (cl_scan(graph->reader, &region, &visitor, graph->progress, &graph->error))
        graph->failed = true;
    for (size_t i = 1; i < CL_SCANNERS; i++)
        sums[0] += sums[i];
    time_sum mean = sums[0] / (time_sum)CL_MAX(kind->tracks.count, 1);
    return (int64_t)CL_MIN(mean, (time_sum)(inquiry->stop - inquiry->start));
}

void cl_survey_idleness(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    kind_list kinds = {0};
    if (list_kinds(inquiry, &kinds, &graph->error))
        graph->failed = true;
    const processor_kind *judged = NULL;
    int64_t judged_busy = 0;
    for (size_t i = 0; i < kinds.count && !graph->failed; i++) {
        const processor_kind *kind = &kinds.items[i];
        int64_t busy = mean_busy_time(inquiry, kind);
        bool is_alike = !judged || kind->is_device == judged->is_device;
        if (busy && (is_alike ? busy > judged_busy : kind->is_device)) {
            judged = kind;
            judged_busy = busy;
        }
    }
    if (judged && inquiry->longest.id)
        cl_charge(inquiry, account, judged->name, inquiry->stop - inquiry->start - judged_busy,
                  inquiry->longest);
    for (size_t i = 0; i < kinds.count; i++)
        cl_vec_free(&kinds.items[i].tracks);
    cl_vec_free(&kinds);
}
