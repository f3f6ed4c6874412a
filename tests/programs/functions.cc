// Built twice: as a library, with -DLIBRARY, and as the program that uses it.
#include "recorder/critline.h"

extern "C" int from_library(int value);

#ifdef LIBRARY
static int hidden(int value)
{
    return value + 1;
}

int from_library(int value)
{
    return hidden(value);
}
#else
namespace grid {
template <typename T> T twice(T value)
{
    return 2 * value;
}

int solve(int value)
{
    critline::range scope("scope");
    return twice(from_library(value));
}
} // namespace grid

int main()
{
    delete new int; // so that the C++ library is linked, as it is to any real program
    return grid::solve(1) != 4;
}
#endif
