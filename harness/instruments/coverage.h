/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Which basic blocks of the instrumented drivers the guests have passed. */

#include "kernel/cover/cover_abi.h"
#include "target/link.h"

struct coverage_section {
	char *module, *name;
	uint32_t address;    /* the low half of where the guest has loaded it */
	size_t first, count; /* its sites, which ascend by offset */
};

/* The start of a basic block. Its index is its place in a link's counts. */
struct coverage_site {
	uint32_t offset; /* of the last byte of the call that counts it */
	unsigned int line;
	char *file, *function;
	_Atomic bool reached;
};

struct coverage {
	struct coverage_section *sections;
	struct coverage_site *sites;
	size_t section_count, site_count;
};

/* One guest's end. A zeroed struct is a closed one, whose counts are all 0. */
struct coverage_tap {
	struct coverage *coverage;
	struct cover_region *region;
	struct coverage_site **sites; /* of the slots that have been looked up */
};

/* Reads what scripts/coverage.sh has listed. Returns 0 or a negative errno. */
int coverage_read_sites(struct coverage *coverage, const char *path);
size_t coverage_reached(const struct coverage *coverage);
void coverage_free(struct coverage *coverage);

/*
 * Returns a descriptor of the region for the guest, which the caller closes, or a negative errno.
 * Without @coverage, nothing is counted.
 */
int coverage_tap_open(struct coverage_tap *tap, struct coverage *coverage);

/* Taking and closing mark the sites as reached. */
void coverage_tap_take(struct coverage_tap *tap, uint8_t counts[COVERAGE_SIZE]);
void coverage_tap_close(struct coverage_tap *tap);
void coverage_tap_discard(struct coverage_tap *tap);
