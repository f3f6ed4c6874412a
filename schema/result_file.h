/* result_file.h: the file that holds one run of a pass.
 * It is an SQLite database with a view for each table. Beneath the views, rows are integers, and
 * texts are numbers in a table of their own. A checksum of each page follows the last one, where
 * SQLite does not look. The checksums depend on the stamp and on the tables' columns too, so a file
 * that is stale or foreign looks just as a damaged one does. Each page is checked as it is read.
 * An open file belongs to one thread. So does a writer, but another may add the facts meanwhile. */
#ifndef CRITLINE_SCHEMA_RESULT_FILE_H
#define CRITLINE_SCHEMA_RESULT_FILE_H

#include "schema/result_table.h"

enum { CL_MAX_RESULT_TABLES = 12, CL_STAMP_SIZE = 256 };

/* What a file holds. */
typedef struct {
    char stamp[CL_STAMP_SIZE]; /* says what it was made from; it has no quotes */
    const cl_result_table *tables[CL_MAX_RESULT_TABLES];
    size_t table_count;
    const char *fact; /* the key under which `named_facts` shows cl_fact_table, or NULL */
} cl_result_layout;

/* A number about an interval. */
typedef struct {
    int64_t interval_id;
    int64_t value;
} cl_fact;

extern const cl_result_table cl_fact_table;

typedef struct cl_result_writer cl_result_writer;

/* Close the writer whether or not this succeeds. */
int cl_result_writer_open(const char *path, const cl_result_layout *layout,
                          cl_result_writer **writer, cl_error *error);

/* Appends a row, and copies its texts. A failure is kept for cl_result_writer_publish. */
void cl_result_writer_add(cl_result_writer *writer, const cl_result_table *table, const void *row);

/* Gives the file its name. It does not wait for the disk, since a torn file fails its checksums. */
int cl_result_writer_publish(cl_result_writer *writer, cl_error *error);

/* Deletes the file unless it was published. Accepts NULL. */
void cl_result_writer_close(cl_result_writer *writer);

typedef struct cl_result_file cl_result_file;

/* Fails unless the file has this layout. A small file is checked whole. */
int cl_result_file_open(const char *path, const cl_result_layout *layout, cl_result_file **file,
                        cl_error *error);

/* Accepts NULL. */
void cl_result_file_close(cl_result_file *file);

bool cl_result_files_are_one(const cl_result_file *first, const cl_result_file *second);

/* Reads the first row whose key is at least `key`. Returns 1, 0 if there is none, or -1, with
 * CL_DAMAGED for any fault of the file. Texts last until the file is closed. Rows near the last one
 * read from the same table cost the least. */
int cl_result_file_row(cl_result_file *file, const cl_result_table *table, int64_t key, void *row,
                       cl_error *error);

#endif
