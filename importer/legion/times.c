/* Mends logged times, so that they are possible and in order. */
#include "importer/legion/reader.h"

/* A node's time 0 is its start-up barrier, so a second before it or two years after is damage. */
#define EARLIEST (-INT64_C(1000000000))
#define LATEST (INT64_C(1) << 56)

bool lg_is_time(int64_t time)
{
    return time >= EARLIEST && time <= LATEST;
}

bool lg_mend_span(lg_reader *reader, int64_t *start, int64_t *stop)
{
    if (*start >= 0 && *start <= *stop && *stop <= LATEST)
        return true;
    if (!lg_is_time(*start) && !lg_is_time(*stop)) {
        lg_warn(reader, "no_time", "a record has no possible start or stop; it is left out");
        return false;
    }
    if (!lg_is_time(*start) || !lg_is_time(*stop)) {
        lg_warn(reader, "impossible_time",
                "a record's start or stop is impossible; it is shown with no length");
        *start = *stop = lg_is_time(*start) ? *start : *stop;
    } else if (*stop < *start) {
        lg_warn(reader, "reversed_times",
                "a record stops before it starts; it is shown with no length");
        *stop = *start;
    } else {
        lg_warn(reader, "negative_time", "a record starts before time 0; it is kept so");
    }
    return true;
}

bool lg_mend_times(lg_reader *reader, lg_times *times)
{
    if (!lg_mend_span(reader, &times->start, &times->stop))
        return false;
    if (times->created >= EARLIEST && times->created <= times->ready &&
        times->ready <= times->start)
        return true;
    lg_warn(reader, "times_out_of_order",
            "a record is not created, ready and started in that order; the first two are moved");
    if (!lg_is_time(times->ready) || times->ready > times->start)
        times->ready = times->start;
    if (!lg_is_time(times->created) || times->created > times->ready)
        times->created = times->ready;
    return true;
}

bool lg_read_times(lg_reader *reader, const lg_record *record, lg_times *times)
{
    *times = (lg_times){lg_time(record, F_create), lg_time(record, F_ready),
                        lg_time(record, F_start), lg_time(record, F_stop)};
    if (!record->has[F_ready])
        times->ready = times->created;
    return lg_mend_times(reader, times);
}
