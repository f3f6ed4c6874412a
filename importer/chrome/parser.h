/* parser.h: gives a trace's events one at a time, whether they are in an object, in a list or on
 * bare lines. Damage is counted and skipped. */
#ifndef CRITLINE_IMPORTER_CHROME_PARSER_H
#define CRITLINE_IMPORTER_CHROME_PARSER_H

#include "importer/chrome/encoding.h"
#include "importer/chrome/mend.h"

/* Valid until the next event is read. */
typedef struct {
    cl_tidy ph, name, cat, pid, tid, ts, dur, args;
    cl_tidy id, id2, scope, bp, bind_id, flow_in, flow_out;
} chrome_event;

typedef enum {
    CHROME_AT_START,
    CHROME_IN_OBJECT,
    CHROME_IN_EVENTS,
    CHROME_AT_END,
} chrome_place;

/* What PyTorch says of a distributed job. */
typedef struct {
    int32_t rank;    /* or -1 */
    uint32_t size;   /* this and the next are 0 if they are unknown */
    uint32_t groups; /* of processes, with the group of all */
} chrome_job;

/* Whether it is known what the point in a time such as 1.234 means. */
typedef enum { CHROME_POINT_UNMET, CHROME_POINT_GUESSED, CHROME_POINT_KNOWN } chrome_point_state;

typedef struct {
    cl_stream *stream;
    const uint8_t *at; /* UTF-8: the stream's window, or `decoded` */
    const uint8_t *end;
    uint8_t *decoded; /* NULL unless the file is UTF-16 */
    bool big_endian;
    cl_buffer tidy; /* if it fails, the events end early */
    chrome_mender mender;
    int64_t mending_effort; /* in bytes looked at */
    chrome_point_state point;
    chrome_place place;
    bool in_object;         /* the events are those of `traceEvents` */
    bool in_array;          /* the events are in a list, not on bare lines */
    bool has_events;        /* a list of them was found */
    bool object_has_events; /* and that was in the object being read */
    bool after_comma;
    bool after_event;
    int64_t repairs[CHROME_REPAIR_COUNT];
    int64_t first_repair[CHROME_REPAIR_COUNT]; /* a rough offset, in unpacked bytes */

    /* What the keys around the events have said so far. */
    int64_t base_time; /* in ns, or 0 */
    chrome_job job;
    cl_buffer host;
} chrome_parser;

/* From the value of `distributedInfo`. */
chrome_job chrome_read_job(cl_tidy info);

/* Returns 0, or -1 if there is no memory. Close it either way. */
int chrome_parser_open(chrome_parser *parser, cl_stream *stream);
void chrome_parser_close(chrome_parser *parser);

/* False at the end. */
bool chrome_parser_next(chrome_parser *parser, chrome_event *event);

#endif
