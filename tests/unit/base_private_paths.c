#include <criterion/criterion.h>
#include <stdio.h>

#include "base/private_paths.h"
#include "base/vec.h"

Test(private_paths, a_message_keeps_all_but_its_folders)
{
    static const char *const cases[][2] = {
        {"/home/ann/run/prof_0.gz: byte 7: cut", "prof_0.gz: byte 7: cut"},
        {"/a/x.gz and /b/c/y.gz may be of two: I/O differs",
         "x.gz and y.gz may be of two: I/O differs"},
        {"/home/ann/my runs (old), 12:30/a b.json: bad", "a b.json: bad"},
        {"cannot write to '/scratch/ann/cache'; try again", "cannot write to 'cache'; try again"},
        {"../../ann/x.gz is a copy of ~/runs/y.gz", "x.gz is a copy of y.gz"},
        {"/scratch/ann/run/: no logs", "run/: no logs"},
        {"/data/a.zip/in/b.gz: bad\n/data/c: worse", "b.gz: bad\nc: worse"},
        {"nightly/prof_0.gz: 3 GB/s, 1 / 2 / 3", "prof_0.gz: 3 GB/s, 1 / 2 / 3"},
        {"users/ann/x.gz and ./b/y.gz differ", "x.gz and y.gz differ"},
        {"users/ann/run: no logs", "run: no logs"},
        {"/a/x.gz has 3 GB/s and read/write faults", "x.gz has 3 GB/s and read/write faults"},
        {"/a/prof_0 lacks I/O records", "prof_0 lacks I/O records"},
        {"see src/main.c:12 or https://a.org/b.html", "see src/main.c:12 or https://a.org/b.html"},
        {"near \"/\": syntax error", "near \"/\": syntax error"},
        {"/", "/"},
        {"", ""},
    };
    for (size_t i = 0; i < CL_COUNT(cases); i++) {
        char message[128];
        (void)snprintf(message, sizeof message, "%s", cases[i][0]);
        cl_hide_folders(message);
        cr_assert_str_eq(message, cases[i][1]);
    }
}
