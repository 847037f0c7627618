// Package version says which build of Aval this is.
package version

import "runtime/debug"

// stamped is set by `make dist`.
var stamped string

// String returns the release, or what Go knows of the commit, or "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
