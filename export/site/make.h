/* make.h: a site as packs and the page that opens them. The formats differ only in where those go.
 * All text from a log is in the packs, so none of it is ever markup. */
#ifndef CRITLINE_EXPORT_SITE_MAKE_H
#define CRITLINE_EXPORT_SITE_MAKE_H

#include "export/formats.h"
#include "export/site/packer.h"

/* The names in a site's folder. static/offline/loader.js knows the second too. */
#define CL_SITE_INDEX "index.html"
#define CL_SITE_PACKS "critline-data"

/* A page is known as ours by its start, up to the end of these, so they must never change. */
#define CL_PAGE_POLICY                                                           \
    "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"        \
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';" \
    " script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:"
#define CL_PAGE_TITLE                       \
    "\">\n<title>critline</title></head>\n" \
    "<body><p id=\"loading\">Loading. This page needs JavaScript.</p>\n"
#define CL_PAGE_OPENING CL_PAGE_POLICY CL_PAGE_TITLE
#define CL_SITE_OPENING CL_PAGE_POLICY "; connect-src 'self'" CL_PAGE_TITLE

/* Gives the sink the packs of the part that the options choose. Then it appends to `page` all that
 * follows an opening and any packs. */
int cl_site_make(cl_reader *source, const cl_export_options *options, cl_pack_sink sink,
                 cl_buffer *page, cl_progress *progress, cl_error *error);

#endif
