/* What the browser draws: tiles, and the names that they refer to. */
#include <inttypes.h>

#include "analysis/machine/utilization.h"
#include "base/parse.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "schema/plots.h"
#include "schema/segments.h"

enum { MAX_SECTIONS = 512, NAMES_IN_BLOCK = 1024 };

static const cl_option level_option = {
    .key = "level",
    .type = CL_OPTION_INTEGER,
    .most = CL_MAX_LEVEL,
    .help = "a pixel is 2^level ns",
};
static const cl_option index_option = {
    .key = "index",
    .type = CL_OPTION_INTEGER,
    .least = INT64_MIN,
    .most = INT64_MAX,
    .help = "the tile's place in its level",
};
static const cl_option lanes_option = {
    .key = "lanes",
    .type = CL_OPTION_TEXT,
    .help = "up to 512 of TRACK.ROW (flat) or TRACK.ROW.s (stacked), with commas between",
};
static const cl_option plots_option = {
    .key = "plots",
    .type = CL_OPTION_TEXT,
    .help = "up to 512 ids of tracks that have a plot, with commas between",
};
static const cl_option node_option = {
    .key = "node",
    .type = CL_OPTION_INTEGER,
    .most = INT64_MAX,
    .required = true,
    .help = "a node's number",
};
static const cl_option block_option = {
    .key = "block",
    .type = CL_OPTION_INTEGER,
    .most = UINT32_MAX / NAMES_IN_BLOCK,
    .help = "give the 1,024 names from the index 1,024 times this",
};

typedef struct {
    cl_reader *reader;
    int level;
    int64_t index;
    cl_buffer section; /* kept apart while it is read, because its length has to go first */
} tile;

/* Reads the section that the list's next item names, and moves `at` past the item. */
typedef int section_reader(tile *from, const char **at, cl_error *error);

static int read_lane(tile *from, const char **at, cl_error *error)
{
    int64_t track_id = 0;
    int64_t row = 0;
    if (!cl_scan_integer(at, &track_id) || !cl_scan_text(at, ".") || !cl_scan_integer(at, &row) ||
        track_id < 0 || row < 0)
        return cl_fail_usage(error, "a lane is TRACK.ROW or TRACK.ROW.s");
    cl_view view = cl_scan_text(at, ".s") ? CL_VIEW_STACKED : CL_VIEW_FLAT;
    cl_lane lane;
    if (cl_lookup_lane(from->reader, track_id, row, &lane, error))
        return -1;
    return cl_tile_read(from->reader, &lane, view, from->level, from->index, &from->section, error);
}

static int read_plot(tile *from, const char **at, cl_error *error)
{
    int64_t track_id = 0;
    cl_track_row track;
    if (!cl_scan_integer(at, &track_id))
        return cl_fail_usage(error, "a plot is a track's id");
    if (cl_plot_require(from->reader, track_id, &track, error))
        return -1;
    return cl_plot_tile_read(from->reader, track_id, from->level, from->index, &from->section,
                             error);
}

static int add_sections(tile *from, const char *at, section_reader *read_section, cl_buffer *out,
                        cl_error *error)
{
    for (int count = 0; *at; count++) {
        if (count == MAX_SECTIONS || (count && !cl_scan_text(&at, ",")))
            return cl_fail_usage(error,
                                 "lanes and plots list at most %d items each, with commas between",
                                 MAX_SECTIONS);
        from->section.size = 0;
        if (read_section(from, &at, error))
            return -1;
        out->failed |= from->section.failed;
        cl_buffer_add_varint(out, from->section.size);
        cl_buffer_add(out, from->section.bytes, from->section.size);
    }
    return 0;
}

static int write_tile(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    const cl_arguments *arguments = ask->arguments;
    tile from = {.reader = ask->reader,
                 .level = (int)cl_option_number(arguments, &level_option, 0),
                 .index = cl_option_number(arguments, &index_option, 0)};
    if (!cl_tile_exists(from.level, from.index))
        return cl_fail_as(error, CL_NOT_FOUND, "level %d has no tile %" PRId64, from.level,
                          from.index);
    bool failed =
        add_sections(&from, cl_option_text(arguments, &lanes_option, ""), read_lane, out, error) ||
        add_sections(&from, cl_option_text(arguments, &plots_option, ""), read_plot, out, error);
    cl_buffer_free(&from.section);
    return failed ? -1 : 0;
}

static int write_names(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    int64_t node = cl_option_number(ask->arguments, &node_option, 0);
    int64_t block = cl_option_number(ask->arguments, &block_option, 0);
    if (!cl_lookup_node(ask->profile, node, error))
        return -1;
    for (int kind = 0; kind < CL_KIND_COUNT; kind++)
        cl_json_add_text(out, kind ? "," : "{\"kinds\":[", cl_kind_name((cl_kind)kind));
    cl_buffer_add_text(out, "],\"names\":[");

    int64_t first = cl_id(node, (uint32_t)(block * NAMES_IN_BLOCK));
    int64_t id = first - 1;
    int64_t written = 0;
    const char *name = NULL;
    int found;
    while ((found = cl_name_next(ask->reader, &id, &name, error)) > 0 &&
           id < first + NAMES_IN_BLOCK) {
        /* An index that has no name, as 0 may, still takes its place in the list. */
        while (first + written < id)
            cl_json_add_text(out, written++ ? "," : "", "");
        cl_json_add_text(out, written++ ? "," : "", name);
    }
    cl_buffer_add_text(out, "]}");
    return found < 0 ? -1 : 0;
}

const cl_question cl_tile_question = {
    .summary = "give what the browser draws",
    .options = CL_OPTIONS(&level_option, &index_option, &lanes_option, &plots_option,
                          &cl_fingerprint_option),
    .path = "/tiles/{level}/{index}",
    .operation = "getTile",
    .cost = CL_COST_QUICK,
    .media = "application/octet-stream",
    .notes = "[Tiles](api.md#tiles) describes the bytes.",
    .write = write_tile,
};

const cl_question cl_names_question = {
    .summary = "give the kinds and names that tiles refer to",
    .options = CL_OPTIONS(&node_option, &block_option, &cl_fingerprint_option),
    .path = "/names",
    .operation = "getNames",
    .cost = CL_COST_QUICK,
    .gives = "{kinds: [string], names: [string?]}",
    .write = write_names,
};
