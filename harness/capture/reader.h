/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Reads a pcap or pcapng file, gzipped or not. */

#include "observer/observer.h"
#include "os/error.h"

/*
 * Shows every frame of @path, or of standard input for "-", to the observer. Returns -ENODATA if
 * the file ends in the middle of a frame, and -EINVAL if it cannot be read.
 */
int capture_read(const char *path, struct observer *observer, struct error *error);
