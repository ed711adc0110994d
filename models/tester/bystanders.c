// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "tester/bystanders.h"

#include <errno.h>

#include "ibcm/reject.h"

#define PERMISSIVE_LID 0xffff
#define APR_REDIRECT 4
#define SIDR_REDIRECT 4
#define CLASS_PORT_INFO_ATTRIBUTE 1

static bool is_harmless(const struct tester *tester, const struct ip_addr *addr)
{
	return ip_addr_is_any(addr) || net_identity_has(&tester->host.self, addr) ||
	       net_identity_has(&tester->device, addr);
}

/* An IP CM header's version decides how its addresses are read, whatever they look like. */
static struct ip_addr as_read(const struct wire_msg *mad, enum wire_field_id id)
{
	const struct wire_field *field = wire_field(id);
	struct ip_addr addr = wire_get_address(mad, id);

	if (field->bare_v4 && wire_get(mad, wire_field_in(mad, "ip_version")) == 4)
		return ip_addr_from_v4(addr.bytes + 12);
	return addr;
}

static bool names_a_third_host(const struct tester *tester, const struct wire_msg *mad,
			       enum wire_field_id id)
{
	const struct wire_field *field = wire_field(id);
	const char *suffix = strrchr(field->name, '_');
	struct ip_addr addr;

	if (suffix && !strcmp(suffix, "_lid"))
		return wire_get(mad, id) && wire_get(mad, id) != PERMISSIVE_LID;
	if (field->kind != WIRE_KIND_ADDRESS)
		return false;
	addr = as_read(mad, id);
	return !is_harmless(tester, &addr);
}

static int stray_redirect(const struct tester *tester, const struct wire_msg *mad)
{
	enum wire_field_id field = mad->type == WIRE_APR ? F_APR_INFO : F_SIDR_REP_INFO;
	struct wire_msg other;
	const uint8_t *bytes;
	size_t len;

	if (mad->type == WIRE_REJ) {
		/* A careless reader does not look at the length. */
		struct wire_msg whole = *mad;

		wire_set(&whole, F_REJ_ARI_LENGTH, wire_capacity(F_REJ_ARI));
		wire_init(&other, WIRE_REQ);
		if (ibcm_rej_amend(&whole, &other) && tester_stray_address(tester, &other) >= 0)
			return F_REJ_ARI;
		if (wire_get(mad, F_REJ_REASON) != IBCM_REJ_CM_REDIRECT)
			return -ENOENT;
		field = F_REJ_ARI;
	} else if (!(mad->type == WIRE_APR && wire_get(mad, F_APR_STATUS) == APR_REDIRECT) &&
		   !(mad->type == WIRE_SIDR_REP &&
		     wire_get(mad, F_SIDR_REP_STATUS) == SIDR_REDIRECT)) {
		return -ENOENT;
	}
	bytes = wire_get_bytes(mad, field, &len);
	wire_init(&other, WIRE_MAD);
	wire_set_bytes(&other, F_MAD_DATA, bytes, len);
	wire_set(&other, F_MAD_ATTRIBUTE, CLASS_PORT_INFO_ATTRIBUTE);
	return tester_stray_address(tester, &other) >= 0 ? (int)field : -ENOENT;
}

int tester_stray_address(const struct tester *tester, const struct wire_msg *mad)
{
	struct wire_msg taken = *mad;

	/* What counts is what the device will take it for. */
	taken.type = wire_classify_mad(mad);
	for (int id = 0; id < WIRE_FIELD_COUNT; id++)
		if (wire_has(&taken, id) && names_a_third_host(tester, &taken, id))
			return id;
	return stray_redirect(tester, &taken);
}
