/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Reads a pcap or pcapng file, gzipped or not. */

#include "observer/observer.h"

/*
 * Shows every frame of @path, or of standard input for "-", to the observer. Returns 0, or else
 * gives the cause in @why: -ENODATA if the file ends in the middle of a frame, or -EINVAL.
 */
int capture_read(const char *path, struct observer *observer, struct text *why);
