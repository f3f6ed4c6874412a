/* local_numbers.h: numbers that were printed in a user's locale, as 12,5 or 1,234,567 or 1.234,5.
 * Most show by themselves what their marks mean. 1,234 and 1.234 do not, so they are read as the
 * file's other numbers are written. */
#ifndef CRITLINE_IMPORTER_CHROME_LOCAL_NUMBERS_H
#define CRITLINE_IMPORTER_CHROME_LOCAL_NUMBERS_H

#include "importer/chrome/repairs.h"

typedef enum {
    CHROME_MARKS_UNKNOWN,
    CHROME_COMMA_IS_DECIMAL,
    CHROME_COMMA_GROUPS,
    CHROME_POINT_GROUPS, /* and the comma is decimal */
} chrome_marks;

/* One program may print its times in one way, and its other numbers in another. */
typedef struct {
    chrome_marks of_times;
    chrome_marks of_others;
    bool has_plain_time; /* such as 1234 or 1.5, which shows that points do not group */
} chrome_locale;

typedef enum { CHROME_TIME_NUMBER, CHROME_ID_NUMBER, CHROME_OTHER_NUMBER } chrome_number_role;

/* `key` is unquoted. */
chrome_number_role chrome_role_of_key(cl_tidy key);

/* Whether a time's only mark is a point that could as well group thousands, as in 1.234. */
bool chrome_has_ambiguous_point(cl_tidy time);

/* Learns from the members in a stretch of JSON. The text must go on to a NUL. */
void chrome_survey_numbers(chrome_locale *locale, const uint8_t *at, const uint8_t *end);

/* Appends the number at `at` as JSON writes it, counts what that took in `repairs`, and returns the
 * number's end. If no number is there, it returns NULL and changes nothing. This is not for the
 * items of a list, where a comma parts two numbers. */
const uint8_t *chrome_copy_number(chrome_locale *locale, chrome_number_role role, const uint8_t *at,
                                  cl_buffer *out, uint32_t repairs[CHROME_REPAIR_COUNT]);

#endif
