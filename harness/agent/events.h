/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The thread that reports events and completions. */

int events_start(void);
/* Reports all that is pending, in the calling thread. */
void events_drain(void);
