// Package lazy keeps work out of clinectl's start, which every proxied server waits for.
package lazy

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression at its first use.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
