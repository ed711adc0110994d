// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "reports/own_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "reports/bundle.h"
#include "reports/digest.h"
#include "reports/document.h"
#include "reports/files.h"
#include "reports/html.h"
#include "reports/records.h"

#define HEAD_SIZE 8192

#define RUNS (BIT(OUTDIR_RUN) | BIT(OUTDIR_BUNDLE))
#define REPORTS (RUNS | BIT(OUTDIR_REPORTS))
#define CHECK BIT(OUTDIR_CHECK)
#define CAMPAIGN BIT(OUTDIR_CAMPAIGN)

#define CAPTURE_MARK "????\x02\x04\xff\xff\x01*"
#define RECORD_FILE "scenarios/*.@(pcap|trace|log|tape|json)?(" DRAFT_SUFFIX ")"
#define SOURCE_FILE "sources/+([0-9a-f]).txt?(" DRAFT_SUFFIX ")"

/*
 * The top of the directory. A mark is a pattern for the start of the file, less its blanks and zero
 * bytes, and must go on fitting what every release has written.
 */
static const struct place {
	const char *pattern;
	uint32_t used_by, cleared_by;
	const char *mark;
	const char *beside; /* a file without which it is the user's */
	bool is_directory;
} places[] = {
	{ MANIFEST_NAME, RUNS, RUNS, "*([0-9a-f])results.json*" },
	{ "junit.xml", REPORTS, RUNS, "<?xml*<testsuitesname=\"rdmadrill\"*" },
	{ "results.ktap", REPORTS, RUNS, "KTAPversion11..*#target:*#version:*" },
	{ HTML_NAME, REPORTS | CHECK | CAMPAIGN, RUNS | CHECK,
	  "<!DOCTYPEhtml>*\"default-src'none';style-src'unsafe-inline';script-src'unsafe-inline'\""
	  "*</title><style>/?SPDX-License-Identifier:GPL-2.0-onlyORBSD-2-Clause*" },
	{ "results.json", RUNS, RUNS,
	  "{\"format\":1,*\"version\":\"*\"target\":\"*\"seed\":*\"repeat\":*" },
	{ "scenarios", REPORTS, .is_directory = true },
	{ "sources", BIT(OUTDIR_BUNDLE), .is_directory = true },
	{ "check.json", CHECK, CHECK, "{\"format\":1,*\"frames\":*" },
	/* A campaign goes on from these, and refuses a stats.json that is not a campaign's. */
	{ "stats.json", CAMPAIGN, 0, "*" },
	{ "coverage.info", CAMPAIGN, 0, "*", "stats.json" },
	{ "@(corpus|findings|afl|triage)", CAMPAIGN, .is_directory = true },
	{ "peer?(-+([0-9])).pcap", BIT(OUTDIR_PEER), BIT(OUTDIR_PEER), CAPTURE_MARK },
	{ "@(ibcm|libibcm|iwarp)", BIT(OUTDIR_SEEDS), .is_directory = true },
};

struct survey {
	const char *directory;
	enum outdir_use use;
	const json_t *ids;
	json_t *earlier_ids; /* of the run that is there */
	json_t *found;	     /* null for a reader */
	bool is_signed;
};

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

/* An empty file holds nothing to lose, and is what a power cut leaves of ours. */
static bool has_mark(const struct survey *survey, const char *name, const char *mark)
{
	struct error ignored;
	int fd = open_in(survey->directory, name, O_RDONLY, &ignored);
	char head[HEAD_SIZE];
	ssize_t len = fd < 0 ? -1 : read(fd, head, sizeof(head) - 1);
	size_t kept = 0;

	if (fd >= 0)
		close(fd);
	for (ssize_t i = 0; i < len; i++)
		if (head[i] && !isspace((unsigned char)head[i]))
			head[kept++] = head[i];
	head[kept] = '\0';
	return !len || (len > 0 && matches(mark, head));
}

static int refuse_foreign(const struct survey *survey, const char *name, struct error *error)
{
	return error_set(error, -EEXIST,
			 "%s/%s was not written by rdmadrill, and is in the way; move it, or give "
			 "--out another directory",
			 survey->directory, name);
}

