/* logs.h: a small log, read by its format into a part, without the builder or a profile.
 * Use `TestSuite(name, .fini = log_forget);`. */
#ifndef CRITLINE_TESTS_UNIT_LOGS_H
#define CRITLINE_TESTS_UNIT_LOGS_H

#include "importer/formats.h"
#include "tests/unit/scratch.h"

/* What the last call of log_read found. */
extern const cl_format *log_format;
extern cl_log_header log_header;
extern cl_part log_part;

/* Tells the format by content, probes the log and reads it. A failure is in `test_error`. */
int log_read(const void *bytes, size_t size);
int log_read_text(const char *log);
void log_forget(void);

/* The part's items of a kind as "start-stop ", in the order in which they were added. */
const char *log_spans(cl_kind kind);

/* Each warning as "code count ". */
const char *warnings_text(const cl_warnings *warnings);

/* Cuts the log at each byte from `first` on. Each cut must be refused with a message, or be read.
 * Once one has been read, no longer one may be refused or have fewer items of the kind. */
void log_check_every_cut(const void *bytes, size_t first, size_t size, cl_kind kind);

#endif
