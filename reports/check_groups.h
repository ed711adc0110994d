/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Connections whose diagnoses differ only in addresses, frames and small differences of time. */

#include "observer/diagnosis.h"
#include "observer/observer.h"

struct check_group {
	size_t number; /* from 1, in the order of their first connections */
	size_t count;
	enum outcome outcome;
	char *sentence;	    /* of the first connection */
	char *pattern;	    /* null in the group that takes all beyond the limit */
	char *private_data; /* null if it varies */
	struct {
		nsec_t first, least, most;
	} times[DIAGNOSIS_TIMES];
	struct text examples; /* the owner's */
};

/* A zeroed struct is an empty one. */
struct check_groups {
	struct check_group *items;
	size_t count;
};

/* Counts the connection. The group is valid until the next call. */
struct check_group *check_groups_add(struct check_groups *groups,
				     const struct observed *connection);

/* Puts those that were not established first, and then the largest. */
void check_groups_sort(struct check_groups *groups);

/* The sentence, with the range of each time. */
void check_group_print(struct text *out, const struct check_group *group);
const char *check_outcome_name(enum outcome outcome);
void check_groups_free(struct check_groups *groups);
