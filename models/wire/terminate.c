// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "wire/terminate.h"

static const struct {
	uint16_t cause;
	const char *name;
} causes[] = {
	{ 0x0100, "an invalid STag" },
	{ 0x0101, "an access out of bounds" },
	{ 0x0102, "an access without the right to it" },
	{ 0x0103, "an STag of another stream" },
	{ 0x0104, "an offset that wraps" },
	{ 0x0109, "an STag that cannot be invalidated" },
	{ 0x01ff, "an unspecified protection error" },
	{ 0x0205, "a wrong RDMAP version" },
	{ 0x0206, "an unexpected opcode" },
	{ 0x0207, "an error that is fatal to the stream" },
	{ 0x0208, "an error that is fatal to all streams" },
	{ 0x0209, "an STag that cannot be invalidated" },
	{ 0x02ff, "an unspecified operation error" },
	{ 0x1000, "a local catastrophic error in DDP" },
	{ 0x1100, "an invalid STag" },
	{ 0x1101, "an access out of bounds" },
	{ 0x1102, "an STag of another stream" },
	{ 0x1103, "an offset that wraps" },
	{ 0x1104, "a wrong DDP version" },
	{ 0x1201, "an invalid queue number" },
	{ 0x1202, "a message with no buffer posted" },
	{ 0x1203, "an MSN out of range" },
	{ 0x1204, "an invalid message offset" },
	{ 0x1205, "a message too long for its buffer" },
	{ 0x1206, "a wrong DDP version" },
	{ 0x2001, "a closed or lost TCP connection" },
	{ 0x2002, "a wrong CRC" },
	{ 0x2003, "a marker that disagrees with the length" },
	{ 0x2004, "an invalid Request or Reply" },
	{ 0x2005, "a local catastrophic error in MPA" },
	{ 0x2006, "too little IRD" },
	{ 0x2007, "the lack of a common RTR type" },
};

uint16_t terminate_cause(const struct wire_msg *terminate)
{
	return wire_get(terminate, F_TERMINATE_LAYER) << 12 |
	       wire_get(terminate, F_TERMINATE_TYPE) << 8 | wire_get(terminate, F_TERMINATE_CODE);
}

const char *terminate_cause_name(uint16_t cause)
{
	/* This error type has no codes, so any value will do. */
	if (!(cause >> 8))
		return "a local catastrophic error in RDMAP";
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (causes[i].cause == cause)
			return causes[i].name;
	return NULL;
}
