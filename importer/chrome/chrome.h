/* chrome.h: Chrome Trace Event JSON. See docs/chrome.md. */
#ifndef CRITLINE_IMPORTER_CHROME_CHROME_H
#define CRITLINE_IMPORTER_CHROME_CHROME_H

#include "importer/formats.h"

extern const cl_format cl_chrome_format;

#endif
