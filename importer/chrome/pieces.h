/* pieces.h: the lower half of the parser. It keeps a window on the file, and reads one piece from
 * it at a time: a key, a value or an event. */
#ifndef CRITLINE_IMPORTER_CHROME_PIECES_H
#define CRITLINE_IMPORTER_CHROME_PIECES_H

#include "importer/chrome/parser.h"

typedef enum {
    CHROME_READ_WHOLE,
    CHROME_READ_CUT,
    CHROME_READ_DAMAGED,
    CHROME_READ_TOO_DEEP,
    CHROME_READ_TOO_LARGE,
} chrome_outcome;

void chrome_count_repair(chrome_parser *parser, size_t repair, int64_t count);
void chrome_count_repairs(chrome_parser *parser, const uint32_t *counts, size_t kinds);

/* Returns whether the window grew. It doubles, so that reading a piece again stays linear. */
bool chrome_read_more(chrome_parser *parser);

static inline bool chrome_has_byte(chrome_parser *parser)
{
    return parser->at < parser->end || chrome_read_more(parser);
}

/* The next byte that is not a space, or -1 at the end. */
static inline int chrome_peek(chrome_parser *parser)
{
    do {
        parser->at = cl_json_skip_space(parser->at);
    } while (parser->at == parser->end && chrome_read_more(parser));
    return parser->at < parser->end ? *parser->at : -1;
}

/* The `result` of both readers is a cl_tidy. */
typedef bool chrome_piece_reader(cl_json_scan *scan, void *result);
chrome_piece_reader chrome_read_key;
chrome_piece_reader chrome_read_value;

/* Moves past the piece only if it is whole. `fault` gets the offset at which reading stopped. */
chrome_outcome chrome_read_piece(chrome_parser *parser, chrome_piece_reader *read, void *result,
                                 size_t *fault);

/* The same for an event, with a second try if it is not JSON. */
chrome_outcome chrome_read_event(chrome_parser *parser, chrome_event *event, size_t *fault);

/* Whether the object here has a `ph` among its own keys. It does not move. */
bool chrome_is_at_event(chrome_parser *parser);

/* Skips a value of any size and depth without checking it. False if the file ends first. */
bool chrome_skip_value(chrome_parser *parser);

#endif
