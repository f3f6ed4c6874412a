#include "cli/serve/options.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "cli/input/importing.h"
#include "server/access/access.h"
#include "server/access/origin.h"

enum { MAX_CREDENTIAL = 256 * 1024, DEFAULT_POLL_SECONDS = 5, DAY_SECONDS = 86400 };
static const int64_t default_upload_limit = INT64_C(4) << 30;
static const int64_t default_kept_limit = INT64_C(10) << 30;

const cl_option cl_token_file_option = {
    .name = "token-file",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "read the token from a private file, which is made if it is missing",
};

const cl_option cl_tls_cert_option = {
    .name = "tls-cert",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "serve HTTPS with this PEM certificate chain",
};

const cl_option cl_tls_key_option = {
    .name = "tls-key",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "the certificate's PEM private key",
};

const cl_option cl_public_url_option = {
    .name = "public-url",
    .type = CL_OPTION_TEXT,
    .value = "URL",
    .help = "where a reverse proxy shows this server; reading then needs the token",
};

const cl_option cl_access_log_option = {
    .name = "access-log",
    .type = CL_OPTION_TEXT,
    .value = "FILE",
    .help = "append a line of JSON for each request; - is stderr",
};

const cl_option cl_max_connections_option = {
    .name = "max-connections",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = 10000,
    .help = "how many connections to hold at once (default: 512)",
};

const cl_option cl_max_body_option = {
    .name = "max-body",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .least = 1024,
    .help = "the largest request body, uploads aside (default: 256K)",
};

const cl_option cl_idle_timeout_option = {
    .name = "idle-timeout",
    .type = CL_OPTION_INTEGER,
    .value = "SECONDS",
    .least = 1,
    .most = DAY_SECONDS,
    .help = "hang up on a client that is silent, or trickles, this long (default: 60)",
};

const cl_option cl_library_option = {
    .name = "library",
    .type = CL_OPTION_TEXT,
    .value = "DIR",
    .help = "in place of INPUT: serve every profile and run under this folder, and take uploads",
};

const cl_option cl_poll_option = {
    .name = "poll",
    .type = CL_OPTION_INTEGER,
    .value = "SECONDS",
    .least = 1,
    .most = DAY_SECONDS,
    .help = "how often to look through the library; a run is imported once it has not changed "
            "for twice as long (default: 5)",
};

const cl_option cl_max_upload_option = {
    .name = "max-upload",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .least = 1,
    .help = "the largest upload that the library takes (default: 4G)",
};

const cl_option cl_max_kept_option = {
    .name = "max-kept",
    .type = CL_OPTION_SIZE,
    .value = "SIZE",
    .help = "the room for the library's earlier versions, which are kept for their links, notes "
            "and views (default: 10G)",
};

static int read_text(const char *path, bool is_secret, cl_buffer *text, cl_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return cl_fail_errno(error, "cannot read %s", path);
    struct stat status;
    int result = 0;
    uint8_t *room = cl_buffer_room(text, MAX_CREDENTIAL + 1);
    if (room)
        text->size = fread(room, 1, MAX_CREDENTIAL + 1, file);
    if (ferror(file) || fstat(fileno(file), &status))
        result = cl_fail_errno(error, "cannot read %s", path);
    else if (is_secret && S_ISREG(status.st_mode) && status.st_mode & (S_IROTH | S_IWOTH))
        result = cl_fail(error, "%s is open to every user: run chmod 600 on it", path);
    else if (text->size > MAX_CREDENTIAL)
        result = cl_fail(error, "%s is too large for a token, key or certificate", path);
    else if (!cl_buffer_text(text))
        result = cl_fail_memory(error);
    (void)fclose(file);
    return result;
}

static int create_token_file(const char *path, cl_error *error)
{
    char token[CL_MAX_TOKEN + 1] = "";
    if (cl_token_generate(token, error))
        return -1;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return cl_fail_errno(error, "cannot create %s", path);
    int result = 0;
    if (dprintf(descriptor, "%s\n", token) < 0 || fsync(descriptor)) {
        result = cl_fail_errno(error, "cannot write %s", path);
        unlink(path);
    }
    close(descriptor);
    return result;
}

