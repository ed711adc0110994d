# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Finds what modules for the kernel are built against. Sets $headers.

# make_relative DIRECTORY PREFIX WAY: its Makefile takes that way from where it lies, and not the prefix.
make_relative() {
	local text
	text=$(<"$1/Makefile")
	rm "$1/Makefile"
	printf '%s\n' "own_directory := \$(dir \$(realpath \$(lastword \$(MAKEFILE_LIST))))" \
		"${text//"$2"/"\$(own_directory)$3"}" >"$1/Makefile"
}

# Those of another suite need that suite's compiler and C library.
headers_work_here() {
	mkdir -p "$work/trial"
	echo 'obj-m := trial.o' >"$work/trial/Kbuild"
	printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >"$work/trial/trial.c"
	make -sC "$headers" "M=$work/trial" modules >"$work/trial/log" 2>&1
}

# make_headers SOURCE PACKAGED BUILD. Without a pahole the options for BTF would go, which change
# struct module. It is only asked for its version.
make_headers() {
	mkdir -p "$3"
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho v%s\n' "$(sed -n 's/^CONFIG_PAHOLE_VERSION=\(.\)/\1./p' "$2/.config")" >"$3/pahole"
	chmod +x "$3/pahole"
	cp "$2/.config" "$2/Module.symvers" "$3"
	make -C "$1" "O=$3" -j "$(nproc)" "PAHOLE=$3/pahole" "KERNELRELEASE=$release" olddefconfig &&
		make -C "$3" -j "$(nproc)" "PAHOLE=$3/pahole" "KERNELRELEASE=$release" CONFIG_DEBUG_INFO_BTF= modules_prepare &&
		echo "$release" >"$3/include/config/kernel.release"
}

need_headers() {
	local installed=${unpacked:-} remade
	[[ -z $headers ]] || return 0
	# Version 0.1.0 pinned the parts under roles of their own.
	[[ -z $pins ]] || fetch_side_by_side headers common kbuild
	headers=$installed/usr/src/linux-headers-$release
	[[ -n $installed && -f $headers/Makefile ]] ||
		cannot "building $1 for Linux $release needs its headers, and there are none." \
			"Install them, put their packages beside the kernel's, or give --kernel the built tree"
	remade=$installed/remade
	if [[ ! -f $installed/complete ]]; then
		prepare_cache_for_make "the headers of Linux $release"
		make_relative "$headers" /usr/src/ ../
		# Without it a build leaves out BTF, which would need pahole.
		rm -f "$headers/vmlinux"
		if ! headers_work_here; then
			[[ -n $pins ]] ||
				cannot "the headers of Linux $release do not work on this system: $(grep -m 1 . "$work/trial/log")"
			need_kernel_tools "the headers of Linux $release"
			fetch whole_source
			step "making headers of Linux $release for this system's compiler" \
				make_headers "$package" "$headers" "$remade" || cannot "cannot make the headers of Linux $release"
			make_relative "$remade" "$cache/" ../../../
		fi
		touch "$installed/complete"
	fi
	[[ ! -d $remade ]] || headers=$remade
}
