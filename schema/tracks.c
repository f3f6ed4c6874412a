#include "schema/tracks.h"

#include <inttypes.h>

#include "schema/reader.h"
#include "schema/sql.h"

#define SELECT_TRACKS                                                                             \
    "SELECT id, parent_id, kind, name, rows, count, first_lane_id, plot, capacity, peak, peak_ns" \
    " FROM tracks NOT INDEXED"

/* Siblings come one after another, so most tracks have the parent of the last. */
static int read_parent_name(cl_reader *reader, cl_track_row *track, cl_error *error)
{
    cl_kept_text *kept = &reader->parent_name;
    if (kept->id != track->parent_id) {
        sqlite3_stmt *row;
        int found = cl_reader_find(reader, "SELECT name FROM tracks WHERE id = ?", track->parent_id,
                                   &row, error);
        if (found < 0)
            return -1;
        kept->id = track->parent_id;
        kept->text.size = 0;
        kept->text.failed = false;
        cl_buffer_add_text(&kept->text, found ? cl_sql_text(row, 0) : "");
    }
    track->parent_name = cl_buffer_text(&kept->text);
    return track->parent_name ? 0 : cl_fail_memory(error);
}

/* Format 1 stored a memory's peak in place of an unknown capacity, and added that to its group's.
 * A memory that really was full to the byte cannot be told from those. */
static int forget_guessed_capacity(cl_reader *reader, cl_track_row *track, cl_error *error)
{
    static const char sql[] = "SELECT 1 FROM tracks WHERE id > ?1 AND id <= ?1 | 0xffffffff"
                              " AND parent_id = ?1 AND capacity = peak AND peak > 0";
    if (cl_profile_version(reader->profile) != 1 || !track->plot || strcmp(track->plot, "bytes"))
        return 0;
    sqlite3_stmt *row;
    int guessed = cl_track_is(track, "group") ? cl_reader_find(reader, sql, track->id, &row, error)
                                              : track->capacity == track->peak;
    if (guessed > 0)
        track->capacity = 0;
    return guessed < 0 ? -1 : 0;
}

static int decode(cl_reader *reader, sqlite3_stmt *row, cl_track_row *track, cl_error *error)
{
    bool has_peak = sqlite3_column_type(row, 10) != SQLITE_NULL;
    int64_t peak_time = sqlite3_column_int64(row, 10);
    *track = (cl_track_row){
        .id = sqlite3_column_int64(row, 0),
        .parent_id = sqlite3_column_int64(row, 1),
        .kind = cl_sql_text(row, 2),
        .name = cl_sql_text(row, 3),
        .rows = sqlite3_column_int64(row, 4),
        .count = sqlite3_column_int64(row, 5),
        .first_lane_id = sqlite3_column_int64(row, 6),
        .plot = (const char *)sqlite3_column_text(row, 7),
        .capacity = sqlite3_column_int64(row, 8),
        .peak = sqlite3_column_int64(row, 9),
        .peak_time = has_peak ? CL_MAX(-CL_MAX_TIME, CL_MIN(peak_time, CL_MAX_TIME)) : CL_NO_TIME,
    };
    if (track->id <= 0 || (uint64_t)track->rows > INT32_MAX ||
        (uint64_t)track->first_lane_id > (uint64_t)cl_id(CL_MAX_NODES, 0))
        return cl_fail_damaged(error, reader->profile->path);
    return read_parent_name(reader, track, error) || forget_guessed_capacity(reader, track, error)
               ? -1
               : 1;
}

int cl_track_get(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error)
{
    sqlite3_stmt *row;
    int found = cl_reader_find(reader, SELECT_TRACKS " WHERE id = ?", id, &row, error);
    return found > 0 ? decode(reader, row, track, error) : found;
}

int cl_track_require(cl_reader *reader, int64_t id, cl_track_row *track, cl_error *error)
{
    int found = cl_track_get(reader, id, track, error);
    if (!found)
        return cl_fail_as(error, CL_NOT_FOUND, "there is no track %" PRId64, id);
    return found > 0 ? 0 : -1;
}

int cl_track_next(cl_reader *reader, const char *kind, cl_track_row *track, cl_error *error)
{
    /* A loop that nothing has disturbed goes on with its statement, and need not search again. */
    cl_track_scan *scan = &reader->track_scan;
    if (!scan->statement || scan->id != track->id || scan->kind != kind) {
        scan->statement = cl_reader_statement(
            reader, SELECT_TRACKS " WHERE id > ?1 AND (?2 ISNULL OR kind = ?2) ORDER BY id", error);
        if (!scan->statement)
            return -1;
        sqlite3_bind_int64(scan->statement, 1, track->id);
        sqlite3_bind_text(scan->statement, 2, kind, -1, SQLITE_TRANSIENT);
    }
    int64_t last_id = track->id;
    int found = cl_reader_step(reader, scan->statement, error);
    if (found > 0)
        found = decode(reader, scan->statement, track, error);
    if (found > 0 && track->id <= last_id)
        found = cl_fail_damaged(error, reader->profile->path);
    *scan = (cl_track_scan){found > 0 ? scan->statement : NULL, track->id, kind};
    return found;
}

int cl_group_next(cl_reader *reader, const char *name, cl_track_row *group, cl_error *error)
{
    sqlite3_stmt *row = cl_reader_statement(
        reader, SELECT_TRACKS " WHERE id > ? AND name = ? AND kind = 'group' ORDER BY id", error);
    if (!row)
        return -1;
    int64_t last_id = group->id;
    sqlite3_bind_int64(row, 1, last_id);
    sqlite3_bind_text(row, 2, name, -1, SQLITE_TRANSIENT);
    int found = cl_reader_step(reader, row, error);
    if (found > 0)
        found = decode(reader, row, group, error);
    if (found > 0 && group->id <= last_id)
        return cl_fail_damaged(error, reader->profile->path);
    return found;
}

int cl_tracks_add_tree(cl_reader *reader, int64_t id, cl_map *tracks, cl_error *error)
{
    cl_track_row track;
    int found = cl_track_get(reader, id, &track, error);
    while (found > 0 && (track.id == id || track.parent_id >= id)) {
        if (cl_map_put(tracks, (uint64_t)track.id, 1))
            return cl_fail_memory(error);
        found = cl_track_next(reader, NULL, &track, error);
    }
    return found < 0 ? -1 : 0;
}

const char *cl_track_details(cl_reader *reader, int64_t id, cl_error *error)
{
    sqlite3_stmt *row;
    int found = cl_reader_find(
        reader, "SELECT json(details) FROM tracks WHERE id = ? AND json_valid(details)", id, &row,
        error);
    if (found < 0)
        return NULL;
    return found ? cl_sql_text(row, 0) : "null";
}
