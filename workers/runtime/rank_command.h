/* The command line and environment that start a group of ranks on this host. */
#ifndef WORKERS_RUNTIME_RANK_COMMAND_H
#define WORKERS_RUNTIME_RANK_COMMAND_H

#include "base/error.h"

struct rank_command {
    GPtrArray *argv; /* NULL-terminated */
    char **environment;
};

/* Fills a zeroed command. A launcher or program that is not installed is bad input. */
bool rank_command_make(struct rank_command *command, const char *work, int ranks, int threads,
                       bool srun, GError **error);
void rank_command_clear(struct rank_command *command);

typedef struct rank_command RankCommand;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RankCommand, rank_command_clear)

#endif
