// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "ucma_abi.h"

#define OUT(size, least) .out = (size), .least_out = (least)
#define ID(at) .id = { at, 4 }
#define VALUE(at, width, usual) .value = { at, width, usual }
#define LENGTH(at, width) .length = { at, width }
#define FIXED(at, usual) .fixed = { at, 1, usual }

const struct ucma_command ucma_commands[UCMA_COUNT] = {
#define UCMA(constant, name, number, size, ...) { number, size, __VA_ARGS__ },
#include "ucma.def"
};
