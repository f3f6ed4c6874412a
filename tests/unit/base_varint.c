#include <criterion/criterion.h>

#include "base/varint.h"

Test(varint, round_trips_around_every_power_of_two)
{
    for (int bit = 0; bit < 64; bit++) {
        for (uint64_t offset = 0; offset < 3; offset++) {
            uint64_t value = (UINT64_C(1) << bit) + offset - 2;
            uint8_t bytes[CL_VARINT_MAX];
            cl_varint_reader reader = {bytes, cl_varint_put(bytes, value), false};
            cr_assert_eq(cl_varint_get(&reader), value);
            cr_assert(reader.at == reader.end && !reader.damaged);
            cr_assert_eq(cl_zigzag(cl_unzigzag(value)), value);
        }
    }
}

Test(varint, is_leb128_with_the_documented_signs)
{
    uint8_t bytes[CL_VARINT_MAX];
    cr_assert_eq(cl_varint_put(bytes, 624485) - bytes, 3);
    cr_assert_arr_eq(bytes, "\xe5\x8e\x26", 3);
    cr_assert_eq(cl_zigzag(3), 6);
    cr_assert_eq(cl_zigzag(-3), 5);
    cr_assert_eq(cl_zigzag(INT64_MIN), UINT64_MAX);
}

Test(varint, a_cut_or_endless_number_is_damage)
{
    static const uint8_t bytes[] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    for (size_t size = 0; size <= sizeof bytes; size++) {
        cl_varint_reader reader = {bytes, bytes + size, false};
        cr_assert_eq(cl_varint_get(&reader), 0);
        cr_assert(reader.damaged && !cl_varint_more(&reader));
    }
}
