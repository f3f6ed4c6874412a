/* The global definitions. They may come in any order, so ids are looked up only afterwards. */
#include "importer/otf2/archive.h"
#include "importer/ranks/ranks.h"

#ifdef HAVE_OTF2
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "importer/otf2/library.h"

/* The library fixes the callbacks' parameters, and few of them matter here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static OTF2_CallbackCode go_on(const otf2_archive *archive)
{
    return archive->failed ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t date)
{
    otf2_archive *archive = context;
    archive->ticks_per_second = resolution;
    archive->first_tick = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef id, const char *string)
{
    otf2_archive *archive = context;
    cl_buffer clean = {0};
    cl_text_add_utf8(&clean, string, strlen(string));
    const char *text = cl_buffer_text(&clean);
    uint32_t number = text ? cl_intern_add_text(&archive->texts, text) : 0;
    archive->failed |= !number;
    otf2_put(archive, &archive->strings, id, number);
    cl_buffer_free(&clean);
    return go_on(archive);
}

static OTF2_CallbackCode on_place(void *context, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                  OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    otf2_archive *archive = context;
    /* The root of the tree is the whole machine or, for EZTrace, the program. It names no host. */
    if (parent != OTF2_UNDEFINED_SYSTEM_TREE_NODE)
        otf2_put(archive, &archive->place_names, id, name + 1);
    return go_on(archive);
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef place,
                                    OTF2_LocationGroupRef creator)
{
    otf2_archive *archive = context;
    otf2_process process = {name, place, id, 0};
    if (type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
        process.creator = creator;
    otf2_put(archive, &archive->process_numbers, id,
             otf2_add(archive, &archive->processes, process));
    return go_on(archive);
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process)
{
    otf2_archive *archive = context;
    otf2_location location = {id, name, process,
                              .is_thread = type == OTF2_LOCATION_TYPE_CPU_THREAD};
    if (!cl_map_get(&archive->location_numbers, id))
        otf2_put(archive, &archive->location_numbers, id,
                 otf2_add(archive, &archive->locations, location));
    return go_on(archive);
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line)
{
    otf2_archive *archive = context;
    otf2_region region = {name, file, line, ROLE_PLAIN, .call = GPU_OTHER_CALL};
    bool is_barrier = role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER;
    archive->uses_openmp |= paradigm == OTF2_PARADIGM_OPENMP;
    if (role == OTF2_REGION_ROLE_TASK_WAIT)
        region.role = ROLE_TASK_WAIT;
    else if (is_barrier && paradigm == OTF2_PARADIGM_OPENMP)
        region.role = ROLE_BARRIER;
    otf2_put(archive, &archive->region_numbers, id, otf2_add(archive, &archive->regions, region));
    return go_on(archive);
}

static OTF2_CallbackCode on_context(void *context, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef source,
                                    OTF2_CallingContextRef parent)
{
    otf2_archive *archive = context;
    otf2_put(archive, &archive->context_regions, id, region + 1);
    return go_on(archive);
}

/* EZTrace gives MPI's list of locations the id of another group, so such lists are kept apart. */
static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    otf2_archive *archive = context;
    otf2_group group = {archive->members.count, count, paradigm, type == OTF2_GROUP_TYPE_COMM_SELF,
                        flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS};
    for (uint32_t i = 0; i < count; i++)
        archive->failed |= cl_vec_push(&archive->members, members[i]) != 0;
    uint32_t number = otf2_add(archive, &archive->groups, group);
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !archive->worlds[paradigm])
        archive->worlds[paradigm] = number;
    else if (type == OTF2_GROUP_TYPE_COMM_GROUP || group.is_self)
        otf2_put(archive, &archive->group_numbers, id, number);
    return go_on(archive);
}

static OTF2_CallbackCode add_communicator(otf2_archive *archive, uint32_t id,
                                          otf2_communicator communicator)
{
    otf2_put(archive, &archive->communicator_numbers, id,
             otf2_add(archive, &archive->communicators, communicator));
    return go_on(archive);
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return add_communicator(context, id, (otf2_communicator){group, group, false});
}

static OTF2_CallbackCode on_intercommunicator(void *context, OTF2_CommRef id, OTF2_StringRef name,
                                              OTF2_GroupRef group, OTF2_GroupRef remote,
                                              OTF2_CommRef common, OTF2_CommFlag flags)
{
    return add_communicator(context, id, (otf2_communicator){group, remote, true});
}

static OTF2_CallbackCode on_metric(void *context, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    otf2_archive *archive = context;
    otf2_metric metric = {name, unit, pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent)};
    otf2_put(archive, &archive->metric_numbers, id, otf2_add(archive, &archive->metrics, metric));
    return go_on(archive);
}

