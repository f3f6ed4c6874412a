/* repairs.h: what the reader of Chrome traces repairs. Each is counted under its own warning. */
#ifndef CRITLINE_IMPORTER_CHROME_REPAIRS_H
#define CRITLINE_IMPORTER_CHROME_REPAIRS_H

#include "base/json_scan.h"

/* The numbers go on from those of cl_json_repair. */
enum {
    CHROME_MISSING_COMMA = CL_JSON_REPAIR_COUNT,
    CHROME_RAW_QUOTE,
    CHROME_BARE_VALUE,
    CHROME_DECIMAL_COMMA,
    CHROME_THOUSANDS_MARK,
    CHROME_AMBIGUOUS_NUMBER,
    CHROME_POINTS_BOTH_WAYS,
    CHROME_JOINED,
    CHROME_OTHER_RANK,
    CHROME_OPEN_ARRAY,
    CHROME_BYTE_ORDER_MARK,
    CHROME_UTF16,
    CHROME_CUT,
    CHROME_DAMAGE,
    CHROME_TOO_DEEP,
    CHROME_TOO_LARGE,
    CHROME_UNUSED,
    CHROME_REPAIR_COUNT
};

#endif
