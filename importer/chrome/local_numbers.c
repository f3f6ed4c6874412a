#include "importer/chrome/local_numbers.h"

#include <ctype.h>

enum { GROUP = 3, INDIAN_GROUP = 2 };

typedef struct {
    const uint8_t *digits_end;
    const uint8_t *end;     /* after the exponent, if there is one */
    const uint8_t *decimal; /* the mark before the fraction, or NULL */
    uint8_t group_mark;     /* the first byte of the mark between thousands, or 0 */
    size_t leading;         /* how many digits come before any mark */
    bool is_ambiguous;      /* `decimal` is its only mark, and could as well group thousands */
} written_number;

static size_t count_digits(const uint8_t *at)
{
    return strspn((const char *)at, "0123456789");
}

/* The size of the mark that is here, if a digit follows it; or 0. */
static size_t mark_size(const uint8_t *at)
{
    /* The last three are the no-break space, the narrow one, and the typographic apostrophe. */
    static const char *const marks[] = {",", ".", "'", " ", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        size_t size = strlen(marks[i]);
        if (strncmp((const char *)at, marks[i], size) == 0 && isdigit(at[size]))
            return size;
    }
    return 0;
}

static const uint8_t *pass_exponent(const uint8_t *at)
{
    if (tolower(*at) != 'e')
        return at;
    const uint8_t *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    return isdigit(*digits) ? digits + count_digits(digits) : at;
}

/* Passes the groups that follow a number's first digits, if they can be thousands. `count` gets how
 * many there are. */
static const uint8_t *pass_groups(const uint8_t *first_mark, size_t *count)
{
    const uint8_t *end = first_mark;
    const uint8_t *at = first_mark;
    *count = 0;
    for (size_t seen = 1, size; *at == *first_mark && (size = mark_size(at)); seen++) {
        size_t digits = count_digits(at + size);
        if (digits != GROUP && digits != INDIAN_GROUP)
            break;
        at += size + digits;
        if (digits == GROUP) {
            end = at;
            *count = seen;
        }
    }
    return end;
}

static bool read_number(const uint8_t *at, written_number *number)
{
    *number = (written_number){0};
    at += *at == '-';
    size_t leading = count_digits(at);
    if (!leading)
        return false;
    number->leading = leading;
    const uint8_t *first_mark = at + leading;
    size_t groups = 0;
    at = leading <= GROUP && *at != '0' ? pass_groups(first_mark, &groups) : first_mark;
    number->group_mark = groups ? *first_mark : 0;
    if ((*at == ',' || *at == '.') && *at != number->group_mark && isdigit(at[1])) {
        number->decimal = at;
        at += 1 + count_digits(at + 1);
    }
    number->digits_end = at;
    number->end = pass_exponent(at);
    if (groups == 1 && !number->decimal && (*first_mark == ',' || *first_mark == '.')) {
        number->decimal = first_mark;
        number->group_mark = 0;
        number->is_ambiguous = number->end == number->digits_end;
    }
    return !mark_size(number->end);
}

static void learn(chrome_locale *locale, chrome_number_role role, const written_number *number)
{
    chrome_marks *marks = role == CHROME_TIME_NUMBER ? &locale->of_times : &locale->of_others;
    if (number->is_ambiguous)
        return;
    if (role == CHROME_TIME_NUMBER)
        locale->has_plain_time |=
            number->leading > GROUP || (number->decimal && *number->decimal == '.');
    if (number->group_mark == ',')
        *marks = CHROME_COMMA_GROUPS;
    else if (number->group_mark == '.')
        *marks = CHROME_POINT_GROUPS;
    else if (number->decimal && *number->decimal == ',' && *marks != CHROME_POINT_GROUPS)
        *marks = CHROME_COMMA_IS_DECIMAL;
}

chrome_number_role chrome_role_of_key(cl_tidy key)
{
    if (cl_tidy_is(key, "ts") || cl_tidy_is(key, "dur"))
        return CHROME_TIME_NUMBER;
    bool is_id = cl_tidy_is(key, "pid") || cl_tidy_is(key, "tid") || cl_tidy_is(key, "id");
    return is_id ? CHROME_ID_NUMBER : CHROME_OTHER_NUMBER;
}

bool chrome_has_ambiguous_point(cl_tidy time)
{
    char text[sizeof "-123.456"] = {0};
    time = cl_tidy_unquoted(time);
    if (time.size <= GROUP || time.size >= sizeof text)
        return false;
    memcpy(text, time.bytes, time.size);
    written_number number;
    return read_number((const uint8_t *)text, &number) && number.is_ambiguous &&
           *number.decimal == '.';
}

void chrome_survey_numbers(chrome_locale *locale, const uint8_t *at, const uint8_t *end)
{
    const uint8_t *opening = at;
    for (; at < end; at++) {
        if (*at == '\\')
            at++;
        else if (*at == '"' && at[1] != ':')
            opening = at + 1;
        else if (*at == '"') {
            cl_tidy key = {(const char *)opening, (size_t)(at - opening)};
            chrome_number_role role = chrome_role_of_key(key);
            const uint8_t *value = cl_json_skip_space(at + 2);
            written_number number;
            if (read_number(value + (*value == '"' && role == CHROME_TIME_NUMBER), &number))
                learn(locale, role, &number);
        }
    }
}

/* Whether the only mark of a number such as 1,234 groups thousands. */
static bool groups_thousands(const chrome_locale *locale, chrome_number_role role, uint8_t mark,
                             uint32_t repairs[CHROME_REPAIR_COUNT])
{
    bool has_own_marks = role == CHROME_OTHER_NUMBER && locale->of_others;
    chrome_marks marks = has_own_marks ? locale->of_others : locale->of_times;
    if (mark == '.') /* this is valid JSON, so it takes the times' evidence too */
        return marks == CHROME_POINT_GROUPS && locale->of_times == CHROME_POINT_GROUPS;
    if (role == CHROME_ID_NUMBER)
        return true;
    repairs[CHROME_AMBIGUOUS_NUMBER] += marks == CHROME_MARKS_UNKNOWN;
    return marks == CHROME_COMMA_GROUPS;
}

const uint8_t *chrome_copy_number(chrome_locale *locale, chrome_number_role role, const uint8_t *at,
                                  cl_buffer *out, uint32_t repairs[CHROME_REPAIR_COUNT])
{
    written_number number;
    if (!read_number(at, &number))
        return NULL;
    learn(locale, role, &number);
    if (number.is_ambiguous && groups_thousands(locale, role, *number.decimal, repairs)) {
        number.group_mark = *number.decimal;
        number.decimal = NULL;
    }
    repairs[CHROME_THOUSANDS_MARK] += number.group_mark != 0;
    repairs[CHROME_DECIMAL_COMMA] += number.decimal && *number.decimal == ',';
    for (; at < number.end; at++) {
        if (at == number.decimal)
            cl_buffer_add(out, ".", 1);
        else if (isdigit(*at) || *at == '-' || at >= number.digits_end)
            cl_buffer_add(out, at, 1);
    }
    return number.end;
}
