/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A capture's connections for report.html: the first few thousand, and later ones with a fault. */

#include "observer/observer.h"
#include "os/error.h"
#include "syntax/json.h"

/* A zeroed struct is an empty one. */
struct check_page {
	json_t *entries; /* each with its ladder; a connection's `tag` counts them from 1 */
	struct observed *connection; /* of the latest message */
	const struct wire_msg *msg;  /* these three are valid while the monitor checks it */
	int side;
	uint64_t frame;
};

void check_page_add_message(struct check_page *page, struct observed *connection, int side,
			    const struct wire_msg *msg, uint64_t frame);
void check_page_add_violation(struct check_page *page, enum rule_id id, const char *detail);
void check_page_end_connection(struct check_page *page, const struct observed *connection,
			       const char *from, const char *to, const char *outcome);

int check_page_write(const struct check_page *page, const char *capture, const char *summary,
		     const char *directory, struct error *error);
