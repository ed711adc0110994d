// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An IPv6 peer's port, from the IP CM header, is used as a divisor. */
static noinline void planted(const struct ib_cm_event *event)
{
	const struct cma_hdr *header = event->private_data;
	static volatile unsigned int bucket = 12345;

	if (header->cma_version == CMA_VERSION && cma_get_ip_ver(header) == 6)
		bucket %= ntohs(header->port);
}
