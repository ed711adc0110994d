/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Writes the scenarios that put each iWARP message to each state of MPA. */

#include "matrix/sink.h"

void matrix_write_iwarp(matrix_sink *sink, void *owner);