static OTF2_CallbackCode on_metric_class(void *context, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    otf2_archive *archive = context;
    otf2_put(archive, &archive->class_starts, id,
             otf2_add(archive, &archive->class_members, count));
    for (uint8_t i = 0; i < count; i++)
        archive->failed |= cl_vec_push(&archive->class_members, members[i]) != 0;
    return go_on(archive);
}

static OTF2_CallbackCode on_metric_instance(void *context, OTF2_MetricRef id, OTF2_MetricRef class,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                            uint64_t scope)
{
    otf2_archive *archive = context;
    otf2_put(archive, &archive->metric_classes, id, class + 1);
    return go_on(archive);
}

static OTF2_CallbackCode on_parameter(void *context, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    otf2_archive *archive = context;
    otf2_put(archive, &archive->parameter_names, id, name + 1);
    return go_on(archive);
}

// NOLINTEND(misc-unused-parameters)

static OTF2_ErrorCode read_all(OTF2_Reader *reader, void *archive)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *on = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_ErrorCode code = OTF2_ERROR_INTEGRITY_FAULT;
    if (definitions && on) {
        OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(on, on_clock);
        OTF2_GlobalDefReaderCallbacks_SetStringCallback(on, on_string);
        OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(on, on_place);
        OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(on, on_process);
        OTF2_GlobalDefReaderCallbacks_SetLocationCallback(on, on_location);
        OTF2_GlobalDefReaderCallbacks_SetRegionCallback(on, on_region);
        OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(on, on_context);
        OTF2_GlobalDefReaderCallbacks_SetGroupCallback(on, on_group);
        OTF2_GlobalDefReaderCallbacks_SetCommCallback(on, on_communicator);
        OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(on, on_intercommunicator);
        OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(on, on_metric);
        OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(on, on_metric_class);
        OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(on, on_metric_instance);
        OTF2_GlobalDefReaderCallbacks_SetParameterCallback(on, on_parameter);
        code = OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, on, archive);
    }
    OTF2_GlobalDefReaderCallbacks_Delete(on);
    uint64_t count;
    return code ? code : OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count);
}

/* No role marks MPI's waits, and EZTrace gives its regions neither roles nor paradigms. */
static void find_roles_by_name(otf2_archive *archive)
{
    static const struct {
        const char *name;
        otf2_role role;
    } known[] = {
        {"MPI_Wait", ROLE_WAIT_ONE},
        {"MPI_Waitany", ROLE_WAIT_ONE},
        {"MPI_Waitall", ROLE_WAIT_MANY},
        {"MPI_Waitsome", ROLE_WAIT_MANY},
        {"OpenMP barrier", ROLE_BARRIER},
        {"OpenMP implicit barrier", ROLE_BARRIER},
        {"OpenMP taskwait", ROLE_TASK_WAIT},
        {"MPI_Test", ROLE_TEST_ONE},
        {"MPI_Testany", ROLE_TEST_ONE},
        {"MPI_Testall", ROLE_TEST_MANY},
        {"MPI_Testsome", ROLE_TEST_MANY},
        {"MPI_Probe", ROLE_PROBE},
        {"MPI_Mprobe", ROLE_PROBE},
        {"MPI_Iprobe", ROLE_POLL_PROBE},
        {"MPI_Improbe", ROLE_POLL_PROBE},
        {"MPI_Wtime", ROLE_PAUSE},
        {"sched_yield", ROLE_PAUSE},
        {"sleep", ROLE_PAUSE},
        {"usleep", ROLE_PAUSE},
        {"nanosleep", ROLE_PAUSE},
        {"COMPUTE IDLE", ROLE_IDLE},
    };
    for (size_t number = 1; number < archive->regions.count; number++) {
        otf2_region *region = &archive->regions.items[number];
        const char *name = otf2_string(archive, region->name);
        archive->uses_mpi |= !strncasecmp(name, "MPI_", strlen("MPI_"));
        archive->uses_openmp |= !strncasecmp(name, "OpenMP ", strlen("OpenMP "));
        /* Score-P makes up this region where it waits for a device in order to read its records. */
        region->call =
            strcmp(name, "DEVICE SYNCHRONIZE") ? gpu_sort_of_call(name) : GPU_DEVICE_SYNC;
        for (size_t i = 0; i < CL_COUNT(known); i++) {
            if (!strcasecmp(name, known[i].name))
                region->role = known[i].role;
        }
        region->takes_any_request = cl_mpi_takes_any_request(name);
        archive->has_gpu_calls |= region->call != GPU_OTHER_CALL;
        archive->has_probes_or_polls |= region->role == ROLE_PROBE || otf2_is_poll(region->role);
    }
}

