/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Chooses the kind of port from the target file's link type. */

#include "remote/port.h"

/* Closes any port that is in *@port first. After a failure it is null. */
int port_reopen(const struct target_file *file, struct port **port, struct error *error);
