/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A line of the agent protocol (docs/agent.md): a command, then key=value pairs. The agent and the
 * harness share this file, so it needs nothing but the C library.
 */

#include <stddef.h>
#include <stdint.h>

#define AGENT_PROTOCOL 1
#define AGENT_FIRST_CHILD_ID 0x40000000
#define AGENT_IBCM_EVENTS 18
#define LINE_MAX_SIZE 4096
#define AGENT_IDLE_PORT 9
#define LINE_MAX_PAIRS 40
#define LINE_MAX_DATA 1024

/* It holds no pointers, so it may be copied. */
struct line {
	char chars[LINE_MAX_SIZE];
	struct {
		uint16_t key, value;
	} pairs[LINE_MAX_PAIRS];
	size_t pair_count;
};

/* Returns 0, -EMSGSIZE or -EINVAL. The key "text" takes the rest of the line as its value. */
int line_parse(struct line *line, const char *chars);

const char *line_command(const struct line *line);

/* Returns NULL if the key is absent. */
const char *line_value(const struct line *line, const char *key);

/* Returns @otherwise if the key is absent or holds no number. */
int64_t line_number(const struct line *line, const char *key, int64_t otherwise);

/* Decodes a hexadecimal value. Returns its length, 0 if the key is absent, or -EINVAL. */
int line_bytes(const struct line *line, const char *key, uint8_t bytes[LINE_MAX_DATA]);

/* By libibcm's number for it. */
const char *agent_ibcm_event_name(unsigned int event);
