/* Takes a call from its entry point to the wrappers, and writes its records. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "recorder/modules.h"
#include "recorder/mpi/entries.h"

/* What a call returns if no library defines it. Any result but 0 is an error in every MPI. */
enum { NO_SUCH_CALL = -1 };

static pthread_once_t wrapper_sought = PTHREAD_ONCE_INIT;
static rec_mpi_wrapper *_Atomic wrapper;

/* The Fortran binding that a thread is in, if its mark is alive. */
typedef struct {
    uint64_t code; /* where the program called it */
    const volatile uint64_t *mark;
} fortran_call;

static _Thread_local fortran_call fortran __attribute__((tls_model("initial-exec")));

/* The plug-in whose MPI this thread called last, or NULL. */
static _Thread_local void *latest_scope __attribute__((tls_model("initial-exec")));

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
    volatile uint64_t mark = REC_FRAME_MARK;
    rec_self.mpi_mark = &mark;
    rec_set_busy(true);
    int result = call_with_words(call->real, call->arguments);
    rec_set_busy(false);
    rec_self.mpi_mark = NULL;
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

/* Two threads may add the same binding at once, which does no harm. */
static __attribute__((noinline)) rec_mpi_binding add_binding(rec_mpi_entry *entry, uint64_t code)
{
    int saved = errno;
    rec_mpi_binding found = rec_mpi_bind(entry->symbol, code, latest_scope);
    rec_mpi_binding *kept = found.real ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = found;
        kept->next = entry->bindings;
        while (!atomic_compare_exchange_weak(&entry->bindings, &kept->next, kept))
            continue;
    }
    errno = saved;
    return found;
}

static inline rec_mpi_binding binding_of(rec_mpi_entry *entry, uint64_t code)
{
    const rec_mpi_binding *known = entry->bindings;
    while (known && (code < known->low || code >= known->high ||
                     (known->is_guessed && known->likely_scope != latest_scope)))
        known = known->next;
    rec_mpi_binding binding = known ? *known : add_binding(entry, code);
    latest_scope = binding.scope;
    return binding;
}

int rec_mpi_enter(rec_mpi_entry *entry, rec_word *arguments, uint64_t code)
{
    rec_mpi_binding binding = binding_of(entry, code);
    if (!binding.real)
        return NO_SUCH_CALL;
    if (!binding.is_recorded || rec_is_busy())
        return call_with_words(binding.real, arguments);
    if (!wrapper)
        pthread_once(&wrapper_sought, seek_wrapper);
    if (!rec_is_frame_alive(fortran.mark))
        fortran.mark = NULL;
    rec_mpi_call call = {arguments, binding.real, fortran.mark ? fortran.code : code,
                         .number = entry->number, .has_large_counts = entry->has_large_counts};
    return wrapper(&call);
}

int rec_mpi_enter_fortran(rec_mpi_entry *entry, rec_word *arguments, uint64_t code)
{
    void *real = binding_of(entry, code).real;
    if (!real)
        return NO_SUCH_CALL;
    volatile uint64_t mark = REC_FRAME_MARK;
    if (fortran.mark != &mark && rec_is_frame_alive(fortran.mark))
        return call_with_words(real, arguments);
    fortran = (fortran_call){code, &mark};
    int result = call_with_words(real, arguments);
    fortran.mark = NULL;
    return result;
}
