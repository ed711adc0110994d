/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * InfiniBand connections and SIDR exchanges in a capture.
 * Between the library's own files.
 */

#include "observer/observer.h"

void observer_see_mad(struct observer *observer, const struct ip_addr *from,
		      const struct ip_addr *to, bool lids, const struct wire_msg *mad);
