/* Takes the nodes of a graph, as the driver does when it makes the graph executable. */
#pragma once

#include "probe/cuda_driver/record/commands.h"

enum { LACK_BYTES = 160 };

typedef struct {
    CUgraphNode handle;
    Describer *describe;
    bool is_disabled;
    char *values; /* A launch owns these. */
    union {
        Launch launch;
        Copy copy;
        CUDA_MEMSET_NODE_PARAMS fill;
    } subject;
} Node;

typedef struct {
    /* Each comes after those that it depends on. A child graph's nodes are among them, and empty
     * nodes are not. */
    LIST(Node) nodes;
    char lacks[LACK_BYTES]; /* This is "" if the graph can be recorded. */
} Graph;

void graph_take_nodes(Graph *graph, CUgraph handle);
void graph_clear(Graph *graph);
void graph_note_lack(Graph *graph, const char *feature);
/* This keeps the attributes that the node had. */
void node_take_launch(Graph *graph, Node *node, const CUDA_KERNEL_NODE_PARAMS *given);
