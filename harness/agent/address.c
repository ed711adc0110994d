// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "address.h"

#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <string.h>

int address_parse_keys(struct arguments *arguments, const char *address_key, const char *port_key,
		       struct sockaddr_storage *storage)
{
	struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)storage;
	struct sockaddr_in *v4 = (struct sockaddr_in *)storage;
	const char *address = argument_text(arguments, address_key);
	uint16_t port = htons(argument_number(arguments, port_key));

	*storage = (struct sockaddr_storage){ 0 };
	if (address && inet_pton(AF_INET, address, &v4->sin_addr) == 1) {
		v4->sin_family = AF_INET;
		v4->sin_port = port;
	} else if (address && inet_pton(AF_INET6, address, &v6->sin6_addr) == 1) {
		v6->sin6_family = AF_INET6;
		v6->sin6_port = port;
	}
	return storage->ss_family ? 0 : -EINVAL;
}

int address_parse(struct arguments *arguments, struct sockaddr_storage *storage)
{
	return address_parse_keys(arguments, "address", "port", storage);
}

void address_make_gid(struct sockaddr_storage *storage, unsigned int space)
{
	const struct sockaddr_in6 *v6 = (struct sockaddr_in6 *)storage;
	const struct sockaddr_in *v4 = (struct sockaddr_in *)storage;
	struct gid_address ib = { ADDRESS_FAMILY_IB, .pkey = 0xffff, .gid = { [10] = 0xff, 0xff },
				  .service_id =
					  htobe64((uint64_t)space << 16 | ntohs(v4->sin_port)),
				  .service_mask = UINT64_MAX };

	if (storage->ss_family == AF_INET)
		memcpy(ib.gid + 12, &v4->sin_addr, 4);
	else
		memcpy(ib.gid, &v6->sin6_addr, 16);
	memcpy(storage, &ib, sizeof(ib));
}

size_t address_size(const struct sockaddr_storage *storage)
{
	return storage->ss_family == AF_INET ? sizeof(struct sockaddr_in)
					     : sizeof(struct sockaddr_in6);
}

void address_report_gid(struct answer *answer, const char *key, const void *gid)
{
	char text[INET6_ADDRSTRLEN];

	answer_add(answer, " %s=%s", key, inet_ntop(AF_INET6, gid, text, sizeof(text)));
}

void address_report(struct answer *answer, const char *prefix, const void *socket_address)
{
	const struct sockaddr_in6 *v6 = socket_address;
	const struct sockaddr_in *v4 = socket_address;
	const struct gid_address *ib = socket_address;
	bool is_ib = ib->family == ADDRESS_FAMILY_IB;
	char text[INET6_ADDRSTRLEN];

	if (v4->sin_family == AF_INET)
		inet_ntop(AF_INET, &v4->sin_addr, text, sizeof(text));
	else if (v6->sin6_family == AF_INET6 || is_ib)
		inet_ntop(AF_INET6, is_ib ? ib->gid : v6->sin6_addr.s6_addr, text, sizeof(text));
	else
		return;
	answer_add(answer, " %saddress=%s %sport=%u", prefix, text, prefix,
		   is_ib ? (uint16_t)be64toh(ib->service_id) : ntohs(v4->sin_port));
}
