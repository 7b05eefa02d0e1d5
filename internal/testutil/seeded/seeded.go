// Package seeded makes property tests repeatable.
package seeded

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		return seed.Set("1")
	}
	return nil
})

// Check is rapid.Check with a fixed seed. RAPID_SEED explores other cases.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

// Few is Check for a property that is slow to try: it stops after count cases that pass.
func Few(t *testing.T, count int, property func(*rapid.T)) {
	t.Helper()
	Check(t, func(r *rapid.T) {
		if count > 0 {
			property(r)
			count--
		}
	})
}
