/* The contact file of a run folder: where the coordinator listens, and the key that lets a worker
 * in. Only its owner can read it. Each start of a coordinator makes new keys. */
#ifndef PROTO_CONTACT_H
#define PROTO_CONTACT_H

#include "base/error.h"

enum { CONTACT_KEY_TEXT = 41 }; /* a CURVE key in Z85, with its NUL */

struct contact {
    bool finished;     /* the run is over, and nothing else is filled in */
    char host[256];    /* the coordinator's own name */
    char address[256]; /* what it listens on; "0.0.0.0" for every interface */
    int port;
    char server_key[CONTACT_KEY_TEXT]; /* public */
    char worker_key[CONTACT_KEY_TEXT]; /* secret */
    double patience;                   /* seconds of silence after which a peer counts as dead */
    int tasks_per_gpu;                 /* 0 when the run needs no GPU */
};

bool contact_write(const char *folder, const struct contact *contact, GError **error);

/* A missing file is ERROR_FAILED, since a coordinator may be about to write it. Another protocol
 * version, or a run that this host cannot reach, is bad input. */
bool contact_read(const char *folder, struct contact *contact, GError **error);

void contact_remove(const char *folder);

#endif