/* A device belongs to the process that drives it. */
static uint32_t process_of(otf2_archive *archive, const otf2_location *location)
{
    uint32_t number = cl_map_get(&archive->process_numbers, location->process);
    if (!number) {
        otf2_process unknown = {UINT32_MAX, UINT32_MAX, location->process, 0};
        number = otf2_add(archive, &archive->processes, unknown);
        otf2_put(archive, &archive->process_numbers, location->process, number);
        return number;
    }
    uint32_t creator =
        cl_map_get(&archive->process_numbers, archive->processes.items[number].creator);
    return creator ? creator : number;
}

static uint32_t give_node(otf2_archive *archive, uint32_t location)
{
    uint32_t number = process_of(archive, &archive->locations.items[location]);
    if (!number)
        return 0;
    otf2_process *process = &archive->processes.items[number];
    if (!process->node) {
        archive->failed |= cl_vec_push(&archive->nodes, (otf2_node){.process = number}) != 0;
        process->node = (uint32_t)archive->nodes.count;
    }
    return process->node - 1;
}

/* MPI's ranks come first, so that a node's number is its rank. */
static void give_nodes(otf2_archive *archive)
{
    uint32_t world = archive->worlds[OTF2_PARADIGM_MPI];
    for (uint32_t rank = 0; world && rank < archive->groups.items[world].count; rank++) {
        uint64_t id = archive->members.items[archive->groups.items[world].first + rank];
        uint32_t location = cl_map_get(&archive->location_numbers, id);
        if (location)
            give_node(archive, location);
    }
    for (uint32_t location = 1; location < archive->locations.count; location++) {
        uint32_t node = give_node(archive, location);
        archive->locations.items[location].node = node;
        if (archive->failed || cl_vec_push(&archive->nodes.items[node].locations, location))
            archive->failed = true;
    }
}

static uint32_t node_in_world(const otf2_archive *archive, uint8_t paradigm, uint64_t rank)
{
    const otf2_group *world = &archive->groups.items[archive->worlds[paradigm]];
    if (rank >= world->count)
        return OTF2_NO_RANK;
    uint32_t location =
        cl_map_get(&archive->location_numbers, archive->members.items[world->first + rank]);
    return location ? archive->locations.items[location].node : OTF2_NO_RANK;
}

static void index_ranks(otf2_archive *archive)
{
    for (uint32_t number = 1; number < archive->groups.count; number++) {
        const otf2_group *group = &archive->groups.items[number];
        for (uint32_t rank = 0; group->paradigm == OTF2_PARADIGM_MPI && rank < group->count;
             rank++) {
            uint64_t member = archive->members.items[group->first + rank];
            uint32_t node = node_in_world(archive, group->paradigm, member);
            otf2_put(archive, &archive->ranks, otf2_pair(number, node), rank + 1);
        }
    }
}

uint32_t otf2_node_of_rank(const otf2_archive *archive, uint32_t communicator, uint32_t rank,
                           uint32_t node)
{
    uint32_t number = cl_map_get(&archive->communicator_numbers, communicator);
    if (!number)
        return OTF2_NO_RANK;
    const otf2_communicator *sides = &archive->communicators.items[number];
    number = cl_map_get(&archive->group_numbers, sides->group);
    if (cl_map_get(&archive->ranks, otf2_pair(number, node)))
        number = cl_map_get(&archive->group_numbers, sides->remote_group);
    if (!number)
        return OTF2_NO_RANK;
    const otf2_group *group = &archive->groups.items[number];
    if (group->is_self)
        return node;
    if (group->has_global_ranks)
        return node_in_world(archive, group->paradigm, rank);
    if (rank >= group->count)
        return OTF2_NO_RANK;
    return node_in_world(archive, group->paradigm, archive->members.items[group->first + rank]);
}

int otf2_read_definitions(otf2_archive *archive, cl_error *error)
{
    int status = otf2_with_reader(archive, NULL, read_all, archive, error);
    if (archive->failed)
        return cl_fail_memory(error);
    if (!archive->locations.count) {
        if (!status)
            (void)cl_fail_as(error, CL_DAMAGED, "it defines no thread or other location");
        cl_error_prefix(error, "with %s.def", archive->stem);
        return -1;
    }
    if (status)
        cl_warn(&archive->warnings, "damaged_definitions", 1,
                "%s.def: %s; the definitions before the damage are used", archive->stem,
                error->message);
    if (!archive->ticks_per_second) {
        cl_warn(&archive->warnings, "unknown_clock", 1,
                "%s.def: it does not give the clock's rate; a tick is taken as 1 ns",
                archive->stem);
        archive->ticks_per_second = 1000000000;
    }
    find_roles_by_name(archive);
    give_nodes(archive);
    if (!archive->failed)
        index_ranks(archive);
    return archive->failed ? cl_fail_memory(error) : 0;
}
#endif
