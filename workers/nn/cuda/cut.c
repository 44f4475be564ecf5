#include "workers/nn/cuda/cut.h"

enum {
    PATCH_BYTES = 64 * 1024, /* leaves room for two blocks on a multiprocessor */
    STAGE_BYTES = 56 * 1024, /* of a weight gradient, which has two stages */
    STAGE_PIXELS = 512,
    SLAB_PIECES = 3,     /* at least, since each slab must be written and read again */
    LARGE_PIECE_LOAD = 8 /* small pieces for each multiprocessor, past which large ones pay */
};

/* A convolution as the blocks see it. */
struct problem {
    int planes;
    struct gpu_extent in, out, results; /* going backwards, `results` is one phase of `out` */
    int taps, step;                     /* along an axis */
    int inputs;
};

/* What a piece may take. Besides its patch, each of its pixels takes `pixel_bytes`. */
struct allowance {
    int pixels, pixel_bytes, bytes;
};

bool gpu_is_pointwise(const struct nn_graph *graph, const struct nn_op *op)
{
    return graph->layers[op->conv.layer].kernel == 1 && op->conv.stride == 1 && op->conv.pad == 0;
}

static struct problem rows_problem(int rows, int inputs)
{
    struct gpu_extent line = {1, rows};
    return (struct problem){1, line, line, line, 1, 1, inputs};
}

static struct problem conv_problem(const struct nn_graph *graph, const struct nn_op *op, int images,
                                   bool backward)
{
    struct nn_shape in = graph->tensors[backward ? op->out[0] : op->in[0]].shape;
    struct nn_shape out = graph->tensors[backward ? op->in[0] : op->out[0]].shape;
    if (gpu_is_pointwise(graph, op))
        return rows_problem(images * nn_rows(in), in.channels);
    int phases = backward ? op->conv.stride : 1;
    return (struct problem){images * in.planes,
                            {in.height, in.width},
                            {out.height, out.width},
                            {gpu_ceiling(out.height, phases), gpu_ceiling(out.width, phases)},
                            gpu_ceiling(graph->layers[op->conv.layer].kernel, phases),
                            op->conv.stride / phases,
                            in.channels};
}

static struct gpu_cut cut_into(const struct problem *problem, int height, int width)
{
    int down = gpu_ceiling(problem->results.height, height);
    height = gpu_ceiling(problem->results.height, down);
    return (struct gpu_cut){.in = problem->in,
                            .out = problem->out,
                            .down = down,
                            .across = gpu_ceiling(problem->results.width, width),
                            .piece_height = height,
                            .piece_width = gpu_divisor_of(width),
                            .patch_height = (height - 1) * problem->step + problem->taps,
                            .patch_width =
                                gpu_divisor_of((width - 1) * problem->step + problem->taps),
                            .step = problem->step,
                            .pitch = gpu_chunk_tiles(problem->inputs) * GPU_TILE + GPU_SKEW};
}

static size_t piece_bytes(const struct gpu_cut *cut, int pixel_bytes)
{
    size_t pixels = gpu_ceiling(cut->piece_height * cut->piece_width.value, GPU_TILE);
    return sizeof(gpu_value) * cut->patch_height * cut->patch_width.value * cut->pitch +
           pixels * GPU_TILE * pixel_bytes;
}

/* Prefers few pieces, then small patches. */
static struct gpu_cut best_cut(const struct problem *problem, struct allowance allowance)
{
    struct gpu_cut best = cut_into(problem, 1, 1);
    double least = INFINITY;
    for (int width = 1; width <= MIN(problem->results.width, allowance.pixels); width++)
        for (int height = MIN(problem->results.height, allowance.pixels / width); height > 0;
             height--) {
            struct gpu_cut cut = cut_into(problem, height, width);
            size_t bytes = piece_bytes(&cut, allowance.pixel_bytes);
            if (bytes > (size_t)allowance.bytes)
                continue;
            double cost = (double)cut.down * cut.across * ((double)bytes + 2.0 * allowance.bytes);
            if (cost < least) {
                least = cost;
                best = cut;
            }
            break;
        }
    return best;
}

static int piece_count(const struct problem *problem, const struct gpu_cut *cut)
{
    return problem->planes * cut->down * cut->across;
}

