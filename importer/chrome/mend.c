#include "importer/chrome/mend.h"

#include <assert.h>
#include <ctype.h>

#include "base/vec.h"

enum {
    LONGEST_KEY = 256,

    /* Each string of an event may send a search to the event's end, which takes quadratic time. */
    MOST_EFFORT = 4 * CHROME_LONGEST_MENDED,
};

typedef struct {
    chrome_mender *mender;
    const uint8_t *at;
    const uint8_t *limit;
    uint8_t closers[CL_JSON_MAX_DEPTH]; /* of the open objects and lists; the event's is first */
    size_t depth;
} mending;

static void add(mending *event, const char *text)
{
    cl_buffer_add_text(&event->mender->text, text);
}

static void copy_to(mending *event, const uint8_t *end)
{
    cl_buffer_add(&event->mender->text, event->at, (size_t)(end - event->at));
    event->at = end;
}

static const uint8_t *skip_separators(const uint8_t *at)
{
    return at + strspn((const char *)at, ", \t\r\n");
}

/* The first quote that is not escaped; failing that, a NUL or `limit`. */
static const uint8_t *next_quote(const uint8_t *at, const uint8_t *limit)
{
    while (at < limit && *at && *at != '"')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

/* The unquoted key that starts here, if a colon follows it. Otherwise its `bytes` are NULL. */
static cl_tidy key_at(const uint8_t *at)
{
    const uint8_t *end = *at == '"' ? next_quote(at + 1, at + LONGEST_KEY) : NULL;
    if (!end || *end != '"' || *cl_json_skip_space(end + 1) != ':')
        return (cl_tidy){0};
    return (cl_tidy){(const char *)at + 1, (size_t)(end - at - 1)};
}

static bool is_event_key(cl_tidy key)
{
    return chrome_role_of_key(key) != CHROME_OTHER_NUMBER || cl_tidy_is(key, "ph") ||
           cl_tidy_is(key, "name") || cl_tidy_is(key, "cat") || cl_tidy_is(key, "args");
}

/* Whether what is here could come after a whole value. */
static bool may_follow_value(const mending *event, const uint8_t *at)
{
    for (size_t depth = event->depth; depth; depth--) {
        const uint8_t *next = skip_separators(at);
        uint8_t closer = event->closers[depth - 1];
        if (*next != closer && closer == '}')
            return next > at && key_at(next).bytes;
        if (*next != closer)
            return *cl_json_skip_space(at) == ',';
        at = next + 1;
    }
    at = skip_separators(at);
    return !*at || *at == '{' || *at == ']';
}

/* Whether a string would have to swallow another event, or another of this event's own fields, to
 * go past here. `brackets` is how many are open in the string. */
static bool leaves_string(const mending *event, const uint8_t *at, int brackets)
{
    if (*at == ',')
        return event->depth == 1 && brackets <= 0 &&
               is_event_key(key_at(cl_json_skip_space(at + 1)));
    if (*at != '{')
        return false;
    cl_tidy key = key_at(cl_json_skip_space(at + 1));
    const uint8_t *before = at - 1;
    while (*before == ',' || *before == ' ' || *before == '\t') /* the opening quote stops this */
        before--;
    return cl_tidy_is(key, "ph") || (is_event_key(key) && (*before == '\n' || brackets < 0));
}

/* Chooses the end of a string that holds raw quotes, or that ends in a raw backslash. Quotes in a
 * name mostly come in pairs, so an end that leaves them paired is preferred. If there is no end, it
 * returns NULL and moves to where the search stopped. */
static const uint8_t *choose_closing_quote(mending *event)
{
    const uint8_t *unpaired_end = NULL;
    bool is_paired = true;
    int brackets = 0;
    const uint8_t *at = event->at + 1;
    for (; at < event->limit && *at && !leaves_string(event, at, brackets); at++) {
        brackets += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at != '"')
            continue;
        if (may_follow_value(event, at + 1)) {
            if (is_paired)
                return at;
            unpaired_end = unpaired_end ? unpaired_end : at;
        }
        is_paired ^= at[-1] != '\\';
    }
    event->mender->effort += (size_t)(at - event->at);
    if (!unpaired_end)
        event->at = at;
    return unpaired_end;
}

