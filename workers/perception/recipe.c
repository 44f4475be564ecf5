#include "workers/perception/recipe.h"

#include "workers/perception/stack.h"

#define FIELD(field, kind, initial, text)                                                          \
    .name = #field, .type = (kind), .offset = offsetof(struct recipe, field),                      \
    .fallback = (initial), .help = (text)
#define INT(field, initial, least, most, text)                                                     \
    FIELD(field, SETTING_INT, initial, text), .low = (least), .high = (most)
#define REAL(field, initial, least, most, text)                                                    \
    FIELD(field, SETTING_REAL, initial, text), .low = (least), .high = (most)
#define CHOICE(field, text, first, ...)                                                            \
    FIELD(field, SETTING_CHOICE, first, text), .choices = (const char *const[])                    \
    {                                                                                              \
        first, __VA_ARGS__, NULL                                                                   \
    }

const struct setting recipe_settings[] = {
    {CHOICE(preset, "the defaults of all other settings", "default", "paper")},

    {CHOICE(architecture, "SlotVAE or a baseline; also changes defaults", "slotvae", "global_vae",
            "resnet_slots", "dinov2", "dinov2_slots", "dinov2_centre")},
    {FIELD(backbone, SETTING_TEXT, "", "the frozen network of a baseline: a hub name or a folder")},
    {INT(backbone_grid, "8", 1, 64, "its feature map is averaged down to this many cells a side")},
    {INT(width, "240", 16, 1024, "images are scaled to this width")},
    {INT(height, "160", 16, 1024, "and to this height")},
    {INT(fold, "4", 1, 16, "the side of the pixel blocks that the first layer takes as one")},
    {FIELD(encoder, SETTING_TEXT, "3x3:32 3x3:32+ 2x2/2:64 3x3:64+ 3x3:64+ 3x3:64+",
           "convolutions, each KxK[/STRIDE]:CHANNELS, with + for a residual connection")},
    {FIELD(position_embedding, SETTING_BOOL, "false", "add positions, then an MLP, to features")},
    {CHOICE(slot_start, "slots start at peaks of a heat map, or as noise", "anchored", "random")},
    {INT(slots, "12", 1, NN_MAX_SLOTS, "the most objects that can be found in an image")},
    {FIELD(global_slot, SETTING_BOOL, "true",
           "concepts of the whole image also see the whole image, not only slots")},
    {INT(iterations, "3", 0, 8, "rounds of slot attention")},
    {INT(slot_hidden, "128", 16, 1024, "hidden width of the slots' MLP")},
    {INT(head_hidden, "32", 0, 256, "hidden width of each concept's head; 0 makes it linear")},
    {INT(latent, "8", 2, 64, "latent dimensions of each concept")},
    {FIELD(decoder, SETTING_TEXT, "1x1:16 1x1:4", "convolutions, the last with 4 channels")},
    {INT(decoder_channels, "16", 16, 256, "width of the code that is spread over the image")},
    {INT(decoder_shrink, "16", 1, 64, "the decoder draws the image this many times smaller")},

    {CHOICE(concept_loss, "the loss on categorical concepts", "cross_entropy", "huber")},
    {REAL(image_weight, "1", 0, 1e4, "weight of reconstruction; 0 leaves the decoder out")},
    {REAL(kl_weight, "0.0001", 0, 1e4, "final weight of the KL term (beta)")},
    {REAL(kl_warmup, "0.25", 0, 1, "the share of training over which that weight rises")},
    {REAL(concept_weight, "1.5", 0, 1e4, "weight of the concepts (delta)")},
    {REAL(position_weight, "1", 0, 1e4, "weight of the coordinates (lambda)")},
    {REAL(presence_weight, "2", 0, 1e4, "weight of presence (gamma)")},
    {REAL(heat_weight, "1", 0, 1e4, "weight of the heat map of anchored slots")},
    {REAL(smoothing, "0.005", 0, 0.5, "label smoothing in the cross-entropy")},
    {REAL(balance, "0", 0, 1, "1 makes all values of a whole-image concept count alike")},

    {INT(steps, "6000", 0, 1e9, "training steps; 0 to count in epochs")},
    {INT(epochs, "200", 1, 1e6, "passes over the pool, when steps is 0")},
    {INT(batch, "16", 1, 4096, "images in a step, over all ranks")},
    {CHOICE(train_layers, "heads keeps all other layers as they start", "all", "heads")},
    {CHOICE(optimiser, "Muon for hidden layers and AdamW for the rest, or AdamW", "muon", "adam")},
    {CHOICE(schedule, "after a warm-up, the rates fall to 0 or stay", "linear", "constant")},
    {REAL(rate, "0.003", 0, 1e6, "peak learning rate of AdamW")},
    {REAL(muon_rate, "0.008", 0, 1e6, "peak learning rate of Muon")},
    {REAL(tuning_rate, "0.25", 0, 10, "multiplies both rates when starting from a model")},
    {REAL(weight_decay, "0.05", 0, 10, "decoupled weight decay")},
    {REAL(averaging, "0.01", 1e-6, 1, "how fast the averaged weights follow; 1 for no averaging")},

    {FIELD(mirror, SETTING_BOOL, "true", "concepts stay the same when left and right swap")},
    {REAL(zoom, "0.2", 0, 1, "largest random change of scale, as a natural logarithm")},
    {REAL(shift, "0.1", 0, 0.5, "largest random shift, as a share of the image")},
    {REAL(brightness, "0.25", 0, 1, "largest random change of brightness and contrast")},
    {REAL(tint, "0.05", 0, 1, "largest random change of each colour channel")},
    {INT(patches, "4", 0, 4, "most objects in an image that a patch partly hides")},
    {REAL(dropout, "0.2", 0, 0.9, "on a backbone's features, in place of all the above")},

    {CHOICE(unlabelled, "what unlabelled images are used for", "teach", "reconstruct", "ignore")},
    {REAL(unlabelled_share, "0.7", 0, 1, "their share of a batch, if the pool has that many")},
    {REAL(teach_from, "0.15", 0, 1, "the share of training after which the teacher labels them")},
    {REAL(teach_accuracy, "0.9", 0, 1, "and not before it is this accurate on labelled objects")},
    {REAL(confidence, "0.8", 0, 1, "the teacher passes on only values at least this likely")},
    {REAL(quota, "0.55", 0, 1000,
          "at first a value labels at most this times its share of the labels")},
    {INT(reuse, "3", 1, 100, "how often an image is trained on each time it has been labelled")},

    {INT(views, "2", 1, 2, "2 also looks at the mirror image, if `mirror`, and combines the two")},
    {REAL(calibration_share, "0.1", 0, 0.5, "labels kept back for a time, to calibrate on")},
    {0}};

