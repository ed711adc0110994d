/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The owner of an output directory. Every command that writes one claims it here first. */

#include "reports/own_files.h"

#define PEER_CAPTURE "peer.pcap"

/* A zeroed struct has not been claimed. */
struct outdir {
	const char *path;
	enum outdir_use use;
	bool locked, created;
	bool cleared; /* so whatever is there now is this command's */
	int fd;	      /* holds the lock. For a peer it is its capture, open for writing */
	char *capture;
	json_t *earlier; /* as own_files_find() gives them */
};

/*
 * Makes the directory and locks it, and changes nothing in it. Returns -EBUSY if another command
 * has it, and otherwise as own_files_find() does. Release it even after a failure.
 */
int outdir_claim(struct outdir *outdir, const char *path, enum outdir_use use, const json_t *ids,
		 struct error *error);

/* Removes the earlier files, or all but those that a run goes on from if @resuming. */
int outdir_clear(struct outdir *outdir, bool resuming, struct error *error);
void outdir_release(struct outdir *outdir);

/* For a command that cannot start: clears the directory if it is there, and could be claimed. */
void outdir_discard(const char *path, enum outdir_use use);
