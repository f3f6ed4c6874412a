/* loader.h: what is needed only while an export's tables are read. */
#ifndef CRITLINE_IMPORTER_NSIGHT_LOADER_H
#define CRITLINE_IMPORTER_NSIGHT_LOADER_H

#include "importer/nsight/export.h"

/* When memory runs out, functions return 0 or NULL and set `failed`. */
typedef struct {
    nsight_export *export;
    nsight_database database;
    nsight_table_id table; /* the one being read */
    cl_map process_places; /* plus 1, by id */
    cl_map wanted_strings; /* the export's strings, by their ids in StringIds */
    cl_map text_strings;   /* the same, by their texts, for those that stand in a row itself */
    cl_buffer scratch;
    bool failed;
} nsight_loader;

/* A scan that warns of whatever it could not read. */
void nsight_scan(nsight_loader *loader, const char *table, const char *columns, int needed,
                 nsight_visitor *visit);

/* The process of a globalPid or a globalTid, or NULL if no row has been of it. */
nsight_process *nsight_find_process(const nsight_loader *loader, int64_t global_id);

/* A string for an id of StringIds, or 0 for NSIGHT_NONE. nsight_load_strings gives it its text. */
uint32_t nsight_want_string(nsight_loader *loader, int64_t id);

/* A string for the text of an NVTX event, without the counters that make each one unique. */
uint32_t nsight_own_string(nsight_loader *loader, const char *text);
void nsight_load_strings(nsight_loader *loader);

/* The first must come before the timed tables, and the second after them. */
void nsight_load_session(nsight_loader *loader);
void nsight_load_identities(nsight_loader *loader);

/* The time from the session's start, or NSIGHT_NONE if it is absurd. */
int64_t nsight_session_time(const nsight_export *export, int64_t logged);

#endif
