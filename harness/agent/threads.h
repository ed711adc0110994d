/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Runs a function in a thread that has nothing else to do. For one caller only. */
int threads_run(void (*function)(void *argument), void *argument);
