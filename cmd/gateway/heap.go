package main

import "os"

// heapFloor is how much garbage may build up, beyond the usual, between collections.
const heapFloor = 16 << 20

// newBallast returns memory to keep alive while serving. A gateway holds only a
// few megabytes, so Go would collect hundreds of times a second, and it has no
// setting for a smallest heap. The pages are never touched, and so never
// resident. An operator's own settings are left to work as documented.
func newBallast() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, heapFloor)
}
