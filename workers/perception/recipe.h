/* The settings of a perception model and of its training. recipe.c says what each means. */
#ifndef WORKERS_PERCEPTION_RECIPE_H
#define WORKERS_PERCEPTION_RECIPE_H

#include "base/settings.h"
#include "workers/backbones/backbone.h"
#include "workers/nn/graph.h"

enum recipe_preset { PRESET_DEFAULT, PRESET_PAPER };
enum recipe_architecture {
    ARCHITECTURE_SLOTVAE,
    ARCHITECTURE_GLOBAL_VAE,
    ARCHITECTURE_RESNET_SLOTS,
    ARCHITECTURE_DINOV2,
    ARCHITECTURE_DINOV2_SLOTS,
    ARCHITECTURE_DINOV2_CENTRE,
};
enum recipe_layers { TRAIN_ALL, TRAIN_HEADS };
enum recipe_start { START_ANCHORED, START_RANDOM };
enum recipe_concept_loss { CONCEPT_LOSS_CROSS_ENTROPY, CONCEPT_LOSS_HUBER };
enum recipe_optimiser { OPTIMISER_MUON, OPTIMISER_ADAM };
enum recipe_schedule { SCHEDULE_LINEAR, SCHEDULE_CONSTANT };
enum recipe_unlabelled { UNLABELLED_TEACH, UNLABELLED_RECONSTRUCT, UNLABELLED_IGNORE };

struct recipe {
    enum recipe_preset preset;

    /* The network. */
    enum recipe_architecture architecture;
    const char *backbone; /* empty for none */
    int backbone_grid;
    int width, height, fold;
    const char *encoder, *decoder;
    bool position_embedding, global_slot;
    enum recipe_start slot_start;
    int slots, iterations, slot_hidden, head_hidden, latent;
    int decoder_channels, decoder_shrink;

    /* The loss. */
    enum recipe_concept_loss concept_loss;
    double image_weight, kl_weight, kl_warmup, concept_weight, position_weight, presence_weight;
    double heat_weight, smoothing, balance;

    /* The optimiser. */
    int steps, epochs, batch;
    enum recipe_layers train_layers;
    enum recipe_optimiser optimiser;
    enum recipe_schedule schedule;
    double rate, muon_rate, weight_decay, averaging, tuning_rate;

    /* Augmentation. */
    bool mirror;
    double zoom, shift, brightness, tint, dropout;
    int patches;

    /* Unlabelled images. */
    enum recipe_unlabelled unlabelled;
    double unlabelled_share, teach_from, teach_accuracy, confidence, quota;
    int reuse;

    /* Perceiving. */
    int views;
    double calibration_share;
};

extern const struct setting recipe_settings[];

/* Like settings_load, with the defaults of the `preset` and `architecture` that `given` names. Also
 * checks that the settings fit together. */
bool recipe_load(const json_t *given, struct recipe *recipe, GError **error);

/* Adds to `given` the network's settings from `source`, where it has none of its own. */
void recipe_inherit_network(json_t *given, const struct recipe *source);

struct backbone_options recipe_backbone_options(const struct recipe *recipe);

/* The input of the decoder, when it draws pixels. */
struct nn_shape recipe_decoder_plane(const struct recipe *recipe);

/* The number of training steps on a pool of this many images. */
int64_t recipe_steps(const struct recipe *recipe, size_t pool);

#endif
