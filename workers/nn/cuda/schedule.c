#include "workers/nn/cuda/schedule.h"

struct edge {
    int first, then;
};

struct gpu_schedule {
    GArray *launches, *edges;
};

struct gpu_schedule *gpu_schedule_create(void)
{
    struct gpu_schedule *schedule = g_new(struct gpu_schedule, 1);
    schedule->launches = g_array_new(FALSE, FALSE, sizeof(struct gpu_launch));
    schedule->edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    return schedule;
}

void gpu_schedule_destroy(struct gpu_schedule *schedule)
{
    if (!schedule)
        return;
    g_array_unref(schedule->launches);
    g_array_unref(schedule->edges);
    g_free(schedule);
}

int gpu_schedule_add(struct gpu_schedule *schedule, struct gpu_launch launch, int after)
{
    int number = (int)schedule->launches->len;
    g_array_append_val(schedule->launches, launch);
    if (after != NN_NONE)
        gpu_schedule_order(schedule, after, number);
    return number;
}

/* Whether `then`, or any launch if it is NN_NONE, directly follows `first`. */
static bool is_followed(const struct gpu_schedule *schedule, int first, int then)
{
    for (guint i = 0; i < schedule->edges->len; i++) {
        struct edge edge = g_array_index(schedule->edges, struct edge, i);
        if (edge.first == first && (then == NN_NONE || edge.then == then))
            return true;
    }
    return false;
}

void gpu_schedule_order(struct gpu_schedule *schedule, int first, int then)
{
    struct edge edge = {first, then};
    if (!is_followed(schedule, first, then))
        g_array_append_val(schedule->edges, edge);
}

void gpu_schedule_join(struct gpu_schedule *schedule)
{
    int last = (int)schedule->launches->len - 1;
    for (int i = 0; i < last; i++)
        if (!is_followed(schedule, i, NN_NONE))
            gpu_schedule_order(schedule, i, last);
}

/* The allowance belongs to the process, not to an engine, so it is always raised to the limit. */
static void allow_shared_memory(struct gpu *gpu, const struct gpu_launch *launch,
                                const struct cudaFuncAttributes *attributes)
{
    int limit = gpu->shared_limit - (int)attributes->sharedSizeBytes;
    if (launch->shared > (size_t)limit)
        gpu_note(gpu, cudaErrorLaunchOutOfResources);
    else if (launch->shared > (size_t)attributes->maxDynamicSharedSizeBytes)
        gpu_note(gpu, cudaFuncSetAttribute(launch->kernel,
                                           cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
}

struct node {
    cudaGraphNode_t handle;
    bool starts_early;
};

static struct node add_node(struct gpu *gpu, cudaGraph_t graph, struct gpu_launch launch,
                            struct gpu_feed feed)
{
    struct node node = {0};
    struct cudaFuncAttributes attributes;
    if (!gpu_note(gpu, cudaFuncGetAttributes(&attributes, launch.kernel)))
        return node;
    allow_shared_memory(gpu, &launch, &attributes);
    void *arguments[] = {&launch.arguments, &feed};
    struct cudaKernelNodeParams parameters = {.func = (void *)launch.kernel,
                                              .gridDim = launch.grid,
                                              .blockDim = {launch.threads, 1, 1},
                                              .sharedMemBytes = (unsigned)launch.shared,
                                              .kernelParams = arguments};
    gpu_note(gpu, cudaGraphAddKernelNode(&node.handle, graph, NULL, 0, &parameters));
    if (launch.urgent && node.handle) {
        cudaKernelNodeAttrValue value;
        gpu_note(gpu, cudaDeviceGetStreamPriorityRange(NULL, &value.priority));
        gpu_note(gpu, cudaGraphKernelNodeSetAttribute(node.handle, cudaKernelNodeAttributePriority,
                                                      &value));
    }
    /* await_predecessor does nothing in code for GPUs before Hopper. */
    node.starts_early = launch.starts_early && attributes.ptxVersion >= 90;
    return node;
}

static void add_edge(struct gpu *gpu, cudaGraph_t graph, struct node first, struct node then)
{
#if CUDART_VERSION >= 13000
    cudaGraphEdgeData early = {.from_port = cudaGraphKernelNodePortProgrammatic,
                               .type = cudaGraphDependencyTypeProgrammatic};
    gpu_note(gpu, cudaGraphAddDependencies(graph, &first.handle, &then.handle,
                                           then.starts_early ? &early : NULL, 1));
#else
    gpu_note(gpu, cudaGraphAddDependencies(graph, &first.handle, &then.handle, 1));
#endif
}

cudaGraphExec_t gpu_schedule_compile(const struct gpu_schedule *schedule, struct gpu *gpu,
                                     struct gpu_feed feed)
{
    cudaGraph_t graph;
    if (gpu->status != cudaSuccess || !gpu_note(gpu, cudaGraphCreate(&graph, 0)))
        return NULL;
    g_autofree struct node *nodes = g_new(struct node, schedule->launches->len);
    for (guint i = 0; i < schedule->launches->len; i++)
        nodes[i] =
            add_node(gpu, graph, g_array_index(schedule->launches, struct gpu_launch, i), feed);
    for (guint i = 0; i < schedule->edges->len && gpu->status == cudaSuccess; i++) {
        struct edge edge = g_array_index(schedule->edges, struct edge, i);
        add_edge(gpu, graph, nodes[edge.first], nodes[edge.then]);
    }
    cudaGraphExec_t compiled = NULL;
    if (gpu->status == cudaSuccess)
        gpu_note(gpu, cudaGraphInstantiateWithFlags(&compiled, graph,
                                                    cudaGraphInstantiateFlagUseNodePriority));
    cudaGraphDestroy(graph);
    return compiled;
}

void gpu_launch_now(struct gpu *gpu, struct gpu_launch launch)
{
    void *arguments[] = {&launch.arguments, &(struct gpu_feed){0}};
    if (gpu->status == cudaSuccess)
        gpu_note(gpu, cudaLaunchKernel(launch.kernel, launch.grid, (dim3){launch.threads, 1, 1},
                                       arguments, launch.shared, gpu->stream));
}
