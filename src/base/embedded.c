#include "base/embedded.h"

#include "base/text.h"

const char *qc_embedded_text(const char *path) {
    for (size_t i = 0; i < qc_embedded_file_count; i++)
        if (qc_equal(qc_embedded_files[i].path, path))
            return qc_embedded_files[i].text;
    return NULL;
}
