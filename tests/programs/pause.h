#include <errno.h>
#include <time.h>

static inline __attribute__((no_instrument_function)) void pause_ms(long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) && errno == EINTR)
        continue;
}
