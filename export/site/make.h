/* make.h: a site as packs and the page that opens them. The formats differ only in where those go.
 * All text from a log is in the packs, so none of it is ever markup. */
#ifndef CRITLINE_EXPORT_SITE_MAKE_H
#define CRITLINE_EXPORT_SITE_MAKE_H

#include "export/formats.h"
#include "export/site/packer.h"

/* The names in a site's folder. static/offline/loader.js knows the second too. */
#define CL_SITE_INDEX "index.html"
#define CL_SITE_PACKS "critline-data"

/* A page is known as ours by these starts, so they must never change. */
#define CL_PAGE_HEAD "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
#define CL_PAGE_MARK CL_PAGE_HEAD "<meta name=\"generator\" content=\"critline page\">\n"
#define CL_SITE_MARK CL_PAGE_HEAD "<meta name=\"generator\" content=\"critline site\">\n"

#define CL_PAGE_POLICY                                                           \
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';" \
    " script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:"
#define CL_PAGE_TITLE                                                                          \
    "\">\n<title>critline</title></head>\n"                                                    \
    "<body><p id=\"loading\">Loading. This page needs JavaScript. If this text stays, the web" \
    " host may forbid inline scripts in its Content-Security-Policy.</p>\n"
#define CL_PAGE_OPENING CL_PAGE_MARK CL_PAGE_POLICY CL_PAGE_TITLE

/* A host may redirect the packs to a CDN or a store, so they can come from anywhere. */
#define CL_SITE_OPENING CL_SITE_MARK CL_PAGE_POLICY "; connect-src *" CL_PAGE_TITLE

/* Gives the sink the packs of the part that the options choose. Then it appends to `page` all that
 * follows an opening and any packs. */
int cl_site_make(cl_reader *source, const cl_export_options *options, cl_pack_sink sink,
                 cl_buffer *page, cl_progress *progress, cl_error *error);

#endif
