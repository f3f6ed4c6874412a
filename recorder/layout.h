/* layout.h: the recorder's log, which docs/recording.md describes. It includes nothing of the
 * project, so that the recorder and its reader can share it.
 * A log is a header and then chunks, each a whole number of units. A chunk belongs to one thread
 * and holds records up to its end or a zero word. Numbers are in the writer's byte order. */
#ifndef CRITLINE_RECORDER_LAYOUT_H
#define CRITLINE_RECORDER_LAYOUT_H

#include <stdint.h>

#define CL_REC_MAGIC "critline record\n"
#define CL_REC_LOG_NAME "%s/process-%u.crl" /* of a folder and a node */
#define CL_REC_FOLDER_VARIABLE "CRITLINE_RECORD_DIR"

/* In the folder, if only some functions are wanted. Each rule is a line: a sign, and a name or a
 * pattern. The last that matches decides. */
#define CL_REC_RULES_NAME ".selection"
enum { CL_REC_RULE_NAME = '=', CL_REC_RULE_INCLUDE = '+', CL_REC_RULE_EXCLUDE = '-' };

enum {
    CL_REC_VERSION = 2, /* version 1 is the same, but has no event past 30 or type past 65 */
    CL_REC_UNIT = 4096,
    CL_REC_LARGEST_CHUNK = 1 << 20,
    CL_REC_CHUNK_MARK = 0x6b6e6863,
    CL_REC_LONGEST_LABEL = 255,
};

/* Why a log lacks something. */
enum {
    CL_REC_STOPPED = 1 << 0,     /* `stop_errno` says why */
    CL_REC_LIBGOMP = 1 << 1,     /* the OpenMP runtime has no tool interface */
    CL_REC_OLD_LIBOMP = 1 << 2,  /* it refused the device callbacks */
    CL_REC_PATH_TRAP = 1 << 3,   /* libomptarget did not find libomp.so */
    CL_REC_NO_OMPT = 1 << 4,     /* the recorder was built without it */
    CL_REC_NOT_STARTED = 1 << 5, /* the program has a tool of its own */
    CL_REC_OTHER_MPI = 1 << 6,   /* there are no wrappers for `mpi_library` */
};

typedef struct {
    char magic[16];
    uint32_t version;
    uint32_t node;
    int32_t rank;   /* or -1 */
    uint32_t ranks; /* or 0 */
    int64_t pid;
    int64_t start;      /* on CLOCK_MONOTONIC, in ns, as all times are */
    int64_t end;        /* 0 unless the process ended through exit() */
    int64_t wall_ahead; /* CLOCK_REALTIME less CLOCK_MONOTONIC */
    uint32_t troubles;
    int32_t stop_errno;
    char host[72];
    char program[256];
    char mpi_library[64];
    int64_t last_seen; /* when `critline record` last found the process alive, or 0 */
} cl_rec_header;

typedef struct {
    uint32_t mark;
    uint32_t size; /* with this */
    uint32_t thread;
    uint32_t unused;
} cl_rec_chunk;

/* The first word of a record. The second is its time. It is stored last, so a record is either
 * whole or absent. */
typedef union {
    struct {
        uint8_t type;
        uint8_t kind;
        uint16_t words; /* in the whole record */
        uint32_t flags;
    } is;
    uint64_t word;
} cl_rec_head;

/* The words of an event after its time. Those at the end are left out if it has no use for them. */
enum { CL_REC_CODE, CL_REC_ID, CL_REC_OTHER, CL_REC_AMOUNT, CL_REC_DEVICES, CL_REC_FIELDS };

/* The numbers are part of the format. importer/openmp/events.h says which fields each uses. */
#define CL_REC_EVENTS(X)     \
    X(THREAD_BEGIN, 1)       \
    X(THREAD_END, 2)         \
    X(PARALLEL_BEGIN, 3)     \
    X(PARALLEL_END, 4)       \
    X(IMPLICIT_BEGIN, 5)     \
    X(IMPLICIT_END, 6)       \
    X(WORK_BEGIN, 7)         \
    X(WORK_END, 8)           \
    X(MASKED_BEGIN, 9)       \
    X(MASKED_END, 10)        \
    X(SYNC_BEGIN, 11)        \
    X(SYNC_END, 12)          \
    X(WAIT_BEGIN, 13)        \
    X(WAIT_END, 14)          \
    X(TASK_CREATE, 15)       \
    X(DEPENDENCE, 16)        \
    X(TASK_DEPENDENCE, 17)   \
    X(TASK_SCHEDULE, 18)     \
    X(MUTEX_ACQUIRE, 19)     \
    X(MUTEX_ACQUIRED, 20)    \
    X(MUTEX_RELEASED, 21)    \
    X(TARGET_BEGIN, 22)      \
    X(TARGET_END, 23)        \
    X(DATA_BEGIN, 24)        \
    X(DATA_END, 25)          \
    X(SUBMIT_BEGIN, 26)      \
    X(SUBMIT_END, 27)        \
    X(RANGE_POP, 28)         \
    X(FUNCTION_ENTER, 29)    \
    X(FUNCTION_EXIT, 30)     \
    X(THREAD_WAIT_BEGIN, 31) \
    X(THREAD_WAIT_END, 32)   \
    X(EXIT, 33)

