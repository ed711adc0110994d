// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "script/value.h"

#include <inttypes.h>

#include "base/minmax.h"
#include "ibcm/conn.h"

#define OVERFLOW "the result does not fit in 64 bits"
#define TOO_LONG "bytes are limited to a length of 0 to 2048"

_Static_assert(WIRE_MAX_SIZE == 2048, "TOO_LONG names the limit");

static const char *add(struct value *a, const struct value *b)
{
	return __builtin_add_overflow(a->number, b->number, &a->number) ? OVERFLOW : NULL;
}

static const char *subtract(struct value *a, const struct value *b)
{
	return __builtin_sub_overflow(a->number, b->number, &a->number) ? OVERFLOW : NULL;
}

static const char *multiply(struct value *a, const struct value *b)
{
	return __builtin_mul_overflow(a->number, b->number, &a->number) ? OVERFLOW : NULL;
}

static const char *divide(struct value *a, const struct value *b)
{
	if (b->number <= 0)
		return "a divisor must be above zero";
	a->number /= b->number;
	return NULL;
}

static const char *lesser(struct value *a, const struct value *b)
{
	a->number = MIN(a->number, b->number);
	return NULL;
}

static const char *greater(struct value *a, const struct value *b)
{
	a->number = MAX(a->number, b->number);
	return NULL;
}

static const char *join(struct value *a, const struct value *b)
{
	if (a->len + b->len > WIRE_MAX_SIZE)
		return TOO_LONG;
	memcpy(a->bytes + a->len, b->bytes, b->len);
	a->len += b->len;
	return NULL;
}

static const char *timeout(struct value *a, const struct value *unused)
{
	if (a->number < 0 || a->number > 31)
		return "T() takes 0 to 31";
	a->number = ibcm_time(a->number);
	return NULL;
}

static const char *zeros(struct value *a, const struct value *unused)
{
	if (a->number < 0 || a->number > WIRE_MAX_SIZE)
		return TOO_LONG;
	a->len = a->number;
	memset(a->bytes, 0, a->len);
	return NULL;
}

/* No byte is zero, so a lost one cannot pass for padding. */
static const char *pattern(struct value *a, const struct value *unused)
{
	const char *problem = zeros(a, NULL);

	for (size_t i = 0; !problem && i < a->len; i++)
		a->bytes[i] = 1 + i % 255;
	return problem;
}

static const char *length(struct value *a, const struct value *unused)
{
	a->number = (int64_t)a->len;
	return NULL;
}

#define N VALUE_NUMBER
#define T VALUE_TIME
#define B VALUE_BYTES

const struct builtin builtins[] = {
	{ "+", 2, N, N, N, add },
	{ "+", 2, T, T, T, add },
	{ "+", 2, B, B, B, join },
	{ "-", 2, N, N, N, subtract },
	{ "-", 2, T, T, T, subtract },
	{ "*", 2, N, N, N, multiply },
	{ "*", 2, N, T, T, multiply },
	{ "*", 2, T, N, T, multiply },
	{ "/", 2, N, N, N, divide },
	{ "/", 2, T, N, T, divide },
	{ "min", 2, N, N, N, lesser },
	{ "max", 2, N, N, N, greater },
	{ "T", 1, N, N, T, timeout },
	{ "zeros", 1, N, N, B, zeros },
	{ "pattern", 1, N, N, B, pattern },
	{ "len", 1, B, N, N, length },
	{ 0 },
};

const char *value_kind_name(enum value_kind kind)
{
	static const char *const names[] = { "a number", "a time", "bytes", "an address" };

	return names[kind];
}

const char *relation_sign(enum relation relation)
{
	static const char *const signs[RELATION_COUNT] = { "!=", "<=", ">=", "=", "<", ">" };

	return signs[relation];
}

static bool same_bytes(const struct value *a, const struct value *b)
{
	const struct value *longer = a->len > b->len ? a : b;
	size_t common = MIN(a->len, b->len);

	for (size_t i = common; i < longer->len; i++)
		if (!longer->padded || longer->bytes[i])
			return false;
	return !memcmp(a->bytes, b->bytes, common);
}

bool value_relates(const struct value *a, enum relation relation, const struct value *b)
{
	bool ordered = a->kind == VALUE_NUMBER || a->kind == VALUE_TIME;
	bool same = ordered ? a->number == b->number : same_bytes(a, b);

	switch (relation) {
	case IS:
		return same;
	case IS_NOT:
		return !same;
	case IS_BELOW:
		return a->number < b->number;
	case IS_ABOVE:
		return a->number > b->number;
	case IS_AT_MOST:
		return a->number <= b->number;
	default:
		return a->number >= b->number;
	}
}

void value_set_bytes(struct value *value, enum value_kind kind, const void *bytes, size_t len)
{
	*value = (struct value){ .kind = kind, .len = len };
	if (len)
		memcpy(value->bytes, bytes, len);
}

struct ip_addr value_address(const struct value *value)
{
	struct ip_addr addr;

	memcpy(addr.bytes, value->bytes, sizeof(addr.bytes));
	return addr;
}

void time_print(struct text *out, nsec_t time)
{
	if (time >= SEC)
		text_add(out, "%.4gs", (double)time / SEC);
	else
		text_add(out, "%.4gms", (double)time / MSEC);
}

static void print_number(struct text *out, const struct value *value)
{
	for (const struct wire_symbol *symbol = value->symbols; symbol && symbol->name; symbol++) {
		if ((int64_t)symbol->value == value->number) {
			text_add(out, "%s", symbol->name);
			return;
		}
	}
	if (value->hexadecimal)
		text_add(out, "%#" PRIx64, (uint64_t)value->number);
	else
		text_add(out, "%" PRId64, value->number);
}

void value_print(struct text *out, const struct value *value)
{
	struct ip_addr addr = value_address(value);
	size_t len = value->len;

	while (value->padded && len && !value->bytes[len - 1])
		len--;
	if (value->kind == VALUE_NUMBER)
		print_number(out, value);
	else if (value->kind == VALUE_TIME)
		time_print(out, value->number);
	else if (value->kind == VALUE_ADDRESS)
		ip_addr_print(out, &addr);
	else
		text_add_bytes(out, value->bytes, len);
}
