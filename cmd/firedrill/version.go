package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is set by the linker, in a release's archives and images.
var release string

// version is the release, or else what Go recorded: the module's version after "go install",
// and one made from the commit in a clone. "go run" records none.
func version() string {
	recorded := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = cmp.Or(build.Main.Version, recorded)
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(release, recorded), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
