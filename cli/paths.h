/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Files are found from the program's own place, so a build or an installation can be moved. */

#include "os/error.h"

/* The caller frees the path. If the file is missing, these say so and give null. */
char *path_of_data(void);
char *path_of_agent(void);
char *path_of_engine(const char *name);

/* Refuses to write over a bundle in @directory, as bundle_may_be_replaced() decides. */
int check_out_directory(const char *directory, bool by_bundle, struct error *error);
