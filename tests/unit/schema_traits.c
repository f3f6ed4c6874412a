/* Which names a role fits. */
#include <criterion/criterion.h>

#include "schema/traits.h"

Test(traits, a_role_may_fit_only_the_start_of_a_name)
{
    cl_trait loop = {CL_TRAIT_SHARED_LOOP, "loop ", CL_KIND_CONSTRUCT, .is_part = true,
                     .at_start = true};
    cl_traits traits = {0};
    cr_assert_eq(cl_traits_add(&traits, &loop, 1), 0);
    cr_assert_eq(cl_roles_of(&traits, CL_KIND_CONSTRUCT, "loop 1"), 1U << CL_TRAIT_SHARED_LOOP);
    cr_assert_eq(cl_roles_of(&traits, CL_KIND_CONSTRUCT, "taskloop 1"), 0);
    cr_assert_eq(cl_roles_of(&traits, CL_KIND_CONSTRUCT, "loop"), 0);
    cl_traits_free(&traits);
}
