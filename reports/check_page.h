/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A capture's diagnoses for report.html, with ladders of the first connections of each. */

#include "os/error.h"
#include "reports/check_groups.h"
#include "syntax/json.h"

/* A zeroed struct is an empty one. */
struct check_page {
	json_t *results, *ladders;
	size_t seen_count, blamed_count, plain_count; /* of connections */
	size_t ladder_count;			      /* of those that are still to be reported */
	struct observed *connection;		      /* of the latest message */
	const struct wire_msg *msg; /* these three are valid while the monitor checks it */
	int side;
	uint64_t frame;
};

void check_page_add_message(struct check_page *page, struct observed *connection, int side,
			    const struct wire_msg *msg, uint64_t frame);
void check_page_add_violation(struct check_page *page, enum rule_id id, const char *detail);

/* @group has already counted the connection. */
void check_page_end_connection(struct check_page *page, const struct observed *connection,
			       const struct check_group *group);

/* As in "ibcm A -> B: established; disconnected". */
void check_page_print_title(struct text *out, const struct observed *connection);
void check_page_print_end(struct text *out, const struct ip_endpoint *end, bool lid);

/* Adds the connections to @document, which has the page's other keys. */
int check_page_write(const struct check_page *page, json_t *document, const char *summary,
		     const char *directory, struct error *error);
void check_page_free(struct check_page *page);
