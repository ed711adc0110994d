/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* What `check` finds, written out as it comes so that memory does not grow with the capture. */

#include <stdio.h>

#include "capture/reader.h"
#include "reports/check_page.h"

#define CHECK_FORMAT 1

struct check_report {
	FILE *connections, *violations; /* the items of each JSON array so far */
	size_t connection_count, violation_count;
	bool must_broken;
	size_t times_broken[RULE_COUNT];
	struct text violation_lines; /* for the terminal */
	struct text items;	     /* not yet written to `connections` */
	struct check_groups groups;
	struct check_page page;
};

/* Makes the report the observer's owner. */
int check_report_open(struct check_report *report, struct observer *observer, struct error *error);

/* Prints the diagnoses and violations, and writes check.json and report.html. */
int check_report_write(struct check_report *report, const struct observer *observer,
		       const struct capture *capture, const char *directory, struct error *error);
void check_report_close(struct check_report *report);