static int refuse_kind(const struct survey *survey, const FTSENT *file, const char *name,
		       bool wants_directory, struct error *error)
{
	if (file->fts_errno)
		return error_set_errno(error, -file->fts_errno, "%s/%s", survey->directory, name);
	return error_set(error, -ELOOP, "%s/%s is %s", survey->directory, name,
			 file->fts_info == FTS_SL
				 ? "a symbolic link, which rdmadrill does not follow"
			 : wants_directory ? "not a directory"
					   : "not a regular file");
}

static void add_found(struct survey *survey, const char *name, bool resumable)
{
	json_object_set_new_nocheck(survey->found, name, json_boolean(resumable));
}

static void cut_suffix(char *name)
{
	*strrchr(name, '.') = '\0';
}

/* A record names its own scenario, which tells it from a copy that the user has made. */
static bool has_record(const struct survey *survey, const char *stem, const char *id)
{
	char *name = text_format("%s.json", stem);
	struct error ignored;
	json_t *record;
	bool has;

	read_json_from(survey->directory, name, RECORD_MAX_SIZE, RECORD_FORMAT, &record, &ignored);
	has = json_object_get(record, "started") &&
	      !strcmp(text_at(json_object_get(record, "result"), "id"), id);
	json_decref(record);
	free(name);
	return has;
}

static bool is_of_scenario(const struct survey *survey, const char *stem, const char *id)
{
	return json_object_get(survey->earlier_ids, id) || has_record(survey, stem, id);
}

static int visit_record_file(struct survey *survey, const char *name, struct error *error)
{
	bool is_draft = matches("*" DRAFT_SUFFIX, name), is_ours, is_wanted;
	char *stem = alloc_string(name), *id;

	for (int suffixes = is_draft ? 3 : 1; suffixes; suffixes--)
		cut_suffix(stem);
	id = alloc_string(stem + strlen("scenarios/"));
	is_ours = is_of_scenario(survey, stem, id);
	if (!is_ours && !json_object_get(survey->ids, id) && matches("*.attempt-+([0-9])", id)) {
		cut_suffix(id);
		is_ours = is_of_scenario(survey, stem, id);
	}
	is_wanted = json_object_get(survey->ids, id);
	/* A run that was killed leaves the capture of a scenario that has no record yet. */
	is_ours |= is_wanted && (is_draft || (matches("*.pcap", name) &&
					      exists_in(survey->directory, "results.json") &&
					      has_mark(survey, name, CAPTURE_MARK)));
	if (is_ours)
		add_found(survey, name, is_wanted && !is_draft);
	free(stem);
	free(id);
	return is_wanted && !is_ours ? refuse_foreign(survey, name, error) : 0;
}

static bool leads_to_any(const char *subdirectory, const json_t *ids)
{
	size_t len = strlen(subdirectory);
	const char *id;
	json_t *unused;

	json_object_foreach((json_t *)ids, id, unused)
		if (!strncmp(id, subdirectory, len) && id[len] == '/')
			return true;
	return false;
}

/* With "--out .", scenarios/ and sources/ may hold the user's own files and links. */
static bool is_in_our_way(const struct survey *survey, const char *name)
{
	if (matches("sources/*", name))
		return matches("sources/*.txt", name);
	/* AFL++ marks an input with a link to it. */
	if (matches("afl/*/queue/.state/*", name))
		return false;
	return !matches("scenarios/*", name) || matches(RECORD_FILE, name) ||
	       leads_to_any(name + strlen("scenarios/"), survey->ids) ||
	       leads_to_any(name + strlen("scenarios/"), survey->earlier_ids);
}

static int visit_below(struct survey *survey, const FTSENT *file, const char *name,
		       struct error *error)
{
	if (file->fts_info == FTS_D)
		return 0;
	if (file->fts_info != FTS_F)
		return is_in_our_way(survey, name) ? refuse_kind(survey, file, name, false, error)
						   : 0;
	if (!survey->found || !(BIT(survey->use) & RUNS))
		return 0;
	if (matches(SOURCE_FILE, name) && strcspn(file->fts_name, ".") == DIGEST_DIGITS)
		add_found(survey, name, false);
	return matches(RECORD_FILE, name) ? visit_record_file(survey, name, error) : 0;
}

static const struct place *place_of(const struct survey *survey, const char *name,
				    const char *suffix)
{
	for (const struct place *place = places; place < places + ARRAY_SIZE(places); place++) {
		char *pattern = text_format("%s%s", place->pattern, suffix);
		bool fits = place->used_by & BIT(survey->use) && matches(pattern, name);

		free(pattern);
		if (fits)
			return place;
	}
	return NULL;
}

