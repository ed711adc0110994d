/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A simulator, through a stream socket on which each frame stands behind its length. */

#include "remote/port.h"

int port_open_frames(const struct target_file *file, struct port **opened, struct error *error);
