/* shape.h: the short notation for the shape of an answer (docs/api.md), as JSON Schema. */
#ifndef CRITLINE_SERVER_API_SHAPE_H
#define CRITLINE_SERVER_API_SHAPE_H

#include "base/json.h"

/* Shapes that the text names and defines are added to the object `named`. NULL if the text is
 * malformed, defines a name again, or there is no memory. It recurses, so never give it input. */
json_t *cl_shape_schema(const char *shape, json_t *named);

#endif
