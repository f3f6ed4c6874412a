/* json_scan.h: large JSON, read one value at a time without building a tree.
 * Producers bend the rules, so each value is copied out as "tidy" JSON: valid, with no spaces, and
 * with the usual faults repaired and counted. json_tidy.h reads that copy without checking it. */
#ifndef CRITLINE_BASE_JSON_SCAN_H
#define CRITLINE_BASE_JSON_SCAN_H

#include "base/json_tidy.h"

enum {
    CL_JSON_MAX_DEPTH = 64,
    CL_JSON_GROWTH = 6, /* the most bytes of copy for one byte of input */
    CL_JSON_SLACK = 32, /* the scan may write this far past the end of its copy */
};

typedef enum {
    CL_JSON_BAD_UTF8,
    CL_JSON_CONTROL_BYTE,
    CL_JSON_LONE_BACKSLASH,
    CL_JSON_NOT_A_NUMBER,
    CL_JSON_EXTRA_COMMA,
    CL_JSON_REPAIR_COUNT
} cl_json_repair;

typedef struct {
    const uint8_t *at; /* the input, which at least 16 zero bytes must follow */
    char *out;         /* has room for CL_JSON_GROWTH times the input, and CL_JSON_SLACK */
    bool too_deep;     /* the scan failed because of CL_JSON_MAX_DEPTH */
    uint32_t repairs[CL_JSON_REPAIR_COUNT];
} cl_json_scan;

static inline const uint8_t *cl_json_skip_space(const uint8_t *at)
{
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* These copy one value, or one key with its colon, and move `at` and `out` past it. On failure `at`
 * points to the fault. If the input was only cut short, that is within 16 bytes of its end. */
bool cl_json_copy_value(cl_json_scan *scan);
bool cl_json_copy_key(cl_json_scan *scan);

#endif
