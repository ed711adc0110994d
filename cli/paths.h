/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Files are found from the program's own place, so a build or an installation can be moved. */

/* The caller frees the path. If the file is missing, these say so and give null. */
char *path_of_data(void);
char *path_of_agent(void);
char *path_of_engine(const char *name);
