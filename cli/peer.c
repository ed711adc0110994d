// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause

#include "cli/peer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/minmax.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/targets.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "remote/remote.h"

static enum exit_status target_from_addresses(const struct options *options,
					      struct target_file *file)
{
	struct ip_addr local, remote;

	if (!options->local || !options->remote || options->protocol < 0)
		return print_error(
			EXIT_USAGE,
			"peer needs --target FILE, or else --protocol, --local and --remote");
	if (ip_addr_parse(&local, options->local) || ip_addr_parse(&remote, options->remote) ||
	    !ip_addr_is_one_host(&local) || !ip_addr_is_one_host(&remote) ||
	    ip_addr_is_v4(&local) != ip_addr_is_v4(&remote))
		return print_error(
			EXIT_USAGE,
			"--local and --remote take one host's address each, of the same family");
	target_file_for_sockets(file, options->protocol, &local, &remote);
	return EXIT_FINE;
}

static enum exit_status claim_capture(const struct options *options)
{
	enum exit_status status = output_claim(options, OUTDIR_PEER, NULL);

	if (!status && strcmp(options->outdir->capture, PEER_CAPTURE) != 0)
		print_notice("another peer is running, so this one's capture is %s/%s",
			     options->out, options->outdir->capture);
	return status ? status : output_clear(options, false);
}

static enum exit_status run_peer(const struct options *options, const struct peer_options *wanted,
				 struct remote *remote)
{
	char *path = text_format("/proc/self/fd/%d", options->outdir->fd);
	struct peer_outcome outcome = { 0 };
	struct recorder *recorder;
	struct error error;
	int err;

	if (recorder_open(path, clock_read(CLOCK_REALTIME) - clock_now(), &recorder, &error)) {
		free(path);
		return print_error(EXIT_SETUP, "%s", error.message);
	}
	err = peer_run(wanted, &remote->file.target, remote->port, recorder, &outcome, &error);
	if (recorder_close(recorder) && !err)
		err = error_set(&error, -EIO, "cannot write %s/%s", options->out,
				options->outdir->capture);
	free(path);
	if (err && err != -EINTR)
		return print_error(err == -EINVAL || err == -EOPNOTSUPP ? EXIT_USAGE : EXIT_SETUP,
				   "%s", error.message);
	printf("%zu succeeded, %zu failed%s\n", outcome.succeeded, outcome.failed,
	       outcome.finished || !wanted->count ? "" : ", and time is up");
	return outcome.failed || outcome.violations || (wanted->count && !outcome.finished)
		       ? EXIT_FINDINGS
		       : EXIT_FINE;
}

enum exit_status command_peer(const struct options *options)
{
	struct peer_options wanted = options->peer;
	struct remote remote = { .file = options->file };
	struct error error;
	enum exit_status status = EXIT_FINE;

	if (!options->listen == !options->connect || options->operand_count)
		return print_error(EXIT_USAGE, "peer takes either --listen PORT or --connect PORT");
	if (options->has_file ? options->local || options->remote || options->protocol >= 0
			      : options->lab.driver != NULL)
		return print_error(
			EXIT_USAGE,
			"peer takes either a target file or --protocol, --local and --remote");
	if (!options->has_file && target_from_addresses(options, &remote.file))
		return EXIT_USAGE;
	wanted.listens = options->listen;
	wanted.port = options->listen + options->connect;
	wanted.count = wanted.listens ? wanted.count : MAX(wanted.count, 1);
	wanted.hold = wanted.hold >= 0 ? wanted.hold : wanted.listens ? NEVER : SEC;
	wanted.ipv6 |= ip_addr_is_any(&remote.file.target.device.v4);

	interrupt_catch();
	remote_init(&remote, NULL);
	if (wanted.ipv6 && ip_addr_is_any(&remote.file.target.device.v6))
		status = print_error(EXIT_USAGE, "--ipv6 needs IPv6 addresses");
	status = status ? status : claim_capture(options);
	if (!status &&
	    remote_start(&remote, options->has_file ? REMOTE_LINK : REMOTE_LINK_UNLOCKED, &error))
		status = print_error(EXIT_SETUP, "%s", error.message);
	status = status ? status : run_peer(options, &wanted, &remote);
	status = close_remote(&remote, status);
	if (!options->has_file)
		target_file_free(&remote.file);
	return status;
}
