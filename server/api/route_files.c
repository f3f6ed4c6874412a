/* The browser's files, which are compiled in. */
#include <string.h>

#include "base/assets.h"
#include "base/vec.h"
#include "server/api/routes.h"

static const char *content_type(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < CL_COUNT(types); i++) {
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    }
    return "application/octet-stream";
}

int cl_get_file(cl_request *request)
{
    const char *path = request->path;
    if (cl_scan_text(&path, "/") && !*path)
        path = "index.html";
    for (size_t i = 0; i < cl_asset_count; i++) {
        if (strcmp(cl_assets[i].path, path) == 0) {
            request->content_type = content_type(path);
            cl_buffer_add(&request->body, cl_assets[i].bytes, cl_assets[i].size);
            return 0;
        }
    }
    return cl_refuse(request, CL_NOT_FOUND, "there is no file %.200s", request->path);
}
