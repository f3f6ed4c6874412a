/* Ranges without OpenMP. The argument says what else to do. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/critline.h"
#include "tests/programs/pause.h"

static void range(const char *label, long ms)
{
    critline_push(label);
    if (ms)
        pause_ms(ms);
    critline_pop();
}

int main(int count, char **words)
{
    const char *wish = count > 1 ? words[1] : "";
    critline_push("whole");
    range("first", 5);
    if (!strcmp(wish, "killed")) {
        raise(SIGKILL);
    } else if (!strcmp(wish, "wait")) {
        puts("waiting");
        fflush(stdout);
        pause_ms(60000);
    } else if (!strcmp(wish, "echo")) {
        for (int letter; (letter = getchar()) != EOF;)
            putchar(letter);
        return 2;
    } else if (!strcmp(wish, "fork")) {
        if (fork() == 0) {
            range("in child", 1);
            _exit(0);
        }
        wait(NULL);
    } else if (!strcmp(wish, "many")) {
        for (int i = 0; i < 60000; i++)
            range("step", 0);
    }
    critline_pop();
    puts("done");
    return 0;
}
