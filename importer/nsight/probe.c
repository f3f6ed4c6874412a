#include "importer/nsight/probe.h"

#include "importer/nsight/export.h"

#define LATEST_TIME (INT64_C(1) << 61)

static int take_time(void *time, sqlite3_stmt *row)
{
    int64_t value = nsight_integer(row, 0);
    if (value > 0 && value < LATEST_TIME)
        *(int64_t *)time = value;
    return 0;
}

static int take_rank(void *lowest, sqlite3_stmt *row)
{
    int64_t rank = nsight_integer(row, 0);
    int64_t *known = lowest;
    if (rank >= 0 && rank < CL_MAX_NODES && (*known < 0 || rank < *known))
        *known = rank;
    return 0;
}

/* A table that is missing or damaged only leaves its fact unknown. */
static void read_facts(nsight_database *database, cl_log_header *header)
{
    int64_t length = 0;
    nsight_database_scan(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", 1, take_time,
                         &header->start);
    nsight_database_scan(database, "ANALYSIS_DETAILS", "duration", 1, take_time, &length);
    nsight_database_scan(database, "MPI_RANKS", "rank", 1, take_rank, &header->node);
    header->stop = header->start && length ? header->start + length : 0;
    header->identity = (uint64_t)header->start; /* no two sessions start in one nanosecond */
}

static int read_header(const char *path, cl_log_header *header, cl_error *error)
{
    *header = (cl_log_header){.node = -1, .movable = true};
    nsight_database database;
    int status =
        nsight_database_open(&database, path, NULL, error) || nsight_check_tables(&database, error);
    if (!status)
        read_facts(&database, header);
    nsight_database_close(&database);
    return status ? -1 : 0;
}

int nsight_probe(const char *path, cl_log_header *header, cl_error *error)
{
    if (nsight_is_unpacked(path))
        return read_header(path, header, error);
    *header =
        (cl_log_header){.node = -1, .movable = true, .is_partial = true, .may_hide_rank = true};
    return 0;
}

void nsight_probe_packed(const char *path, bool only_if_quick, cl_log_header *header)
{
    cl_error left_to_the_import;
    if (!only_if_quick)
        (void)read_header(path, header, &left_to_the_import);
}
