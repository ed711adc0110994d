# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# Debian's kernel packages, unpacked into the cache under their SHA-256 and never installed.

# Our own package lists need no root and leave the system's alone.
private_apt() {
	"$1" -c "$cache/apt/config" "${@:2}"
}

update_lists() {
	mkdir -p "$cache/apt/lists/partial" "$cache/apt/archives/partial"
	cat >"$cache/apt/config" <<-END
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		Dir::State::lists "$cache/apt/lists";
		Dir::Cache "$cache/apt";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
	END
	step "reading Debian's package lists" private_apt apt-get update
}

# dependency PACKAGE PATTERN
dependency() {
	private_apt apt-cache depends "$1" 2>/dev/null |
		sed -n "s/^ *Depends: \($2\)$/\1/p" | head -n 1
}

# pin ROLE PACKAGE[=VERSION]
pin() {
	local record
	record=$(private_apt apt-cache show --no-all-versions "$2" 2>/dev/null) ||
		cannot "Debian's lists have no package $2"
	echo "$1" "$(sed -n 's/^SHA256: //p' <<<"$record" | head -n 1)" \
		"${2%%=*}=$(sed -n 's/^Version: //p' <<<"$record" | head -n 1)"
}

# A series stays on the release that it first meant, until --refresh.
pin_series() {
	local image='' meta headers version
	command -v apt-get >/dev/null ||
		cannot "a Debian series needs apt. Give --kernel an installed release or a built tree"
	need_to_write "the series $1"
	update_lists || cannot "cannot read Debian's package lists; the first run needs the network"
	for meta in "linux-image-$1-amd64" linux-image-amd64; do
		image=${image:-$(dependency "$meta" "linux-image-$1\.[0-9].*-amd64" || true)}
	done
	[[ -n $image ]] ||
		cannot "apt offers no kernel of series $1 here (Debian 12 has 6.12 and 6.1)," \
			"or it could not reach the network"
	headers=${image/image/headers}
	{
		pin image "$image"
		pin headers "$headers"
		pin common "$(dependency "$headers" 'linux-headers-.*-common')"
		pin kbuild "$(dependency "$headers" 'linux-kbuild-.*')"
	} >"$work/series"
	version=$(sed -n 's/^headers.*=//p' "$work/series")
	pin source "linux-source-$1=$version" >>"$work/series"
	mv "$work/series" "$cache/series/$1"
}

download() {
	cd "$work/download" && private_apt apt-get download "$1"
}

unpack_package() {
	dpkg-deb -x "$1" "$2"
}

kernel_source_of() {
	dpkg-deb --fsys-tarfile "$1" | tar -xO --wildcards '*/linux-source-*.tar.xz' | xz -dT0
}

# Of the whole source, only RDMA is of use.
unpack_source() {
	mkdir "$2"
	kernel_source_of "$1" |
		tar -x -C "$2" --strip-components=1 --wildcards --no-wildcards-match-slash \
			'*/drivers/infiniband/core' '*/drivers/infiniband/sw' '*/include/rdma' \
			'*/include/uapi/rdma'
}

# look_up ROLE: sets $sum and $name.
look_up() {
	read -r _ sum name < <(grep "^$1 " "$cache/series/$series") ||
		cannot "$cache/series/$series is damaged; run again with --refresh"
}

# fetch_into DIRECTORY ROLE UNPACKER
fetch_into() {
	local sum name
	look_up "$2"
	need_to_write "$name"
	rm -rf "$work/download" "$work/unpacked"
	mkdir "$work/download"
	step "downloading $name" download "$name" ||
		cannot "cannot download $name. If Debian has replaced it, run again with --refresh"
	[[ $(cat "$work"/download/*.deb | sha256sum) == "$sum "* ]] ||
		cannot "$name does not have the SHA-256 that Debian's lists gave"
	step "unpacking it" "$3" "$work"/download/*.deb "$work/unpacked" ||
		cannot "cannot unpack $name into $cache"
	mv "$work/unpacked" "$1"
}

# fetch ROLE: sets $package to the directory that holds it.
fetch() {
	local sum name unpack=unpack_package
	look_up "$1"
	package=$cache/packages/$sum
	[[ $1 != source ]] || unpack=unpack_source
	[[ -d $package ]] || fetch_into "$package" "$1" "$unpack"
}

use_debian_series() {
	series=$1
	[[ -f $cache/series/$series && -z $refresh ]] || pin_series "$series"
	fetch image
	image=$(echo "$package"/boot/vmlinuz-*)
	release=${image##*/vmlinuz-}
	config=$package/boot/config-$release
	module_root=$package/lib/modules/$release
	[[ -d $module_root ]] || module_root=$package/usr/lib/modules/$release
}

# The three packages expect to be installed side by side, so link them up that way.
debian_headers() {
	local root role
	root=$cache/builds/headers-$(sha256sum <"$cache/series/$series" | cut -c 1-16)
	headers=$root/usr/src/linux-headers-$release
	[[ -d $root ]] && return

	need_to_write "the headers of Linux $release"
	mkdir "$work/headers"
	for role in headers common kbuild; do
		fetch "$role"
		cp -al "$package/." "$work/headers"
	done
	# shellcheck disable=SC2016
	sed -i 's|/usr/src/|$(dir $(realpath $(lastword $(MAKEFILE_LIST))))../|' \
		"$work/headers/usr/src/linux-headers-$release/Makefile"
	# Without it the build leaves out BTF, which would need pahole.
	rm -f "$work/headers/usr/src/linux-headers-$release/vmlinux"
	mv "$work/headers" "$root"
}
