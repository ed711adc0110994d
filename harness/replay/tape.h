/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * A tape holds all that a link has handed to the runner, and when. Played back, it takes the runner
 * the same way again, with no device. docs/certification.md has its format.
 */

#include "syntax/json.h"
#include "target/target.h"
#include "tester/tester.h"

#define TAPE_FORMAT 1

/* A target that stands in for another, and whose links write to the tape or read from it. */
struct tape {
	struct target target;
	const struct target *real; /* null in playback */
	uint64_t seed;

	struct link link, *inner;
	struct text lines;
	nsec_t now;
	const struct link_listener *listener;

	/* In playback: */
	char *next;
	size_t line_number;
	struct text trouble; /* where the runner has first gone another way */
	json_t *head;
	struct tester_past past;
};

/* tape_record.c. The time of day at which the link's clock shows 0. */
nsec_t link_epoch(struct link *link);

/* One link may be opened; `lines` is complete once that is closed. */
void tape_record(struct tape *tape, const struct target *real, uint64_t seed);

/* tape_play.c. Takes over @lines. Returns false with the reason in `trouble`. */
bool tape_play(struct tape *tape, struct text *lines);

/* Whether the runner has done just what it did on the tape. If not, `trouble` says where. */
bool tape_was_followed(struct tape *tape);
void tape_free(struct tape *tape);

/* target_json.c. All of a target that can bear on a verdict. @target then points into @json. */
json_t *target_to_json(const struct target *target);
bool target_from_json(struct target *target, const json_t *json);
json_t *capabilities_to_json(uint32_t capabilities);
