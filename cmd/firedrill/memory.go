package main

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ballast is never touched, so it takes no memory. It keeps a small heap from being collected all the time.
var ballast []byte //nolint:unused // being there is its use

// tuneCollector trades a little time for memory. A large run is mostly
// documents that stay, and by default the heap would grow to twice their size.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
		ballast = make([]byte, 64<<20)
	}
}

// availableMemory is the least of the machine's memory, the container's and GOMEMLIMIT.
func availableMemory() uint64 {
	available := uint64(debug.SetMemoryLimit(-1))
	for _, limit := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := limit(); err == nil {
			available = min(available, bytes)
		}
	}
	return available
}
