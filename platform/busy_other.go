//go:build !windows

package platform

// IsBusy reports whether an error can mean that another program holds the file open, which only Windows minds.
func IsBusy(error) bool { return false }
