/* What a log says about its run as a whole. See schema/traits.h. */
#include "importer/legion/reader.h"

const char lg_why_empty[] = "a Legion run that is killed leaves them only with -lg:prof_footprint";

/* Legion and PRealm both stand on Realm, and write the same records. */
static const cl_trait of_realm[] = {
    {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_WORKERS},
    {CL_TRAIT_BACKGROUND, LG_OUTSIDE_THREAD, .kind = CL_KIND_TASK},
    {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_TASK},
    {CL_TRAIT_SERVICE_GROUP, .value = "Utility"},
    {CL_TRAIT_SERVICE_GROUP, .value = "I/O"},
    {CL_TRAIT_SERVICE_GROUP, .value = "Channels"},
    {CL_TRAIT_MAIN_GROUP, .value = "GPU device"},
    {CL_TRAIT_MAIN_GROUP, .value = "CPU"},
};

static const cl_trait of_legion[] = {
    {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_MAPPED_TASKS},
    {CL_TRAIT_REPLAY, "Replay Physical Trace", .kind = CL_KIND_META_TASK},
    {CL_TRAIT_TASK_MAPPING, "map_task", .kind = CL_KIND_MAPPER_CALL},
    {CL_TRAIT_REPLAYABLE, "Mapping", .kind = CL_KIND_META_TASK, .is_part = true},
    {CL_TRAIT_REPLAYABLE, "Dependence Analysis", .kind = CL_KIND_META_TASK, .is_part = true},
    {CL_TRAIT_REPLAYABLE, "Physical Analysis", .kind = CL_KIND_META_TASK, .is_part = true},
    {CL_TRAIT_REPLAYABLE, "Scheduler", .kind = CL_KIND_META_TASK, .is_part = true},
    {CL_TRAIT_TRACE_BOUND, "Trace Begin", .kind = CL_KIND_META_TASK},
    {CL_TRAIT_TRACE_BOUND, "Trace Recurrent", .kind = CL_KIND_META_TASK},
    {CL_TRAIT_TRACE_BOUND, "Trace Complete", .kind = CL_KIND_META_TASK},
    {CL_TRAIT_LOGGING_ADVICE,
     .value = "Give critline every node's log, from a recent Legion with event records on, and add "
              "-lg:prof_all_critical_arrivals if the program uses barriers."},
};

/* Legion gives such a task and its variant the same name. PRealm names only the variant, and files
 * it under Realm's task 0, so the task may have any name. */
static void declare_outside_threads(lg_reader *reader)
{
    const cl_dictionary *names = &reader->part->dictionary;
    for (size_t i = 0; i < reader->implicit_tasks.count; i++) {
        uint64_t task = (uint64_t)reader->implicit_tasks.items[i].key;
        uint64_t variant = (uint64_t)reader->implicit_tasks.items[i].value;
        const char *name = cl_dictionary_get(names, (cl_term){LG_TASK, task, 0}).text;
        if (name && lg_is_outside_thread(
                        cl_dictionary_get(names, (cl_term){LG_VARIANT, task, variant}).text))
            cl_part_declare(reader->part,
                            &(cl_trait){CL_TRAIT_BACKGROUND, name, .kind = CL_KIND_TASK}, 1);
    }
}

void lg_declare_traits(lg_reader *reader)
{
    cl_part_declare(reader->part, of_realm, CL_COUNT(of_realm));
    if (reader->has_legion_records)
        cl_part_declare(reader->part, of_legion, CL_COUNT(of_legion));
    if (reader->has_outside_processor)
        cl_part_declare(reader->part,
                        &(cl_trait){CL_TRAIT_SERVICE_GROUP, .value = LG_OUTSIDE_GROUP}, 1);
    if (reader->part->events.count > 1)
        cl_part_declare(reader->part,
                        &(cl_trait){CL_TRAIT_VISIBLE_WAITS, .value = CL_WAITS_FOR_ANYTHING}, 1);
    declare_outside_threads(reader);
}
