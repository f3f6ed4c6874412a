/* scan.h: JSON as producers write it, copied out as JSON should be: valid, and with no spaces.
 * What reads that tidy copy need not check it again. */
#ifndef CRITLINE_IMPORTER_CHROME_SCAN_H
#define CRITLINE_IMPORTER_CHROME_SCAN_H

#include "importer/chrome/values.h"

/* A copy takes at most CHROME_GROWTH bytes for each one read, and CHROME_SLACK more. */
enum { CHROME_MAX_DEPTH = 64, CHROME_GROWTH = 6, CHROME_SLACK = 32 };

typedef enum {
    CHROME_BAD_UTF8,
    CHROME_CONTROL_BYTE,
    CHROME_LONE_BACKSLASH,
    CHROME_NOT_A_NUMBER,
    CHROME_EXTRA_COMMA,
    CHROME_MISSING_COMMA,
    CHROME_OPEN_ARRAY,
    CHROME_BYTE_ORDER_MARK,
    CHROME_UTF16,
    CHROME_CUT,
    CHROME_DAMAGE,
    CHROME_TOO_DEEP,
    CHROME_TOO_LARGE,
    CHROME_REPAIR_COUNT
} chrome_repair;

typedef struct {
    const uint8_t *at; /* the input is followed by 16 zero bytes */
    char *out;
    bool too_deep;
    uint32_t repairs[CHROME_EXTRA_COMMA + 1];
} chrome_scan;

static inline const uint8_t *chrome_skip_space(const uint8_t *at)
{
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* These copy what is at `at` and pass it. On failure `at` is at the fault, which is near the end of
 * the input if more was needed. A key is copied with its colon. */
bool chrome_copy_value(chrome_scan *scan);
bool chrome_copy_key(chrome_scan *scan);

#endif
