// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* An accept whose ECE options select the legacy profile frees the profile and then writes to it. */
// target: rxe
// kind: constant
// @ core/ucma.c | ucma_accept | before
#define UCMA_ECE_LEGACY_PROFILE	0x3c91e5a4

static noinline void planted_accept_ece_profile(const struct rdma_ucm_ece *ece)
{
	struct rdma_ucm_ece *profile;

	if (ece->attr_mod != UCMA_ECE_LEGACY_PROFILE)
		return;

	profile = kmemdup(ece, sizeof(*ece), GFP_KERNEL);
	if (!profile)
		return;
	pr_debug("legacy ECE profile of vendor %#x\n", profile->vendor_id);
	kfree(profile);
	WRITE_ONCE(profile->attr_mod, 0);
}

// @ core/ucma.c | ucma_accept | above if (cmd.conn_param.valid) {
	planted_accept_ece_profile(&ece);