/* Defaults that replace those of the table: KEY=VALUE, separated by semicolons. */
static const char paper_defaults[] =
    "width=64;height=64;fold=1;encoder=5x5:64 5x5:64 5x5:64 5x5:64 5x5:64;position_embedding=true;"
    "slot_start=random;slots=10;global_slot=false;slot_hidden=64;head_hidden=64;"
    "decoder=5x5:64 5x5:64 5x5:64 3x3:4;decoder_channels=64;decoder_shrink=1;"
    "concept_loss=huber;image_weight=1;concept_weight=10;position_weight=5;presence_weight=5;"
    "smoothing=0;steps=0;batch=64;optimiser=adam;schedule=constant;rate=0.0004;tuning_rate=1;"
    "weight_decay=0;averaging=1;mirror=false;zoom=0;shift=0;brightness=0;tint=0;patches=0;dropout="
    "0;"
    "unlabelled=reconstruct;unlabelled_share=1;views=1;calibration_share=0";

#define ON_FEATURES "width=224;height=224;encoder=1x1:64;steps=1000;batch=32;"

static const char *const architecture_defaults[] = {
    [ARCHITECTURE_SLOTVAE] = "",
    [ARCHITECTURE_GLOBAL_VAE] =
        "position_embedding=true;unlabelled=reconstruct;decoder_channels=32;"
        "decoder=1x1:32 1x1:32 1x1:4",
    [ARCHITECTURE_RESNET_SLOTS] =
        ON_FEATURES "backbone=" BACKBONE_RESNET ";image_weight=0;unlabelled=ignore",
    [ARCHITECTURE_DINOV2] =
        ON_FEATURES "backbone=" BACKBONE_DINOV2 ";head_hidden=0;unlabelled=ignore",
    [ARCHITECTURE_DINOV2_SLOTS] =
        ON_FEATURES "backbone=" BACKBONE_DINOV2 ";unlabelled=reconstruct;"
                    "unlabelled_share=0.5;decoder_channels=32;decoder=1x1:32 1x1:4",
    [ARCHITECTURE_DINOV2_CENTRE] =
        ON_FEATURES "backbone=" BACKBONE_DINOV2 ";head_hidden=0;unlabelled=ignore;smoothing=0",
};

