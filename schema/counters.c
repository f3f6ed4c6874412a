#include "schema/counters.h"

#include <math.h>

#include "schema/reader.h"

int cl_counter_read_unclipped(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop,
                              cl_pairs *samples, cl_error *error)
{
    if (sqlite3_table_column_metadata(reader->database, NULL, "counters", NULL, NULL, NULL, NULL,
                                      NULL, NULL))
        return 0; /* a cut may keep the track and none of its samples */
    sqlite3_stmt *row =
        cl_reader_statement(reader,
                            "SELECT time_ns, value FROM counters WHERE track_id = ?1"
                            " AND time_ns >= coalesce((SELECT max(time_ns) FROM counters"
                            "   WHERE track_id = ?1 AND time_ns <= ?2), ?2) ORDER BY time_ns",
                            error);
    if (!row)
        return -1;
    start = CL_MAX(start, -CL_MAX_TIME);
    sqlite3_bind_int64(row, 1, track_id);
    sqlite3_bind_int64(row, 2, start);
    int64_t earliest = -CL_MAX_TIME;
    int found;
    while ((found = cl_reader_step(reader, row, error)) > 0) {
        int64_t time = sqlite3_column_int64(row, 0);
        double value = sqlite3_column_double(row, 1);
        if (time < earliest || time > CL_MAX_TIME || !isfinite(value))
            continue;
        earliest = time + 1;
        if (cl_vec_push(samples, cl_sample(time, value)))
            return cl_fail_memory(error);
        if (time > stop)
            return 0;
    }
    return found;
}

int cl_counter_read(cl_reader *reader, int64_t track_id, int64_t start, int64_t stop,
                    cl_pairs *samples, cl_error *error)
{
    if (start > stop)
        return 0;
    size_t first = samples->count;
    int status = cl_counter_read_unclipped(reader, track_id, start, stop, samples, error);
    if (first < samples->count && cl_vec_last(samples)->key > stop)
        samples->count--;
    if (first < samples->count)
        samples->items[first].key = CL_MAX(samples->items[first].key, start);
    return status;
}

int cl_summarise_counter(cl_summaries *summaries, int64_t track_id, cl_pairs *samples, int64_t stop,
                         cl_error *error)
{
    if (!samples->count)
        return 0;
    cl_pair end = cl_sample(CL_MAX(stop, cl_vec_last(samples)->key + 1), 0);
    if (cl_vec_push(samples, end))
        return cl_fail_memory(error);
    int status = cl_summarise_real_plot(summaries, track_id, samples->items, samples->count, error);
    samples->count--;
    return status;
}