static bool is_unit_escape(const uint8_t *at)
{
    return at[1] == 'u' && isxdigit(at[2]) && isxdigit(at[3]) && isxdigit(at[4]) && isxdigit(at[5]);
}

static bool has_lone_backslash(const uint8_t *at, const uint8_t *end)
{
    for (; at < end; at += *at == '\\' ? 2 : 1) {
        if (*at == '\\' && (at + 1 == end || !(strchr("\"\\/bfnrt", at[1]) || is_unit_escape(at))))
            return true;
    }
    return false;
}

/* One backslash that escapes nothing shows that none was meant as an escape, so the \t of
 * C:\Users\tom is no tab. */
static void copy_string(mending *event, const uint8_t *closing)
{
    uint32_t *repairs = event->mender->repairs;
    copy_to(event, event->at + 1);
    bool is_verbatim = has_lone_backslash(event->at, closing);
    while (event->at < closing) {
        const uint8_t *at = event->at;
        size_t plain = strcspn((const char *)at, "\\\"");
        if (plain) {
            copy_to(event, at + plain);
        } else if (*at == '\\' &&
                   (!is_verbatim || is_unit_escape(at) || (at[1] == '"' && at + 1 < closing))) {
            copy_to(event, at + 2);
        } else {
            repairs[*at == '"' ? CHROME_RAW_QUOTE : CL_JSON_LONE_BACKSLASH]++;
            add(event, "\\");
            copy_to(event, at + 1);
        }
    }
    copy_to(event, closing + 1);
}

static bool mend_string(mending *event)
{
    const uint8_t *closing = next_quote(event->at + 1, event->limit);
    if (*closing != '"' || !may_follow_value(event, closing + 1))
        closing = choose_closing_quote(event);
    if (closing)
        copy_string(event, closing);
    return closing != NULL;
}

/* Takes a number only if it is the whole value. A time may be in quotes. */
static bool mend_number(mending *event, chrome_number_role role)
{
    chrome_mender *mender = event->mender;
    chrome_mender before = *mender;
    bool is_quoted = *event->at == '"' && role == CHROME_TIME_NUMBER;
    const uint8_t *end = chrome_copy_number(&mender->locale, role, event->at + is_quoted,
                                            &mender->text, mender->repairs);
    if (end && (is_quoted ? *end == '"' : strchr(",} \t\r\n", *end) != NULL)) {
        event->at = end + is_quoted;
        return true;
    }
    mender->text.size = before.text.size;
    memcpy(mender->repairs, before.repairs, sizeof mender->repairs);
    return false;
}

static bool is_scalar(const uint8_t *at, size_t size)
{
    enum { LONGEST = 64 };
    uint8_t word[LONGEST + CL_JSON_SLACK] = {0};
    char copy[CL_JSON_GROWTH * LONGEST + CL_JSON_SLACK];
    if (size > LONGEST)
        return false;
    memcpy(word, at, size);
    cl_json_scan scan = {.at = word, .out = copy};
    return cl_json_copy_value(&scan) && scan.at == word + size;
}

/* A word with no quotes, such as `undefined` or 0x7f, becomes a string, and no value at all becomes
 * null. Neither will do for a time. */
static bool mend_word(mending *event, chrome_number_role role)
{
    const uint8_t *end = event->at;
    while (isalnum(*end) || (*end && strchr("_.+-#()", *end)))
        end++;
    if (is_scalar(event->at, (size_t)(end - event->at))) {
        copy_to(event, end);
        return true;
    }
    if (role == CHROME_TIME_NUMBER || !may_follow_value(event, end)) {
        event->at = end;
        return false;
    }
    event->mender->repairs[CHROME_BARE_VALUE]++;
    bool is_missing = end == event->at;
    add(event, is_missing ? "null" : "\"");
    copy_to(event, end);
    add(event, is_missing ? "" : "\"");
    return true;
}

