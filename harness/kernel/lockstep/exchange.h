/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

#include "lockstep_abi.h"

/* Queues a record for the host. It may be called in any context. */
void exchange_send(enum lockstep_record type, const void *body, size_t len);
bool exchange_has_output(void);

/* Sends all that is queued, and then @last. */
void exchange_end_turn(enum lockstep_record last);

/* Stops the whole guest until the host has sent a record. The body lasts until the next call. */
enum lockstep_record exchange_receive(const void **body, size_t *len);

/* For a new host process. */
void exchange_start(void);
