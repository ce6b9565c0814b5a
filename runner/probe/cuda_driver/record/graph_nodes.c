#include "probe/cuda_driver/record/graph_nodes.h"

#include <stdio.h>
#include <string.h>

/* The nodes are in the order of their handles, and the edges in that of their origins. */
typedef struct {
    CUgraphNode handle;
    size_t unmet, first_edge;
} Vertex;

typedef struct {
    CUgraphNode from, to;
} Edge;

typedef struct {
    size_t node_count, edge_count;
    CUgraphNode *listed; /* These are in the driver's order. */
    Vertex *vertices;
    Edge *edges;
} Shape;

void graph_note_lack(Graph *graph, const char *feature)
{
    if (!*graph->lacks)
        snprintf(graph->lacks, sizeof graph->lacks, "%s", feature);
}

static bool has_succeeded(Graph *graph, const char *function, CUresult status)
{
    if (status && !*graph->lacks)
        snprintf(graph->lacks, sizeof graph->lacks, "a graph for which %s gave %s", function,
                 cuda_error_text(status).text);
    return !status;
}

#define ASK(graph, function, ...) has_succeeded(graph, #function, cuda.function(__VA_ARGS__))

void graph_clear(Graph *graph)
{
    FOR_EACH (node, graph->nodes)
        free(node->values);
    free(graph->nodes.items);
    *graph = (Graph){0};
}

void node_take_launch(Graph *graph, Node *node, const CUDA_KERNEL_NODE_PARAMS *given)
{
    Launch *launch = &node->subject.launch;
    bool prefers_kernel = given->kern && (!given->func || !handle_find(HANDLE_KERNEL, given->func));
    *launch = (Launch){prefers_kernel ? (const void *)given->kern : given->func,
                       {given->gridDimX, given->gridDimY, given->gridDimZ},
                       {given->blockDimX, given->blockDimY, given->blockDimZ},
                       {launch->cluster[0], launch->cluster[1], launch->cluster[2]},
                       given->sharedMemBytes,
                       .is_cooperative = launch->is_cooperative};
    launch_take_values(launch, given->kernelParams, given->extra);
    free(node->values);
    if (!(node->values = launch_keep_values(launch)))
        graph_note_lack(graph, "a graph with a kernel that is unknown");
}

/* An older driver lacks one attribute or both. */
static void take_attributes(Node *node)
{
    static const CUlaunchAttributeID ids[] = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                              CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    Launch *launch = &node->subject.launch;
    FOR_EACH_ROW (id, ids) {
        CUlaunchAttribute attribute = {.id = *id};
        if (cuda.cuGraphKernelNodeGetAttribute &&
            !cuda.cuGraphKernelNodeGetAttribute(node->handle, *id, &attribute.value))
            launch_take_attribute(launch, &attribute);
    }
    if (launch->cluster[0] * launch->cluster[1] * launch->cluster[2] <= 1)
        memset(launch->cluster, 0, sizeof launch->cluster);
}

static void take_kernel(Graph *graph, Node *node)
{
    CUDA_KERNEL_NODE_PARAMS given = {0};
    node->describe = describe_launch;
    take_attributes(node);
    if (cuda.cuGraphKernelNodeGetParams_v2
            ? ASK(graph, cuGraphKernelNodeGetParams_v2, node->handle, &given)
            : ASK(graph, cuGraphKernelNodeGetParams, node->handle, (void *)&given))
        node_take_launch(graph, node, &given);
}

static void take_command(Graph *graph, CUgraphNode handle, CUgraphNodeType type)
{
    Node *node = HEAP_LIST_ADD(&graph->nodes);
    CUDA_MEMCPY3D volume = {0};
    if (!node)
        return;
    node->handle = handle;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
        take_kernel(graph, node);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
        node->describe = describe_fill;
        ASK(graph, cuGraphMemsetNodeGetParams, handle, &node->subject.fill);
    } else {
        node->describe = describe_copy;
        ASK(graph, cuGraphMemcpyNodeGetParams, handle, &volume);
        node->subject.copy = copy_of_volume(&volume);
    }
}

