/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* Small things that every model uses. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1u << (n))
/* For programs written against 0.1.0. The models themselves use MIN() and MAX(). */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
/* Before a loop over a constant table: the compiler then keeps only the rows that can matter. */
#ifdef __AFL_COMPILER
#define UNROLLED /* it would take minutes over that */
#else
#define UNROLLED _Pragma("GCC unroll 512")
#endif
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Time in nanoseconds, from an origin that the caller chooses. */
typedef int64_t nsec_t;
#define USEC ((nsec_t)1000)
#define MSEC (1000 * USEC)
#define SEC (1000 * MSEC)
#define NEVER INT64_MAX

static inline uint64_t load_be(const uint8_t *bytes, size_t len)
{
	uint64_t value = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < len; i++)
		value = value << 8 | bytes[i];
	return value;
}

static inline void store_be(uint8_t *bytes, size_t len, uint64_t value)
{
	for (size_t i = len; i > 0; i--, value >>= 8)
		bytes[i - 1] = (uint8_t)value;
}

static inline uint32_t load_le32(const uint8_t *bytes)
{
	return __builtin_bswap32((uint32_t)load_be(bytes, 4));
}

static inline void store_le32(uint8_t *bytes, uint32_t value)
{
	store_be(bytes, 4, __builtin_bswap32(value));
}

/* SplitMix64: the next number of the sequence that @state stands for. */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t mixed = *state += 0x9e3779b97f4a7c15u;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
	return mixed ^ mixed >> 31;
}

/* For the short names in tables. Under a sanitizer, strcmp() costs many times as much. */
static inline bool same_name(const char *one, const char *other)
{
	while (*one && *one == *other)
		one++, other++;
	return *one == *other;
}
