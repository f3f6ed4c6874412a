/* profile.h: an open profile file.
 * A cl_profile never changes, and threads share it. Opening one reads its header, nodes and
 * warnings. Everything is read through one descriptor, so what becomes of the name does not matter.
 * A cl_reader belongs to one thread at a time, and holds that thread's SQL connection and page
 * buffers (under 1 MiB). Close readers before their profile. The file is not trusted. */
#ifndef CRITLINE_SCHEMA_PROFILE_H
#define CRITLINE_SCHEMA_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/content_id.h"
#include "base/error.h"
#include "base/json.h"
#include "base/progress.h"
#include "schema/model.h"
#include "schema/traits.h"

enum { CL_FINGERPRINT_SIZE = 65, CL_IMPORT_DIGITS = 8 };

typedef enum { CL_CLOCK_ALIGNED, CL_CLOCK_RAW } cl_clock;

typedef struct {
    int64_t node;
    int64_t offset;          /* added to stored times to get shown ones; 0 with CL_CLOCK_RAW */
    uint32_t interval_count; /* its intervals have the indexes 1 to this */
    uint32_t tracked_count;  /* the first so many are on tracks; the rest are events */
} cl_node;

/* Something that was repaired, guessed or left out. */
typedef struct {
    char *code;
    int64_t count;
    char *message;
} cl_warning_row;

typedef struct {
    char *path;
    char *format; /* of the logs; it is only shown, and decisions go by `traits` */
    /* All three are hex, and they are the same in an unedited profile of today's format. */
    char stored_fingerprint[CL_FINGERPRINT_SIZE]; /* outlasts edits, so ids go by it */
    char fingerprint[CL_FINGERPRINT_SIZE];        /* what the API gives: each edit makes another */
    char content_key[CL_FINGERPRINT_SIZE]; /* for caches: differs whenever the content does */
    cl_content_id content_id; /* of its run; no edit, and no new import, makes another */
    bool knows_its_logs;      /* else it is older, or a cut, and the id follows from its own rows */
    bool is_edited;           /* SQLite has written to it, so it may differ from its copies */
    char import_id[CL_IMPORT_DIGITS + 1]; /* differs between profiles of a run whose ids may */
    cl_clock clock;
    int64_t origin;
    int64_t start; /* shown time */
    int64_t stop;
    int64_t interval_count;
    cl_node *nodes; /* in order of number */
    size_t node_count;
    cl_warning_row *warnings;
    size_t warning_count;
    cl_traits traits;
    struct cl_profile_file *file; /* private to schema/ */
} cl_profile;

typedef struct cl_reader cl_reader;

/* Whether the file starts as a profile does. Some logs are SQLite databases too. */
bool cl_profile_sniff(const char *path);

int cl_profile_open(const char *path, cl_clock clock, cl_profile **profile, cl_error *error);
void cl_profile_close(cl_profile *profile);

/* With these two, a child process reads the very file that its parent has open. Opening takes the
 * descriptor over, whether or not it succeeds. */
int cl_profile_descriptor(const cl_profile *profile);
int cl_profile_open_descriptor(int fd, const char *path, cl_clock clock, cl_profile **profile,
                               cl_error *error);

/* Fails with CL_PROFILE_CHANGED, from then on, once the open file has been written to. What was
 * read may then mix two runs, so call this after the work, before showing or storing it. It takes a
 * few microseconds. A profile whose name was deleted, or taken by another file, has not changed. */
int cl_profile_check_unchanged(const cl_profile *profile, cl_error *error);

/* Whether `path` still leads to the open file. */
bool cl_profile_has_its_name(const cl_profile *profile);

/* Copies the open file, whatever has become of its name. It fails if that was written to. */
int cl_profile_save_copy(const cl_profile *profile, const char *path, const cl_progress *progress,
                         cl_error *error);

/* NULL if the profile has no such node. */
const cl_node *cl_profile_node(const cl_profile *profile, int64_t node);

/* The clock offset of the node that an interval or track id belongs to. */
int64_t cl_profile_offset(const cl_profile *profile, int64_t id);

/* The warnings, as a list of {"code", "count", "message"}. */
json_t *cl_warnings_json(const cl_profile *profile);

int cl_reader_open(const cl_profile *profile, cl_reader **reader, cl_error *error);
void cl_reader_close(cl_reader *reader);
const cl_profile *cl_reader_profile(const cl_reader *reader);

/* The message of the import's warning with this code, or NULL. */
const char *cl_profile_warning(const cl_profile *profile, const char *code);

#endif
