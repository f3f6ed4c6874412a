/* formats.h: what the importer needs of a log format. A format is a folder and a row in formats.c.
 */
#ifndef CRITLINE_IMPORTER_FORMATS_H
#define CRITLINE_IMPORTER_FORMATS_H

#include "base/stream.h"
#include "importer/builder/build.h"

/* What the start of a log says about its place in a run. Zero is unknown, `node` aside. */
typedef struct {
    int64_t node;
    int64_t node_count;
    int64_t zero_time; /* on the wall clock, in ns */
    int64_t origin;    /* its first time, if its clock does not start with the run */
    int64_t base;      /* what its logged times count from, if it says; part of `origin` */
    uint64_t host;     /* this and the next two are hashes */
    uint64_t writer;   /* the same in all logs of a run */
    uint64_t identity; /* the same only in copies of one log */
    size_t member;     /* of a bundle's process: the format's own number for it */
    bool movable;      /* `node` is only a wish, or -1: the log takes a free number if it must */
    bool cut;          /* it ends before it has said all this, and so before any timing */

    /* Only movable logs need the rest, which tells whether two of them are of one job. */
    int64_t job_size;
    int64_t start, stop; /* of what was seen of its events, on its own clock */
    uint64_t process;    /* a hash of its pid */
    bool is_partial;     /* `probe_end` would tell more */
    bool may_hide_rank;  /* and that may well include its rank */
    bool is_named_rank;  /* only its path gives `node` */
} cl_log_header;

typedef CL_VEC(char *) cl_paths;

typedef struct {
    int64_t node_count;
    int64_t origin;
    uint64_t identity;
    cl_paths *files; /* takes those that it reads besides the anchor, present or not */
} cl_archive_listing;

/* A format in which one file, the anchor, stands for further files and for many nodes. Messages
 * need not name the anchor. The nodes are read from what `load` leaves, on any thread. */
typedef struct {
    int (*list)(const char *anchor, cl_archive_listing *listing, cl_error *error);
    int (*load)(const char *anchor, cl_progress *progress, void **loaded, cl_warnings *warnings,
                cl_error *error);
    int (*read)(const void *loaded, cl_part *part, cl_error *error);
    void (*free)(void *loaded); /* also after a failure; it accepts NULL */
} cl_archive_format;

typedef struct {
    size_t file; /* its place in `paths` */
    cl_log_header header;
} cl_bundle_node;

/* A run's files, in a format in which each holds any number of processes. */
typedef struct {
    const char *const *paths; /* the strings outlast the import, and the list only `load` */
    size_t count;
    int64_t size; /* of them all */
    cl_workers *workers;
    cl_progress *progress;
    cl_warnings *warnings;
    void *loaded; /* `load` sets this and the next */
    CL_VEC(cl_bundle_node) nodes;
} cl_bundle;

/* Only reading such a file whole tells its processes, so that is left to the import. */
typedef struct {
    /* Quick. `node` is the lowest rank in the file. The message need not name the file. */
    int (*check)(const char *path, cl_log_header *header, cl_error *error);

    int (*load)(cl_bundle *bundle, cl_error *error); /* it lists at least one node, or fails */
    int (*read)(void *loaded, size_t member, cl_part *part, cl_error *error); /* on any thread */
    void (*free)(void *loaded); /* also after a failure; it accepts NULL */
} cl_bundle_format;

typedef struct {
    const char *name;      /* in the `profile` table */
    const char *title;     /* for messages */
    const char *why_empty; /* the usual reason that its logs hold no timings, or NULL */

    /* Whether a file that starts so, after unpacking, is meant to be of this format. */
    bool (*sniff)(const uint8_t *bytes, size_t size);
    bool sniffs_loosely; /* so a file that fails the probe may be no log at all */

    /* Both start at the beginning of the stream. Their messages need not name the file. `read`
     * fails only for want of memory; damage is a warning of the part. */
    int (*probe)(cl_stream *stream, cl_log_header *header, cl_error *error);
    int (*read)(cl_stream *stream, cl_part *part, cl_error *error);

    cl_describer *describe_name;
    cl_describer *describe_attributes;

    /* Either may stand in place of `probe` and `read`. */
    const cl_archive_format *archive;
    const cl_bundle_format *bundle;

    /* Completes a partial header as far as it can. With `only_if_quick`, it leaves the header
     * partial if a large file would have to be unpacked. */
    void (*probe_end)(const char *path, bool only_if_quick, cl_log_header *header);
} cl_format;

/* Logs of another sort, which have no timings but add to a run's. They are all read first, into one
 * cl_supplements that starts as NULL, and every part is given that. */
typedef struct {
    const char *alone; /* what to say of one that comes without a run */

    /* It looks as far ahead as it needs, and leaves the stream where it was. */
    bool (*sniff)(cl_stream *stream);

    /* Fails only for want of memory. `path` must outlive `all`. */
    int (*read)(cl_stream *stream, const char *path, cl_supplements **all, cl_warnings *warnings,
                cl_error *error);
    void (*free)(cl_supplements *all);
} cl_supplement_format;

extern const cl_supplement_format *const cl_supplement;

bool cl_format_takes_supplements(const cl_format *format);

/* The format of a file that starts so, or NULL. */
enum { CL_SNIFF_SIZE = 64 << 10 }; /* a text log may open with other output */
const cl_format *cl_format_sniff(const uint8_t *bytes, size_t size);

/* Appends the formats' titles, as a list in a sentence. */
void cl_formats_list(cl_buffer *out);

#endif
