/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

void watchdog_start(void);

/* Sets a signal's action on the host. */
void watchdog_set_action(int number, void *handler);
