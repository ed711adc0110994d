/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once
/* Puts one step on its error paths, and into races. */

#include "search/player.h"

/* Makes each of the step's allocations fail in turn. */
void faults_fail_allocations(struct player *player, const struct entry *entry,
			     const struct input *input);

/* Stops the step at each of its new calls on locks, and runs other steps meanwhile. */
void faults_race(struct player *player, const struct entry *entry, const struct input *input);

/* These put the call in front of the step at @index. */
void faults_insert_failure(struct input *input, size_t index, uint64_t nth);
void faults_insert_preemption(struct input *input, size_t index, uint64_t nth);
