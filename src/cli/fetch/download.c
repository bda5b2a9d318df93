/* libcurl does the work. This file sets its limits and decides which faults are worth another try. */
#include "cli/fetch/download.h"

#include <curl/curl.h>
#include <strings.h>
#include <unistd.h>

enum {
    MOST_REDIRECTS = 10,
    SLOWEST_BYTES_PER_SECOND = 100,
    LONGEST_SECONDS = 1800,
    FIRST_PAUSE_MICROSECONDS = 250000
};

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

static void configure(CURL *curl, const qc_download *download, qc_text *body) {
    bool secure = strncasecmp(download->address, "https:", sizeof "https:" - 1) == 0;
    curl_easy_setopt(curl, CURLOPT_URL, download->address);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "qcode/" QC_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)download->patience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)download->patience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, (long)SLOWEST_BYTES_PER_SECOND);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)LONGEST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)QC_LARGEST_DOWNLOAD);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, download);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, download->progress ? 0L : 1L);
}

static bool may_pass(CURL *curl, CURLcode code) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_HTTP_RETURNED_ERROR)
        return status == 408 || status == 429 || status >= 500;
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_OPERATION_TIMEDOUT || code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
           code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_HTTP2_STREAM;
}

const char *qc_download_file(const qc_download *download, qc_text *body) {
    CURL *curl = curl_easy_init();
    if (!curl)
        return "libcurl did not start";
    char detail[CURL_ERROR_SIZE] = "";
    configure(curl, download, body);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    CURLcode code;
    unsigned tries = 0;
    do {
        usleep(tries * tries * FIRST_PAUSE_MICROSECONDS);
        body->length = 0;
        code = curl_easy_perform(curl);
    } while (++tries < QC_DOWNLOAD_TRIES && may_pass(curl, code));
    curl_easy_cleanup(curl);
    if (code == CURLE_OK)
        return NULL;
    if (code == CURLE_FILESIZE_EXCEEDED || code == CURLE_WRITE_ERROR)
        return qc_format(body->arena, "the file is over the limit of %d MiB", QC_LARGEST_DOWNLOAD >> 20);
    const char *cause = *detail ? detail : curl_easy_strerror(code);
    return tries > 1 ? qc_format(body->arena, "%s (tried %u times)", cause, tries)
                     : qc_string(body->arena, cause);
}