#define CL_REC_TYPE(name, number) CL_REC_##name = (number),
typedef enum {
    CL_REC_EVENTS(CL_REC_TYPE) /* and these: */
    CL_REC_RANGE_PUSH = 64,    /* `flags` bytes of label */
    CL_REC_MODULE = 65,        /* a cl_rec_module, then `flags` bytes of path */
    CL_REC_SCHEDULING = 66,    /* the fields below */
    CL_REC_MPI_BEGIN = 67,     /* `kind` is the call's number in mpi/calls.h; the fields below */
    CL_REC_MPI_END = 68,       /* `flags` is 1 if the call failed and did nothing */
    CL_REC_MPI_NOTE = 69,      /* `kind` is a cl_rec_mpi_sort; a cl_rec_mpi_note; its time is 0 */
    CL_REC_MPI_POLLS = 70,     /* polls in a row that found nothing; `kind` is the first's number */
    CL_REC_RANGE_FILE = 71,    /* a cl_rec_range_place with no line, then `flags` bytes of path */
    CL_REC_RANGE_PUSH_AT = 72, /* a cl_rec_range_place, then `flags` bytes of label */
} cl_rec_type;

/* Where a range is pushed. Each thread numbers the files for itself, and may use a number again. */
typedef struct {
    uint32_t file;
    int32_t line;
} cl_rec_range_place;

/* The fields of an MPI call's begin. Only a poll that ends a loop of them has the last two. */
enum {
    CL_REC_MPI_CODE,
    CL_REC_MPI_COMMUNICATOR,
    CL_REC_MPI_SPIN_START,
    CL_REC_MPI_POLL_COUNT,
    CL_REC_MPI_FIELDS
};

/* The fields of a loop of polls. Its spin is the last of them that had no work in between. */
enum {
    CL_REC_POLLS_CODE,
    CL_REC_POLLS,
    CL_REC_POLLS_SHOWN, /* a cl_rec_shown_part */
    CL_REC_SPIN_START,
    CL_REC_SPIN_STOP,
    CL_REC_SPIN_POLLS,
    CL_REC_POLLS_FIELDS
};

/* Which part of a loop of polls is an interval of its own. */
typedef enum {
    CL_REC_SHOW_SPIN,
    CL_REC_SHOW_LEAD_UP, /* all before the spin, which is a part of the call that follows */
    CL_REC_SHOW_NOTHING,
} cl_rec_shown_part;

/* A fact about a thread's latest MPI call. Ranks are those of the call's communicator. If all
 * but the handle is 0, the record may end after that. */
typedef struct {
    uint64_t handle;
    int64_t size;
    int32_t peer;
    int32_t tag;
} cl_rec_mpi_note;

/* In place of a rank: a wildcard, MPI_PROC_NULL and MPI_ROOT. The first also serves for sizes. */
enum { CL_REC_MPI_UNSTATED = -1, CL_REC_MPI_NOBODY = -2, CL_REC_MPI_OWN_ROOT = -3 };

/* The numbers are part of the format. Each says which fields it uses. */
typedef enum {
    CL_REC_MPI_WORLD,      /* handle; size: the job; peer: this rank; tag: how many there are */
    CL_REC_MPI_SELF,       /* handle */
    CL_REC_MPI_SEND,       /* size, peer, tag */
    CL_REC_MPI_RECEIVE,    /* size, peer, tag */
    CL_REC_MPI_COLLECTIVE, /* size; peer: the root */
    CL_REC_MPI_STATUS,     /* of the message found; handle: a matched probe's */
    CL_REC_MPI_REQUEST,    /* handle: it will complete what the call posted */
    CL_REC_MPI_PERSISTENT, /* handle: each start of it posts what the call describes */
    CL_REC_MPI_GIVEN,      /* handle: the request or message that the call acts on */
    CL_REC_MPI_DONE,       /* handle: a request; the rest is its status, if it is a receive */
    CL_REC_MPI_CANCELLED,  /* the same, if the status says so */
    CL_REC_MPI_MEMBERS,    /* `size` ranks of the job, from `peer` on in steps of `tag` */
    CL_REC_MPI_REMOTE_MEMBERS,
    CL_REC_MPI_MADE,  /* handle: a communicator of those members; peer: this rank; tag */
    CL_REC_MPI_FREED, /* handle: a communicator */
    CL_REC_MPI_SIZE,  /* handle: the size that the call's first note left unstated */
    CL_REC_MPI_SORTS
} cl_rec_mpi_sort;

/* Totals since the thread began, which it samples now and then, just before an event. Only the
 * first is always there: the others are read if the thread has been off its core. */
enum {
    CL_REC_CPU_TIME,
    CL_REC_SLEEPS,      /* how often it gave up its core to wait for something */
    CL_REC_PREEMPTIONS, /* how often it lost its core while it could still run */
    CL_REC_QUEUED_TIME, /* how long it queued for a core; not every kernel says */
    CL_REC_SCHEDULING_FIELDS
};

/* A loaded program or library. A thread logs it before the first address that lies in it. */
typedef struct {
    uint64_t low;
    uint64_t high;
    uint64_t bias;    /* an address, less this, is the one in the file */
    int64_t modified; /* the file's time, in ns, to tell when it has been rebuilt */
} cl_rec_module;

#endif
