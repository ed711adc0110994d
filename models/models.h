/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#pragma once

/*
 * The models, as a library: pkg-config --cflags --libs rdmadrill-models. What these headers declare
 * lasts from release to release, but for what they mark as being between the library's own files.
 * The installed headers give each symbol the prefix rdmadrill_ at link time.
 */

#include "monitor/monitor.h"   /* judging one connection's messages */
#include "net/host.h"	       /* a host on an Ethernet segment */
#include "observer/observer.h" /* from captured frames to connections and violations */
#include "rdmacm/rdmacm.h"     /* the reference implementation of both protocols */
#include "wire/wire.h"	       /* messages and their fields */
