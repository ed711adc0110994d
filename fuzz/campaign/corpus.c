// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "campaign/corpus.h"

#include <dirent.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/seeds.h"
#include "reports/files.h"

static char *path_of(const char *directory, const void *bytes, size_t len)
{
	uint64_t name = len;

	for (size_t i = 0; i < len; i++)
		name = random_next(&name) ^ ((const uint8_t *)bytes)[i];
	return text_format("%s/%016" PRIx64, directory, random_next(&name));
}

bool corpus_has(const char *directory, const void *bytes, size_t len)
{
	char *path = path_of(directory, bytes, len);
	bool has = !access(path, F_OK);

	free(path);
	return has;
}

int corpus_add(const char *directory, const void *bytes, size_t len, struct error *error)
{
	char *path = path_of(directory, bytes, len);
	struct text contents = { 0 };
	int err = 0;

	text_add_raw(&contents, bytes, len);
	if (access(path, F_OK) && !(err = make_parent_directories(path, error)))
		err = replace_file(path, &contents, error);
	text_free(&contents);
	free(path);
	return err;
}

struct seed_writer {
	const char *directory;
	struct error *error;
	int err;
};

static void add_seed(void *owner, const struct input *input)
{
	struct seed_writer *seed_writer = owner;
	uint8_t bytes[INPUT_MAX_SIZE];

	if (!seed_writer->err)
		seed_writer->err =
			corpus_add(seed_writer->directory, bytes,
				   input_encode(input, bytes, sizeof(bytes)), seed_writer->error);
}

int corpus_add_seeds(const char *directory, const struct scenario *scenario, enum dialect dialect,
		     struct error *error)
{
	struct seed_writer seed_writer = { directory, error };

	input_seeds(scenario, dialect, add_seed, &seed_writer);
	return seed_writer.err;
}

static int import_directory(const char *directory, char *from, struct error *error)
{
	FTS *walk = fts_open((char *[]){ from, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	struct input input;
	int err = 0;

	for (const FTSENT *file; walk && !err && (file = fts_read(walk));) {
		struct text bytes = { 0 };

		if (file->fts_info == FTS_F && !read_file(file->fts_path, INPUT_MAX_SIZE, &bytes) &&
		    !input_decode(&input, (const uint8_t *)text_str(&bytes), bytes.len))
			err = corpus_add(directory, bytes.chars, bytes.len, error);
		text_free(&bytes);
	}
	if (walk)
		fts_close(walk);
	return err;
}

int corpus_import(const char *directory, const char *from, struct error *error)
{
	char *queues = text_format("%s/afl", from), *corpus = text_format("%s/corpus", from);
	int err = import_directory(directory, queues, error);

	if (!err && strcmp(corpus, directory) != 0)
		err = import_directory(directory, corpus, error);
	free(queues);
	free(corpus);
	return err;
}

uint64_t directory_size(const char *directory)
{
	char *path = text_format("%s/", directory);
	FTS *walk = fts_open((char *[]){ path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	uint64_t size = 0;

	for (const FTSENT *file; walk && (file = fts_read(walk));)
		size += file->fts_info == FTS_F ? (uint64_t)file->fts_statp->st_blocks * S_BLKSIZE
						: 0;
	if (walk)
		fts_close(walk);
	free(path);
	return size;
}

uint64_t corpus_count(const char *directory)
{
	DIR *listing = opendir(directory);
	uint64_t count = 0;

	while (listing && readdir(listing))
		count++;
	if (listing)
		closedir(listing);
	return count;
}
