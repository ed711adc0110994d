/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The registered causes of a Terminate: RFC 5040 4.8, RFC 5041 7.2, RFC 5044 8 and RFC 6581 8. */

#include "wire/fields.h"

/* The layer, error type and code, as they stand in the first two bytes. */
uint16_t terminate_cause(const struct wire_msg *terminate);

/* In words, or null if it is not registered. */
const char *terminate_cause_name(uint16_t cause);
