// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/nodes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "campaign/corpus.h"
#include "campaign/stats.h"
#include "campaign/store.h"
#include "reports/files.h"
#include "reports/own_files.h"

#define MOST_BYTES_AT_ONCE ((size_t)1 << 20)
#define MOST_ROUNDS 4

int nodes_check(const struct campaign *campaign, struct error *error)
{
	const char *shared = campaign->shared_directory;
	json_t *stats, *found = json_object();
	int err = stats_read(campaign, shared, &stats, error);

	if (!err && !json_object_get(stats, NODES_NAME))
		err = error_set(
			error, -EEXIST,
			"%s holds a campaign without nodes; give --out another directory, and "
			"--merge this one",
			shared);
	if (!err || err == -ENOENT)
		err = own_files_find(shared, OUTDIR_CAMPAIGN, NULL, found, error);
	json_decref(stats);
	json_decref(found);
	return err;
}

/* A last line that is not whole yet is read again next time. */
static int take_inputs(struct campaign *campaign, const char *name, const char *directory,
		       struct error *error)
{
	int fd = open_in(directory, SHARED_INPUTS_NAME, O_RDONLY, error), err = 0;
	json_int_t offset = integer_at(campaign->node_offsets, name);
	char *block, *line, *end;
	struct input input;
	ssize_t len;

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	line = block = alloc_zeroed(MOST_BYTES_AT_ONCE);
	len = pread(fd, block, MOST_BYTES_AT_ONCE, offset);
	close(fd);
	for (; !err && len > 0 && (end = memchr(line, '\n', block + len - line)); line = end + 1) {
		struct text bytes = { 0 };

		*end = '\0';
		pthread_mutex_lock(&campaign->file_lock);
		if (text_add_unhexed(&bytes, line) &&
		    !input_decode(&input, (const uint8_t *)text_str(&bytes), bytes.len))
			err = corpus_add(campaign->corpus, bytes.chars, bytes.len, error);
		pthread_mutex_unlock(&campaign->file_lock);
		text_free(&bytes);
	}
	json_put(campaign->node_offsets, name, json_integer(offset + (line - block)));
	free(block);
	return err;
}

static json_t *find_signature(const json_t *list, const char *signature)
{
	json_t *each;

	FOR_EACH_ITEM(each, list)
		if (!strcmp(text_at(each, "signature"), signature))
			return each;
	return NULL;
}

/* Each signature is there once, with the surest of its reproducers and the sum of its counts. */
static void add_signatures(json_t *total, const json_t *stats, const char *key, const char *name)
{
	json_t *all = json_member(total, key, json_array), *each;

	FOR_EACH_ITEM(each, json_object_get(stats, key)) {
		const char *signature = text_at(each, "signature");
		json_t *known = find_signature(all, signature);
		uint64_t count = (uint64_t)integer_at(known, "count") + integer_at(each, "count");

		if (json_object_get(each, "title"))
			json_put(each, "scenario",
				 json_sprintf(NODES_NAME "/%s/findings/%s/scenario.drill", name,
					      signature));
		if (!known)
			json_array_append(all, each);
		else if (integer_at(each, "reproduced") > integer_at(known, "reproduced"))
			json_object_update(known, each);
		json_put(known, "count", json_integer((json_int_t)count));
	}
}

static int visit(struct campaign *campaign, const char *name, json_t **total, struct error *error)
{
	char *directory = text_format("%s/" NODES_NAME "/%s", campaign->shared_directory, name);
	bool is_own = !strcmp(name, campaign->options->node);
	json_t *stats;
	int err = stats_read(campaign, directory, &stats, error);

	if (!err && !is_own)
		err = store_take_from_node(campaign, directory, stats, error);
	if (!err && !is_own && !campaign->disk_full)
		err = take_inputs(campaign, name, directory, error);
	if (!err && !*total) {
		*total = json_deep_copy(stats);
		json_object_del(*total, "findings");
		json_object_del(*total, "expected");
	} else if (!err) {
		stats_add(*total, stats);
	}
	if (!err) {
		add_signatures(*total, stats, "findings", name);
		add_signatures(*total, stats, "expected", name);
		json_array_append_new(json_member(*total, NODES_NAME, json_array), json_text(name));
	}
	json_decref(stats);
	free(directory);
	/* A node that is still starting has no statistics. */
	return err == -ENOENT && !is_own ? 0 : err;
}

static int is_node(const struct dirent *entry)
{
	return campaign_is_node_name(entry->d_name);
}

/* Our own comes first, and gives the total what cannot be added up. */
static int visit_all(struct campaign *campaign, json_t **total, struct error *error)
{
	char *path = text_format("%s/" NODES_NAME, campaign->shared_directory);
	struct dirent **names = NULL;
	int count = scandir(path, &names, is_node, alphasort);
	int err = count < 0 ? error_set_errno(error, -errno, "cannot read %s", path) : 0;

	*total = NULL;
	err = err ? err : visit(campaign, campaign->options->node, total, error);
	for (int i = 0; i < count; i++) {
		if (!err && strcmp(names[i]->d_name, campaign->options->node) != 0)
			err = visit(campaign, names[i]->d_name, total, error);
		free(names[i]);
	}
	free(names);
	free(path);
	return err;
}

int nodes_exchange(struct campaign *campaign, json_t **total, struct error *error)
{
	int err = visit_all(campaign, total, error);

	/* Our total may replace the newer one of a node that ends at the same time. So look again.
	 */
	for (int round = 0; round < MOST_ROUNDS && !err; round++) {
		json_t *written = *total;
		bool is_current;

		err = store_write_reports(campaign, campaign->shared_directory, written, error);
		if (err || !campaign->has_ended)
			break;
		err = visit_all(campaign, total, error);
		is_current = json_equal(written, *total);
		json_decref(written);
		if (is_current)
			break;
	}
	return err;
}
