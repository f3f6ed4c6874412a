/* ranks.h: what MPI launchers tell a process of its place. */
#ifndef CRITLINE_RECORDER_RANKS_H
#define CRITLINE_RECORDER_RANKS_H

#include <stdint.h>
#include <stdlib.h>

typedef struct {
    int32_t rank;   /* or -1 */
    uint32_t count; /* or 0 */
} cl_rec_rank;

/* -1 unless the variable holds a plausible number. */
static inline int32_t cl_rec_number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text && *text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number < 1 << 24 && !*end ? (int32_t)number : -1;
}

static inline cl_rec_rank cl_rec_own_rank(void)
{
    /* Slurm comes last: under mpirun, its variables are those of the launcher's daemon. */
    static const char *const launchers[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        int32_t rank = cl_rec_number_in(launchers[i][0]);
        int32_t count = cl_rec_number_in(launchers[i][1]);
        if (rank >= 0 && rank < count)
            return (cl_rec_rank){rank, (uint32_t)count};
    }
    return (cl_rec_rank){.rank = -1};
}

#endif
