/* The tables that have timed rows, and all the columns that are read from them. */
#include "importer/nsight/export.h"

#define TIMED "start", "end"
#define ON_STREAM "correlationId", "deviceId", "contextId", "streamId"

const nsight_table nsight_tables[NSIGHT_TABLE_COUNT] = {
    [NSIGHT_NVTX] = {"NVTX_EVENTS", TIMED, "textId", .fields = {"eventType", "endGlobalTid"}},
    [NSIGHT_MPI_MESSAGE] = {"MPI_P2P_EVENTS", TIMED, "textId",
                            .fields = {"requestHandle", "commHandle", "remoteRank", "size", "tag"}},
    [NSIGHT_MPI_COLLECTIVE] = {"MPI_COLLECTIVES_EVENTS", TIMED, "textId",
                               .fields = {"requestHandle", "commHandle", "rootRank", "size"}},
    [NSIGHT_MPI_REQUEST] = {"MPI_START_WAIT_EVENTS", TIMED, "textId", .fields = {"requestHandle"}},
    [NSIGHT_MPI_OTHER] = {"MPI_OTHER_EVENTS", TIMED, .label = "textId"},
    [NSIGHT_CUDA_CALL] = {"CUPTI_ACTIVITY_KIND_RUNTIME", TIMED, "nameId",
                          .fields = {"correlationId"}},
    [NSIGHT_OVERHEAD] = {"PROFILER_OVERHEAD", TIMED, .label = "nameId"},
    [NSIGHT_OS_CALL] = {"OSRT_API", TIMED, .label = "nameId"},
    [NSIGHT_KERNEL] = {"CUPTI_ACTIVITY_KIND_KERNEL", TIMED, "demangledName", .fields = {ON_STREAM},
                       .details = {{"shortName", "short_name", .is_string = true},
                                   {"gridX", .key = "grid_x"},
                                   {"gridY", .key = "grid_y"},
                                   {"gridZ", .key = "grid_z"},
                                   {"blockX", .key = "block_x"},
                                   {"blockY", .key = "block_y"},
                                   {"blockZ", .key = "block_z"},
                                   {"registersPerThread", .key = "registers_per_thread"},
                                   {"staticSharedMemory", .key = "static_shared_memory"},
                                   {"dynamicSharedMemory", .key = "dynamic_shared_memory"}}},
    [NSIGHT_GRAPH] = {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", TIMED, .fields = {ON_STREAM, "graphId"}},
    [NSIGHT_COPY] = {"CUPTI_ACTIVITY_KIND_MEMCPY", TIMED,
                     .fields = {ON_STREAM, "copyKind", "srcKind", "dstKind"},
                     .details = {{"bytes", .key = "size"}}},
    [NSIGHT_FILL] = {"CUPTI_ACTIVITY_KIND_MEMSET", TIMED, .fields = {ON_STREAM},
                     .details = {{"bytes", .key = "size"}}},
    [NSIGHT_SYNC] = {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                     .fields = {ON_STREAM, "eventId", "eventSyncId"}},
    [NSIGHT_CUDA_EVENT] = {"CUPTI_ACTIVITY_KIND_CUDA_EVENT",
                           .fields = {ON_STREAM, "eventId", "eventSyncId"}},
};

int nsight_check_tables(nsight_database *database, cl_error *error)
{
    bool is_export = nsight_database_has(database, "StringIds");
    for (size_t i = 0; i < NSIGHT_TABLE_COUNT && !is_export; i++)
        is_export = nsight_database_has(database, nsight_tables[i].name);
    return is_export ? 0
                     : cl_fail(error, "an SQLite database, but not a critline profile or an export "
                                      "of Nsight Systems");
}
