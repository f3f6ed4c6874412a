/* With STUB, a library that does nothing in MPI's names. With PLUGIN, a user of those names.
 * Otherwise a host that runs each plug-in it is given, with that one's libraries kept to itself. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *count, char ***words);
int MPI_Finalize(void);

#if defined STUB
int MPI_Init(int *count, char ***words)
{
    return count || words ? 0 : 41;
}

int MPI_Finalize(void)
{
    return 42;
}
#elif defined PLUGIN
/* An optimiser makes the last call a jump, so that it seems to come from the host. */
int main(void)
{
    printf("%d ", MPI_Init(NULL, NULL));
    return MPI_Finalize();
}
#else
int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        int (*run)(void) = (int (*)(void))dlsym(dlopen(words[i], RTLD_NOW | RTLD_LOCAL), "main");
        printf("%d\n", run());
    }
    return 0;
}
#endif
