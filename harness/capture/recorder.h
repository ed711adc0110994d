/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writes Ethernet frames to a pcap file. */

#include "os/error.h"

struct recorder;

/* Times given later count from @origin since the epoch. */
int recorder_open(const char *path, nsec_t origin, struct recorder **recorder, struct error *error);
void recorder_add(struct recorder *recorder, nsec_t time, const uint8_t *frame, size_t len);

/* Returns 0, or a negative errno if not all could be written. */
int recorder_close(struct recorder *recorder);
