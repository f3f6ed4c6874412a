/* file_names.h: what the name of a log's file says. It is the last resort, after the content. */
#ifndef CRITLINE_IMPORTER_RUNS_FILE_NAMES_H
#define CRITLINE_IMPORTER_RUNS_FILE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What follows the last slash. */
const char *cl_file_name(const char *path);

/* The length of a name without an ending such as .gz. */
size_t cl_unpacked_name_length(const char *name);

/* The length of a name without any of the endings that logs have, as in .pt.trace.json.gz. */
size_t cl_stem_length(const char *name);

/* Whether a stem is one that a tool gives to every run, such as prof_0 or traces. */
bool cl_stem_says_nothing(const char *stem, size_t length);

/* The rank in tp1_rank10.json, rank-3.sqlite or rank3/trace.json, or -1. A number without that word
 * may be a pid, a step or a host's. */
int64_t cl_rank_in_path(const char *path);

/* The same for a file's name alone. */
int64_t cl_rank_in_name(const char *name);

/* A hash of a stem without its rank, which is the same for step5_rank0 and step5_rank1, or for
 * step5_0 and step5_1. It is never 0. */
uint64_t cl_name_pattern(const char *name, int64_t rank);

/* The rank of a folder whose whole name is like rank3, or -1. */
int64_t cl_rank_of_folder(const char *name, size_t length);

#endif
