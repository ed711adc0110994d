/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The descriptors on which events arrive, and the lock that is held while they are reported. */

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Any other source is the number of an id whose completion channel is ready. */
#define POLLER_EVENT_CHANNELS (-1)
#define POLLER_LIBIBCM (-2)

extern pthread_mutex_t poller_lock;

int poller_open(void);
int poller_add(int fd, int64_t source);
void poller_remove(int fd);
/* Sleeps until a source is ready. Returns 0 or a negative errno. */
int poller_wait(void);
/* Does not wait. Returns whether a source was ready. */
bool poller_next(int64_t *source);
