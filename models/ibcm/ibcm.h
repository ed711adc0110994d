/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The reference InfiniBand CM, with one operation for each call of libibcm.
 *
 * Parameters travel in the messages themselves. To send one, take a draft from ibcm_draft(), set
 * its private data and any other field with the functions of wire.h, and hand it over. An event
 * comes with the message that caused it. So ECE, alternate paths and each reject reason's
 * additional information pass through as they are.
 */

#include "ibcm/calls.h"
#include "ibcm/input.h"
#include "ibcm/machine.h"
#include "ibcm/reject.h"
