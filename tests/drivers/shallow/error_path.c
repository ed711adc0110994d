// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The first buffer is lost if the second cannot be had. */
// target: siw
// @ sw/siw/siw_cm.c | siw_accept | before
static noinline void planted_error_path(void)
{
	void *volatile first = kmalloc(100, GFP_KERNEL);
	void *volatile second = kmalloc(100, GFP_KERNEL);

	if (!second)
		return;
	kfree(second);
	kfree(first);
}

// @ sw/siw/siw_cm.c | siw_accept | start
planted_error_path();
