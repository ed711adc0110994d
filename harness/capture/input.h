/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The bytes of a file or a pipe, with any compression undone. */

#include "observer/span.h"
#include "os/error.h"

/* So much of a pipe is kept in a temporary file, in case it has to be read again. */
#define CAPTURE_MAX_SPOOLED ((size_t)1 << 30)

struct capture_input;

/* "-" is standard input. */
int capture_input_open(const char *path, struct capture_input **input, struct error *error);

/* For a struct capture_parser. Returns -ENODATA if the compressed data is cut short. */
int capture_input_read(void *owner, struct span *block, struct error *error);

/* Whether opening its path again would not give the same bytes. */
bool capture_input_is_pipe(const struct capture_input *input);

/* A path that gives all that was read of a pipe while it stays open, or null if that was too much.
 */
const char *capture_input_spool(struct capture_input *input);
void capture_input_close(struct capture_input *input);
