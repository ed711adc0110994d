/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Reports the kernel's new log lines, if the agent may read them. */

void kernel_log_start(void);
void kernel_log_drain(void);
