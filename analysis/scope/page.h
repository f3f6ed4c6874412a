/* page.h: a stretch of a list. */
#ifndef CRITLINE_ANALYSIS_SCOPE_PAGE_H
#define CRITLINE_ANALYSIS_SCOPE_PAGE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t skip;
    int64_t limit;
} cl_page;

/* Places count from 0. */
static inline bool cl_page_holds(cl_page page, int64_t place)
{
    return place >= page.skip && place - page.skip < page.limit;
}

#endif
