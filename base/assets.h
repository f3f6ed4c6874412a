/* assets.h: the files under static/, compiled in by build-aux/embed.sh and sorted by path. */
#ifndef CRITLINE_BASE_ASSETS_H
#define CRITLINE_BASE_ASSETS_H

#include <stddef.h>

typedef struct {
    const char *path;           /* "index.html", "util/dom.js" */
    const unsigned char *bytes; /* followed by a zero that `size` does not count */
    size_t size;
} cl_asset;

extern const cl_asset cl_assets[];
extern const size_t cl_asset_count;

#endif
