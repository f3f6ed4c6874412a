/* What release 0.1 knew about each of its formats. This file is frozen: that release will never
 * write anything else, so a new format has no place here. */
#include "schema/format1.h"

#include "schema/mpi_calls.h"
#include "schema/reader.h"

#define TRANSFERS_FROM(start) "  ('messages', 'communication', '" start "', 'range', 2),"
#define TRANSFER_NAMED(name) "  ('messages', 'communication', '" name "', 'range', 0),"
#define TRANSFER_ROWS CL_MPI_TRANSFERS(TRANSFERS_FROM, TRANSFER_NAMED)

/* Each row of `known` is a trait for the sorts of run that its first column lists. Two sorts share
 * a format with another. A PRealm log is told by the name of the task that stands for an outside
 * thread, which is the first on its processor. A PyTorch trace is told by its devices. A
 * run is of a second sort if its log has the records that show waits. */
const char cl_format1_traits_sql[] =
    "WITH"
    " run(sort) AS (SELECT CASE"
    "  WHEN format = 'legion' AND EXISTS (SELECT 1 FROM tracks t"
    "   CROSS JOIN lanes l ON l.id = t.first_lane_id CROSS JOIN intervals i ON i.id = l.first_id"
    "   CROSS JOIN names n ON n.id = i.name_id CROSS JOIN attributes a ON a.id = i.attributes_id"
    "   WHERE t.id < (SELECT min(node) + 1 << 32 FROM nodes) AND t.kind = 'processor'"
    "   AND n.name = 'NOP Task' AND instr(a.json, '\"External Thread\",\"implicit\":true'))"
    "  THEN 'prealm'"
    "  WHEN format = 'chrome' AND EXISTS (SELECT 1 FROM tracks WHERE kind = 'device')"
    "  THEN 'pytorch' ELSE format END FROM (SELECT format FROM profile LIMIT 1)"
    "  UNION ALL SELECT CASE"
    "  WHEN format = 'legion' AND NOT EXISTS (SELECT 1 FROM warnings WHERE code = 'no_events')"
    "  THEN 'events'"
    "  WHEN format = 'otf2' AND (SELECT count(*) FROM nodes) > 1"
    "   AND EXISTS (SELECT 1 FROM dependencies WHERE from_id >> 32 != to_id >> 32)"
    "  THEN 'messages' END FROM (SELECT format FROM profile LIMIT 1)),"
    " known(sorts, trait, value, kind, is_part) AS (VALUES"
    "  ('legion prealm recording ompt-text otf2', 'programming_model', 'workers', NULL, 0),"
    "  ('legion', 'programming_model', 'mapped_tasks', NULL, 0),"
    "  ('recording ompt-text otf2', 'programming_model', 'openmp', NULL, 0),"
    "  ('otf2', 'programming_model', 'mpi', NULL, 0),"
    "  ('pytorch', 'programming_model', 'gpu_streams', NULL, 0),"
    "  ('pytorch', 'programming_model', 'pytorch', NULL, 0),"

    "  ('legion prealm', 'background', 'External Thread', 'task', 0),"
    "  ('prealm', 'background', 'NOP Task', 'task', 0),"
    "  ('chrome pytorch', 'background', '', 'task', 1),"
    "  ('legion prealm recording ompt-text otf2', 'entry_point', 'main', 'task', 0),"
    "  ('recording otf2 chrome pytorch', 'entry_point', 'main', 'range', 0),"
    "  ('otf2', 'set_up', 'MPI_Init', 'range', 0),"
    "  ('otf2', 'set_up', 'MPI_Init_thread', 'range', 0),"
    "  ('otf2', 'set_up', 'MPI_Finalize', 'range', 0),"
    "  ('chrome pytorch', 'iteration', 'ProfilerStep#', 'range', 1),"
    "  ('recording ompt-text', 'movable', 'task', 'task', 0),"
    "  ('recording ompt-text', 'movable', 'task ', 'task', 2),"
    "  ('recording ompt-text', 'movable', 'single', 'construct', 0),"
    "  ('recording ompt-text', 'movable', 'single ', 'construct', 2),"
    "  ('otf2', 'movable', '!$omp task @', 'range', 2),"
    "  ('recording ompt-text', 'lock', 'critical', 'construct', 0),"
    "  ('recording ompt-text', 'lock', 'critical ', 'construct', 2),"
    "  ('recording ompt-text', 'lock', 'lock', 'construct', 0),"
    "  ('recording ompt-text', 'lock', 'lock ', 'construct', 2),"
    "  ('recording ompt-text', 'shared_loop', 'loop', 'construct', 0),"
    "  ('recording ompt-text', 'shared_loop', 'loop ', 'construct', 2),"
    "  ('recording ompt-text', 'scheduling_point', 'barrier', 'blocked', 0),"
    "  ('recording ompt-text', 'scheduling_point', 'taskwait', 'blocked', 1),"
    "  ('recording ompt-text', 'scheduling_point', 'taskgroup', 'blocked', 0),"
    "  ('legion', 'replay', 'Replay Physical Trace', 'meta_task', 0),"
    "  ('legion', 'task_mapping', 'map_task', 'mapper_call', 0),"
    "  ('legion', 'replayable', 'Mapping', 'meta_task', 1),"
    "  ('legion', 'replayable', 'Dependence Analysis', 'meta_task', 1),"
    "  ('legion', 'replayable', 'Physical Analysis', 'meta_task', 1),"
    "  ('legion', 'replayable', 'Scheduler', 'meta_task', 1),"
    "  ('legion', 'trace_bound', 'Trace Begin', 'meta_task', 0),"
    "  ('legion', 'trace_bound', 'Trace Recurrent', 'meta_task', 0),"
    "  ('legion', 'trace_bound', 'Trace Complete', 'meta_task', 0),"
    "  ('pytorch', 'communication', 'nccl', 'kernel', 1),"
    "  ('pytorch', 'communication', 'rccl', 'kernel', 1),"
    "  ('pytorch', 'communication', 'nvshmem', 'kernel', 1),"
    "  ('pytorch', 'communication', 'deep_ep', 'kernel', 1),"
    "  ('pytorch', 'communication', 'cross_device_reduce', 'kernel', 1),"
    "  ('pytorch', 'communication', 'all_reduce', 'kernel', 1),"
    "  ('pytorch', 'communication', 'allreduce', 'kernel', 1),"
    "  ('pytorch', 'communication', 'Memcpy PtoP', 'copy', 1)," TRANSFER_ROWS

    "  ('legion prealm', 'service_group', 'Utility', NULL, 0),"
    "  ('legion prealm', 'service_group', 'I/O', NULL, 0),"
    "  ('legion prealm', 'service_group', 'Channels', NULL, 0),"
    "  ('legion prealm', 'main_group', 'GPU device', NULL, 0),"
    "  ('legion prealm', 'main_group', 'CPU', NULL, 0),"
    "  ('pytorch', 'main_group', '(GPU ', NULL, 1),"
    "  ('otf2 chrome pytorch', 'first_view', 'stacked', NULL, 0),"

    "  ('pytorch', 'visible_waits', 'devices', NULL, 0),"
    "  ('events', 'visible_waits', 'all', NULL, 0),"
    "  ('messages', 'visible_waits', 'ranks', NULL, 0),"

    "  ('legion', 'logging_advice', 'Give critline every node''s log, from a recent Legion with"
    " event records on, and add -lg:prof_all_critical_arrivals if the program uses barriers.',"
    "   NULL, 0),"
    "  ('chrome', 'logging_advice', 'A trace gives causes only as flow events. Have the program"
    " write one (the phases s and f) wherever a thread hands work or a result to another.'"
    ", NULL, 0),"
    "  ('pytorch', 'logging_advice', 'Record CPU and CUDA activity together, with"
    " enable_cuda_sync_events in the profiler''s experimental configuration.', NULL, 0))"
    " SELECT trait, value, kind, is_part FROM run CROSS JOIN known"
    " WHERE instr(' ' || sorts || ' ', ' ' || sort || ' ')";

int cl_format1_add_views(const cl_profile *profile, sqlite3 *database, cl_error *error)
{
    if (cl_profile_version(profile) != 1)
        return 0;
    char *sql = sqlite3_mprintf("CREATE TEMP VIEW traits AS %s; CREATE TEMP %s",
                                cl_format1_traits_sql, CL_ROLES_VIEW_SQL);
    if (!sql)
        return cl_fail_memory(error);
    int status = sqlite3_exec(database, sql, NULL, NULL, NULL);
    sqlite3_free(sql);
    return status ? cl_fail(error, "%s: %s", profile->path, sqlite3_errmsg(database)) : 0;
}
