/* Takes a call from its entry point to the wrappers, and writes its records. */
#include <pthread.h>

#include "recorder/modules.h"
#include "recorder/mpi/entries.h"
#include "recorder/mpi/libraries.h"

/* What a call returns if no library defines it. Any result but 0 is an error in every MPI. */
enum { NO_SUCH_CALL = -1 };

static pthread_once_t wrapper_sought = PTHREAD_ONCE_INIT;
static rec_mpi_wrapper *_Atomic wrapper;

/* Where the program called the Fortran binding that this thread is in, or 0. */
static _Thread_local uint64_t fortran_code __attribute__((tls_model("initial-exec")));

/* A function ignores the arguments that follow its own. */
static int call_with_words(void *function, const rec_word *w)
{
    typedef int widest(rec_word, rec_word, rec_word, rec_word, rec_word, rec_word, rec_word,
                       rec_word, rec_word, rec_word, rec_word, rec_word, rec_word, rec_word);
    return ((widest *)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                w[11], w[12], w[13]);
}

int critline_mpi_invoke(const rec_mpi_call *call)
{
    rec_self.busy = true;
    int result = call_with_words(call->real, call->arguments);
    rec_self.busy = false;
    return result;
}

void critline_mpi_begin(const rec_mpi_call *call, uint64_t communicator)
{
    (void)rec_module_of(call->code);
    rec_write(CL_REC_MPI_BEGIN, call->number, 0, (uint64_t[]){call->code, communicator}, 2);
}

void critline_mpi_end(bool has_failed)
{
    rec_write(CL_REC_MPI_END, 0, has_failed, NULL, 0);
}

/* Most of a record's cost is the kernel's, for the pages that it fills. So zeros are left off. */
void critline_mpi_note_words(cl_rec_mpi_sort sort, uint64_t handle, uint64_t size, uint64_t address)
{
    size_t count = size || address ? 3 : 1;
    rec_write_at(0, CL_REC_MPI_NOTE, sort, (uint64_t[]){handle, size, address}, count);
}

/* The arguments of an unknown MPI mean nothing here, but its calls can still be timed. */
static int wrap_unread(rec_mpi_call *call)
{
    if (rec_mpi_is_poll(call->number)) {
        int result = critline_mpi_poll(call);
        critline_mpi_poll_missed(call);
        return result;
    }
    critline_mpi_begin(call, 0);
    int result = critline_mpi_invoke(call);
    critline_mpi_end(false);
    return result;
}

static void seek_wrapper(void)
{
    rec_mpi_wrapper *found = rec_mpi_find_wrapper();
    wrapper = found ? found : wrap_unread;
}

static inline void *real_of(rec_mpi_entry *entry)
{
    if (!entry->real)
        entry->real = rec_mpi_find_real(entry->symbol);
    return entry->real;
}

int rec_mpi_enter(rec_mpi_entry *entry, rec_word *arguments, uint64_t code)
{
    rec_mpi_call call = {arguments, real_of(entry), fortran_code ? fortran_code : code,
                         .number = entry->number, .has_large_counts = entry->has_large_counts};
    if (!call.real)
        return NO_SUCH_CALL;
    if (rec_self.busy)
        return call_with_words(call.real, arguments);
    if (!wrapper)
        pthread_once(&wrapper_sought, seek_wrapper);
    return wrapper(&call);
}

int rec_mpi_enter_fortran(rec_mpi_entry *entry, rec_word *arguments, uint64_t code)
{
    void *real = real_of(entry);
    uint64_t outer = fortran_code;
    fortran_code = outer ? outer : code;
    int result = real ? call_with_words(real, arguments) : NO_SUCH_CALL;
    fortran_code = outer;
    return result;
}
