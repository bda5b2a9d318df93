#include "base/home.h"

#include <stdlib.h>

static const char *folder(qc_arena *arena, const char *part, const char *xdg_variable,
                          const char *xdg_default) {
    const char *own = getenv("QCODE_HOME"), *xdg = getenv(xdg_variable), *home = getenv("HOME");
    if (own && *own)
        return qc_format(arena, "%s/%s", own, part);
    /* The XDG specification says to ignore a relative path. */
    if (xdg && *xdg == '/')
        return qc_format(arena, "%s/qcode", xdg);
    return home && *home ? qc_format(arena, "%s/%s/qcode", home, xdg_default) : NULL;
}

const char *qc_library_folder(qc_arena *arena) {
    return folder(arena, "isa", "XDG_DATA_HOME", ".local/share");
}

const char *qc_cache_folder(qc_arena *arena) {
    return folder(arena, "cache", "XDG_CACHE_HOME", ".cache");
}