static void take_node(Graph *graph, CUgraphNode handle)
{
    CUgraphNodeType type;
    CUgraph child;
    if (!ASK(graph, cuGraphNodeGetType, handle, &type) || type == CU_GRAPH_NODE_TYPE_EMPTY)
        return;
    if (type <= CU_GRAPH_NODE_TYPE_MEMSET)
        take_command(graph, handle, type);
    else if (type != CU_GRAPH_NODE_TYPE_GRAPH)
        graph_note_lack(graph, "a graph with host functions, events, allocations or conditions");
    else if (ASK(graph, cuGraphChildGraphNodeGetGraph, handle, &child))
        graph_take_nodes(graph, child);
}

/* A vertex and an edge each begin with a node's handle. */
static int compare_handles(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) * (const CUgraphNode *)a,
              second = (uintptr_t) * (const CUgraphNode *)b;
    return (first > second) - (first < second);
}

static Vertex *vertex_of(const Shape *shape, CUgraphNode handle)
{
    return bsearch(&handle, shape->vertices, shape->node_count, sizeof(Vertex), compare_handles);
}

static bool ask_for_edges(Graph *graph, CUgraph handle, Shape *shape)
{
    size_t count = shape->edge_count;
    CUgraphNode *ends = new_memory(2 * count * sizeof(CUgraphNode));
    bool has_edges = ends && (!count || ASK(graph, cuGraphGetEdges, handle, ends, ends + count,
                                            &shape->edge_count));
    for (size_t i = 0; has_edges && i < count; i++)
        shape->edges[i] = (Edge){ends[i], ends[count + i]};
    free(ends);
    return has_edges;
}

static bool ask_for_shape(Graph *graph, CUgraph handle, Shape *shape)
{
    if (!ASK(graph, cuGraphGetNodes, handle, NULL, &shape->node_count) || !shape->node_count ||
        !ASK(graph, cuGraphGetEdges, handle, NULL, NULL, &shape->edge_count))
        return false;
    shape->listed = new_memory(shape->node_count * sizeof(CUgraphNode));
    shape->vertices = new_memory(shape->node_count * sizeof(Vertex));
    shape->edges = new_memory(shape->edge_count * sizeof(Edge));
    if (!shape->listed || !shape->vertices || !shape->edges ||
        !ASK(graph, cuGraphGetNodes, handle, shape->listed, &shape->node_count) ||
        !ask_for_edges(graph, handle, shape))
        return false;
    for (size_t i = 0; i < shape->node_count; i++)
        shape->vertices[i] = (Vertex){shape->listed[i], 0, shape->edge_count};
    qsort(shape->vertices, shape->node_count, sizeof(Vertex), compare_handles);
    qsort(shape->edges, shape->edge_count, sizeof(Edge), compare_handles);
    for (size_t i = shape->edge_count; i--;) {
        Vertex *from = vertex_of(shape, shape->edges[i].from),
               *to = vertex_of(shape, shape->edges[i].to);
        if (!from || !to)
            return has_succeeded(graph, "cuGraphGetEdges", CUDA_ERROR_INVALID_HANDLE);
        from->first_edge = i;
        to->unmet++;
    }
    return true;
}

/* The driver's order is kept as far as the edges allow, so that two runs number their launches
 * alike. One pass is enough unless the app has added edges backwards. */
static void take_in_order(Graph *graph, const Shape *shape)
{
    for (bool has_taken = true; has_taken;) {
        has_taken = false;
        for (size_t i = 0; i < shape->node_count; i++) {
            Vertex *vertex = vertex_of(shape, shape->listed[i]);
            if (vertex->unmet)
                continue;
            vertex->unmet = SIZE_MAX;
            has_taken = true;
            take_node(graph, vertex->handle);
            for (size_t edge = vertex->first_edge;
                 edge < shape->edge_count && shape->edges[edge].from == vertex->handle; edge++)
                vertex_of(shape, shape->edges[edge].to)->unmet--;
        }
    }
}

void graph_take_nodes(Graph *graph, CUgraph handle)
{
    Shape shape = {0};
    if (ask_for_shape(graph, handle, &shape))
        take_in_order(graph, &shape);
    free(shape.listed);
    free(shape.vertices);
    free(shape.edges);
}
