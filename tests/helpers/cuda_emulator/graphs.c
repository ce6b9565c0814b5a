/* A graph's nodes run one after another, in the order in which they were added. */
#include "emulator.h"

Node *add_node(Graph *graph, Nodes follows, const Work *work)
{
    Node **end = &graph->first;
    while (*end)
        end = &(*end)->next;
    *end = new_object(sizeof **end, (Object){NODE, .owner = graph});
    (*end)->work = *work;
    (*end)->follows = follows;
    return *end;
}

CUresult on_cuGraphCreate(CUgraph *graph, unsigned flags)
{
    REQUIRE(graph && !flags, INVALID_VALUE);
    *graph = new_object(sizeof **graph, (Object){.kind = GRAPH});
    return CUDA_SUCCESS;
}

CUresult on_cuGraphDestroy(CUgraph graph)
{
    REQUIRE(object_is(graph, GRAPH), INVALID_VALUE);
    end_object(graph);
    return CUDA_SUCCESS;
}

static CUresult add_given_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                               size_t count, const Work *work)
{
    Nodes follows = {.count = count};
    REQUIRE(node && object_is(graph, GRAPH), INVALID_VALUE);
    REQUIRE(count <= MOST_DEPENDENCIES, NOT_SUPPORTED);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(object_is(earlier[i], NODE) && earlier[i]->object.owner == graph, INVALID_VALUE);
        follows.items[i] = earlier[i];
    }
    *node = add_node(graph, follows, work);
    return CUDA_SUCCESS;
}

CUresult on_cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                    size_t count, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    Work work;
    TRY(describe_launch(launch, &work));
    return add_given_node(node, graph, earlier, count, &work);
}

CUresult on_cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                 size_t count, const CUDA_MEMCPY3D *copy, UNUSED CUcontext context)
{
    TRY(check_copy(copy));
    return add_given_node(node, graph, earlier, count,
                          &(Work){.type = CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy});
}

CUresult on_cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                 size_t count, const CUDA_MEMSET_NODE_PARAMS *fill,
                                 UNUSED CUcontext context)
{
    TRY(check_fill(fill));
    return add_given_node(node, graph, earlier, count,
                          &(Work){.type = CU_GRAPH_NODE_TYPE_MEMSET, .fill = *fill});
}

CUresult on_cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *earlier,
                                size_t count)
{
    return add_given_node(node, graph, earlier, count, &(Work){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

/* CUDA promises no order, so the newest comes first. */
CUresult on_cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    REQUIRE(object_is(graph, GRAPH) && count, INVALID_VALUE);
    size_t total = 0;
    for (const Node *node = graph->first; node; node = node->next)
        total++;
    size_t position = total;
    for (Node *node = graph->first; node && nodes; node = node->next)
        if (--position < *count)
            nodes[position] = node;
    *count = nodes && *count < total ? *count : total;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                               CUgraphEdgeData *data, size_t *count)
{
    REQUIRE(object_is(graph, GRAPH) && count && !from == !to, INVALID_VALUE);
    size_t total = 0;
    for (Node *node = graph->first; node; node = node->next) {
        for (size_t i = 0; i < node->follows.count && (!from || total < *count); i++, total++) {
            if (!from)
                continue;
            from[total] = node->follows.items[i];
            to[total] = node;
            if (data)
                data[total] = (CUgraphEdgeData){0};
        }
    }
    *count = total;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphGetEdges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count)
{
    return on_cuGraphGetEdges_v2(graph, from, to, NULL, count);
}

CUresult on_cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode *earlier, size_t *count)
{
    REQUIRE(object_is(node, NODE) && count, INVALID_VALUE);
    if (!earlier || *count > node->follows.count)
        *count = node->follows.count;
    for (size_t i = 0; earlier && i < *count; i++)
        earlier[i] = node->follows.items[i];
    return CUDA_SUCCESS;
}

CUresult on_cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    REQUIRE(object_is(node, NODE), INVALID_VALUE);
    *type = node->work.type;
    return CUDA_SUCCESS;
}

static bool is_node(const Node *node, CUgraphNodeType type)
{
    return object_is(node, NODE) && node->work.type == type;
}

CUresult on_cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *given)
{
    REQUIRE(is_node(node, CU_GRAPH_NODE_TYPE_KERNEL), INVALID_VALUE);
    Launch *launch = &node->work.launch;
    const Parameter *parameters = launch->function->code->parameters;
    for (size_t i = 0; parameters[i].size; i++)
        node->pointers[i] = launch->parameters + parameters[i].offset;
    *given = (CUDA_KERNEL_NODE_PARAMS){
        launch->function, launch->grid.x,      launch->grid.y,
        launch->grid.z,   launch->block.x,     launch->block.y,
        launch->block.z,  launch->shared_size, .kernelParams = node->pointers};
    return CUDA_SUCCESS;
}

CUresult on_cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *given)
{
    CUDA_KERNEL_NODE_PARAMS newer;
    TRY(on_cuGraphKernelNodeGetParams_v2(node, &newer));
    memcpy(given, &newer, sizeof *given);
    return CUDA_SUCCESS;
}

CUresult on_cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy)
{
    REQUIRE(is_node(node, CU_GRAPH_NODE_TYPE_MEMCPY), INVALID_VALUE);
    *copy = node->work.copy;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill)
{
    REQUIRE(is_node(node, CU_GRAPH_NODE_TYPE_MEMSET), INVALID_VALUE);
    *fill = node->work.fill;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *host)
{
    REQUIRE(is_node(node, CU_GRAPH_NODE_TYPE_HOST), INVALID_VALUE);
    *host = node->work.host;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                        UNUSED unsigned long long flags)
{
    REQUIRE(executable && object_is(graph, GRAPH), INVALID_VALUE);
    *executable =
        new_object(sizeof **executable, (Object){EXECUTABLE, .context = current_context()});
    for (Node *node = graph->first; node; node = node->next)
        add_node(*executable, (Nodes){0}, &node->work)->original = node;
    return CUDA_SUCCESS;
}

CUresult on_cuGraphInstantiate_v2(CUgraphExec *executable, CUgraph graph,
                                  UNUSED CUgraphNode *wrong_node, UNUSED char *log,
                                  UNUSED size_t log_size)
{
    return on_cuGraphInstantiateWithFlags(executable, graph, 0);
}

CUresult on_cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode original,
                                              const CUDA_KERNEL_NODE_PARAMS *launch)
{
    REQUIRE(object_is(executable, EXECUTABLE), INVALID_VALUE);
    for (Node *node = executable->first; node; node = node->next)
        if (node->original == original && node->work.type == CU_GRAPH_NODE_TYPE_KERNEL)
            return describe_launch(launch, &node->work);
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult on_cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    REQUIRE(object_is(executable, EXECUTABLE), INVALID_VALUE);
    for (const Node *node = executable->first; node; node = node->next)
        TRY(enqueue(stream, &node->work));
    return CUDA_SUCCESS;
}

CUresult on_cuGraphExecDestroy(CUgraphExec executable)
{
    REQUIRE(object_is(executable, EXECUTABLE), INVALID_VALUE);
    end_object(executable);
    return CUDA_SUCCESS;
}
