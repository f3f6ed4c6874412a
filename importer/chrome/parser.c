/* What holds a trace's events, and the keys around them. */
#include "importer/chrome/pieces.h"

#include "base/vec.h"

static void end_early(chrome_parser *parser, size_t why)
{
    chrome_count_repair(parser, why, 1);
    parser->place = CHROME_AT_END;
}

/* Goes on to an opening brace that starts a line or the first list, or follows another object. */
static void pass_damage(chrome_parser *parser, size_t sound)
{
    chrome_count_repair(parser, CHROME_DAMAGE, 1);
    parser->at += sound;
    parser->after_event = parser->after_comma = false;
    parser->place = CHROME_IN_EVENTS;
    for (bool may_start = sound; chrome_has_byte(parser); parser->at++) {
        uint8_t byte = *parser->at;
        if (byte == '{' && may_start)
            return;
        if (byte != ',' && byte != ' ' && byte != '\t' && byte != '\r')
            may_start = byte == '}' || byte == '\n' || (byte == '[' && !parser->has_events);
    }
    parser->place = CHROME_AT_END;
}

static int32_t count_in(cl_tidy object, const char *key, int32_t otherwise)
{
    int64_t count;
    bool is_number = cl_tidy_decimal(cl_tidy_member(object, key), 0, &count);
    return is_number && count >= 0 && count <= INT32_MAX ? (int32_t)count : otherwise;
}

chrome_job chrome_read_job(cl_tidy info)
{
    return (chrome_job){count_in(info, "rank", -1), (uint32_t)count_in(info, "world_size", 0),
                        (uint32_t)count_in(info, "pg_count", 0)};
}

/* The first trace of a file gives its rank. Two ranks on one node would make false answers. */
static void note_job(chrome_parser *parser, chrome_job job)
{
    bool is_other_rank = parser->job.rank >= 0 && job.rank >= 0 && job.rank != parser->job.rank;
    if (is_other_rank && parser->has_events && !parser->object_has_events)
        end_early(parser, CHROME_OTHER_RANK);
    else if (parser->job.rank < 0)
        parser->job = job;
}

/* A member's number may have a locale's marks. False if the value is no number. */
static bool read_setting_number(chrome_parser *parser, cl_tidy *value)
{
    enum { LONGEST = 256 };
    chrome_mender *mender = &parser->mender;
    uint32_t repairs[CHROME_REPAIR_COUNT] = {0};
    if (parser->end - parser->at < LONGEST)
        chrome_read_more(parser);
    mender->text.size = 0;
    const uint8_t *end = chrome_copy_number(&mender->locale, CHROME_OTHER_NUMBER, parser->at,
                                            &mender->text, repairs);
    parser->tidy.failed |= mender->text.failed;
    if (!end || mender->text.failed)
        return false;
    *value = (cl_tidy){(const char *)mender->text.bytes, mender->text.size};
    chrome_count_repairs(parser, repairs, CL_COUNT(repairs));
    parser->at = end;
    return true;
}

/* Counts each item of a list that critline has no use for. False if the file ends first. */
static bool skip_unused_list(chrome_parser *parser)
{
    for (int byte = *parser->at; byte == '[' || byte == ',';) {
        parser->at++;
        if (chrome_peek(parser) == '{')
            chrome_count_repair(parser, CHROME_UNUSED, 1);
        if (!chrome_skip_value(parser))
            return false;
        byte = chrome_peek(parser) == ',' ? ',' : 0;
    }
    parser->at += chrome_peek(parser) == ']';
    return true;
}

static void note_setting(chrome_parser *parser, cl_tidy key)
{
    bool is_base = cl_tidy_is(key, "baseTimeNanoseconds");
    bool is_start = cl_tidy_is(key, "beginningOfTime");
    bool is_rank = cl_tidy_is(key, "distributedInfo");
    bool is_host = cl_tidy_is(key, "host_name");
    bool is_samples = cl_tidy_is(key, "samples") && *parser->at == '[';
    cl_tidy value;
    size_t fault;
    bool is_wanted = is_base || is_start || is_rank || is_host;
    if (!read_setting_number(parser, &value) &&
        !(is_wanted &&
          chrome_read_piece(parser, chrome_read_value, &value, &fault) == CHROME_READ_WHOLE)) {
        if (!(is_samples ? skip_unused_list(parser) : chrome_skip_value(parser)))
            end_early(parser, CHROME_CUT);
    } else if (is_host) {
        parser->host.size = 0;
        cl_tidy_add_text(&parser->host, cl_tidy_unquoted(value));
    } else if (is_rank) {
        note_job(parser, chrome_read_job(value));
    } else if (is_wanted) {
        cl_tidy_decimal(value, is_start ? 3 : 0, &parser->base_time);
    }
}

