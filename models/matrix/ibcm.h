/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writes the scenarios that put each MAD to each state of the InfiniBand CM. */

#include "matrix/sink.h"

void matrix_write_ibcm(matrix_sink *sink, void *owner);
