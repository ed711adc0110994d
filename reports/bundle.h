/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* A run's directory as evidence. docs/certification.md describes it. */

#include "reports/report.h"

#define BUNDLE_FORMAT 1
#define MANIFEST_NAME "SHA256SUMS"

/* Where the copy of a text file with this digest is. The caller frees it. */
char *bundle_source_path(const char *directory, const char *digest);

/* The names of the bundle's files that exist, as the keys of an object. */
json_t *bundle_files(const json_t *document, const char *directory);

/* Copies what the run has read, and writes the manifest. Returns as write_into() does. */
int bundle_seal(const struct report *report, const json_t *document, struct error *error);

bool bundle_is_sealed(const char *directory);

/*
 * Writes again each report that no longer has its hash in the manifest. Returns -EEXIST if the new
 * one would not have it either.
 */
int bundle_restore_reports(const json_t *document, const char *directory, struct error *error);
