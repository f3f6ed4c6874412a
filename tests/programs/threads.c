/* Threads of the program's own. The argument says which of them ends how. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/critline.h"
#include "tests/programs/pause.h"

static sem_t has_begun;

static void range(const char *label)
{
    critline_push(label);
    pause_ms(1);
    critline_pop();
}

static void *work_unseen(void *result)
{
    pause_ms(1);
    return result;
}

static void *beat_for_ever(void *unused)
{
    critline_push("beat");
    sem_post(&has_begun);
    pause();
    return unused;
}

static void *idle_for_ever(void *unused)
{
    range("brief");
    sem_post(&has_begun);
    pause();
    return unused;
}

static void *end_process(void *unused)
{
    (void)unused;
    range("last");
    exit(0);
}

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, &has_begun))
        abort();
    return thread;
}

int main(int count, char **words)
{
    const char *wish = count > 1 ? words[1] : "";
    sem_init(&has_begun, 0, 0);
    range("first");
    if (!strcmp(wish, "alive")) {
        start(beat_for_ever);
        start(idle_for_ever);
        sem_wait(&has_begun);
        sem_wait(&has_begun);
        range("solve");
        return 0;
    }
    void *result = NULL;
    int status = pthread_join(start(strcmp(wish, "exit") ? work_unseen : end_process), &result);
    return status || result != &has_begun;
}
