/* log.h: this process's log. Each thread writes into its own chunk of a shared mapping of the file,
 * so nothing is locked, and what is written outlives a crash. The file appears with the first
 * record. Nothing here changes errno, prints, or keeps a descriptor open. */
#ifndef CRITLINE_RECORDER_LOG_H
#define CRITLINE_RECORDER_LOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "recorder/layout.h"
#include "recorder/scheduling.h"

#define REC_EXPORT __attribute__((visibility("default")))

enum { REC_RECENT_MODULES = 16, REC_RECENT_FILES = 16 };

typedef struct {
    uint64_t *at;
    uint64_t *end;
    cl_rec_chunk *chunk;
    uint32_t chunk_size; /* of the latest */
    uint32_t number;     /* from 1; 0 before its first chunk */
    volatile bool busy;  /* in the recorder or in MPI, where further events are dropped */
    const volatile uint64_t *mpi_mark; /* in the frame that called MPI, if that is why it is busy */
    rec_sampler sampler;
    uint64_t last_id;
    const struct rec_module *module;                     /* of the latest address */
    const struct rec_module *logged[REC_RECENT_MODULES]; /* a ring */
    unsigned logged_count;
    const char *files[REC_RECENT_FILES]; /* a ring of those that ranges were pushed in */
    unsigned file_count;
} rec_thread;

extern _Thread_local rec_thread rec_self __attribute__((tls_model("initial-exec")));

/* An exception or a longjmp may leave a call of MPI without its returning. So the frame that makes
 * the call holds this mark. The frame is gone if the stack is back above it, or has overwritten it.
 */
#define REC_FRAME_MARK UINT64_C(0x6d61726b6d706921)

static inline bool rec_is_frame_alive(const volatile uint64_t *mark)
{
    return mark && (uintptr_t)__builtin_frame_address(0) < (uintptr_t)mark &&
           *mark == REC_FRAME_MARK;
}

/* For a busy thread. Returns true, and frees it, if it has left MPI in that way. */
bool rec_recover_from_jump(void);

static inline bool rec_is_busy(void)
{
    return rec_self.busy && !rec_recover_from_jump();
}

/* A signal handler must see this change in order with the writes around it. */
static inline void rec_set_busy(bool is_busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    rec_self.busy = is_busy;
    atomic_signal_fence(memory_order_seq_cst);
}

/* Where logs go, or NULL if this process is not being recorded. */
const char *rec_folder(void);

/* A record of `count` words, which may be none. */
void rec_write(cl_rec_type type, unsigned kind, uint32_t flags, const uint64_t *words,
               size_t count);

/* The same with a given time. Returns where the words lie, or NULL. They may be changed until the
 * thread's next record. */
uint64_t *rec_write_at(int64_t time, cl_rec_type type, unsigned kind, const uint64_t *words,
                       size_t count);

/* A record of `fixed_size` bytes, a multiple of 8, and then a text of at most PATH_MAX. */
void rec_write_text(cl_rec_type type, const void *fixed, size_t fixed_size, const char *text,
                    size_t length);

/* Unique in the process, and never 0. */
uint64_t rec_new_id(void);

/* Sets one of the header's `troubles`. */
void rec_note_trouble(uint32_t trouble);
void rec_note_other_mpi(const char *library);

#endif
