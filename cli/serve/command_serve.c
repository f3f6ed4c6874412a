#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/code/source_file.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "cli/input/slow_messages.h"
#include "cli/input/trim.h"
#include "cli/serve/arrival.h"
#include "cli/serve/offers.h"
#include "cli/serve/options.h"
#include "cli/terminal/signals.h"
#include "questions/code.h"
#include "server/access/access.h"
#include "server/identity/identity.h"
#include "server/server.h"

enum {
    DEFAULT_PORT = 8760,
    SPARE_PORTS = 100, /* login nodes are shared */
    MOST_TRIES = 6,
    LAST_WORDS_MS = 2000, /* for an open page to learn why the import failed */
};

static const cl_option host_option = {
    .name = "host",
    .type = CL_OPTION_TEXT,
    .value = "HOST",
    .help = "the address to listen on (default: 127.0.0.1); any but loopback needs a token",
};

static const cl_option port_option = {
    .name = "port",
    .letter = 'p',
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .most = UINT16_MAX,
    .help = "the port; 0 picks any free one (default: the first free one from 8760)",
};

static const cl_option token_option = {
    .name = "token",
    .type = CL_OPTION_TEXT,
    .value = "TOKEN",
    .help = "the secret that every request must show (default: $CRITLINE_TOKEN; else a random one, "
            "which reading on loopback does not need)",
};

static const cl_option database_option = {
    .name = "database",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "where to keep views, notes and share links (default: "
            "~/.local/state/critline/daemon.db, or .critline/daemon.db in a library)",
};

/* The catalog has one entry for each run, in the same order. */
typedef struct {
    const cl_arguments *arguments;
    const char *token; /* or NULL */
    cl_credentials credentials;
    cl_file_path source_root; /* empty if none was given */
    cl_offers offers;
    cl_catalog catalog;
    cl_store *store;
    size_t ready_count;
} service;

static cl_entry *add_entry(service *serving, const cl_offer *run)
{
    cl_catalog *catalog = &serving->catalog;
    uint64_t identity = run->found ? run->input.digest.identity : 0;
    identity = cl_trim_add_to_id(serving->arguments, identity);
    char id[32];
    do {
        (void)snprintf(id, sizeof id, "%016" PRIx64, identity++);
    } while (cl_catalog_has(catalog, id));
    return cl_catalog_add(catalog, id, run->input.name, NULL);
}

static void give_up(cl_entry *entry, const cl_error *failure)
{
    if (!cl_signalled())
        cl_tell("%s", failure->message);
    cl_entry_set_failed(entry, failure);
}

/* A part of a run is a run of its own, and stays the same one however it is cut out. */
static int identify(service *serving, const cl_input *input, cl_entry *entry, cl_error *error)
{
    cl_content_id content = input->content;
    if (cl_trim_given(serving->arguments)) {
        char part[sizeof content.text + 32];
        (void)snprintf(part, sizeof part, "%s %016" PRIx64, content.text,
                       cl_trim_add_to_id(serving->arguments, 0));
        content = cl_content_id_of_text(part);
    }
    int is_due = cl_adoption_is_due(serving->store, entry->id, error);
    cl_tenancy tenancy = {
        .place = entry->id,
        .name = entry->name,
        .since = is_due > 0 ? cl_input_arrival(input) : input->changed,
        .keeps_own_id = cl_catalog_lists(&serving->catalog, &(cl_run_id){.content = content}),
        .tell = cl_tell_error,
    };
    if (is_due < 0 || cl_run_identify(serving->store, input->profile, &tenancy, &content, error))
        return -1;
    cl_entry_identify(entry, input->profile, content);
    return 0;
}

/* The database may be busy for a while, which says nothing about the run. */
static int identify_patiently(service *serving, const cl_input *input, cl_entry *entry,
                              cl_error *error)
{
    for (int tries = 1; identify(serving, input, entry, error); tries++) {
        if (error->code != CL_BUSY || tries == MOST_TRIES || cl_signalled())
            return -1;
    }
    return 0;
}

