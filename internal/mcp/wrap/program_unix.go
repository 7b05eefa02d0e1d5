//go:build !windows

package wrap

// withoutSpaces has nothing to do here: no host passes a command to a shell.
func withoutSpaces(path string) string { return path }
