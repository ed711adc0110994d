/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run's directory as evidence. docs/certification.md describes it. */

#include "reports/report.h"

#define BUNDLE_FORMAT 1
#define MANIFEST_NAME "SHA256SUMS"

/* bundle.c. Where the copy of a text file with this digest is. The caller frees it. */
char *bundle_source_path(const char *directory, const char *digest);

/* The names of the bundle's files that exist, as the keys of an object. */
json_t *bundle_files(const json_t *document, const char *directory);

/* Copies what the run has read, and writes the manifest. Returns as replace_file() does. */
int bundle_seal(const struct report *report, const json_t *document, struct error *error);

/* Whether results may be written there. A signed bundle stays, and any other but for a new one. */
bool bundle_may_be_replaced(const char *directory, bool by_bundle, struct text *why);

/* What `verify` has to say. Each complaint is a line. */
struct audit {
	const char *directory, *data_directory;
	const json_t *document;
	struct text complaints, remarks;
	size_t complaint_count, file_count, attempt_count;
};

void audit_complain(struct audit *audit, const char *format, ...) PRINTF_LIKE(2, 3);

/* manifest.c */
void audit_manifest(struct audit *audit);

/* rejudge.c. Plays each tape again, and holds all else in the bundle against what comes of it. */
void audit_verdicts(struct audit *audit);
