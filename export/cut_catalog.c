/* A cut's small tables: nodes, tracks, results, and warnings, the first of which says what it is.
 */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "export/cut_steps.h"
#include "schema/counters.h"
#include "schema/sql.h"

static const char *text_or_null(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

/* The row of `sql` for a key that the profile itself gave. NULL on failure. */
static sqlite3_stmt *source_row(cl_cut *cut, const char *sql, int64_t key)
{
    sqlite3_stmt *row = cl_reader_statement(cut->reader, sql, cut->error);
    if (!row)
        return NULL;
    sqlite3_bind_int64(row, 1, key);
    int found = cl_reader_step(cut->reader, row, cut->error);
    if (!found)
        cl_error_set(cut->error, "%s: the profile is damaged", cut->profile->path);
    return found > 0 ? row : NULL;
}

static int write_track(cl_cut *cut, const cl_cut_track *track)
{
    sqlite3_stmt *row = source_row(
        cut,
        "SELECT kind, name, plot, iif(kind = 'counter' AND json_valid(details),"
        " json_remove(details, '$.samples', '$.min', '$.max'), details) FROM tracks WHERE id = ?",
        track->id);
    if (!row)
        return -1;
    int64_t node = cl_id_node(track->id);
    const char *plot = text_or_null(row, 2);
    cl_track_row made = {track->id,
                         track->parent_id,
                         text_or_null(row, 0),
                         text_or_null(row, 1),
                         "",
                         (int64_t)track->rows,
                         track->count,
                         track->rows ? cl_id(node, (uint32_t)track->first_lane + 1) : 0,
                         plot,
                         track->capacity,
                         track->peak,
                         track->peak_at};
    return cl_writer_add_track(cut->writer, &made, text_or_null(row, 3), cut->error);
}

static int write_node(cl_cut *cut, const cl_cut_node *node)
{
    for (size_t i = 0; i < node->tracks.count; i++) {
        const cl_cut_track *track = &node->tracks.items[i];
        if (write_track(cut, track) ||
            cl_writer_add_samples(cut->writer, track->id, &track->samples, cut->error))
            return -1;
    }
    int64_t start = 0;
    int64_t stop = 0;
    for (size_t i = 0; i < node->lanes.count; i++) {
        const cl_lane *lane = &node->lanes.items[i];
        start = i ? CL_MIN(start, lane->start) : lane->start;
        stop = i ? CL_MAX(stop, lane->stop) : lane->stop;
    }
    bool is_first = !node->lanes.count;
    for (size_t i = 0; i < node->tracks.count; i++) {
        const cl_pairs *samples = &node->tracks.items[i].samples;
        if (!samples->count)
            continue;
        start = is_first ? samples->items[0].key : CL_MIN(start, samples->items[0].key);
        stop = is_first ? cl_vec_last(samples)->key : CL_MAX(stop, cl_vec_last(samples)->key);
        is_first = false;
    }
    const cl_node *source = node->source;
    sqlite3_stmt *row =
        source_row(cut, "SELECT host, source, details FROM nodes WHERE node = ?", source->node);
    if (!row)
        return -1;
    cl_node_row made = {source->node,
                        text_or_null(row, 0),
                        text_or_null(row, 1),
                        source->offset,
                        start,
                        stop,
                        (int64_t)node->intervals.count,
                        (int64_t)node->tracked_count,
                        text_or_null(row, 2)};
    return cl_writer_add_node(cut->writer, &made, cut->error);
}

static void describe_cut(const cl_cut *cut, cl_buffer *out)
{
    enum { MOST_LISTED = 16 };
    const cl_cut_options *options = cut->options;
    cl_buffer_add_text(out, "this is a cut of ");
    cl_text_add_utf8(out, options->name, strlen(options->name));
    cl_buffer_printf(out, " (%s), from %.6f s to %.6f s", cut->profile->fingerprint,
                     (double)CL_MAX(options->region.start, cut->profile->start) / 1e9,
                     (double)CL_MIN(options->region.stop, cut->profile->stop) / 1e9);
    for (size_t i = 0; i < CL_MIN(options->node_count, MOST_LISTED); i++)
        cl_buffer_printf(out, "%s%" PRId64, i ? "," : ", on nodes ", options->nodes[i]);
    if (options->node_count > MOST_LISTED)
        cl_buffer_printf(out, " and %zu more", options->node_count - MOST_LISTED);
    if (options->region.track_count)
        cl_buffer_add_text(out, ", on chosen tracks");
    if (options->least_call > 0)
        cl_buffer_printf(out, ", without calls under %" PRId64 " ns", options->least_call);
    cl_buffer_printf(out, "; intervals clipped: %" PRId64 ", causes cut away: %" PRId64,
                     cut->clipped_count, cut->lost_count);
}

static int add_warning(cl_cut *cut, const char *code, int64_t count, const char *message)
{
    return cl_writer_add_warning(cut->writer, code, count, message, cut->error);
}

static int warn_of_cut(cl_cut *cut)
{
    const cl_scope *window = &cut->options->region;
    if (!cut->lacks_tracks && cut->options->least_call <= 0 &&
        window->start <= cut->profile->start && window->stop >= cut->profile->stop)
        return 0;
    cl_buffer message = {0};
    describe_cut(cut, &message);
    const char *text = cl_buffer_text(&message);
    int status = text ? add_warning(cut, "cut", 1, text) : cl_fail_memory(cut->error);
    cl_buffer_free(&message);
    return status;
}

static int copy_warnings(cl_cut *cut)
{
    sqlite3_stmt *row =
        cl_reader_statement(cut->reader, "SELECT code, count, message FROM warnings", cut->error);
    int found = row ? 1 : -1;
    while (found > 0 && (found = cl_reader_step(cut->reader, row, cut->error)) > 0) {
        if (add_warning(cut, cl_sql_text(row, 0), sqlite3_column_int64(row, 1),
                        cl_sql_text(row, 2)))
            return -1;
    }
    return found;
}

/* The offsets are the source's, so its account of them still holds. */
static int copy_clock_report(cl_cut *cut)
{
    sqlite3_stmt *row = cl_reader_statement(
        cut->reader, "SELECT json FROM results WHERE key = 'clock'", cut->error);
    int found = row ? cl_reader_step(cut->reader, row, cut->error) : -1;
    if (found <= 0)
        return found;
    return cl_writer_add_result(cut->writer, "clock", cl_sql_text(row, 0), cut->error);
}

int cl_cut_write_catalog(cl_cut *cut)
{
    for (size_t i = 0; i < cut->profile->node_count; i++) {
        if (cut->nodes[i].tracks.count && write_node(cut, &cut->nodes[i]))
            return -1;
    }
    return warn_of_cut(cut) || copy_warnings(cut) || copy_clock_report(cut) ? -1 : 0;
}