static void begin_events(chrome_parser *parser, bool in_object, bool in_array)
{
    if (parser->has_events)
        chrome_count_repair(parser, CHROME_JOINED, 1);
    parser->object_has_events = in_object;
    parser->at += in_array;
    parser->place = CHROME_IN_EVENTS;
    parser->in_object = in_object;
    parser->in_array = in_array;
    parser->has_events = true;
    parser->after_event = parser->after_comma = false;
}

static void step_in_object(chrome_parser *parser)
{
    int byte = chrome_peek(parser);
    cl_tidy key;
    size_t fault;
    if (byte == ',' || byte == '}') {
        parser->at++;
        parser->place = byte == '}' ? CHROME_AT_START : CHROME_IN_OBJECT;
        return;
    }
    chrome_outcome read =
        byte < 0 ? CHROME_READ_CUT : chrome_read_piece(parser, chrome_read_key, &key, &fault);
    if (read == CHROME_READ_CUT)
        end_early(parser, CHROME_CUT);
    else if (read != CHROME_READ_WHOLE)
        pass_damage(parser, fault);
    else if (chrome_peek(parser) == '[' && cl_tidy_is(key, "traceEvents"))
        begin_events(parser, true, true);
    else
        note_setting(parser, key);
}

/* Traces that were joined end to end are read one after another. */
static void step_at_start(chrome_parser *parser)
{
    int byte = chrome_peek(parser);
    bool has_phase = byte == '{' && chrome_is_at_event(parser);
    if (byte == '[' || has_phase) {
        begin_events(parser, false, !has_phase);
    } else if (byte == '{') {
        parser->at++;
        parser->place = CHROME_IN_OBJECT;
        parser->object_has_events = false;
    } else if (byte < 0) {
        parser->place = CHROME_AT_END;
    } else {
        pass_damage(parser, 0);
    }
}

static bool take_event(chrome_parser *parser, chrome_event *event)
{
    if (parser->after_event && parser->in_array)
        chrome_count_repair(parser, CHROME_MISSING_COMMA, 1);
    parser->after_event = true;
    parser->after_comma = false;
    size_t fault = 0;
    chrome_outcome read = chrome_read_event(parser, event, &fault);
    if (read == CHROME_READ_CUT) {
        end_early(parser, CHROME_CUT);
    } else if (read == CHROME_READ_DAMAGED) {
        pass_damage(parser, fault);
    } else if (read != CHROME_READ_WHOLE) {
        chrome_count_repair(parser,
                            read == CHROME_READ_TOO_DEEP ? CHROME_TOO_DEEP : CHROME_TOO_LARGE, 1);
        if (!chrome_skip_value(parser))
            end_early(parser, CHROME_CUT);
    }
    return read == CHROME_READ_WHOLE;
}

static bool step_in_events(chrome_parser *parser, chrome_event *event)
{
    int byte = chrome_peek(parser);
    if (byte == '{')
        return take_event(parser, event);
    if (byte == ',' || byte == ']') {
        if (byte == ',' ? !parser->after_event : parser->after_comma)
            chrome_count_repair(parser, CL_JSON_EXTRA_COMMA, 1);
        parser->at++;
        parser->after_comma = true;
        parser->after_event = false;
        if (byte == ']')
            parser->place = parser->in_object ? CHROME_IN_OBJECT : CHROME_AT_START;
    } else if (byte >= 0) {
        pass_damage(parser, 0);
    } else if (parser->in_array) {
        end_early(parser, parser->in_object ? CHROME_CUT : CHROME_OPEN_ARRAY);
    } else {
        parser->place = CHROME_AT_END;
    }
    return false;
}

bool chrome_parser_next(chrome_parser *parser, chrome_event *event)
{
    while (parser->place != CHROME_AT_END) {
        if (parser->place == CHROME_AT_START)
            step_at_start(parser);
        else if (parser->place == CHROME_IN_OBJECT)
            step_in_object(parser);
        else if (step_in_events(parser, event))
            return true;
    }
    return false;
}
