#include <string.h>

#include "importer/recording/recording.h"

static const struct {
    uint32_t trouble;
    const char *code;
    const char *message;
} explanations[] = {
    {CL_REC_LIBGOMP, "no_ompt_libgomp",
     "it uses GCC's libgomp, which tells tools nothing, so no OpenMP events were recorded. Build "
     "it with clang -fopenmp; or, if it has no target constructs, install LLVM's libomp and "
     "record with --runtime llvm"},
    {CL_REC_OLD_LIBOMP, "no_device_events",
     "its libomp is too old to report target regions. Build and run it with LLVM 19 or later"},
    {CL_REC_PATH_TRAP, "no_device_events",
     "libomptarget did not reach libomp.so, so any target regions went unrecorded. Record with "
     "LD_LIBRARY_PATH=$(clang -print-resource-dir)/../.., naming the clang that built it"},
    {CL_REC_NO_OMPT, "recorder_without_ompt",
     "no OpenMP events were recorded, because critline was built without omp-tools.h. Install it "
     "(Debian's libomp-19-dev), then configure and build critline again"},
    {CL_REC_NOT_STARTED, "other_ompt_tool",
     "no OpenMP events were recorded: another library or the program defines ompt_start_tool, and "
     "a runtime starts only one tool. Link the program without it"},
};

void cl_recording_explain(const cl_rec_header *header, cl_warnings *warnings)
{
    int length = (int)strnlen(header->program, sizeof header->program);
    for (size_t i = 0; i < CL_COUNT(explanations); i++) {
        if (header->troubles & explanations[i].trouble)
            cl_warn(warnings, explanations[i].code, 1, "%.*s: %s", length, header->program,
                    explanations[i].message);
    }
    if (header->troubles & CL_REC_OTHER_MPI)
        cl_warn(warnings, "other_mpi", 1,
                "%.*s: its MPI (%.*s) is not one that this critline was built for, so its calls "
                "are timed but no rank is linked to another. If that MPI derives from MPICH or "
                "Open MPI, build critline again with MPICC set to its mpicc",
                length, header->program,
                (int)strnlen(header->mpi_library, sizeof header->mpi_library), header->mpi_library);
    if (header->troubles & CL_REC_STOPPED)
        cl_warn(warnings, "recording_stopped", 1,
                "%.*s: the recording stopped early and the program went on (%s). Put --logs where "
                "there is more room, or record less with --selection",
                length, header->program, strerror(header->stop_errno));
}
