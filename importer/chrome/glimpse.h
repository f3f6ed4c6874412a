/* glimpse.h: what the two ends of a trace say of its place in a job: its rank, its process, and
 * when it was written. The events between are not parsed. */
#ifndef CRITLINE_IMPORTER_CHROME_GLIMPSE_H
#define CRITLINE_IMPORTER_CHROME_GLIMPSE_H

#include "importer/chrome/parser.h"
#include "importer/formats.h"

/* What the first events have shown. It starts as zeros. */
typedef struct {
    uint64_t identity;
    uint64_t process;
    int64_t last_time, last_length; /* of the event that ends last, in ns */
} chrome_glimpse;

/* Whether the file starts as PyTorch's traces do, some of which give their rank at their end. */
bool chrome_may_hide_rank(cl_stream *stream);

void chrome_glimpse_event(chrome_glimpse *glimpse, const chrome_event *event);

/* The header must have its `origin` and `base`. */
void chrome_glimpse_finish(const chrome_glimpse *glimpse, const chrome_parser *parser,
                           cl_log_header *header);

/* The format's `probe_end`. Only a packed file has to be read through. */
void chrome_probe_end(const char *path, bool only_if_quick, cl_log_header *header);

#endif
