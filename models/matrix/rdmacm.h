/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Every call of rdma_cm in every state of an id. */

#include "matrix/sink.h"

void matrix_write_rdmacm(matrix_sink *sink, void *owner);
