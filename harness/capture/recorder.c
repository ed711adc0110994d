// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/recorder.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/minmax.h"

#define LONGEST_FRAME 65535

struct recorder {
	pcap_t *pcap;
	pcap_dumper_t *file;
	nsec_t origin;
};

int recorder_open(const char *path, nsec_t origin, struct recorder **recorder, struct error *error)
{
	struct recorder opened = { .origin = origin };
	FILE *stream = fopen(path, "wbe");

	if (!stream)
		return error_set_errno(error, -errno, "cannot write %s", path);
	opened.pcap = alloc_check(pcap_open_dead(DLT_EN10MB, LONGEST_FRAME));
	opened.file = pcap_dump_fopen(opened.pcap, stream);
	if (!opened.file) {
		error_set(error, -EIO, "cannot write %s: %s", path, pcap_geterr(opened.pcap));
		pcap_close(opened.pcap);
		return -EIO;
	}
	*recorder = alloc_copy(&opened, sizeof(opened));
	return 0;
}

void recorder_add(struct recorder *recorder, nsec_t time, const uint8_t *frame, size_t len)
{
	nsec_t stamp = recorder->origin + time;
	struct pcap_pkthdr header = { .ts = { stamp / SEC, stamp % SEC / USEC },
				      .caplen = MIN(len, LONGEST_FRAME),
				      .len = len };

	pcap_dump((u_char *)recorder->file, &header, frame);
}

int recorder_close(struct recorder *recorder)
{
	int err = pcap_dump_flush(recorder->file) ? -errno : 0;

	if (!err && ferror(pcap_dump_file(recorder->file)))
		err = -EIO;
	pcap_dump_close(recorder->file);
	pcap_close(recorder->pcap);
	free(recorder);
	return err;
}
