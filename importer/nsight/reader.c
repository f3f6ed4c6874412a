#include "importer/nsight/reader.h"

#include "base/json.h"

static const cl_trait traits[] = {
    {CL_TRAIT_ITERATION, "ProfilerStep#", CL_KIND_RANGE, .is_part = true},
    {CL_TRAIT_INPUT, "enumerate(DataLoader)", CL_KIND_RANGE, .is_part = true, .at_start = true},
    {CL_TRAIT_BACKGROUND_GROUP, .value = NSIGHT_OTHER_THREADS},
    {CL_TRAIT_BACKGROUND_GROUP, .value = NSIGHT_BESIDE},
    {CL_TRAIT_BACKGROUND_GROUP, .value = NSIGHT_MIGRATIONS},
    {CL_TRAIT_FIRST_VIEW, .value = "stacked"},
    {CL_TRAIT_LOGGING_ADVICE,
     .value = "Put NVTX ranges around the program's own work, and profile with "
              "--trace=cuda,nvtx,osrt,mpi --cuda-event-trace=true --cuda-graph-trace=node."},
};

static void describe_node(nsight_reader *reader)
{
    reader->text.size = 0;
    cl_json_add_integer(&reader->text, "{\"pid\":", reader->process->pid);
    cl_buffer_add_text(&reader->text, "}");
    reader->part->details = cl_part_text(reader->part, cl_buffer_text(&reader->text));
}

static void warn_of_missing_names(nsight_reader *reader)
{
    const nsight_process *process = reader->process;
    int64_t count = 0;
    for (size_t i = 0; i < process->rows.count; i++) {
        const nsight_row *row = &process->rows.items[i];
        count += row->table != NSIGHT_NVTX && nsight_tables[row->table].label &&
                 !*nsight_name_of(reader, row);
    }
    if (count)
        cl_warn(&reader->part->warnings, "missing_name", count,
                "%s: the names of calls or kernels are not in the export, so their waits are not "
                "known",
                reader->part->source);
}

/* PyTorch's users get its own advice. */
static void declare_pytorch(nsight_reader *reader)
{
    static const cl_trait trait = {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_PYTORCH};
    if (reader->export->has_operators)
        cl_part_declare(reader->part, &trait, 1);
}

static void free_reader(nsight_reader *reader)
{
    for (size_t i = 0; i < reader->threads.count; i++) {
        cl_vec_free(&reader->threads.items[i].rows);
        cl_vec_free(&reader->threads.items[i].spans);
    }
    cl_vec_free(&reader->threads);
    cl_vec_free(&reader->items);
    cl_vec_free(&reader->row_items);
    cl_intern_free(&reader->style_keys);
    cl_vec_free(&reader->styles);
    cl_buffer_free(&reader->text);
    cl_map_free(&reader->context_devices);
    gpu_free(&reader->gpu);
}

void nsight_read_process(const nsight_run *run, nsight_node node, cl_part *part)
{
    static void (*const steps[])(nsight_reader *) = {
        describe_node,       warn_of_missing_names, declare_pytorch, nsight_add_threads,
        nsight_link_threads, nsight_add_devices,    nsight_add_mpi,  nsight_add_collective_kernels,
    };
    nsight_reader reader = {run, node.export, node.process, .part = part};
    int64_t later = part->own_origin ? part->own_origin - part->origin : 0;
    reader.shift = later < CL_MAX_TIME / 2 ? later : 0;
    part->outer_first = true;
    part->sides.clock = (uint64_t)(node.export - run->exports.items) + 1;

    /* A session may start and stop at any point of the run, and at another on each rank. */
    part->sides.is_window = true;
    cl_part_declare(part, traits, CL_COUNT(traits));
    part->failed |= cl_vec_resize(&reader.row_items, node.process->rows.count) != 0;
    for (size_t i = 0; i < CL_COUNT(steps) && !part->failed; i++)
        steps[i](&reader);
    free_reader(&reader);
}
