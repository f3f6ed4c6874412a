#include "recorder/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recorder/ranks.h"

enum { FIRST_CHUNK = 2 * CL_REC_UNIT, OWN_ID_BITS = 40, CLOCK_TRIES = 16 };
enum { SAMPLE_WORDS = 2 + CL_REC_SCHEDULING_FIELDS };

_Thread_local rec_thread rec_self __attribute__((tls_model("initial-exec")));

static pthread_once_t configured = PTHREAD_ONCE_INIT;
static char folder[PATH_MAX - 32]; /* with room for a log's name */
static pthread_key_t thread_end;
static size_t page_size;
static bool forked;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static char path[PATH_MAX];
static cl_rec_header *_Atomic header;
static _Atomic int64_t file_size;
static _Atomic uint32_t thread_count;
static atomic_bool stopped;

static void release_chunk(rec_thread *self)
{
    cl_rec_chunk *chunk = self->chunk;
    self->at = self->end = NULL;
    self->chunk = NULL;
    if (chunk)
        munmap(chunk, self->chunk_size);
}

/* A thread whose log lacks this end was still alive when the process ended. */
static void note_thread_end(void *thread)
{
    rec_thread *self = thread;
    if (self->chunk)
        rec_write(CL_REC_THREAD_END, 0, 0, NULL, 0);
    release_chunk(self);
}

/* The mappings are not inherited, so they only need forgetting. Ids go on from the parent's, since
 * the runtime still holds some of those. */
static void start_afresh_in_child(void)
{
    rec_self = (rec_thread){.number = rec_self.number, .last_id = rec_self.last_id};
    pthread_mutex_init(&opening, NULL);
    header = NULL;
    stopped = false;
    forked = true;
}

static void configure(void)
{
    const char *wanted = secure_getenv(CL_REC_FOLDER_VARIABLE);
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    if (wanted && strlen(wanted) < sizeof folder &&
        pthread_key_create(&thread_end, note_thread_end) == 0 &&
        pthread_atfork(NULL, NULL, start_afresh_in_child) == 0)
        memcpy(folder, wanted, strlen(wanted) + 1);
}

const char *rec_folder(void)
{
    pthread_once(&configured, configure);
    return *folder ? folder : NULL;
}

/* The space is claimed first: writing to a hole on a full disk would be a SIGBUS, and growing past
 * the limit on files a SIGXFSZ. NULL, with errno set, if it cannot be had. */
static void *map_piece(int fd, int64_t offset, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return NULL;
    }
    do
        errno = posix_fallocate(fd, offset, (off_t)size);
    while (errno == EINTR);
    if (errno)
        return NULL;
    void *piece = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    if (piece == MAP_FAILED)
        return NULL;
    madvise(piece, size, MADV_DONTFORK);
#ifdef MADV_POPULATE_WRITE
    madvise(piece, size, MADV_POPULATE_WRITE); /* cheaper than a fault for each page */
#endif
    return piece;
}

