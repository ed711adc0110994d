/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A guest, its processes and its tester only ever run in turn. On one host CPU that is three times
 * as fast, since none has to wake another CPU.
 */

/* Pins the calling thread to a CPU that few other guests of ours have, and returns it. Calls nest.
 */
int affinity_pin(void);
void affinity_unpin(void);
