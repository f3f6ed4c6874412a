/* mend.h: a second try at an event that is not JSON, because its writer pasted names and numbers in
 * as they came. The event is written again as text that json_scan.h can read. Choosing among its
 * possible readings takes looking ahead, so the scanner does not do this, and valid JSON pays
 * nothing for it. */
#ifndef CRITLINE_IMPORTER_CHROME_MEND_H
#define CRITLINE_IMPORTER_CHROME_MEND_H

#include "importer/chrome/local_numbers.h"

enum { CHROME_LONGEST_MENDED = 256 << 10 };

/* It lasts for one file, and starts as zeros. */
typedef struct {
    chrome_locale locale;
    bool has_surveyed;

    /* Of the latest event: */
    cl_buffer text; /* CL_JSON_SLACK zero bytes follow the event */
    size_t passed;  /* its size in the input or, on failure, where reading stopped */
    size_t effort;  /* roughly how many bytes were looked at */
    uint32_t repairs[CHROME_REPAIR_COUNT];
} chrome_mender;

/* `at` is the event's opening brace, and at least 16 zero bytes follow `end`. False if the event
 * has no reading that is quickly found, is longer than CHROME_LONGEST_MENDED, or `text` has failed.
 */
bool chrome_mend_event(chrome_mender *mender, const uint8_t *at, const uint8_t *end);

#endif
