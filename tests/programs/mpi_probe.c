/* Uses MPI only if it has one. It is built as a program and as a plug-in. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#include "recorder/critline.h"

extern int MPI_Init(int *, char ***) __attribute__((weak));
extern int MPI_Finalize(void) __attribute__((weak));

static int had_mpi_early;

static __attribute__((constructor)) void probe_early(void)
{
    had_mpi_early = MPI_Init != NULL;
}

int main(void)
{
    critline_push("probe");
    printf("%d %d %d\n", had_mpi_early, MPI_Init != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
    if (MPI_Init && MPI_Init(NULL, NULL) == 0)
        MPI_Finalize();
    critline_pop();
    return 0;
}