static void load(service *serving, cl_offer *run, cl_entry *entry)
{
    cl_input *input = &run->input;
    const char *label = serving->offers.list.count > 1 ? input->name : NULL;
    if (!run->found || cl_input_load(serving->arguments, input, &entry->progress, &run->failure) ||
        identify_patiently(serving, input, entry, &run->failure) ||
        cl_entry_set_ready(entry, input->profile, &run->failure)) {
        give_up(entry, &run->failure);
        return;
    }
    cl_print_warnings(input->profile, label);
    input->profile = NULL;
    serving->ready_count++;
}

/* Settles all runs but those that need an import. Fails if none is left to serve. */
static int fill_catalog(service *serving, cl_error *error)
{
    bool hopeful = false;
    for (size_t i = 0; i < serving->offers.list.count; i++) {
        cl_offer *run = &serving->offers.list.items[i];
        cl_entry *entry = add_entry(serving, run);
        if (!entry)
            return cl_fail_memory(error);
        if (!run->found || run->input.profile)
            load(serving, run, entry);
        hopeful |= entry->state != CL_ENTRY_FAILED;
    }
    return hopeful ? 0 : cl_fail(error, "there is nothing to serve");
}

/* One after another, as each import uses every core and the whole memory cap. */
static void import_runs(service *serving)
{
    cl_offer *run = serving->offers.list.items;
    for (cl_entry *entry = serving->catalog.first; entry; entry = entry->next, run++) {
        if (entry->state == CL_ENTRY_IMPORTING && !cl_signalled())
            load(serving, run, entry);
    }
    cl_found_runs_drop_files(&serving->offers.found);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static int start_server(service *serving, cl_server **server, cl_error *error)
{
    const cl_arguments *arguments = serving->arguments;
    cl_server_options options = {
        .host = cl_option_text(arguments, &host_option, "127.0.0.1"),
        .port = (int)cl_option_number(arguments, &port_option, DEFAULT_PORT),
        .spare_ports = cl_option_given(arguments, &port_option) ? 0 : SPARE_PORTS,
        .token = serving->token,
        .source_root = *serving->source_root.text ? serving->source_root.text : NULL,
        .store = serving->store,
        .on_error = cl_tell_error,
    };
    if (cl_serve_options_read(arguments, &serving->credentials, &options, error) ||
        cl_server_start(&serving->catalog, &options, server, error))
        return -1;
    /* Under a service manager stdout is a log, and the token is in its file already. */
    const char *url = cl_server_url(*server);
    bool hides_token = cl_option_given(arguments, &cl_token_file_option) && !isatty(STDOUT_FILENO);
    cl_print("%.*s", (int)strcspn(url, hides_token ? "?" : ""), url);
    fflush(stdout);
    if (!cl_option_given(arguments, &cl_quiet_option) && cl_server_private_port(*server))
        cl_tell_tunnel(options.host, cl_server_private_port(*server));
    if (!cl_option_given(arguments, &cl_quiet_option) && cl_server_private_port(*server) &&
        !options.token)
        cl_tell("everyone on this machine can read these profiles, so revoking a link ends "
                "nothing; to keep others out, start with --token-file FILE");
    if (!cl_option_given(arguments, &cl_quiet_option) && cl_bar_is_possible())
        cl_tell("open that address in a browser; Ctrl-C stops the server");
    return 0;
}

static int serve_until_stopped(service *serving, cl_error *error)
{
    cl_server *server = NULL;
    (void)signal(SIGPIPE, SIG_IGN);
    cl_signals_catch();
    int result = start_server(serving, &server, error);
    if (result == 0) {
        bool has_library = serving->catalog.library != NULL;
        if (!has_library)
            import_runs(serving);
        if (!has_library && !serving->ready_count && !cl_signalled())
            result = cl_fail(error, "there is nothing to serve");
        cl_signals_wait(result ? LAST_WORDS_MS : -1);
    }
    cl_library_interrupt(serving->catalog.library);
    cl_server_stop(server);
    cl_signals_release();
    return result;
}

static int open_store(service *serving, cl_error *error)
{
    cl_file_path usual = cl_store_usual_path();
    const char *library = cl_option_text(serving->arguments, &cl_library_option, NULL);
    if (library)
        usual = cl_file_path_join(library, CL_LIBRARY_HOME "/daemon.db");
    const char *path = cl_option_text(serving->arguments, &database_option, usual.text);
    return cl_store_open(path, &serving->store, error);
}

static int find_profiles(service *serving, cl_error *error)
{
    if (cl_option_given(serving->arguments, &cl_library_option))
        return cl_open_library_as_asked(serving->arguments, &serving->catalog, serving->store,
                                        error);
    return cl_offers_find(serving->arguments, &serving->offers, error)
               ? -1
               : fill_catalog(serving, error);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    if (cl_option_given(arguments, &cl_library_option) == (arguments->operands.count > 0))
        return cl_fail_usage(error, arguments->operands.count ? "give either INPUT or --library"
                                                              : "too few arguments");
    if (cl_option_given(arguments, &cl_library_option) && cl_trim_given(arguments))
        return cl_fail_usage(error, "a library's runs are served whole, and cannot be trimmed");
    if (cl_option_given(arguments, &cl_library_option) &&
        (cl_option_given(arguments, &cl_one_run_option) ||
         cl_option_given(arguments, &cl_run_option) ||
         cl_option_given(arguments, &cl_separate_runs_option)))
        return cl_fail_usage(error, "a library's runs are told apart by their content alone");
    if (cl_trim_check(arguments, error) || cl_check_message_options(arguments, error))
        return -1;
    const char *inherited = getenv("CRITLINE_TOKEN");
    const char *token =
        cl_option_text(arguments, &token_option, inherited && *inherited ? inherited : NULL);
    if (token && cl_token_check(token, error)) {
        error->code = CL_WRONG_USAGE;
        return -1;
    }
    service serving = {.arguments = arguments, .token = token};
    const char *source_root = cl_option_text(arguments, &cl_source_root_option, NULL);
    if (source_root && cl_source_root_find(source_root, &serving.source_root, error))
        return -1;
    bool failed = cl_apply_limits(arguments, error) || open_store(&serving, error) ||
                  find_profiles(&serving, error) || serve_until_stopped(&serving, error);
    cl_library_close(serving.catalog.library);
    cl_catalog_free(&serving.catalog);
    cl_offers_close(&serving.offers);
    cl_store_close(serving.store);
    cl_credentials_free(&serving.credentials);
    return failed ? -1 : 0;
}

const cl_command cl_serve_command = {
    .name = "serve",
    .usage = "INPUT... [OPTION...]",
    .summary = "show logs or profiles in the browser",
    .description = "Serves the timeline and the REST API, and prints the URL to open. An INPUT is "
                   "a profile, a log, or a folder, zip or tar file of those. Logs are imported "
                   "while the page shows "
                   "the progress, and their profile is kept in a cache until they change.",
    .details =
        "Each run among the inputs is served, at any depth of a folder. The logs of the ranks of "
        "one job are one run, and any other log or profile is another. A run that cannot be read "
        "is listed with its "
        "error, and if none can be, the status is 1. A profile that is replaced or deleted "
        "meanwhile is served as it was. A signal stops the server with status 0.\n"
        "On loopback, reading needs no token unless one is given, so every user of the machine can "
        "read the profiles. On a shared login node use `--token-file`, since `--token` would show "
        "in `ps`. A token has up to 256 ASCII characters and no spaces. Changes always need it.",
    .options = CL_OPTIONS(&host_option, &port_option, &token_option, &database_option,
                          &cl_source_root_option, CL_SERVE_OPTIONS, CL_TRIM_OPTIONS,
                          CL_MESSAGE_OPTIONS, CL_INPUT_OPTIONS),
    .examples =
        CL_EXAMPLES({"serve prof_*.gz", "look at a run in the browser"},
                    {"serve before.db after.db --port 9000", "offer two profiles"},
                    {"serve run.db --host 0.0.0.0", "let in whoever has the printed URL"},
                    {"serve --library ~/runs", "offer every run under a folder, and take uploads"}),
    .run = run,
};
