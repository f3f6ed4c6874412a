#include "schema/duration.h"

#include <string.h>

#include "base/vec.h"
#include "schema/model.h"

#define DIGITS "0123456789"
#define SECOND INT64_C(1000000000)

/* 0 if it is no unit. */
static int64_t unit_length(const char *name)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1},     {"us", 1000},         {"µs", 1000},        {"ms", 1000000},
                 {"s", SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}};
    for (size_t i = 0; i < CL_COUNT(units); i++) {
        if (strcmp(name, units[i].name) == 0)
            return units[i].ns;
    }
    return 0;
}

bool cl_duration_parse(const char *text, int64_t *ns)
{
    const char *whole = text + (*text == '-');
    size_t whole_size = strspn(whole, DIGITS);
    const char *fraction = whole + whole_size + (whole[whole_size] == '.');
    size_t fraction_size = strspn(fraction, DIGITS);
    const char *name = fraction + fraction_size;
    int64_t unit = strcmp(text, "0") == 0 ? 1 : unit_length(name + (*name == ' '));
    if (!unit || whole_size + fraction_size == 0)
        return false;

    int64_t units = 0;
    for (size_t i = 0; i < whole_size; i++) {
        units = 10 * units + (whole[i] - '0');
        if (units > 2 * CL_MAX_TIME / unit)
            return false;
    }
    int64_t rest = 0;
    for (size_t i = fraction_size; i-- > 0;)
        rest = (rest + (fraction[i] - '0') * unit) / 10;
    *ns = (*text == '-' ? -1 : 1) * (units * unit + rest);
    return true;
}
