/* The first answer: the tree of entries, the run's span, the fields and a warning. */
#include <ctype.h>
#include <inttypes.h>

#include "analysis/path/path.h"
#include "base/private_paths.h"
#include "base/text.h"
#include "server/attach/answers.h"
#include "server/attach/fields.h"
#include "server/attach/look.h"

/* A path has at most two gaps and two pieces for each interval. */
enum { MOST_STEPS_OF_INTERVAL = 4 };

/* From so many items on, a full tile may take a slow machine longer than the viewer waits. */
enum { CROWD = CL_MOST_UNMERGED / 4 };

typedef struct {
    cl_attach_ask *ask;
    cl_buffer *out;
    cl_buffer short_name; /* these two are of the next entry */
    cl_buffer long_name;
    bool is_crowded; /* a full tile of some lane may come late, or be refused */
} lister;

static void move_name(cl_buffer *out, cl_buffer *name)
{
    const char *text = cl_buffer_text(name);
    cl_wire_text(out, text ? text : "");
    out->failed |= !text;
    name->size = 0;
}

static void begin_entry(lister *list, const char *variant, size_t member_count)
{
    cl_wire_map(cl_wire_variant(list->out, variant), member_count);
    move_name(cl_wire_key(list->out, "short_name"), &list->short_name);
    move_name(cl_wire_key(list->out, "long_name"), &list->long_name);
}

/* `plotted` is the name that colours its plot, or NULL if it has none. */
static void begin_panel(lister *list, const char *plotted, size_t child_count)
{
    begin_entry(list, "Panel", 4);
    cl_buffer *out = cl_wire_key(list->out, "summary");
    if (plotted) {
        cl_wire_map(cl_wire_variant(out, "Summary"), 1);
        cl_wire_colour(cl_wire_key(out, "color"), cl_colour_of(CL_KIND_TASK, plotted));
    } else {
        cl_wire_null(out);
    }
    cl_wire_array(cl_wire_key(out, "slots"), child_count);
}

static void add_slot(lister *list, int64_t rows)
{
    begin_entry(list, "Slot", 3);
    cl_wire_integer(cl_wire_key(list->out, "max_rows"), rows);
}

static void name_entry(lister *list, const char *short_name, const char *long_name)
{
    cl_buffer_add_text(&list->short_name, short_name);
    cl_buffer_add_text(&list->long_name, long_name);
}

/* The viewer folds and unfolds by kind only if the name is in lower case. */
static void name_kind(lister *list, const char *name)
{
    name_entry(list, name, name);
    for (size_t i = 0; i < list->short_name.size; i++)
        list->short_name.bytes[i] = (uint8_t)tolower(list->short_name.bytes[i]);
}

static int add_machine(lister *list)
{
    cl_intern plots = {0};
    int status = cl_outline_machine_plots(list->ask->reader, &plots, list->ask->error);
    name_entry(list, "all", "The whole run");
    begin_panel(list, NULL, 1 + cl_intern_count(&plots));
    name_kind(list, "Critical path");
    begin_panel(list, NULL, 1);
    name_entry(list, "path", "The critical path: the chain of causes that ends the run");
    add_slot(list, 1);
    for (uint32_t number = 1; number <= cl_intern_count(&plots); number++) {
        name_kind(list, cl_intern_get(&plots, number));
        cl_buffer_add_text(&list->long_name, " of all nodes");
        begin_panel(list, cl_intern_get(&plots, number), 0);
    }
    cl_intern_free(&plots);
    return status;
}

/* The viewer gives a plot only as a percentage, so the name says what that is of. */
static int name_scale(lister *list, const cl_track_row *track)
{
    double bottom;
    double top;
    if (cl_track_is(track, "counter")) {
        if (cl_counter_range(list->ask->reader, track->id, &bottom, &top, list->ask->error))
            return -1;
        cl_buffer_printf(&list->long_name, " (0%% is %g, and 100%% is %g)", bottom, top);
    } else if (track->plot && strcmp(track->plot, "bytes") == 0) {
        bool is_known = track->capacity > 0;
        cl_buffer_printf(&list->long_name, " (100%% is the %s, %s)", is_known ? "capacity" : "peak",
                         cl_size_text(is_known ? track->capacity : track->peak).text);
    }
    return 0;
}