/* Fills in `launch` unless strips do not suit the layer or the GPU, or would be largely empty. */
static bool launch_strips(struct gpu *gpu, const struct problem *problem, struct gpu_conv conv,
                          struct gpu_launch *launch)
{
    if (conv.stride != 1 || conv.kernel == 1 || conv.product.inputs != GPU_CHUNK ||
        conv.product.outputs % GPU_CHUNK != 0)
        return false;
    conv.cut = cut_into(problem, 4 * GPU_STRIP, GPU_STRIP);
    int squares = MAX(gpu_ceiling(conv.cut.piece_height, GPU_STRIP), 2);
    int covered = conv.cut.down * conv.cut.across * squares * GPU_STRIP * GPU_STRIP;
    conv.cut.patch_height = squares * GPU_STRIP + conv.kernel - 1;
    *launch = (struct gpu_launch){
        .kernel = gpu_strip_kernel(squares),
        .grid = {piece_count(problem, &conv.cut), conv.product.outputs / GPU_CHUNK, 1},
        .threads = GPU_CONV_WARPS * GPU_WARP,
        .shared = sizeof(gpu_value) * GPU_CHUNK * gpu_strip_pitch(&conv.cut),
        .arguments.conv = conv};
    struct cudaFuncAttributes attributes;
    return 2 * problem->out.height * problem->out.width > covered &&
           launch->shared <= (size_t)gpu->shared_limit &&
           gpu_note(gpu, cudaFuncGetAttributes(&attributes, launch->kernel)) &&
           attributes.maxThreadsPerBlock >= launch->threads;
}

static struct gpu_launch launch_of(struct gpu *gpu, const struct problem *problem,
                                   struct gpu_conv conv)
{
    struct gpu_launch strips;
    if (launch_strips(gpu, problem, conv, &strips))
        return strips;
    bool aligned = conv.product.outputs % 4 == 0;
    int output_tiles = aligned ? gpu_output_tiles(conv.product.outputs) : 1, row_tiles = 2;
    struct allowance allowance = {GPU_CONV_WARPS * row_tiles * GPU_TILE, 0, PATCH_BYTES};
    conv.cut = best_cut(problem, allowance);
    allowance.pixels *= 2;
    struct gpu_cut large = best_cut(problem, allowance);
    int pieces = piece_count(problem, &conv.cut);
    if (aligned && pieces > LARGE_PIECE_LOAD * gpu->multiprocessors &&
        piece_count(problem, &large) < pieces / 5 * 3) {
        conv.cut = large;
        row_tiles *= 2;
    }
    size_t ring = sizeof(gpu_value) * GPU_CONV_STAGES * GPU_CHUNK * GPU_TILE * output_tiles;
    return (struct gpu_launch){.kernel = gpu_conv_kernel(row_tiles, output_tiles, aligned),
                               .grid = {piece_count(problem, &conv.cut),
                                        gpu_ceiling(conv.product.outputs, output_tiles * GPU_TILE),
                                        conv.backward ? conv.stride * conv.stride : 1},
                               .threads = GPU_CONV_WARPS * GPU_WARP,
                               .shared = ring + piece_bytes(&conv.cut, 0),
                               .arguments.conv = conv};
}

struct gpu_launch gpu_conv_launch(struct gpu *gpu, const struct nn_graph *graph,
                                  const struct nn_op *op, int images, bool backward,
                                  struct gpu_product product)
{
    struct problem problem = conv_problem(graph, op, images, backward);
    return launch_of(gpu, &problem,
                     (struct gpu_conv){.product = product,
                                       .kernel = graph->layers[op->conv.layer].kernel,
                                       .stride = op->conv.stride,
                                       .pad = op->conv.pad,
                                       .backward = backward});
}

struct gpu_launch gpu_rows_launch(struct gpu *gpu, int rows, struct gpu_product product)
{
    struct problem problem = rows_problem(rows, product.inputs);
    return launch_of(gpu, &problem,
                     (struct gpu_conv){.product = product, .kernel = 1, .stride = 1});
}

struct gpu_split gpu_gradient_split(struct gpu *gpu, const struct nn_graph *graph,
                                    const struct nn_op *op, int images)
{
    const struct nn_layer *layer = &graph->layers[op->conv.layer];
    struct problem problem = conv_problem(graph, op, images, false);
    int pixel_bytes =
        (int)sizeof(gpu_value) * (gpu_output_tiles(layer->outputs) * GPU_TILE + GPU_SKEW);
    int stage_bytes = MIN(STAGE_BYTES, (gpu->shared_limit - (int)sizeof(struct gpu_share)) / 2);
    struct gpu_split split = {
        .cut = best_cut(&problem, (struct allowance){STAGE_PIXELS, pixel_bytes, stage_bytes}),
        .tap_groups =
            gpu_ceiling(layer->kernel * layer->kernel,
                        GPU_SHARE_WARPS * GPU_SHARE_TILES / gpu_chunk_tiles(layer->inputs))};
    split.pieces = piece_count(&problem, &split.cut);
    split.shared = 2 * piece_bytes(&split.cut, pixel_bytes);
    int blocks = split.tap_groups * gpu_ceiling(layer->inputs, GPU_CHUNK) *
                 gpu_ceiling(layer->outputs, GPU_CHUNK);
    int most = MAX(gpu->multiprocessors / blocks, 1);
    split.slabs = gpu_ceiling(split.pieces, MAX(gpu_ceiling(split.pieces, most), SLAB_PIECES));
    return split;
}