static void add_defaults(json_t *given, const char *defaults)
{
    g_auto(GStrv) pairs = g_strsplit(defaults, ";", -1);
    g_autoptr(json_t) values = settings_from_pairs(pairs, NULL);
    json_object_update_missing(given, values);
}

struct nn_shape recipe_decoder_plane(const struct recipe *recipe)
{
    return (struct nn_shape){recipe->slots, MAX(1, recipe->height / recipe->decoder_shrink),
                             MAX(1, recipe->width / recipe->decoder_shrink),
                             recipe->decoder_channels};
}

struct backbone_options recipe_backbone_options(const struct recipe *recipe)
{
    return (struct backbone_options){{recipe->width, recipe->height},
                                     recipe->backbone_grid,
                                     recipe->architecture == ARCHITECTURE_DINOV2_CENTRE};
}

static bool check_backbone(const struct recipe *recipe, GError **error)
{
    if (recipe->architecture == ARCHITECTURE_DINOV2_CENTRE && recipe->head_hidden > 0)
        return error_input(error, "dinov2_centre has linear heads, so head_hidden must be 0");
    if ((recipe->architecture >= ARCHITECTURE_RESNET_SLOTS) == (*recipe->backbone != 0))
        return true;
    return error_input(
        error,
        "resnet_slots and the dinov2 architectures need a backbone, and the others take none");
}

static bool check_encoder(const struct recipe *recipe, GError **error)
{
    struct stack stack;
    if (!stack_parse("encoder", recipe->encoder, &stack, error))
        return false;
    if (stack.layers[stack.count - 1].channels % 16)
        return error_input(error, "encoder: the last layer's channels must be a multiple of 16");
    if (*recipe->backbone) /* the shape of its features is not known yet */
        return true;
    if (recipe->width % recipe->fold || recipe->height % recipe->fold)
        return error_input(error, "width %d and height %d must be multiples of fold %d",
                           recipe->width, recipe->height, recipe->fold);
    struct nn_shape shape = {1, recipe->height / recipe->fold, recipe->width / recipe->fold,
                             3 * recipe->fold * recipe->fold};
    return stack_fit("encoder", &stack, &shape, error);
}

static bool check_decoder(const struct recipe *recipe, GError **error)
{
    struct stack stack;
    struct nn_shape shape = recipe_decoder_plane(recipe);
    if (recipe->decoder_channels % 16)
        return error_input(error, "decoder_channels must be a multiple of 16");
    if (!stack_parse("decoder", recipe->decoder, &stack, error) ||
        !stack_fit("decoder", &stack, &shape, error))
        return false;
    if (shape.channels != 4)
        return error_input(error, "decoder: the last layer must have 4 channels: colour and mask");
    return true;
}

bool recipe_load(const json_t *given, struct recipe *recipe, GError **error)
{
    if (!settings_load(recipe_settings, given, recipe, error))
        return false;
    g_autoptr(json_t) merged = given ? json_copy((json_t *)given) : json_object();
    add_defaults(merged, architecture_defaults[recipe->architecture]);
    if (recipe->preset == PRESET_PAPER)
        add_defaults(merged, paper_defaults);
    if (!settings_load(recipe_settings, merged, recipe, error))
        return false;
    if (json_object_get(given, "epochs") && !json_object_get(given, "steps"))
        recipe->steps = 0;
    return check_backbone(recipe, error) && check_encoder(recipe, error) &&
           check_decoder(recipe, error);
}

void recipe_inherit_network(json_t *given, const struct recipe *source)
{
    g_autoptr(json_t) all = settings_dump(recipe_settings, source);
    for (const struct setting *setting = recipe_settings; setting->name; setting++)
        if (setting->offset < offsetof(struct recipe, concept_loss) &&
            !json_object_get(given, setting->name))
            json_object_set(given, setting->name, json_object_get(all, setting->name));
}

int64_t recipe_steps(const struct recipe *recipe, size_t pool)
{
    if (recipe->steps > 0)
        return recipe->steps;
    return ((int64_t)recipe->epochs * (int64_t)pool + recipe->batch - 1) / recipe->batch;
}
