package expr

import (
	"path"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// within reports whether a file's path names a folder or something inside it. It reads no disk, so it says no to
// whatever a server could take in two ways: a relative path, and any "..", which after a symbolic link leads elsewhere.
func within(_ *Scope, args []ref.Val) ref.Val {
	file, isText := args[0].(types.String)
	folder, alsoText := args[1].(types.String)
	if !isText || !alsoText {
		return nil
	}
	outer, ok := absolutePath(string(folder))
	if !ok {
		return fail("within needs an absolute folder, with no .. in it")
	}
	inner, ok := absolutePath(string(file))
	return types.Bool(ok && (inner == outer || strings.HasPrefix(inner, strings.TrimSuffix(outer, "/")+"/")))
}

// absolutePath tidies a path that starts at the root or at a drive letter.
func absolutePath(p string) (string, bool) {
	slashed := strings.ReplaceAll(p, `\`, "/")
	onDrive := len(p) > 2 && p[0]|0x20 >= 'a' && p[0]|0x20 <= 'z' && slashed[1:3] == ":/"
	if onDrive { // elsewhere a backslash is part of a name
		p = slashed
	}
	climbs := slices.ContainsFunc(strings.Split(slashed, "/"), func(name string) bool {
		return strings.TrimSpace(name) == ".."
	})
	return path.Clean(p), (onDrive || path.IsAbs(p)) && !climbs && !strings.ContainsRune(p, 0)
}
