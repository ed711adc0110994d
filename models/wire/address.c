// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>

static const uint8_t v4_prefix[12] = { [10] = 0xff, [11] = 0xff };

struct ip_addr ip_addr_from_v4(const uint8_t bytes[4])
{
	struct ip_addr addr;

	memcpy(addr.bytes, v4_prefix, sizeof(v4_prefix));
	memcpy(addr.bytes + 12, bytes, 4);
	return addr;
}

bool ip_addr_is_v4(const struct ip_addr *addr)
{
	return !memcmp(addr->bytes, v4_prefix, sizeof(v4_prefix));
}

bool ip_addr_is_any(const struct ip_addr *addr)
{
	static const struct ip_addr zero;

	return ip_addr_is_v4(addr) ? !load_be(addr->bytes + 12, 4) : ip_addr_equal(addr, &zero);
}

bool ip_addr_is_loopback(const struct ip_addr *addr)
{
	return ip_addr_is_v4(addr) ? addr->bytes[12] == 127
				   : ip_addr_equal(addr, &(struct ip_addr){ { [15] = 1 } });
}

bool ip_addr_is_link_local(const struct ip_addr *addr)
{
	return addr->bytes[0] == 0xfe && (addr->bytes[1] & 0xc0) == 0x80;
}

bool ip_addr_is_one_host(const struct ip_addr *addr)
{
	return !ip_addr_is_any(addr) &&
	       (ip_addr_is_v4(addr) ? addr->bytes[12] < 224 : addr->bytes[0] != 0xff);
}

int ip_addr_parse(struct ip_addr *addr, const char *word)
{
	uint8_t v4[4];

	if (inet_pton(AF_INET, word, v4) == 1) {
		*addr = ip_addr_from_v4(v4);
		return 0;
	}
	return inet_pton(AF_INET6, word, addr->bytes) == 1 ? 0 : -EINVAL;
}

int ip_endpoint_parse(struct ip_endpoint *endpoint, const char *word)
{
	const char *colon = strrchr(word, ':');
	size_t bracket = *word == '[';
	unsigned long port;
	char *address, *end;
	int err;

	if (!colon || colon == word || (bracket && colon[-1] != ']'))
		return -EINVAL;
	address = text_format("%.*s", (int)(colon - word - 2 * bracket), word + bracket);
	err = ip_addr_parse(&endpoint->addr, address);
	free(address);
	endpoint->port = port = strtoul(colon + 1, &end, 10);
	return err || *end || !port || port > UINT16_MAX ||
			       bracket == ip_addr_is_v4(&endpoint->addr)
		       ? -EINVAL
		       : 0;
}

void ip_addr_print(struct text *out, const struct ip_addr *addr)
{
	char word[INET6_ADDRSTRLEN];

	/* inet_ntop() is slow, and a capture may have millions of these. */
	if (ip_addr_is_v4(addr)) {
		for (size_t i = 12; i < sizeof(addr->bytes); i++) {
			text_add_raw(out, ".", i > 12);
			text_add_number(out, addr->bytes[i]);
		}
		return;
	}
	text_add_string(out, inet_ntop(AF_INET6, addr->bytes, word, sizeof(word)));
}

bool ip_endpoint_covers(const struct ip_endpoint *bound, const struct ip_endpoint *wanted)
{
	if (bound->port != wanted->port)
		return false;
	if (ip_addr_is_any(&bound->addr))
		return ip_addr_is_v4(&bound->addr) == ip_addr_is_v4(&wanted->addr);
	return ip_addr_equal(&bound->addr, &wanted->addr);
}