static int create_as(uint32_t node)
{
    snprintf(path, sizeof path, CL_REC_LOG_NAME, folder, node);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* A rank is the node of its number. Other processes take the first that is free after those. */
static int create_file(cl_rec_rank place, uint32_t *node)
{
    int fd = -1;
    if (place.rank >= 0 && !forked && (fd = create_as(*node = (uint32_t)place.rank)) >= 0)
        return fd;
    *node = place.count;
    while ((fd = create_as(*node)) < 0 && errno == EEXIST)
        ++*node;
    return fd;
}

/* All processes of a host must get the same answer, or a message could seem to arrive before it was
 * sent. The coarse clocks move together, once a tick, so between two ticks they give it exactly. */
static int64_t wall_clock_lead(void)
{
    int64_t lead = 0;
    int64_t least_error = INT64_MAX;
    for (int i = 0; i < CLOCK_TRIES && least_error; i++) {
        int64_t before = rec_read_clock(CLOCK_MONOTONIC_COARSE);
        int64_t wall = rec_read_clock(CLOCK_REALTIME_COARSE);
        int64_t error = rec_read_clock(CLOCK_MONOTONIC_COARSE) - before;
        if (error < least_error) {
            least_error = error;
            lead = wall - before - error / 2;
        }
    }
    return lead;
}

static cl_rec_header *create_log(void)
{
    cl_rec_rank place = cl_rec_own_rank();
    uint32_t node = 0;
    int fd = create_file(place, &node);
    if (fd < 0)
        return NULL;
    cl_rec_header *made = map_piece(fd, 0, page_size);
    close(fd);
    if (!made)
        return NULL;
    *made = (cl_rec_header){
        .version = CL_REC_VERSION,
        .node = node,
        .rank = forked ? -1 : place.rank,
        .ranks = place.count,
        .pid = getpid(),
        .start = rec_read_clock(CLOCK_MONOTONIC),
    };
    made->wall_ahead = wall_clock_lead();
    gethostname(made->host, sizeof made->host - 1);
    snprintf(made->program, sizeof made->program, "%s", program_invocation_short_name);
    memcpy(made->magic, CL_REC_MAGIC, sizeof made->magic);
    file_size = (int64_t)page_size;
    return made;
}

static bool open_log(void)
{
    if (header)
        return true;
    if (!rec_folder())
        stopped = true;
    pthread_mutex_lock(&opening);
    if (!header && !stopped)
        header = create_log();
    if (!header)
        stopped = true;
    pthread_mutex_unlock(&opening);
    return header != NULL;
}

void rec_note_trouble(uint32_t trouble)
{
    int saved = errno;
    if (open_log())
        __atomic_fetch_or(&header->troubles, trouble, __ATOMIC_RELAXED);
    errno = saved;
}

void rec_note_other_mpi(const char *library)
{
    rec_note_trouble(CL_REC_OTHER_MPI);
    if (header)
        snprintf(header->mpi_library, sizeof header->mpi_library, "%s", library);
}

static uint32_t own_number(void)
{
    if (!rec_self.number)
        rec_self.number = ++thread_count;
    return rec_self.number;
}

uint64_t rec_new_id(void)
{
    return (uint64_t)own_number() << OWN_ID_BITS | ++rec_self.last_id;
}

/* Chunks double, so that a brief thread costs little disk and a busy one few system calls. The file
 * is opened each time, because programs close descriptors that are not theirs. */
static void claim_chunk(rec_thread *self)
{
    size_t size = self->chunk_size ? 2 * self->chunk_size : FIRST_CHUNK;
    size = size > CL_REC_LARGEST_CHUNK ? CL_REC_LARGEST_CHUNK : size;
    size = size < page_size ? page_size : size;
    release_chunk(self);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    cl_rec_chunk *chunk = fd < 0 ? NULL : map_piece(fd, atomic_fetch_add(&file_size, size), size);
    if (chunk) {
        *chunk = (cl_rec_chunk){.size = (uint32_t)size, .thread = own_number()};
        __atomic_store_n(&chunk->mark, CL_REC_CHUNK_MARK, __ATOMIC_RELEASE);
        self->chunk = chunk;
        self->chunk_size = (uint32_t)size;
        self->at = (uint64_t *)(chunk + 1);
        self->end = (uint64_t *)chunk + size / sizeof *self->end;
        pthread_setspecific(thread_end, self);
    } else {
        header->stop_errno = errno;
        rec_note_trouble(CL_REC_STOPPED);
        stopped = true;
    }
    if (fd >= 0)
        close(fd);
}

static __attribute__((noinline)) bool renew_chunk(rec_thread *self)
{
    int saved = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (open_log())
        claim_chunk(self);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved;
    return !stopped;
}

bool rec_recover_from_jump(void)
{
    if (!rec_self.mpi_mark || rec_is_frame_alive(rec_self.mpi_mark))
        return false;
    rec_self.mpi_mark = NULL;
    rec_set_busy(false);
    return true;
}

/* Makes room for a sample and so many words more. Unless it fails, the thread is then busy. */
static inline bool enter_log(rec_thread *self, size_t words)
{
    if (rec_is_busy() || atomic_load_explicit(&stopped, memory_order_relaxed))
        return false;
    rec_set_busy(true);
    if ((size_t)(self->end - self->at) >= SAMPLE_WORDS + words || renew_chunk(self))
        return true;
    self->busy = false;
    return false;
}

static inline void publish_record(rec_thread *self, cl_rec_head head)
{
    __atomic_store_n(self->at, head.word, __ATOMIC_RELEASE);
    self->at += head.is.words;
}

/* Returns the sample's time. */
static __attribute__((noinline)) int64_t write_sample(rec_thread *self)
{
    int64_t time;
    size_t count = rec_sample_scheduling(&self->sampler, self->at + 2, &time);
    self->at[1] = (uint64_t)time;
    publish_record(self, (cl_rec_head){.is = {CL_REC_SCHEDULING, .words = 2 + count}});
    return time;
}

/* Room for a record, with its time filled in, or NULL. */
static inline uint64_t *begin_record(size_t words)
{
    rec_thread *self = &rec_self;
    if (!enter_log(self, words))
        return NULL;
    int64_t time = rec_read_clock(CLOCK_MONOTONIC);
    if (time >= self->sampler.next_due)
        time = write_sample(self);
    self->at[1] = (uint64_t)time;
    return self->at;
}

static inline void end_record(cl_rec_head head)
{
    publish_record(&rec_self, head);
    rec_set_busy(false);
}

void rec_write(cl_rec_type type, unsigned kind, uint32_t flags, const uint64_t *words, size_t count)
{
    uint64_t *record = begin_record(2 + count);
    if (!record)
        return;
    for (size_t i = 0; i < count; i++)
        record[2 + i] = words[i];
    end_record((cl_rec_head){.is = {type, kind, 2 + count, flags}});
}

uint64_t *rec_write_at(int64_t time, cl_rec_type type, unsigned kind, const uint64_t *words,
                       size_t count)
{
    if (!enter_log(&rec_self, 2 + count))
        return NULL;
    uint64_t *record = rec_self.at;
    record[1] = (uint64_t)time;
    for (size_t i = 0; i < count; i++)
        record[2 + i] = words[i];
    end_record((cl_rec_head){.is = {type, kind, 2 + count}});
    return record + 2;
}

void rec_write_text(cl_rec_type type, const void *fixed, size_t fixed_size, const char *text,
                    size_t length)
{
    size_t words = 2 + (fixed_size + length + 7) / 8;
    uint64_t *record = begin_record(words);
    if (!record)
        return;
    if (fixed_size)
        memcpy(record + 2, fixed, fixed_size);
    memcpy((char *)(record + 2) + fixed_size, text, length);
    end_record((cl_rec_head){.is = {type, 0, words, length}});
}

/* Before the program can change its environment or fork. */
static __attribute__((constructor)) void note_start(void)
{
    (void)rec_folder();
}

/* This runs in the thread that ends the process. A last sample covers what the thread has done
 * since its last event. */
static __attribute__((destructor)) void note_end(void)
{
    if (!header)
        return;
    if (rec_self.chunk) {
        rec_self.sampler.next_due = 1; /* long past */
        rec_write(CL_REC_EXIT, 0, 0, NULL, 0);
    }
    header->end = rec_read_clock(CLOCK_MONOTONIC);
}
