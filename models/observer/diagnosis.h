/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * One sentence on a connection: who refused, gave up or closed, why, and after how long. Its
 * pattern is the same sentence less what differs between connections that met the same fate.
 */

#include "wire/address.h"

#define DIAGNOSIS_SIZE 768
#define DIAGNOSIS_TIMES 3
/* In a pattern, these stand for the next of `times`, and for `private_data`. */
#define DIAGNOSIS_TIME '\1'
#define DIAGNOSIS_PRIVATE '\2'

struct diagnosis_words {
	size_t len;
	char chars[DIAGNOSIS_SIZE];
};

struct diagnosis {
	struct diagnosis_words sentence, pattern; /* printable ASCII, with no backslash */
	nsec_t times[DIAGNOSIS_TIMES];
	size_t time_count;
	const char *private_data; /* as printed, or empty */
};

/* Rounded, and with a unit. */
void diagnosis_print_time(struct text *out, nsec_t time);

/* The rest is between the library's own files. */

void diagnosis_begin(struct diagnosis *diagnosis);
void diagnosis_add(struct diagnosis *diagnosis, const char *words);
void diagnosis_add_number(struct diagnosis *diagnosis, const char *before, uint64_t number,
			  const char *after);
void diagnosis_add_time(struct diagnosis *diagnosis, const char *before, nsec_t from, nsec_t to);

/* The sentence gets @exact, and the pattern @general. */
void diagnosis_add_detail(struct diagnosis *diagnosis, const char *exact, const char *general);
void diagnosis_add_address(struct diagnosis *diagnosis, const struct ip_addr *addr, bool lid,
			   const char *general);

/* Adds nothing if @printed is null. It must last as long as the diagnosis. */
void diagnosis_add_private(struct diagnosis *diagnosis, const char *before, const char *printed);

/* Gives the sentence its capital and its full stop. */
void diagnosis_end(struct diagnosis *diagnosis);
