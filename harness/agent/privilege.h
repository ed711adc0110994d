/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* The kernel ties a file of rdma_cm to the credentials that have opened it. */

/* Runs @function in a thread of its own that has no capabilities, and returns its result. */
int privilege_run_without(int (*function)(void *argument), void *argument);
