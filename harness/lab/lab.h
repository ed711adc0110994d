/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The lab: real Linux drivers in a throwaway guest, restored from one snapshot for each scenario.
 */

#include "agent/line.h"
#include "lab/guest.h"
#include "os/string_list.h"
#include "target/target.h"

#define LAB_MAX_CPUS 16

enum lab_accelerator {
	LAB_ANY_ACCELERATOR,
	LAB_KVM,
	LAB_EMULATION
};

struct lab_options {
	const char *driver;	     /* rxe, siw or ucm */
	const char *kernel, *source; /* may be null */
	struct string_list modules;
	unsigned int cpus;
	enum lab_accelerator accelerator;
	bool refresh; /* look for a newer release of the series */
	bool instrumented, without_probes;
	bool for_building; /* also fetch the headers and sources */
	const char *data_directory, *agent;
	const char *trace_call;	    /* may be null */
	const char *guest, *export; /* files that hold a whole guest; may be null */

	/* For a guest that runs a command: */
	const char *command, *socket, *tap;
	struct string_list files, extras;
};

struct lab {
	struct target target;
	struct machine machine;
	const char *trace_call;
	struct coverage coverage;
	struct line description; /* of the device, by the agent */
	char *data_directory;
	struct line *facts; /* what scripts/prepare said */
	size_t fact_count;
};

/* But for `open`. */
struct target lab_target(const char *driver);

/*
 * Prepares, boots and checks the guest, and takes its snapshot. Progress and complaints go to
 * standard error. Returns 0, -EINVAL for bad input, or -EIO. Close the lab either way.
 */
int lab_open(struct lab *lab, const struct lab_options *options);

/* The text of the first fact of this kind, or null. */
const char *lab_fact(const struct lab *lab, const char *kind);

/* Adds the log with source lines behind those frames whose code has debugging information. */
void lab_symbolise(const struct lab *lab, const struct text *log, struct text *out);

/* Returns the command's exit status, or a negative errno after a complaint. */
int lab_run_command(struct lab *lab, const struct lab_options *options);
void lab_close(struct lab *lab);

/* Between lab.c and boot.c. Returns 0, -ENODEV if the guest never came up, or -EIO. */
int lab_boot(struct lab *lab, struct text *why);
