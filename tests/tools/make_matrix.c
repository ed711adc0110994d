// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Writes the state-by-message scenarios into the directory that it is given. */
#include <stdio.h>
#include <stdlib.h>

#include "matrix/matrix.h"
#include "reports/files.h"

static void write_file(void *directory, const char *name, const struct text *scenario)
{
	char *path = text_format("%s/%s", (const char *)directory, name);
	struct error error;

	if (make_parent_directories(path, &error) || replace_file(path, scenario, &error)) {
		fprintf(stderr, "make-matrix: %s\n", error.message);
		exit(1);
	}
	free(path);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: make-matrix scenarios\n", stderr);
		return 2;
	}
	matrix_write_ibcm(write_file, argv[1]);
	matrix_write_iwarp(write_file, argv[1]);
	matrix_write_rdmacm(write_file, argv[1]);
	return 0;
}
