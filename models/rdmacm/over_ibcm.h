/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* rdma_cm over the InfiniBand CM. Private to rdmacm/. */

#include "rdmacm/transport.h"

extern const struct rdmacm_transport rdmacm_over_ibcm;
