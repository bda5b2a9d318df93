/* libcurl does the work. This file sets its limits and decides which faults are worth another try.
 * It is loaded only here, since starting it and its TLS libraries would more than double every command's
 * start. */
#include "import/download.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <strings.h>
#include <unistd.h>

enum {
    MOST_REDIRECTS = 10,
    SLOWEST_BYTES_PER_SECOND = 100,
    LONGEST_SECONDS = 1800,
    FIRST_PAUSE_MICROSECONDS = 250000
};

typedef struct {
    CURL *(*init)(void);
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*get)(CURL *, CURLINFO, ...);
    CURLcode (*perform)(CURL *);
    void (*cleanup)(CURL *);
    const char *(*describe)(CURLcode);
} curl_library;

static bool load(curl_library *library) {
    void *handle = dlopen("libcurl.so.4", RTLD_NOW);
    if (!handle)
        return false;
    *(void **)&library->init = dlsym(handle, "curl_easy_init");
    *(void **)&library->set = dlsym(handle, "curl_easy_setopt");
    *(void **)&library->get = dlsym(handle, "curl_easy_getinfo");
    *(void **)&library->perform = dlsym(handle, "curl_easy_perform");
    *(void **)&library->cleanup = dlsym(handle, "curl_easy_cleanup");
    *(void **)&library->describe = dlsym(handle, "curl_easy_strerror");
    return true;
}

/* A server need not announce the size, so the limit is kept here as well. */
static size_t receive(char *bytes, size_t size, size_t count, void *context) {
    qc_text *body = context;
    if (body->length + size * count > QC_LARGEST_DOWNLOAD)
        return 0;
    qc_text_add_bytes(body, bytes, size * count);
    return size * count;
}

static int report(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent) {
    (void)to_send;
    (void)sent;
    const qc_download *download = context;
    download->progress(download->context, (size_t)done, (size_t)total);
    return 0;
}

static void configure(const curl_library *library, CURL *curl, const qc_download *download, qc_text *body) {
    bool secure = strncasecmp(download->address, "https:", sizeof "https:" - 1) == 0;
    library->set(curl, CURLOPT_URL, download->address);
    library->set(curl, CURLOPT_USERAGENT, "qcode/" QC_VERSION);
    library->set(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
    library->set(curl, CURLOPT_FOLLOWLOCATION, 1L);
    library->set(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    library->set(curl, CURLOPT_FAILONERROR, 1L);
    library->set(curl, CURLOPT_CONNECTTIMEOUT, (long)download->patience);
    library->set(curl, CURLOPT_LOW_SPEED_TIME, (long)download->patience);
    library->set(curl, CURLOPT_LOW_SPEED_LIMIT, (long)SLOWEST_BYTES_PER_SECOND);
    library->set(curl, CURLOPT_TIMEOUT, (long)LONGEST_SECONDS);
    library->set(curl, CURLOPT_MAXFILESIZE, (long)QC_LARGEST_DOWNLOAD);
    library->set(curl, CURLOPT_WRITEFUNCTION, receive);
    library->set(curl, CURLOPT_WRITEDATA, body);
    library->set(curl, CURLOPT_XFERINFOFUNCTION, report);
    library->set(curl, CURLOPT_XFERINFODATA, download);
    library->set(curl, CURLOPT_NOPROGRESS, download->progress ? 0L : 1L);
}

static bool may_pass(const curl_library *library, CURL *curl, CURLcode code) {
    long status = 0;
    library->get(curl, CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_HTTP_RETURNED_ERROR)
        return status == 408 || status == 429 || status >= 500;
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_OPERATION_TIMEDOUT || code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
           code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_HTTP2_STREAM;
}

const char *qc_download_file(const qc_download *download, qc_text *body) {
    curl_library functions, *library = &functions;
    if (!load(library))
        return qc_format(body->arena, "libcurl is not installed: %s", dlerror());
    CURL *curl = library->init();
    if (!curl)
        return "libcurl did not start";
    char detail[CURL_ERROR_SIZE] = "";
    configure(library, curl, download, body);
    library->set(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode code;
    unsigned tries = 0;
    do {
        usleep(tries * tries * FIRST_PAUSE_MICROSECONDS);
        body->length = 0;
        code = library->perform(curl);
    } while (++tries < QC_DOWNLOAD_TRIES && may_pass(library, curl, code));
    library->cleanup(curl);
    if (code == CURLE_OK)
        return NULL;
    if (code == CURLE_FILESIZE_EXCEEDED || code == CURLE_WRITE_ERROR)
        return qc_format(body->arena, "the file is over the limit of %d MiB", QC_LARGEST_DOWNLOAD >> 20);
    const char *cause = *detail ? detail : library->describe(code);
    return tries > 1 ? qc_format(body->arena, "%s (tried %u times)", cause, tries)
                     : qc_string(body->arena, cause);
}