static int visit_top(struct survey *survey, FTS *walk, FTSENT *file, struct error *error)
{
	const char *name = file->fts_name;
	const struct place *place = place_of(survey, name, "");
	/* A plain run takes the place of a bundle that has lost its manifest. */
	bool has_ours = place || (survey->use == OUTDIR_RUN && !strcmp(name, "sources"));

	if (file->fts_info == FTS_D && !has_ours)
		fts_set(walk, file, FTS_SKIP);
	if (file->fts_info == FTS_F && place_of(survey, name, DRAFT_SUFFIX))
		add_found(survey, name, false);
	survey->is_signed |=
		matches(MANIFEST_NAME ".*", name) && !matches(MANIFEST_NAME DRAFT_SUFFIX, name);
	if (!place)
		return 0;
	if (file->fts_info != (place->is_directory ? FTS_D : FTS_F))
		return refuse_kind(survey, file, name, place->is_directory, error);
	if (place->is_directory || !survey->found)
		return 0;
	if (!has_mark(survey, name, place->mark) ||
	    (place->beside && !exists_in(survey->directory, place->beside)))
		return refuse_foreign(survey, name, error);
	if (place->cleared_by & BIT(survey->use))
		add_found(survey, name, !strcmp(name, "results.json"));
	return 0;
}

/* The manifest goes first, and results.json last, since it says which records are ours. */
static int removal_rank(const char *name)
{
	return !strcmp(name, "results.json") - !strcmp(name, MANIFEST_NAME);
}

static int compare_entries(const FTSENT **one, const FTSENT **other)
{
	int order = removal_rank((*one)->fts_name) - removal_rank((*other)->fts_name);

	return order ? order : strcmp((*one)->fts_name, (*other)->fts_name);
}

static void read_earlier_ids(struct survey *survey)
{
	json_t *document = NULL, *each;
	struct error ignored;

	if (BIT(survey->use) & REPORTS)
		document_read(survey->directory, &document, &ignored);
	FOR_EACH_ITEM(each, json_object_get(document, "results"))
		json_put(survey->earlier_ids, text_at(each, "id"), json_true());
	FOR_EACH_ITEM(each, json_object_get(document, "not_run"))
		json_put(survey->earlier_ids, json_string_value(each), json_true());
	json_decref(document);
}

/* Goes on past a refusal, so that a signature is seen in any case. The first refusal is kept. */
static int take_survey(struct survey *survey, struct error *error)
{
	char *root = text_format("%s/.", survey->directory);
	FTS *walk = alloc_check(
		fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, compare_entries));
	struct error later;
	int err = 0;

	survey->earlier_ids = json_object();
	read_earlier_ids(survey);
	for (FTSENT *file; (file = fts_read(walk));) {
		struct error *where = err ? &later : error;
		int refusal = 0;

		if (file->fts_info == FTS_DP || file->fts_errno == ENOENT)
			continue;
		if (file->fts_level == 1)
			refusal = visit_top(survey, walk, file, where);
		else if (file->fts_level)
			refusal =
				visit_below(survey, file, file->fts_path + strlen(root) + 1, where);
		err = err ? err : refusal;
	}
	fts_close(walk);
	json_decref(survey->earlier_ids);
	free(root);
	return err;
}

int own_files_find(const char *directory, enum outdir_use use, const json_t *ids, json_t *found,
		   struct error *error)
{
	struct survey survey = { directory, use, ids, .found = found };
	int err = take_survey(&survey, error);
	bool may_replace = use == OUTDIR_BUNDLE || use == OUTDIR_REPORTS;

	if (bundle_is_sealed(directory) && (survey.is_signed || !may_replace))
		return error_set(error, -EEXIST,
				 "%s holds a%s bundle; remove it, or give --out another directory",
				 directory, survey.is_signed ? " signed" : "");
	if (!err && use == OUTDIR_BUNDLE && survey.is_signed)
		return error_set(error, -EEXIST,
				 "%s holds the signature of another bundle; remove it, or give "
				 "--out another directory",
				 directory);
	return err;
}

int own_files_inspect(const char *directory, enum outdir_use use, struct error *error)
{
	return take_survey(&(struct survey){ directory, use }, error);
}
