/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * The layout of the kernel's commands, for `call ucma`. The agent and the model share this file.
 * The kernel's own header clashes with librdmacm's, and older ones lack commands.
 */

#include <stdint.h>

#define UCMA_HEADER_SIZE 8

enum ucma_name {
#define UCMA(constant, ...) UCMA_##constant,
#include "ucma.def"
	UCMA_COUNT
};

/* What is wrong with a command. Fuzz inputs hold these numbers. */
enum ucma_damage {
	UCMA_INTACT,
	UCMA_OLD_SIZES, /* nothing: it has the least sizes that the ABI allows */
	UCMA_NO_HEADER,
	UCMA_TRUNCATED,
	UCMA_SHORT_COMMAND,
	UCMA_SHORT_RESPONSE,
	UCMA_BAD_HEADER, /* each of these three is at an address that is not mapped */
	UCMA_BAD_COMMAND,
	UCMA_BAD_POINTER,
	UCMA_UNKNOWN_ID,
	UCMA_FOREIGN_ID, /* it is written to another channel than the id's */
	UCMA_RESERVED,
	UCMA_OTHER_CALLER, /* with other credentials than have opened the file */
};

/* A number within a command. It is absent if its width is 0. */
struct ucma_field {
	uint16_t at, width;
	uint32_t usual;
};

/* Places count from the end of the header. */
struct ucma_command {
	uint32_t number;
	uint16_t in, least_in;	 /* the second is 0 if the kernel checks none */
	uint16_t out, least_out; /* the size of the response, if there is one */
	uint16_t response_at;
	uint16_t address_at, reserved_at; /* 0 if it has none */
	struct ucma_field id, value, length, fixed;
};

extern const struct ucma_command ucma_commands[UCMA_COUNT];
