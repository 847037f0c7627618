#!/usr/bin/env bash
# Builds a static binary for each platform, in an archive under dist/, and their checksums. Run it through `make dist`.
set -euo pipefail
version=${VERSION:-$(git describe --tags --always --dirty)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64}
dist=${DIST:-dist}

mkdir -p "$dist"
rm -rf "$dist"/aval_*
for platform in $platforms; do
  name="aval_${version}_${platform/\//_}"
  mkdir "$dist/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -o "$dist/$name/" \
    -ldflags "-s -w -X github.com/aval-gateway/aval/internal/version.stamped=$version" ./cmd/aval
  cp LICENSE README.md "$dist/$name"
  tar -C "$dist" -czf "$dist/$name.tar.gz" "$name"
  rm -r "${dist:?}/$name"
done
cd "$dist"
shasum -a 256 aval_*.tar.gz >SHA256SUMS
cat SHA256SUMS
