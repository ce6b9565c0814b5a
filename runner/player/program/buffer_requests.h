/* Serves a steered player's requests for buffers. `contents` is the file SHARED_CONTENTS. */
#pragma once

#include "player/program/play.h"

/* `number` is that of the reply. */
bool serve_buffer(Play *play, SharedView *contents, const MessageHeader *request, Bytes body,
                  uint64_t *number);
bool add_checksums(Play *play, SharedView *contents, Arena *arena, Bytes ids, Buffer *reply);
