/* A listener is the descriptor through which the kernel hands us the calls that a filter picks. */
#pragma once

#include "process/file_calls.h"

/* Tries the filter in a child process. */
bool file_listener_check(const struct sock_fprog *filter, Error *error);
/* Puts this process and its descendants under the filter. It gives -1 on failure. */
int file_listener_open(const struct sock_fprog *filter);
bool file_listener_send(int socket, int listener);
/* Gives the listener that waits on the socket, or -1. */
int file_listener_accept(int socket);

/* These two give false if the caller has died or taken a signal meanwhile. */
bool file_listener_receive(int listener, struct seccomp_notif *notice);
bool file_listener_continue(int listener, uint64_t id);
