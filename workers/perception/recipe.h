/* The settings of a perception model and of its training. */
#ifndef WORKERS_PERCEPTION_RECIPE_H
#define WORKERS_PERCEPTION_RECIPE_H

#include "base/settings.h"

struct recipe {
    int width, height; /* of the network's input */
    int steps, batch;
};

extern const struct setting recipe_settings[];

/* Like settings_load, with the defaults of the `preset` that `given` names. */
bool recipe_load(const json_t *given, struct recipe *recipe, GError **error);

#endif
