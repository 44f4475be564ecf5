/* Requests to the hub. They are in the module libgroundwork-download.so, since loading libcurl
 * would slow the start of every command. */
#ifndef WORKERS_BACKBONES_DOWNLOAD_DOWNLOAD_H
#define WORKERS_BACKBONES_DOWNLOAD_DOWNLOAD_H

#include <stdint.h>

#include "base/error.h"

/* What the hub states about a file. Whatever it leaves out is zero. */
struct statement {
    long status; /* HTTP's */
    int64_t size;
    char digest[80], commit[80];
};

/* Both follow redirects, and give up after `patience` seconds without data. */
struct downloader {
    /* Fails only when there is no answer. */
    bool (*ask)(const char *url, long patience, struct statement *statement, GError **error);
    /* Writes the file, which must have exactly that size, to `descriptor`. */
    bool (*fetch)(const char *url, long patience, int64_t size, int descriptor, GError **error);
};

/* The module exports a table under this name. */
#define DOWNLOADER "backbone_downloader"

#endif
