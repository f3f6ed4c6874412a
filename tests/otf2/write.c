/* Writes an archive from lines of text, for what no recorder at hand gives. Each line is
 *     LOCATION TICK EVENT [NAME | NUMBER...]
 * Usage: write FOLDER RANKS THREADS STREAMS. Location L is thread L % THREADS of rank L / THREADS,
 * and the last STREAMS of a rank's threads are a GPU's streams. A + in a name stands for a space.
 * Communicator 0 is the world, 1 has its ranks in reverse, and 2 is a team of threads. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64, NAME_SIZE = 32, TEAM = 2, CHUNK = 1 << 20 };

static char names[MOST][NAME_SIZE];
static uint32_t name_count;

static uint32_t region_named(const char *name)
{
    for (uint32_t i = 0; i < name_count; i++) {
        if (!strcmp(names[i], name))
            return i;
    }
    (void)snprintf(names[name_count], NAME_SIZE, "%s", name);
    return name_count++;
}

static uint64_t size_of(uint32_t collective)
{
    return collective == OTF2_COLLECTIVE_OP_CREATE_HANDLE ? 0 : 4;
}

static void write_mpi(OTF2_EvtWriter *out, uint64_t at, const char *event, const uint32_t *n)
{
    if (!strcmp(event, "send"))
        OTF2_EvtWriter_MpiSend(out, NULL, at, n[0], n[1], n[2], 4);
    else if (!strcmp(event, "recv"))
        OTF2_EvtWriter_MpiRecv(out, NULL, at, n[0], n[1], n[2], 4);
    else if (!strcmp(event, "post"))
        OTF2_EvtWriter_MpiIrecvRequest(out, NULL, at, n[0]);
    else if (!strcmp(event, "irecv"))
        OTF2_EvtWriter_MpiIrecv(out, NULL, at, n[0], n[1], n[2], 4, n[3]);
    else if (!strcmp(event, "begin"))
        OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, at);
    else if (!strcmp(event, "end"))
        OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, at, (uint8_t)n[0], n[1], n[2], size_of(n[0]),
                                        size_of(n[0]));
}

static void write_threads(OTF2_EvtWriter *out, uint64_t at, const char *event, const uint32_t *n)
{
    if (!strcmp(event, "fork"))
        OTF2_EvtWriter_ThreadFork(out, NULL, at, OTF2_PARADIGM_OPENMP, 2);
    else if (!strcmp(event, "join"))
        OTF2_EvtWriter_ThreadJoin(out, NULL, at, OTF2_PARADIGM_OPENMP);
    else if (!strcmp(event, "team"))
        OTF2_EvtWriter_ThreadTeamBegin(out, NULL, at, TEAM);
    else if (!strcmp(event, "part"))
        OTF2_EvtWriter_ThreadTeamEnd(out, NULL, at, TEAM);
    else if (!strcmp(event, "create"))
        OTF2_EvtWriter_ThreadTaskCreate(out, NULL, at, TEAM, n[0], n[1]);
    else if (!strcmp(event, "switch"))
        OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, at, TEAM, n[0], n[1]);
    else if (!strcmp(event, "complete"))
        OTF2_EvtWriter_ThreadTaskComplete(out, NULL, at, TEAM, n[0], n[1]);
    else if (!strcmp(event, "acquire"))
        OTF2_EvtWriter_ThreadAcquireLock(out, NULL, at, OTF2_PARADIGM_OPENMP, n[0], n[1]);
    else if (!strcmp(event, "release"))
        OTF2_EvtWriter_ThreadReleaseLock(out, NULL, at, OTF2_PARADIGM_OPENMP, n[0], n[1]);
}

static void write_line(OTF2_Archive *archive, char *line)
{
    uint64_t location = strtoull(line, &line, 10);
    uint64_t at = strtoull(line, &line, 10);
    char event[NAME_SIZE] = "";
    char name[NAME_SIZE] = "";
    (void)sscanf(line, "%31s %31s", event, name);
    for (char *plus; (plus = strchr(name, '+'));)
        *plus = ' ';
    line += 1 + strlen(event);
    uint32_t numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = (uint32_t)strtoul(line, &line, 10);
    OTF2_EvtWriter *out = OTF2_Archive_GetEvtWriter(archive, location);
    if (!strcmp(event, "enter"))
        OTF2_EvtWriter_Enter(out, NULL, at, region_named(name));
    if (!strcmp(event, "leave"))
        OTF2_EvtWriter_Leave(out, NULL, at, region_named(name));
    if (!strcmp(event, "site"))
        OTF2_EvtWriter_ParameterUnsignedInt(out, NULL, at, 0, numbers[0]);
    write_mpi(out, at, event, numbers);
    write_threads(out, at, event, numbers);
}

static void write_regions(OTF2_GlobalDefWriter *out)
{
    for (uint32_t i = 0; i < name_count; i++) {
        OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION;
        if (!strcmp(names[i], "barrier"))
            role = OTF2_REGION_ROLE_BARRIER;
        if (!strcmp(names[i], "taskwait"))
            role = OTF2_REGION_ROLE_TASK_WAIT;
        OTF2_GlobalDefWriter_WriteString(out, i + 1, names[i]);
        OTF2_GlobalDefWriter_WriteRegion(out, i, i + 1, i + 1, 0, role, OTF2_PARADIGM_OPENMP, 0, 0,
                                         0, 0);
    }
}

static void write_ranks(OTF2_GlobalDefWriter *out, uint32_t ranks, uint32_t threads,
                        uint32_t streams)
{
    uint64_t members[3][MOST];
    for (uint32_t rank = 0; rank < ranks; rank++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        members[0][rank] = rank;
        members[1][rank] = ranks - 1 - rank;
        members[2][rank] = (uint64_t)rank * threads;
    }
    for (uint32_t i = 0; i < ranks * threads; i++) {
        OTF2_LocationType type = i % threads < threads - streams
                                     ? OTF2_LOCATION_TYPE_CPU_THREAD
                                     : OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
        OTF2_GlobalDefWriter_WriteLocation(out, i, 0, type, 0, i / threads);
    }
    for (uint32_t i = 0; i < 3; i++) {
        OTF2_GroupType type = i == 2 ? OTF2_GROUP_TYPE_COMM_LOCATIONS : OTF2_GROUP_TYPE_COMM_GROUP;
        OTF2_GlobalDefWriter_WriteGroup(out, i, 0, type, OTF2_PARADIGM_MPI, 0, ranks, members[i]);
        OTF2_GlobalDefWriter_WriteComm(out, i, 0, i, OTF2_UNDEFINED_COMM, 0);
    }
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    uint32_t ranks = (uint32_t)strtoul(argv[2], NULL, 10);
    uint32_t threads = (uint32_t)strtoul(argv[3], NULL, 10);
    OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, CHUNK, CHUNK,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (char line[256]; fgets(line, sizeof line, stdin);)
        write_line(archive, line);
    for (uint32_t i = 0; i < ranks * threads; i++) {
        OTF2_Archive_CloseEvtWriter(archive, OTF2_Archive_GetEvtWriter(archive, i));
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    }
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(out, 0, "");
    write_regions(out);
    OTF2_GlobalDefWriter_WriteString(out, name_count + 1, "callsite id");
    OTF2_GlobalDefWriter_WriteParameter(out, 0, name_count + 1, OTF2_PARAMETER_TYPE_UINT64);
    write_ranks(out, ranks, threads, (uint32_t)strtoul(argv[4], NULL, 10));
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
