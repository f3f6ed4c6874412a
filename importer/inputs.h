/* inputs.h: the inside of cl_inputs. */
#ifndef CRITLINE_IMPORTER_INPUTS_H
#define CRITLINE_IMPORTER_INPUTS_H

#include "importer/containers/containers.h"
#include "importer/formats.h"
#include "importer/import.h"

typedef struct {
    const char *path;
    int64_t size;
    const cl_format *format;
    cl_log_header header;
    bool supplements;  /* with or without being a log of its own */
    bool needs_export; /* it is no log, but its own tool can make one of it */
} cl_log;

struct cl_inputs {
    cl_paths paths;
    cl_paths members;    /* the further files of archives */
    CL_VEC(cl_log) logs; /* the readable ones, one for each node, in order of node */
    CL_VEC(cl_log) supplements;
    cl_warnings warnings;
    cl_containers *containers; /* which some of the files may have been unpacked from; or NULL */
    bool is_forced; /* the user says that they are of one run, whatever they say themselves */
};

/* The format's name, and the nodes, sizes, releases and starts that logs state, can each show that
 * two are of different runs. If so, this gives the reason, which does not name them. */
bool cl_logs_clash(const cl_log *first, const cl_log *second, cl_error *reason);

/* Whether two logs are the same, though one may be packed or cut. */
bool cl_logs_are_copies(const cl_log *first, const cl_log *second);

/* Drops second copies of a log, and fails if the rest are not of one run. */
int cl_inputs_check_run(cl_inputs *inputs, cl_error *error);

/* Loads the files of a bundle, and lists their processes as the logs of `nodes`, which borrow the
 * paths. Set the bundle's `workers` and `progress`, and leave the rest as zeros. */
int cl_inputs_unbundle(const cl_inputs *files, cl_bundle *bundle, cl_inputs *nodes,
                       cl_error *error);

#endif
