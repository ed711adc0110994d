/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* This host's own rxe or siw, on one end of a veth pair whose other end is the tester's. */

#include "remote/target_file.h"

#define VETH_TESTER "rdmadrill0"
#define VETH_DEVICE "rdmadrill1"

int veth_set_up(const struct target_file *file, struct error *error);
void veth_tear_down(void);
