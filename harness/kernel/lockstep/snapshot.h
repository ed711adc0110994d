/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Turns this host process into a fork server. Returns only in its clones, once in each. */
void snapshot_serve_clones(void);
