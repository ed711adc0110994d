/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Chooses among the shipped expectations, which are named TARGET-SERIES-MACHINE.expect. */

#include "reports/expectations.h"

struct stock_query {
	const char *target;
	const char *version; /* of the RDMA code, as in 6.12 or 6.12.9-amd64; null for the model */
	const char *machine; /* may be null */
};

/*
 * Reads the results of the nearest series in @directory, and the machine's differences from them.
 * Says which in @head, as results.json does. Free @expectations even if this fails.
 */
int expectations_of_stock(struct expectations *expectations, const struct stock_query *query,
			  const char *directory, json_t *head, struct error *error);
