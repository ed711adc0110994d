/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Parses numbers, times, strings, hexadecimal bytes and addresses. */

#include "script/parser.h"

/* Gives null if no literal starts here. */
struct expression *parse_literal(struct parser *parser);
