/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* An empty network namespace, for the ids that a scenario puts there. */

/* Moves the calling thread. Both return 0, or -EOPNOTSUPP if that is not possible. */
int namespace_enter(void);
int namespace_leave(void);
/* The namespace then lasts only as long as its ids. */
void namespace_release(void);