static int read_token(const char *path, cl_buffer *text, const char **token, cl_error *error)
{
    if ((access(path, F_OK) && create_token_file(path, error)) ||
        read_text(path, true, text, error))
        return -1;
    char *line = (char *)text->bytes;
    line[strcspn(line, "\r\n")] = '\0';
    *token = line;
    cl_error cause;
    return cl_token_check(line, &cause) ? cl_fail(error, "%s: %s", path, cause.message) : 0;
}

static int read_tls(const cl_arguments *arguments, cl_credentials *credentials,
                    cl_server_options *options, cl_error *error)
{
    const char *certificate = cl_option_text(arguments, &cl_tls_cert_option, NULL);
    const char *key = cl_option_text(arguments, &cl_tls_key_option, NULL);
    if (!certificate && !key)
        return 0;
    if (!certificate || !key)
        return cl_fail(error, "--tls-cert and --tls-key go together");
    if (read_text(certificate, false, &credentials->certificate, error) ||
        read_text(key, true, &credentials->key, error))
        return -1;
    options->tls_certificate = cl_buffer_text(&credentials->certificate);
    options->tls_key = cl_buffer_text(&credentials->key);
    return 0;
}

int cl_serve_options_read(const cl_arguments *arguments, cl_credentials *credentials,
                          cl_server_options *options, cl_error *error)
{
    options->public_url = cl_option_text(arguments, &cl_public_url_option, NULL);
    options->access_log = cl_option_text(arguments, &cl_access_log_option, NULL);
    options->max_connections = (int)cl_option_number(arguments, &cl_max_connections_option, 512);
    options->max_body = cl_option_number(arguments, &cl_max_body_option, 256 << 10);
    options->idle_seconds = (int)cl_option_number(arguments, &cl_idle_timeout_option, 60);
    if (options->public_url && cl_public_url_check(options->public_url, error))
        return -1;
    const char *token_file = cl_option_text(arguments, &cl_token_file_option, NULL);
    if (token_file && read_token(token_file, &credentials->token, &options->token, error))
        return -1;
    return read_tls(arguments, credentials, options, error);
}

int cl_open_library_as_asked(const cl_arguments *arguments, cl_catalog *catalog, cl_store *store,
                             cl_error *error)
{
    cl_library_options options = {
        .folder = cl_option_text(arguments, &cl_library_option, NULL),
        .store = store,
        .poll_seconds = (int)cl_option_number(arguments, &cl_poll_option, DEFAULT_POLL_SECONDS),
        .upload_limit = cl_option_number(arguments, &cl_max_upload_option, default_upload_limit),
        .kept_limit = cl_option_number(arguments, &cl_max_kept_option, default_kept_limit),
        .clock = cl_chosen_clock(arguments),
        .jobs = cl_option_number(arguments, &cl_jobs_option, 0),
        .memory = cl_option_number(arguments, &cl_memory_option, 0),
        .spill_folder = cl_option_text(arguments, &cl_tmpdir_option, NULL),
        .on_error = cl_tell_error,
    };
    return cl_library_open(catalog, &options, error);
}

void cl_credentials_free(cl_credentials *credentials)
{
    cl_buffer_free(&credentials->token);
    cl_buffer_free(&credentials->certificate);
    cl_buffer_free(&credentials->key);
}

/* The advice uses this machine's own name, since the cluster's name may lead to another login node.
 */
void cl_tell_tunnel(const char *host, int port)
{
    char machine[256] = "";
    if (!getenv("SSH_CONNECTION") || gethostname(machine, sizeof machine - 1))
        return;
    const char *user = getenv("USER");
    bool is_v6 = strchr(host, ':') != NULL;
    cl_tell("to open that address on your own computer, first run there: "
            "ssh -N -L %d:%s%s%s:%d %s%s%s",
            port, is_v6 ? "[" : "", host, is_v6 ? "]" : "", port, user ? user : "", user ? "@" : "",
            machine);
}
