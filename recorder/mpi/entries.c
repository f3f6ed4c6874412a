/* Stands in for MPI's entry points, in C and in Fortran.
 * Fortran's bindings convert their arguments and then call C, some by the names MPI_ and some by
 * PMPI_. So both of those are taken, and whichever comes first is logged. A Fortran entry point
 * only remembers where the program called it.
 * Each name has a version that is not the default. The loader binds a program's calls to such a
 * one, but dlsym passes over it, and so does not tell a program that it has an MPI. */
#include "recorder/mpi/entries.h"

#define WORDS_1(EACH) EACH(a)
#define WORDS_2(EACH) WORDS_1(EACH), EACH(b)
#define WORDS_3(EACH) WORDS_2(EACH), EACH(c)
#define WORDS_4(EACH) WORDS_3(EACH), EACH(d)
#define WORDS_5(EACH) WORDS_4(EACH), EACH(e)
#define WORDS_6(EACH) WORDS_5(EACH), EACH(f)
#define WORDS_7(EACH) WORDS_6(EACH), EACH(g)
#define WORDS_8(EACH) WORDS_7(EACH), EACH(h)
#define WORDS_9(EACH) WORDS_8(EACH), EACH(i)
#define WORDS_10(EACH) WORDS_9(EACH), EACH(j)
#define WORDS_11(EACH) WORDS_10(EACH), EACH(k)
#define WORDS_12(EACH) WORDS_11(EACH), EACH(l)
#define WORDS_13(EACH) WORDS_12(EACH), EACH(m)
#define WORDS_14(EACH) WORDS_13(EACH), EACH(n)

#define PARAMETER(name) rec_word name
#define ARGUMENT(name) name

#if __has_attribute(symver)
#define EXPORT_AS(symbol, count)                                                                  \
    REC_MPI_EXPORT __attribute__((symver(#symbol "@" REC_ENTRY_VERSION))) int rec_entry_##symbol( \
        WORDS_##count(PARAMETER));
#else
#define EXPORT_AS(symbol, count)                                     \
    REC_MPI_EXPORT int rec_entry_##symbol(WORDS_##count(PARAMETER)); \
    __asm__(".symver rec_entry_" #symbol ", " #symbol "@" REC_ENTRY_VERSION);
#endif

#define ENTRY(symbol, count, pass_on, number, has_large_counts)                 \
    EXPORT_AS(symbol, count)                                                    \
    int rec_entry_##symbol(WORDS_##count(PARAMETER))                            \
    {                                                                           \
        static rec_mpi_entry entry = {#symbol, number, has_large_counts, NULL}; \
        rec_word words[REC_MOST_ARGUMENTS] = {WORDS_##count(ARGUMENT)};         \
        return pass_on(&entry, words, (uintptr_t)__builtin_return_address(0));  \
    }

#define C_ENTRY(symbol, count, name, has_large_counts) \
    ENTRY(symbol, count, rec_mpi_enter, CL_MPI_CALL_##name, has_large_counts)
#define FORTRAN_ENTRY(symbol, count) ENTRY(symbol, count, rec_mpi_enter_fortran, 0, false)

#define CALL_ENTRIES(name, fortran, count, fortran_count, ...) \
    C_ENTRY(MPI_##name, count, name, false)                    \
    C_ENTRY(PMPI_##name, count, name, false)                   \
    FORTRAN_ENTRY(mpi_##fortran##_, fortran_count)             \
    FORTRAN_ENTRY(mpi_##fortran##_f08_, fortran_count)

#define DATA_ENTRIES(name, fortran, count, fortran_count, ...)     \
    CALL_ENTRIES(name, fortran, count, fortran_count, __VA_ARGS__) \
    C_ENTRY(MPI_##name##_c, count, name, true)                     \
    FORTRAN_ENTRY(mpi_##fortran##_f08ts_, fortran_count)           \
    FORTRAN_ENTRY(mpi_##fortran##_f08ts_large_, fortran_count)

#if REC_HAS_MPI_ENTRIES
CL_MPI_CALLS(CALL_ENTRIES, DATA_ENTRIES)
#endif
