/* Follows executable graphs, and records each launch of one as the commands that it holds. */
#include "probe/cuda_driver/record/graph_nodes.h"

#include <string.h>

#define UNFOLLOWED_CHANGE "a graph that was changed in a way that cannot be followed"

static void free_graph(void *graph)
{
    graph_clear(graph);
    free(graph);
}

AFTER_SUCCESS(instantiate_graph)
{
    Graph *graph = new_memory(sizeof *graph);
    if (!graph)
        return;
    graph_take_nodes(graph, call->words[1].pointer);
    handle_add((Handle){HANDLE_GRAPH, RESULT_OF(call, void *), graph, .free_object = free_graph});
}

BEFORE_CALL(destroy_graph)
{
    handle_drop(handle_find(HANDLE_GRAPH, call->words[0].pointer));
}

/* The nodes keep the handles of the first graph, which cannot be matched with those of another.
 * They also stay disabled. */
AFTER_SUCCESS(update_graph)
{
    Graph *graph = handle_object(HANDLE_GRAPH, call->words[0].pointer);
    if (!graph)
        return;
    Graph updated = {0};
    graph_take_nodes(&updated, call->words[1].pointer);
    FOR_EACH (node, graph->nodes)
        if (node->is_disabled)
            graph_note_lack(&updated, UNFOLLOWED_CHANGE);
    if (*graph->lacks)
        graph_note_lack(&updated, graph->lacks);
    graph_clear(graph);
    *graph = updated;
}

/* The first two arguments are the graph and the node. `describe` may be NULL for any kind. */
static Node *changed_node(const DriverCall *call, Describer *describe)
{
    Graph *graph = handle_object(HANDLE_GRAPH, call->words[0].pointer);
    if (!graph)
        return NULL;
    FOR_EACH (node, graph->nodes)
        if (node->handle == call->words[1].pointer && (!describe || node->describe == describe))
            return node;
    graph_note_lack(graph, UNFOLLOWED_CHANGE);
    return NULL;
}

static void change_launch(const DriverCall *call, size_t size)
{
    Node *node = changed_node(call, describe_launch);
    CUDA_KERNEL_NODE_PARAMS given = {0};
    memcpy(&given, call->words[2].pointer, size);
    if (given.func)
        given.kern = NULL; /* The driver ignores it then, so the app need not have set it. */
    if (node)
        node_take_launch(handle_object(HANDLE_GRAPH, call->words[0].pointer), node, &given);
}

AFTER_SUCCESS(set_first_kernel_node)
{
    change_launch(call, sizeof(CUDA_KERNEL_NODE_PARAMS_v1));
}

AFTER_SUCCESS(set_kernel_node)
{
    change_launch(call, sizeof(CUDA_KERNEL_NODE_PARAMS));
}

AFTER_SUCCESS(set_copy_node)
{
    Node *node = changed_node(call, describe_copy);
    if (node)
        node->subject.copy = copy_of_volume(call->words[2].pointer);
}

AFTER_SUCCESS(set_fill_node)
{
    Node *node = changed_node(call, describe_fill);
    if (node)
        node->subject.fill = *(const CUDA_MEMSET_NODE_PARAMS *)call->words[2].pointer;
}

AFTER_SUCCESS(enable_node)
{
    Node *node = changed_node(call, NULL);
    if (node)
        node->is_disabled = !call->words[2].count;
}

static void describe_graph(Command *command, void *lacks)
{
    const Graph *graph = handle_object(HANDLE_GRAPH, command->call->words[0].pointer);
    if (!graph || *graph->lacks) {
        leave_out(command, graph ? memcpy(lacks, graph->lacks, sizeof graph->lacks) : NULL);
        return;
    }
    FOR_EACH (node, graph->nodes)
        if (!node->is_disabled)
            node->describe(command, &node->subject);
}

CUresult launch_graph(DriverCall *call)
{
    char lacks[LACK_BYTES];
    return run_command(&(Command){call, .launches = true, .is_in_graph = true}, describe_graph,
                       lacks);
}
