/* groundwork fetch: downloads backbones ahead of their use. */
#include <stdio.h>

#include "cli/command.h"
#include "workers/backbones/backbone.h"

static bool run(char **operands, GError **error)
{
    for (char **name = operands; *name; name++) {
        g_autoptr(Backbone) backbone = backbone_open(*name, (struct backbone_options){0}, error);
        if (!backbone)
            return false;
        g_autofree char *folder = backbone_folder(backbone);
        puts(folder);
    }
    return true;
}

const struct command command_fetch = {
    .name = "fetch",
    .operands = "NAME...",
    .summary = "Download and check pretrained backbones, for use without a network",
    .examples = "  groundwork fetch " BACKBONE_DINOV2 " " BACKBONE_RESNET "\n"
                "  HF_HOME=/scratch/models groundwork fetch microsoft/resnet-50\n",
    .min_operands = 1,
    .max_operands = G_MAXINT,
    .run = run,
};