static bool open_container(mending *event)
{
    if (event->depth == CL_JSON_MAX_DEPTH)
        return false;
    event->closers[event->depth++] = *event->at == '{' ? '}' : ']';
    copy_to(event, event->at + 1);
    return true;
}

static bool mend_key(mending *event, chrome_number_role *role)
{
    if (*event->at != '"')
        return false;
    const uint8_t *closing = next_quote(event->at + 1, event->limit);
    const uint8_t *colon = *closing == '"' ? cl_json_skip_space(closing + 1) : closing;
    if (*closing != '"' || *colon != ':') {
        event->at = colon;
        return false;
    }
    cl_tidy key = {(const char *)event->at + 1, (size_t)(closing - event->at - 1)};
    *role = event->depth == 1 ? chrome_role_of_key(key) : CHROME_OTHER_NUMBER;
    copy_string(event, closing);
    add(event, ":");
    event->at = cl_json_skip_space(colon + 1);
    return true;
}

/* A member or a list's item. If its value is an object or a list, that is only opened. */
static bool mend_item(mending *event)
{
    chrome_number_role role = CHROME_OTHER_NUMBER;
    bool is_member = event->closers[event->depth - 1] == '}';
    if (is_member && !mend_key(event, &role))
        return false;
    if (*event->at == '{' || *event->at == '[')
        return open_container(event);
    if (is_member && mend_number(event, role))
        return true;
    return *event->at == '"' ? mend_string(event) : mend_word(event, role);
}

/* Passes the commas before the next item or the closer, and writes as many as belong there. */
static bool mend_commas(mending *event)
{
    const cl_buffer *text = &event->mender->text;
    uint8_t closer = event->closers[event->depth - 1];
    uint32_t commas = 0;
    for (const uint8_t *next = skip_separators(event->at); event->at < next; event->at++)
        commas += *event->at == ',';
    bool is_first = strchr("{[", text->bytes[text->size - 1]);
    bool needs_one = !is_first && *event->at != closer;
    if (needs_one && !commas && closer != '}')
        return false;
    add(event, needs_one ? "," : "");
    if (needs_one && !commas)
        event->mender->repairs[CHROME_MISSING_COMMA]++;
    else
        event->mender->repairs[CL_JSON_EXTRA_COMMA] += needs_one ? commas - 1 : commas;
    return true;
}

static bool mend_containers(mending *event)
{
    open_container(event);
    while (event->depth) {
        bool may_go_on = event->at < event->limit && event->mender->effort < MOST_EFFORT &&
                         !event->mender->text.failed;
        if (!may_go_on || !mend_commas(event))
            return false;
        if (*event->at == event->closers[event->depth - 1]) {
            copy_to(event, event->at + 1);
            event->depth--;
        } else if (!mend_item(event)) {
            return false;
        }
    }
    return true;
}

bool chrome_mend_event(chrome_mender *mender, const uint8_t *at, const uint8_t *end)
{
    assert(at < end && *at == '{');
    static const char padding[CL_JSON_SLACK] = {0};
    mending event = {mender, at, .limit = at + CL_MIN(end - at, CHROME_LONGEST_MENDED)};
    if (!mender->has_surveyed)
        chrome_survey_numbers(&mender->locale, at, event.limit);
    mender->has_surveyed = true;
    mender->text.size = mender->effort = 0;
    memset(mender->repairs, 0, sizeof mender->repairs);
    bool is_whole = mend_containers(&event);
    mender->passed = (size_t)(event.at - at);
    mender->effort += mender->passed;
    cl_buffer_add(&mender->text, padding, sizeof padding);
    return is_whole && !mender->text.failed;
}
