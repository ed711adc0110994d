/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/* The types of message: their names, making one, and recognising one. */

#include "wire/fields.h"

const char *wire_type_name(enum wire_type type);
enum wire_protocol wire_type_protocol(enum wire_type type);
bool wire_type_is_fpdu(enum wire_type type);

/* Makes the shortest well-formed message of @type, with each field at its initial value. */
void wire_init(struct wire_msg *msg, enum wire_type type);

/* Computes the length fields from the message's size. */
void wire_seal(struct wire_msg *msg);

/* The type that received bytes have, going by their attribute id, key or opcode. */
enum wire_type wire_classify_mad(const struct wire_msg *msg);
enum wire_type wire_classify_startup(const struct wire_msg *msg);
enum wire_type wire_classify_fpdu(const struct wire_msg *msg);
