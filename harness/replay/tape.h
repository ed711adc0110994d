/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/*
 * A tape holds all that has passed over a link in one attempt at a scenario, with its time.
 * docs/certification.md has the format.
 */

#include "syntax/json.h"
#include "target/target.h"
#include "tester/tester.h"

#define TAPE_FORMAT 1

enum tape_kind {
	/* What went to the device and to its agent. */
	TAPE_SEND,
	TAPE_TELL,
	/* What came back. */
	TAPE_FRAME,
	TAPE_AGENT,
	TAPE_CONSOLE,
	/* The end of a call on the link: open(), wait(), check_up() or request_backtrace(). */
	TAPE_OPENED,
	TAPE_FAILED,
	TAPE_WOKE,
	TAPE_CHECKED,
	TAPE_BACKTRACE,
	TAPE_KIND_COUNT,
};

struct tape_entry {
	enum tape_kind kind;
	nsec_t time;
	int64_t number; /* what the call has returned; for TAPE_OPENED, the link's epoch */
	struct text bytes;
};

struct tape {
	json_t *head;
	struct target target; /* it cannot be opened */
	uint64_t seed;
	const json_t *known_hangs; /* when the attempt began, or null */
	struct tester_past past;
	struct tape_entry *entries;
	size_t count;
};

void tape_print_head(struct text *out, const struct target *target, uint64_t seed,
		     const json_t *known_hangs);
void tape_print_entry(struct text *out, enum tape_kind kind, nsec_t time, int64_t number,
		      const void *bytes, size_t len);
/* Overwrites the text in @lines. Free @tape even after a failure. */
int tape_parse(struct tape *tape, char *lines, struct error *error);
/* Writes the capture that the run made, which is no file at all if the link was not opened. */
int tape_write_capture(const struct tape *tape, const char *path, struct error *error);
void tape_free(struct tape *tape);
