/* timeline.h: the pieces of a site's timeline, which timeline.c puts together. */
#ifndef CRITLINE_EXPORT_SITE_TIMELINE_H
#define CRITLINE_EXPORT_SITE_TIMELINE_H

#include "export/site/site.h"
#include "schema/tile.h"

/* The finest level that a wide screen shows the whole run at. Blocks down to it are small, and are
 * packed together. */
static inline int cl_site_first_screen_level(const cl_site *site)
{
    enum { LEVELS_UNDER_ROOT = 4 };
    return cl_root_level(site->profile->start, site->profile->stop) - LEVELS_UNDER_ROOT;
}

cl_site_part cl_site_add_lanes;
cl_site_part cl_site_add_plots;

#endif
