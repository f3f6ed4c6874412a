/* What the import of a Chrome trace is measured against: jansson merely loading it. */
#include <jansson.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    json_error_t error = {.text = "usage: load-json FILE"};
    if (count == 2 && json_load_file(arguments[1], 0, &error))
        return 0;
    (void)fprintf(stderr, "%s\n", error.text);
    return 1;
}
