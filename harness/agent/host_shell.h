/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* A shell that changes the machine with iproute2, and undoes that when its input ends. */

#include <stdbool.h>

/* Starts one of the shell's functions. The words must need no quotes. */
int host_shell_begin(const char *words);
/* Must follow a successful host_shell_begin(). A change that has failed gives -EOPNOTSUPP. */
int host_shell_end(void);
bool host_shell_is_running(void);