static int add_kind(lister *list, const cl_outline_node *node, const cl_outline_kind *kind)
{
    cl_attach_ask *ask = list->ask;
    cl_track_row track;
    if (cl_track_require(ask->reader, kind->track_id, &track, ask->error))
        return -1;
    name_kind(list, track.name);
    if (name_scale(list, &track))
        return -1;
    begin_panel(list, track.plot ? track.name : NULL, kind->slot_count);
    for (size_t i = kind->first_slot; i < kind->first_slot + kind->slot_count; i++) {
        if (cl_track_require(ask->reader, node->slots.items[i].track_id, &track, ask->error))
            return -1;
        name_entry(list, track.name, track.name);
        cl_buffer_printf(&list->long_name, " of node %" PRId64, cl_id_node(track.id));
        add_slot(list, track.rows);
        list->is_crowded |= track.count > CROWD;
    }
    return cl_packer_rest(&ask->packer, ask->error);
}

static int add_node(lister *list, int64_t place, int64_t number)
{
    cl_attach_ask *ask = list->ask;
    const cl_outline_node *node = cl_outline_node_at(&ask->outline, place, ask->error);
    cl_track_row track;
    int found = node ? cl_track_get(ask->reader, cl_id(number, 1), &track, ask->error) : -1;
    if (found < 0)
        return -1;
    cl_buffer_printf(&list->short_name, "n%" PRId64, number);
    cl_buffer_add_text(&list->long_name, found ? track.name : "");
    begin_panel(list, NULL, node->kinds.count);
    for (size_t i = 0; i < node->kinds.count; i++) {
        if (add_kind(list, node, &node->kinds.items[i]))
            return -1;
    }
    return 0;
}

/* The viewer gives up on a slow first answer, so this never waits for the path to be found. */
static int check_path(lister *list, const cl_profile *profile)
{
    if (profile->interval_count <= CROWD / MOST_STEPS_OF_INTERVAL)
        return 0;
    if (!cl_results_are_stored(profile, &cl_path_pass, &CL_WHOLE_RUN, 0)) {
        list->is_crowded = true;
        return 0;
    }
    cl_path path;
    int status = cl_path_open(&path, list->ask->reader, &CL_WHOLE_RUN, 0, NULL, list->ask->error);
    list->is_crowded |= path.heads[CL_PATH_APPLICATION].step_count > CROWD;
    cl_path_close(&path);
    return status;
}

/* The viewer has room for one line. Its search passes over a late or refused tile without a word,
 * so that is told here. */
static void add_warning(lister *list, const cl_profile *profile)
{
    cl_buffer text = {0};
    if (list->is_crowded)
        cl_buffer_printf(&text,
                         "Search is slow in a wide view, and skips a lane that takes over 30 s or "
                         "has over %d items: zoom in first.",
                         CL_MOST_UNMERGED);
    if (profile->warning_count) {
        cl_error first;
        cl_error_set(&first, "%s", profile->warnings[0].message);
        cl_hide_folders(first.message);
        cl_buffer_add_text(&text, text.size ? " Warning" : "Warning");
        if (profile->warning_count > 1)
            cl_buffer_printf(&text, " 1 of %zu (critline's viewer has all)",
                             profile->warning_count);
        cl_buffer_printf(&text, ": %s", first.message);
    }
    if (text.size || text.failed)
        move_name(list->out, &text);
    else
        cl_wire_null(list->out);
    cl_buffer_free(&text);
}

static int add_info(lister *list, const cl_profile *profile)
{
    cl_buffer *out = list->out;
    cl_wire_map(out, 5);
    cl_wire_key(out, "entry_info");
    name_entry(list, "root", "root");
    begin_panel(list, NULL, 1 + profile->node_count);
    if (add_machine(list) || check_path(list, profile))
        return -1;
    for (size_t i = 0; i < profile->node_count; i++) {
        if (add_node(list, (int64_t)i + 1, profile->nodes[i].node))
            return -1;
    }
    cl_wire_interval(cl_wire_key(out, "interval"), profile->start,
                     CL_MAX(profile->stop, profile->start + 1));
    /* With no tiles listed, the viewer asks for any window. */
    cl_wire_map(cl_wire_key(out, "tile_set"), 1);
    cl_wire_array(cl_wire_key(out, "tiles"), 0);
    cl_wire_field_schema(cl_wire_key(out, "field_schema"));
    cl_wire_key(out, "warning_message");
    add_warning(list, profile);
    return 0;
}

int cl_attach_info(cl_attach_ask *ask)
{
    lister list = {.ask = ask, .out = &ask->packer.plain};
    int status = add_info(&list, cl_reader_profile(ask->reader));
    cl_buffer_free(&list.short_name);
    cl_buffer_free(&list.long_name);
    return status;
}
