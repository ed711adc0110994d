// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/manifest.h"

#include <fts.h>
#include <stdlib.h>

#include "reports/bundle.h"
#include "reports/digest.h"
#include "reports/files.h"
#include "reports/records.h"

#define MANIFEST_MAX_SIZE ((size_t)64 << 20)

/* A line is the digest, a blank, a blank or a star, and the name. */
static void check_line(struct audit *audit, const char *line, json_t *listed)
{
	struct text bytes = { 0 };
	struct error error;
	const char *name = strlen(line) > DIGEST_DIGITS + 2 ? line + DIGEST_DIGITS + 2 : "";

	name += strncmp(name, "./", 2) ? 0 : 2;
	if (!record_id_is_safe(name) || line[DIGEST_DIGITS] != ' ')
		audit_add_problem(
			audit, MANIFEST_NAME " has a line that names no file of the bundle: %.100s",
			line);
	else if (read_from(audit->directory, name, RECORD_MAX_SIZE, &bytes, &error))
		audit_add_problem(audit, "%s", error.message);
	else if (strncmp(line, digest_of(&bytes).hex, DIGEST_DIGITS) != 0)
		audit_add_problem(audit, "%s does not have the hash that " MANIFEST_NAME " gives",
				  name);
	json_object_set_new_nocheck(listed, name, json_true());
	audit->file_count++;
	text_free(&bytes);
}

/* A signature of the manifest is called after it. */
static void name_unlisted_files(struct audit *audit, const json_t *listed)
{
	char *root = text_format("%s/.", audit->directory);
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	size_t count = 0;

	for (const FTSENT *file; walk && (file = fts_read(walk));) {
		const char *name = file->fts_path + strlen(root) + !!file->fts_level;

		if (file->fts_info != FTS_D && file->fts_info != FTS_DP &&
		    !json_object_get(listed, name) &&
		    strncmp(name, MANIFEST_NAME, strlen(MANIFEST_NAME)) != 0 && !count++)
			text_add(&audit->remarks, "Not part of the bundle, and not checked: %s",
				 name);
	}
	if (count > 1)
		text_add(&audit->remarks, " and %zu more", count - 1);
	text_add(&audit->remarks, "%s", count ? "\n" : "");
	if (walk)
		fts_close(walk);
	free(root);
}

void audit_manifest(struct audit *audit)
{
	json_t *listed = json_object(), *wanted = bundle_files(audit->document, audit->directory),
	       *unused;
	struct text manifest = { 0 };
	struct error error;
	const char *name;
	char *rest;

	if (read_from(audit->directory, MANIFEST_NAME, MANIFEST_MAX_SIZE, &manifest, &error)) {
		audit_add_problem(audit, "%s", error.message);
	} else {
		for (char *line = manifest.len ? strtok_r(manifest.chars, "\r\n", &rest) : NULL;
		     line; line = strtok_r(NULL, "\r\n", &rest))
			check_line(audit, line, listed);
		json_object_foreach(wanted, name, unused)
			if (!json_object_get(listed, name))
				audit_add_problem(audit, "%s is not in " MANIFEST_NAME, name);
		name_unlisted_files(audit, listed);
	}
	text_free(&manifest);
	json_decref(listed);
	json_decref(wanted);
}
