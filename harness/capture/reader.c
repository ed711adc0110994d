// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "capture/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pcap/pcap.h>
#include <unistd.h>
#include <zlib.h>

#include "base/minmax.h"

#define BUFFER_SIZE (1 << 17)

/* zlib passes a file that is not compressed through as it is. */
struct input {
	gzFile file;
	struct error error;
	bool cut_short;
};

static ssize_t read_input(void *cookie, char *bytes, size_t size)
{
	struct input *input = cookie;
	int len = gzread(input->file, bytes, MIN(size, INT_MAX)), code = Z_OK;
	const char *message = len > 0 ? "" : gzerror(input->file, &code);

	input->cut_short |= code == Z_BUF_ERROR;
	if (len < 0 && !input->error.code)
		error_set(&input->error, -EINVAL, "%s",
			  code == Z_ERRNO	  ? strerror(errno)
			  : strrchr(message, ':') ? strrchr(message, ':') + 2
						  : message);
	return len;
}

static int read_frames(pcap_t *pcap, const struct input *input, struct observer *observer,
		       struct error *error)
{
	/* libpcap renumbers this one. */
	int link = pcap_datalink(pcap) == DLT_RAW ? LINK_RAW_IP : pcap_datalink(pcap), status;
	struct pcap_pkthdr *header;
	const u_char *frame;

	if (!observer_knows_link(link))
		return error_set(error, -EINVAL,
				 "its link type, %s, carries no RDMA that can be read",
				 pcap_datalink_val_to_description_or_dlt(link));
	while ((status = pcap_next_ex(pcap, &header, &frame)) == 1)
		observer_see(observer, link, frame, header->caplen);
	if (status != PCAP_ERROR && !input->cut_short)
		return 0;
	if (!input->error.code && (input->cut_short || feof(pcap_file(pcap))))
		return error_set(error, -ENODATA, "it is cut short after frame %llu",
				 (unsigned long long)observer->frame);
	return error_set(error, -EINVAL, "after frame %llu: %s",
			 (unsigned long long)observer->frame,
			 input->error.code ? input->error.message : pcap_geterr(pcap));
}

int capture_read(const char *path, struct observer *observer, struct error *error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO), err;
	struct input input = { .file = fd < 0 ? NULL : gzdopen(fd, "rb") };
	FILE *stream =
		input.file ? fopencookie(&input, "r", (cookie_io_functions_t){ .read = read_input })
			   : NULL;
	char message[PCAP_ERRBUF_SIZE];
	pcap_t *pcap;

	if (!stream)
		return error_set(error, -EINVAL, "%s", strerror(errno));
	gzbuffer(input.file, BUFFER_SIZE);
	pcap = pcap_fopen_offline(stream, message);
	if (pcap) {
		err = read_frames(pcap, &input, observer, error);
		pcap_close(pcap);
	} else {
		err = error_set(error, -EINVAL, "%s%s",
				input.error.code ? "" : "not a pcap or pcapng file: ",
				input.error.code ? input.error.message : message);
		fclose(stream);
	}
	gzclose(input.file);
	return err;
}
